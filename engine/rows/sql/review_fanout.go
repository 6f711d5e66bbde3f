package sql

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
)

// A finding says whether rows are repeated. A larger one is worse.
type finding uint8

const (
	once finding = iota
	unknown
	repeated
)

// A verdict is a finding with, if rows are repeated, a sentence on why.
type verdict struct {
	finding finding
	cause   string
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
	sel     *selection
	value   *node
	outside bool
}

// checkAggregates judges each aggregate of sel, after those of the selections that it reads.
func (r *reviewer) checkAggregates(sel *selection) {
	for _, expr := range sel.afterGrouping() {
		expr.each(func(n *node) {
			if n.fn == nil || !n.fn.countsRows || n.distinct {
				return
			}
			measured := measure{sel: sel, outside: n.isWindow() && sel.grouped}
			if len(n.args) > 0 && n.fn.Name != "COUNT_IF" {
				measured.value = &node{fn: operators["*"], args: n.args}
				if len(n.args) == 1 {
					measured.value = n.args[0]
				}
			}
			found := r.judge(measured)
			if found.finding != once {
				r.sound[n] = false
			}
			if found.finding == repeated {
				r.warn(WarnJoinFanout, "sql/join_fanout",
					n.describe(), found.cause)
			}
		})
	}
}

// describe names an aggregate by stored names alone, since its warning is cached for queries with other aliases.
func (n *node) describe() string {
	if len(n.args) == 0 {
		return n.fn.Name + "(*)"
	}
	for _, term := range terms(n.args[0]) {
		if column := term.find(func(c *node) bool { return c.field != nil && c.field.source.scan != nil }); column != nil {
			return n.fn.Name + " of " + qualified(column.field.source.scan.table.Name, column.field.name)
		}
	}
	return n.fn.Name
}

// isSound reports whether no doubtful aggregate goes into a value.
func (r *reviewer) isSound(n *node) bool {
	if sound, known := r.sound[n]; known {
		return sound
	}
	inputs := slices.Clone(n.children())
	if n.subquery != nil && n.subqueryOp != "EXISTS" {
		inputs = append(inputs, n.subquery.outputs[0].value)
	}
	if n.field != nil {
		for _, body := range n.field.source.bodies() {
			inputs = append(inputs, n.field.valueIn(body))
		}
	}
	r.sound[n] = !slices.ContainsFunc(inputs, func(input *node) bool { return !r.isSound(input) })
	return r.sound[n]
}

func (r *reviewer) judge(m measure) verdict {
	if found, known := r.measured[m]; known {
		return found
	}
	var found verdict
	measured := slices.DeleteFunc(engine.Map(terms(m.value), m.sel.fieldsOf), func(fields []*field) bool { return len(fields) == 0 })
	if len(measured) == 0 {
		measured = [][]*field{nil}
	}
	for _, fields := range measured {
		found = worse(found, r.judgeFields(m, fields))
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
	var parts []*node
	switch {
	case n.is("+"), n.is("-"), n.is("NEGATE"), n.fn == convertFunction, n.fn == castFunction, n.fn == numberFunction, n.calls("COALESCE"), n.calls("IFNULL"):
		parts = n.args
	case n.calls("ROUND"), n.calls("ABS"):
		parts = n.args[:1]
	case n.calls("IF"):
		parts = n.args[1:]
	case n.is("CASE"):
		parts = caseResults(n.args)
	case n.is("CASE OF"):
		parts = caseResults(n.args[1:])
	case n.typ.Kind == Boolean && n.field == nil:
		return nil
	default:
		return []*node{n}
	}
	return slices.Concat(engine.Map(parts, terms)...)
}

func (n *node) calls(name string) bool { return n.fn != nil && n.fn.Name == name }

func caseResults(args []*node) (results []*node) {
	for i, arg := range args {
		if i%2 == 1 || i == len(args)-1 {
			results = append(results, arg)
		}
	}
	return results
}

// fieldsOf lists the selection's own fields in a value. An aggregate or window is a new figure, not its arguments again.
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

// judgeFields says whether the rows that hold the fields occur more than once; with no fields, whether every source's rows do.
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
		inner := measure{sel: body, outside: true}
		if values := engine.Map(fields, func(f *field) *node { return f.valueIn(body) }); len(values) == 1 {
			inner.value = values[0]
		} else if len(values) > 1 {
			inner.value = &node{fn: operators["*"], args: values}
		}
		within := verdict{finding: unknown}
		if r.steps++; r.steps <= maxSteps {
			within = r.judge(inner)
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
	return s.qualify != nil || slices.ContainsFunc(s.outputs, func(o output) bool { return o.value.find(ranks) != nil })
}

func repeatedBy(leaf *source, keys []*node) verdict {
	name, columns := "a subquery", ""
	if leaf.scan != nil {
		name = QuoteName(leaf.scan.table.Name)
		columns = commas(slices.Concat(engine.Map(keys, leaf.owner.fieldsOf)...), func(f *field) string { return QuoteName(f.name) })
	}
	if len(keys) == 0 {
		return verdict{repeated, "no equality ties them to one row of " + name}
	}
	return verdict{repeated, name + " has several rows for the same " + cmp.Or(columns, "join key")}
}
