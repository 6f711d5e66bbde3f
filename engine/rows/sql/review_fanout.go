package sql

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// The fan-out review finds sums, means and counts that a join has made too large. An order that is joined to its three
// lines has its total added three times, and SQL gives that number without complaint.
//
// For each aggregate whose result changes when a row is repeated:
//
//  1. Split its argument into the terms that are added up each on its own, and find the sources in FROM that each
//     term reads. Their rows are the ones that must be counted once.
//  2. Ask whether one row of those sources leaves at most one row of every other source (review_joins.go). An
//     aggregate that reads no column, such as COUNT(*), is sound if that holds for any one source.
//  3. Where a term comes out of a subquery, ask the same inside it, since a join there may have repeated it already.
//  4. Keep the worst finding. "repeated" gives the warning JOIN_FANOUT. "unknown" gives none, but like "repeated"
//     it leaves every output that is computed from the aggregate unverified.

// A finding says whether rows are repeated. A larger one is worse.
type finding uint8

const (
	once finding = iota
	unknown
	repeated
)

// A verdict is a finding with, if rows are repeated, the reason.
type verdict struct {
	finding finding
	cause   phrase.Phrase
}

func worse(a, b verdict) verdict {
	if b.finding > a.finding {
		return b
	}
	return a
}

// A measure is a value that is added up over the rows going into a selection, or over those coming out of it.
// A nil value stands for the rows themselves.
type measure struct {
	sel   *selection
	value *node
	// outside means the rows that come out, after any grouping or DISTINCT.
	outside bool
}

// checkAggregates judges each aggregate of sel, after those of the selections that it reads.
func (r *reviewer) checkAggregates(sel *selection) {
	for _, expr := range sel.afterGrouping() {
		expr.each(func(n *node) {
			if n.fn != nil && n.fn.countsRows && !n.distinct {
				r.checkAggregate(sel, n)
			}
		})
	}
}

func (r *reviewer) checkAggregate(sel *selection, call *node) {
	measured := measure{sel: sel, outside: call.isWindow() && sel.grouped}
	if !call.calls("COUNT_IF") {
		measured.value = asOneTerm(call.args)
	}
	found := r.judge(measured)
	if found.finding != once {
		r.found[call] |= DoubtJoins
	}
	if found.finding == repeated {
		r.warn(WarnJoinFanout, "sql/join_fanout", call.describe(), found.cause)
	}
}

// asOneTerm makes a product of values that are judged together. No values give nil.
func asOneTerm(values []*node) *node {
	switch len(values) {
	case 0:
		return nil
	case 1:
		return values[0]
	}
	return &node{fn: operators["*"], args: values}
}

// describe names an aggregate by stored names alone, since its warning is cached for queries with other aliases.
func (n *node) describe() phrase.Phrase {
	if len(n.args) == 0 {
		return phrase.From(n.fn.Name + "(*)")
	}
	isStored := func(c *node) bool { return c.field != nil && c.field.source.scan != nil }
	for _, term := range terms(n.args[0]) {
		if column := term.find(isStored); column != nil {
			table := column.field.source.scan.table
			return phrase.Of("sql/aggregate_of", n.fn.Name, qualified(table.Name, column.field.name))
		}
	}
	return phrase.From(n.fn.Name)
}

// judge gives the worst verdict on a measure's terms.
func (r *reviewer) judge(m measure) verdict {
	if found, known := r.measured[m]; known {
		return found
	}
	var found verdict
	readsFields := false
	for _, term := range terms(m.value) {
		if fields := m.sel.fieldsOf(term); len(fields) > 0 {
			readsFields = true
			found = worse(found, r.judgeFields(m, fields))
		}
	}
	if !readsFields {
		found = worse(found, r.judgeFields(m, nil))
	}
	r.measured[m] = found
	return found
}

// terms splits a value into the parts that are added up each on its own. A product stays whole:
// quantity * price belongs to the line, although the price comes from the product.
func terms(n *node) []*node {
	if n == nil {
		return nil
	}
	if parts := n.parts(); parts != nil {
		return slices.Concat(engine.Map(parts, terms)...)
	}
	if n.typ.Kind == Boolean && n.field == nil {
		return nil
	}
	return []*node{n}
}

// parts lists the values that n adds, subtracts, converts or chooses from. It is nil for any other value.
func (n *node) parts() []*node {
	switch {
	case n.is("+"), n.is("-"), n.is("NEGATE"), n.calls("COALESCE"), n.calls("IFNULL"), n.calls("CAST"):
		return n.args
	case n.calls("ROUND"), n.calls("ABS"), n.calls("NULLIF"):
		return n.args[:1]
	case n.calls("IF"):
		return n.args[1:]
	case n.is("CASE"):
		return caseResults(n.args)
	case n.is("CASE OF"):
		return caseResults(n.args[1:])
	}
	return nil
}

