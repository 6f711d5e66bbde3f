package sql

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/phrase"
)

// The warnings of a review.
const (
	WarnJoinFanout          engine.Code = "JOIN_FANOUT"
	WarnFilterValueNotFound engine.Code = "FILTER_VALUE_NOT_FOUND"
	WarnTextNotNumeric      engine.Code = "TEXT_NOT_NUMERIC"
	WarnTextNotDate         engine.Code = "TEXT_NOT_DATE"
	WarnNotAdditive         engine.Code = "NOT_ADDITIVE"
	WarnMixedCurrencies     engine.Code = "MIXED_CURRENCIES"
	WarnMixedRowAccess      engine.Code = "MIXED_ROW_ACCESS"
)

// maxProbes bounds the queries that one review asks.
const maxProbes = 64

// A Prober returns the first few rows of a statement that a review needs, under the same view as the one reviewed.
type Prober func(*Statement) ([]engine.Row, error)

// A Review is what the data says about an answer. It names only tables, columns and values of the caller's view.
type Review struct {
	// Doubts has those of each column. A column without any is verified.
	Doubts   []Doubt
	Warnings []engine.Warning
	// Recounts is set if a count takes the rows of the first table of a join more than once. In SQL that may be
	// meant, since it can be a count of another table's rows.
	Recounts bool
}

// A Doubt is a set of reasons not to compute further with a value.
type Doubt uint8

// The reasons.
const (
	// DoubtJoins means that a join may have repeated the rows behind the value.
	DoubtJoins Doubt = 1 << iota
	// DoubtMeaning is any other reason, such as a sum of what does not add up.
	DoubtMeaning
)

// And returns the findings of both reviews, and changes neither. The other one may be empty.
func (r Review) And(other Review) Review {
	both := Review{Doubts: slices.Clone(r.Doubts), Warnings: slices.Concat(r.Warnings, other.Warnings)}
	both.Recounts = r.Recounts || other.Recounts
	for i, doubt := range other.Doubts {
		both.Doubts[i] |= doubt
	}
	return both
}

type reviewer struct {
	stmt  *Statement
	probe Prober
	// asked and steps count the work so far, against maxProbes and maxSteps.
	asked, steps int
	warnings     []engine.Warning
	recounts     bool

	graphs map[*selection]*joinGraph
	// found holds the doubts about values themselves, and inherited adds those about all that goes into them.
	found, inherited map[*node]Doubt
	measured         map[measure]verdict
}

func (s *Statement) newReviewer(probe Prober) *reviewer {
	return &reviewer{
		stmt:      s,
		probe:     probe,
		graphs:    map[*selection]*joinGraph{},
		found:     map[*node]Doubt{},
		inherited: map[*node]Doubt{},
		measured:  map[measure]verdict{},
	}
}

// Review judges the rows that the statement gave. Where a probe fails, nothing is claimed.
// links returns those that the caller sees, and is called only if they are needed.
func (s *Statement) Review(rows []engine.Row, probe Prober, links func() []access.Link) Review {
	r := s.newReviewer(probe)
	s.eachSelection(r.checkTextConversions)
	if s.joined {
		s.eachSelection(r.checkAggregates)
	}
	r.checkFilterValues(s.foundNothing(rows))
	return r.review().And(s.reviewSums(probe, links))
}

// reviewSums judges what is added up. It works on a copy of the statement, which its checks change.
func (s *Statement) reviewSums(probe Prober, links func() []access.Link) Review {
	private, err := (&resolver{view: s.view, now: s.now, unrolls: true}).statement(s.query)
	if err != nil {
		// The catalog no longer says what one of the rollups keeps.
		private, err = Resolve(s.query, s.view, s.now)
	}
	if err != nil {
		return Review{Doubts: slices.Repeat([]Doubt{DoubtMeaning}, len(s.Columns))}
	}
	r := private.newReviewer(probe)
	sums := private.usedAggregates()
	r.checkAdditive(sums)
	r.checkCurrencies(sums, links)
	return r.review()
}

func (r *reviewer) review() Review {
	doubts := engine.Map(r.stmt.root.outputs, func(o output) Doubt { return r.doubtsOf(o.value) })
	return Review{Doubts: doubts, Warnings: r.warnings, Recounts: r.recounts}
}

