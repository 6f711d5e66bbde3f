package sql

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// The warnings of a review.
const (
	WarnJoinFanout          engine.Code = "JOIN_FANOUT"
	WarnFilterValueNotFound engine.Code = "FILTER_VALUE_NOT_FOUND"
	WarnTextNotNumeric      engine.Code = "TEXT_NOT_NUMERIC"
)

// maxProbes bounds the queries that one review asks.
const maxProbes = 64

// A Prober returns the first few rows of a statement that a review needs, under the same view as the one reviewed.
type Prober func(*Statement) ([]engine.Row, error)

// A Review is what the data says about an answer. It names only tables, columns and values of the caller's view.
type Review struct {
	// Verified has, for each column, whether it is known that no join repeated the rows behind it.
	Verified []bool
	Warnings []engine.Warning
}

type reviewer struct {
	stmt  *Statement
	probe Prober
	// asked and steps count the work so far, against maxProbes and maxSteps.
	asked, steps int
	warnings     []engine.Warning

	graphs map[*selection]*joinGraph
	// sound says, of each value that has been judged, whether it can be trusted.
	sound    map[*node]bool
	measured map[measure]verdict
}

// Review judges the rows that the statement gave. Where a probe fails, nothing is claimed.
func (s *Statement) Review(rows []engine.Row, probe Prober) Review {
	r := &reviewer{
		stmt:     s,
		probe:    probe,
		graphs:   map[*selection]*joinGraph{},
		sound:    map[*node]bool{},
		measured: map[measure]verdict{},
	}
	review := Review{Verified: engine.Map(s.Columns, func(c Column) bool { return c.Verified })}
	s.eachSelection(r.checkTextAsNumbers)
	if slices.Contains(review.Verified, false) {
		s.eachSelection(r.checkAggregates)
	}
	if len(r.sound) > 0 || slices.Contains(review.Verified, false) {
		for i, out := range s.root.outputs {
			review.Verified[i] = r.isSound(out.value)
		}
	}
	if s.foundNothing(rows) {
		r.checkFilterValues()
	}
	review.Warnings = r.warnings
	return review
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