func (n *node) calls(names ...string) bool { return n.fn != nil && slices.Contains(names, n.fn.Name) }

func caseResults(args []*node) (results []*node) {
	for i, arg := range args {
		if i%2 == 1 || i == len(args)-1 {
			results = append(results, arg)
		}
	}
	return results
}

// fieldsOf lists the selection's own fields in a value.
// An aggregate or window is a new figure, not its arguments again.
func (s *selection) fieldsOf(n *node) []*field {
	switch {
	case n.field != nil && n.field.source.owner == s:
		return []*field{n.field}
	case n.isAggregate() || n.isWindow():
		return nil
	case n.subquery != nil:
		return slices.Concat(engine.Map(slices.Concat(n.args, n.subquery.outerFields), s.fieldsOf)...)
	}
	return slices.Concat(engine.Map(n.args, s.fieldsOf)...)
}

// judgeFields says whether the rows that hold the fields occur more than once;
// with no fields, whether every source's rows do.
func (r *reviewer) judgeFields(m measure, fields []*field) verdict {
	graph := r.graph(m.sel)
	if len(graph.leaves) > maxLeaves {
		return verdict{finding: unknown}
	}
	wanted := graph.all()
	if keys, collapses := m.sel.rowKeys(); m.outside && collapses {
		if len(fields) == 0 {
			return verdict{}
		}
		wanted = graph.setOf(keys...)
	}
	if len(fields) == 0 {
		return r.judgeRows(graph)
	}
	found := r.determine(graph, graph.setOfFields(fields), wanted)
	for _, leaf := range graph.leaves {
		own := slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f.source != leaf })
		if len(own) > 0 {
			found = worse(found, r.judgeInside(leaf, own))
		}
	}
	return found
}

// judgeRows is content if the joined rows are those of any one source.
func (r *reviewer) judgeRows(graph *joinGraph) verdict {
	var best verdict
	for i, leaf := range graph.leaves {
		found := r.determine(graph, 1<<i, graph.all())
		if found.finding != repeated {
			found = worse(found, r.judgeInside(leaf, nil))
		}
		r.recounts = r.recounts || i == 0 && found.finding == repeated
		if i == 0 || found.finding < best.finding {
			best = found
		}
		if best.finding == once {
			break
		}
	}
	return best
}

// judgeInside follows fields into the subquery that they come from, where another join may have repeated them.
func (r *reviewer) judgeInside(leaf *source, fields []*field) (found verdict) {
	if leaf.union != nil && leaf.union.keywords != "UNION ALL" {
		return found
	}
	for _, body := range leaf.bodies() {
		values := engine.Map(fields, func(f *field) *node { return f.valueIn(body) })
		within := verdict{finding: unknown}
		r.steps++
		if r.steps <= maxSteps {
			within = r.judge(measure{sel: body, value: asOneTerm(values), outside: true})
		}
		if body.mayPickRows() {
			within.finding = min(within.finding, unknown)
		}
		found = worse(found, within)
	}
	return found
}

// maxSteps bounds the work on very wide joins, and on CTEs that read one another many times.
const maxSteps = 20_000

// rowKeys returns what tells the rows that come out apart, and whether rows that agree on it are collapsed into one.
func (s *selection) rowKeys() (keys []*node, collapses bool) {
	if s.distinct {
		return engine.Map(s.outputs, func(o output) *node { return o.value }), true
	}
	return s.keys, s.grouped
}

// mayPickRows reports whether a ranking may be what removes the repeats again.
func (s *selection) mayPickRows() bool {
	ranks := func(n *node) bool { return n.isWindow() && n.fn.kind == windowOnly }
	return s.qualify != nil || slices.ContainsFunc(s.outputs, func(o output) bool { return o.value.has(ranks) })
}

// repeatedBy blames a leaf that has several rows for the same keys.
func repeatedBy(leaf *source, keys []*node) verdict {
	name, key := phrase.Of("sql/a_subquery"), phrase.Of("sql/join_key")
	if leaf.scan != nil {
		name = phrase.From(QuoteName(leaf.scan.table.Name))
		if fields := slices.Concat(engine.Map(keys, leaf.owner.fieldsOf)...); len(fields) > 0 {
			key = message.Commas(engine.Map(fields, func(f *field) string { return QuoteName(f.name) }))
		}
	}
	if len(keys) == 0 {
		return verdict{repeated, phrase.Of("sql/no_equality", name)}
	}
	return verdict{repeated, phrase.Of("sql/repeated_key", name, key)}
}
