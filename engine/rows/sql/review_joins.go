package sql

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
)

// This file answers one question for the fan-out review: given one row of some sources in FROM, is there at most one
// row of each of the others?
//
//  1. Flatten FROM into its leaves, the tables and subqueries, and split ON and WHERE into single conditions.
//  2. Call the given leaves known.
//  3. For a leaf that is not known, collect its keys: what the conditions equate with values of known leaves.
//  4. Find out whether the leaf is unique on those keys, from a subquery's own GROUP BY or LIMIT, or else by asking the
//     caller's rows for a duplicate. If it is unique, it becomes known.
//  5. Go back to 3 until all are known, and the answer is yes, or until no more can be. Then the worst finding
//     among the leaves that are left is the answer.

// A leafSet has a bit for each leaf of a joinGraph.
type leafSet uint64

const maxLeaves = 63

// A joinGraph is a FROM clause as its sources and the conditions that hold between them.
type joinGraph struct {
	sel        *selection
	leaves     []*source
	conditions []condition
	// probed remembers what was found of each match.
	probed map[matchID]verdict
}

type condition struct {
	test  *node
	reads leafSet
	// optional is the side of an outer join that may have no match; there the test need not hold.
	optional leafSet
}

func (r *reviewer) graph(sel *selection) *joinGraph {
	if r.graphs[sel] == nil {
		g := &joinGraph{sel: sel, probed: map[matchID]verdict{}}
		g.add(sel.from)
		g.require(sel.where, 0)
		r.graphs[sel] = g
	}
	return r.graphs[sel]
}

// add takes in the leaves and the ON conditions under src, and returns those leaves.
func (g *joinGraph) add(src *source) leafSet {
	switch {
	case src == nil:
		return 0
	case src.join == nil:
		g.leaves = append(g.leaves, src)
		return 1 << (len(g.leaves) - 1)
	case src.join.kind == "LEFT SEMI" || src.join.kind == "LEFT ANTI":
		return g.add(src.join.left)
	}
	left, right := g.add(src.join.left), g.add(src.join.right)
	switch src.join.kind {
	case "LEFT":
		g.require(src.join.on, right)
	case "RIGHT":
		g.require(src.join.on, left)
	case "FULL":
		for _, test := range conjuncts(src.join.on) {
			if reads := g.setOf(test); reads&left != 0 && reads&right != 0 {
				g.require(test, right)
			}
		}
	default:
		g.require(src.join.on, 0)
	}
	return left | right
}

func (g *joinGraph) require(expr *node, optional leafSet) {
	for _, test := range conjuncts(expr) {
		if reads := g.setOf(test); optional == 0 || reads&optional != 0 {
			g.conditions = append(g.conditions, condition{test, reads, optional})
		}
	}
}

// conjuncts lists tests that all hold where n does, among them those that every branch of an OR shares.
func conjuncts(n *node) []*node {
	switch {
	case n == nil:
		return nil
	case n.is("AND"):
		return slices.Concat(engine.Map(n.args, conjuncts)...)
	case n.is("OR"):
		shared := conjuncts(n.args[0])
		for _, branch := range n.args[1:] {
			tests := conjuncts(branch)
			shared = slices.DeleteFunc(shared, func(test *node) bool { return !slices.ContainsFunc(tests, test.equal) })
		}
		return append(shared, n)
	}
	return []*node{n}
}

func (g *joinGraph) all() leafSet { return 1<<len(g.leaves) - 1 }

func (g *joinGraph) setOf(values ...*node) leafSet {
	return g.setOfFields(slices.Concat(engine.Map(values, g.sel.fieldsOf)...))
}