// doubtsOf collects the doubts about a value and about all that goes into it.
func (r *reviewer) doubtsOf(n *node) Doubt {
	doubts, known := r.inherited[n]
	if known || len(r.found) == 0 {
		return doubts
	}
	doubts = r.found[n]
	for _, input := range n.inputs() {
		doubts |= r.doubtsOf(input)
	}
	r.inherited[n] = doubts
	return doubts
}

func (r *reviewer) warn(code engine.Code, id phrase.ID, args ...any) {
	warning := message.Warning(code, id, args...)
	if !slices.ContainsFunc(r.warnings, warning.Equal) {
		r.warnings = append(r.warnings, warning)
	}
}

func (r *reviewer) ask(stmt *Statement) (rows []engine.Row, answered bool) {
	r.asked++
	if r.asked > maxProbes {
		return nil, false
	}
	rows, err := r.probe(stmt)
	return rows, err == nil
}

// askTree resolves a probe afresh, so that it reads the same for every query that needs it and is cached once.
func (r *reviewer) askTree(query *Query) (rows []engine.Row, answered bool) {
	stmt, err := Resolve(query, r.stmt.view, r.stmt.now)
	if err != nil {
		return nil, false
	}
	return r.ask(stmt)
}

// askSelection asks a probe that is made of the statement's own parts, with the CTEs that those read.
func (r *reviewer) askSelection(probe *selection) (rows []engine.Row, answered bool) {
	stmt := &Statement{Tables: r.stmt.Tables, Demanding: r.stmt.Demanding, root: probe, view: r.stmt.view}
	if !stmt.keepsToItsPermits() {
		return nil, false
	}
	stmt.Columns = engine.Map(probe.outputs, func(o output) Column { return Column{Type: o.shownType()} })
	read := map[*cte]bool{}
	stmt.eachSelection(func(sel *selection) {
		sel.from.each(func(src *source) { read[src.cte] = true })
	})
	probe.ctes = slices.DeleteFunc(slices.Clone(r.stmt.ctes), func(c *cte) bool { return !read[c] })
	return r.ask(stmt)
}

// holds makes a condition for a probe, of operands that already have the right types.
func holds(op string, args ...*node) *node {
	return &node{typ: Type{Kind: Boolean}, fn: operators[op], args: args}
}

// eachSelection visits every selection that the statement reads, once.
func (s *Statement) eachSelection(visit func(*selection)) {
	seen := map[*selection]bool{}
	var enter func(*selection)
	enter = func(sel *selection) {
		if seen[sel] {
			return
		}
		seen[sel] = true
		sel.from.each(func(src *source) {
			for _, body := range src.bodies() {
				enter(body)
			}
		})
		for _, expr := range sel.expressions() {
			expr.each(func(n *node) {
				if n.subquery != nil {
					enter(n.subquery)
				}
			})
		}
		visit(sel)
	}
	enter(s.root)
}

// expressions lists all that the caller wrote in the selection itself, which leaves out row filters.
func (s *selection) expressions() []*node {
	all := append(s.afterGrouping(), s.where)
	s.from.each(func(src *source) {
		if src.join != nil {
			all = append(all, src.join.on)
		}
	})
	return append(all, s.keys...)
}

// each visits n, which may be nil, and all within it but the insides of subqueries.
func (n *node) each(visit func(*node)) {
	n.find(func(within *node) bool {
		visit(within)
		return false
	})
}

// each visits s, which may be nil, and the sources that it joins.
func (s *source) each(visit func(*source)) {
	if s == nil {
		return
	}
	visit(s)
	if s.join != nil {
		s.join.left.each(visit)
		s.join.right.each(visit)
	}
}

// bodies lists the selections that feed a source which is neither a table nor a join.
func (s *source) bodies() []*selection {
	switch {
	case s.cte != nil:
		return []*selection{s.cte.body}
	case s.derived != nil:
		return []*selection{s.derived}
	case s.union != nil:
		return s.union.arms
	}
	return nil
}

// valueIn returns the expression that gives the field its value in one of its source's bodies.
func (f *field) valueIn(body *selection) *node {
	return body.outputs[slices.Index(f.source.fields, f)].value
}

func (n *node) is(op string) bool { return n.fn == operators[op] }