func (g *joinGraph) setOfFields(fields []*field) (set leafSet) {
	for _, f := range fields {
		if i := slices.Index(g.leaves, f.source); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

// determine says whether a row of each of the roots leaves at most one row of every wanted leaf.
func (r *reviewer) determine(g *joinGraph, roots, wanted leafSet) verdict {
	known := roots
	for wanted&^known != 0 {
		r.steps += len(g.leaves)
		if r.steps > maxSteps {
			return verdict{finding: unknown}
		}
		next, blocked := r.nextKnown(g, roots, known)
		if next == 0 {
			return blocked
		}
		known |= next
	}
	return verdict{}
}

// nextKnown finds one more leaf that has at most one row for a row of the known ones. If there is none, it says why.
// Leaves with keys are tried first, and blamed first. One without can still have a single row in all.
func (r *reviewer) nextKnown(g *joinGraph, roots, known leafSet) (next leafSet, blocked verdict) {
	for _, keyed := range []bool{true, false} {
		for i := range g.leaves {
			if known&(1<<i) != 0 {
				continue
			}
			match := g.match(i, roots, known)
			if keyed != (len(match.keys) > 0) {
				continue
			}
			found := r.matchesOnce(g, match)
			if found.finding == once {
				return 1 << i, verdict{}
			}
			if keyed || blocked.finding == once {
				blocked = worse(blocked, found)
			}
		}
	}
	return 0, blocked
}

// A match is what the conditions ask of one leaf's rows, given a row of each known leaf.
type match struct {
	leaf *source
	// keys are equated with what the leaves in through give; filters read the leaf alone.
	keys, filters []*node
	through       leafSet
	// loose is set when a condition of another kind may narrow the match further.
	loose bool
}

type matchID struct {
	leaf          *source
	through       leafSet
	keys, filters int
}

func (g *joinGraph) match(i int, roots, known leafSet) match {
	m, self := match{leaf: g.leaves[i]}, leafSet(1)<<i
	for _, c := range g.conditions {
		// An unmatched optional side tells nothing about the other, unless the measured rows are its own.
		mayNotHold := c.optional != 0 && c.optional&(self|roots) == 0
		if c.reads&self == 0 || mayNotHold {
			continue
		}
		others := c.reads &^ self
		key := g.keyOf(c.test, m.leaf, known&^self)
		switch {
		case c.test.readsOnly(m.leaf):
			m.filters = append(m.filters, c.test)
		case key != nil:
			m.keys = append(m.keys, key)
			m.through |= others
		case others&^known == 0:
			m.loose = true
			m.through |= others
		}
	}
	return m
}

// keyOf returns the side of an equality that reads only the leaf, if the other side is known.
func (g *joinGraph) keyOf(test *node, leaf *source, known leafSet) *node {
	if !test.is("=") {
		return nil
	}
	for i, side := range test.args {
		if side.readsOnly(leaf) && g.setOf(side) != 0 && g.setOf(test.args[1-i])&^known == 0 {
			return side.unwidened()
		}
	}
	return nil
}

func (n *node) readsOnly(leaf *source) bool {
	return !n.has(func(c *node) bool { return c.subquery != nil || c.field != nil && c.field.source != leaf })
}

// unwidened drops a conversion that keeps distinct values distinct.
func (n *node) unwidened() *node {
	if n.fn == convertFunction && !n.typ.isFloating() && n.typ.Kind != Varchar && n.typ.Scale >= n.args[0].typ.Scale {
		return n.args[0]
	}
	return n
}

// matchesOnce tries the keys alone first, since what is learnt of those serves other queries too.
func (r *reviewer) matchesOnce(g *joinGraph, m match) verdict {
	memo := matchID{m.leaf, m.through, len(m.keys), len(m.filters)}
	if found, known := g.probed[memo]; known {
		return found
	}
	found := verdict{finding: r.duplicates(m.leaf, m.keys, nil)}
	if found.finding != once && len(m.filters) > 0 {
		found.finding = r.duplicates(m.leaf, m.keys, m.filters)
	}
	switch {
	case found.finding == repeated && m.loose:
		found = verdict{finding: unknown}
	case found.finding == repeated:
		found = repeatedBy(m.leaf, m.keys)
	}
	g.probed[memo] = found
	return found
}

// duplicates finds out whether two of the leaf's rows that pass the filters have the same keys.
func (r *reviewer) duplicates(leaf *source, keys, filters []*node) finding {
	var rows []engine.Row
	var answered bool
	keysAreColumns := !slices.ContainsFunc(keys, func(key *node) bool { return key.field == nil })
	switch bodies := leaf.bodies(); {
	case leaf.union == nil && len(bodies) == 1 && uniqueByShape(bodies[0], keys):
		return once
	case slices.ContainsFunc(bodies, func(body *selection) bool { return len(body.outerFields) > 0 }):
		return unknown
	case leaf.scan != nil && filters == nil && keysAreColumns:
		rows, answered = r.askTree(duplicateColumns(leaf.scan.table, keys))
	default:
		rows, answered = r.askSelection(duplicateValues(leaf, keys, filters))
	}
	switch {
	case !answered:
		return unknown
	case len(rows) > 0:
		return repeated
	}
	return once
}

// uniqueByShape reports whether a subquery's own grouping or limit makes the keys unique.
func uniqueByShape(body *selection, keys []*node) bool {
	if body.limit != nil && *body.limit <= 1 {
		return true
	}
	own, collapses := body.rowKeys()
	if !collapses || body.sets != nil {
		return false
	}
	for _, value := range own {
		shows := func(key *node) bool { return key.field != nil && key.field.valueIn(body).equal(value) }
		if !slices.ContainsFunc(keys, shows) {
			return false
		}
	}
	return true
}

var literalOne = &Literal{Kind: NumberLiteral, Text: "1"}

// duplicateColumns is the query that gives a row if two rows of a table agree on the keys, which are its columns.
func duplicateColumns(table *access.Table, keys []*node) *Query {
	probe := &Select{
		Items: []SelectItem{{Expr: literalOne}}, From: &TableRef{Name: table.Name},
		Having: operation(0, ">", callOf(0, "COUNT", &Star{}), literalOne),
	}
	for _, key := range keys {
		column := &Name{Column: key.field.name}
		probe.GroupBy = append(probe.GroupBy, GroupItem{Lists: [][]Expr{{column}}})
		probe.Having = operation(0, "AND", probe.Having, negateIf(true, operation(0, "IS NULL", column)))
	}
	return &Query{Body: probe, Limit: new(int64(1))}
}

// duplicateValues is duplicateColumns for any source, keys and filters, which are already resolved.
func duplicateValues(leaf *source, keys, filters []*node) *selection {
	one, count := number(0, "1"), &node{typ: Type{Kind: BigInt}, fn: functionsByName["COUNT"]}
	probe := &selection{
		outputs: []output{{value: one}}, from: leaf,
		keys: keys, grouped: true, having: holds(">", count, one), limit: new(int64(1)),
	}
	for _, filter := range filters {
		probe.where = both(probe.where, filter)
	}
	for _, key := range keys {
		probe.where = both(probe.where, holds("NOT", holds("IS NULL", key)))
	}
	return probe
}
