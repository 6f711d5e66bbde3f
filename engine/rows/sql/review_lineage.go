package sql

import "slices"

// This file follows a value back to where it comes from, through subqueries, CTEs and views.

// inputs lists the values that n is computed from, in its own selection or in those that it reads.
func (n *node) inputs() []*node {
	inputs := slices.Concat(n.children(), n.origins())
	if n.subquery != nil && n.subqueryOp != "EXISTS" && n.subqueryOp != "" {
		inputs = append(inputs, n.subquery.outputs[0].value)
	}
	return inputs
}

// origins lists the values that n passes on from other selections: one for each arm of a union.
// It is empty unless n is a subquery or one of its fields.
func (n *node) origins() (values []*node) {
	if n.subquery != nil && n.subqueryOp == "" {
		return []*node{n.subquery.outputs[0].value}
	}
	if n.field != nil {
		for _, body := range n.field.source.bodies() {
			values = append(values, n.field.valueIn(body))
		}
	}
	return values
}

// search returns the first value that matches, among n and all that next leads to; or nil.
func (n *node) search(next func(*node) []*node, match func(*node) bool) *node {
	seen := map[*node]bool{}
	for pending := []*node{n}; len(pending) > 0; pending = pending[1:] {
		at := pending[0]
		if seen[at] {
			continue
		}
		if match(at) {
			return at
		}
		seen[at] = true
		pending = append(pending, next(at)...)
	}
	return nil
}

// sameFigure lists the values that n shows again: passed on, converted, or picked from a group or a window.
func (n *node) sameFigure() []*node {
	switch {
	case n.picks():
		return n.args[:1]
	case n.is("+"), n.is("-"):
		return nil
	}
	return slices.Concat(n.origins(), n.parts())
}

// picks reports whether n gives one of its first argument's values.
func (n *node) picks() bool {
	return n.calls("MIN", "MAX", "MIN_BY", "MAX_BY", "ANY_VALUE") ||
		n.calls("LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE")
}

// averages reports whether n is a mean, or another figure for a typical value or for the spread around it.
func (n *node) averages() bool {
	return n.calls("AVG", "AVG_WEIGHTED", "MEDIAN", "PERCENTILE", "STDDEV", "STDDEV_SAMP", "VARIANCE", "VAR_SAMP")
}

func (n *node) isStored() bool { return n.field != nil && n.field.source.scan != nil }

// uncast drops the conversions around a value.
func (n *node) uncast() *node {
	for n.calls("CAST") {
		n = n.args[0]
	}
	return n
}

// isNothing reports whether n is written as NULL or as zero.
func (n *node) isNothing() bool {
	n = n.uncast()
	return n.isNull || n.isConstant() && isZero(n.text)
}

// storedField returns the table's column whose values n passes on through subqueries, or nil.
func (n *node) storedField() *field {
	for n.field != nil && n.field.source.union == nil {
		if n.isStored() {
			return n.field
		}
		n = n.field.value
	}
	return nil
}

// A use is an aggregate, or an addition, that the answer depends on.
type use struct {
	call *node
	sel  *selection
	// inMean is set where it is only divided by a count.
	inMean bool
}

// A useFinder walks from the outputs down, and so passes by the columns of a view or CTE that nothing reads.
type useFinder struct {
	seen map[use]bool
	uses []use
}

func (n *node) adds() bool { return (n.is("+") || n.is("-")) && n.typ.IsNumeric() }

// usedAggregates lists the aggregates, windows and additions that the outputs or any clause depend on.
// Inner ones come first.
func (s *Statement) usedAggregates() []use {
	finder := &useFinder{seen: map[use]bool{}}
	for _, out := range s.root.outputs {
		finder.visit(use{call: out.value, sel: s.root})
	}
	s.eachSelection(func(sel *selection) {
		clauses := *sel
		clauses.outputs = nil
		for _, value := range clauses.expressions() {
			finder.visit(use{call: value, sel: sel})
		}
	})
	return finder.uses
}

func (f *useFinder) visit(at use) {
	n := at.call
	if n == nil || f.seen[at] {
		return
	}
	f.seen[at] = true
	combines := n.fn != nil && n.fn.countsRows
	for i, child := range n.children() {
		isMeansSum := i == 0 && n.is("/") && n.args[1].isCount()
		f.visit(use{child, at.sel, isMeansSum || at.inMean && !combines})
	}
	if n.field != nil {
		for _, body := range n.field.source.bodies() {
			f.visit(use{n.field.valueIn(body), body, at.inMean})
		}
	}
	if n.subquery != nil && n.subqueryOp != "EXISTS" {
		f.visit(use{n.subquery.outputs[0].value, n.subquery, at.inMean})
	}
	if combines || n.adds() {
		f.uses = append(f.uses, at)
	}
}

// isCount reports whether a value counts rows: by COUNT, or as a sum of ones or of other counts.
func (n *node) isCount() bool {
	throughSums := func(at *node) []*node {
		if at.calls("SUM") {
			return at.args
		}
		return at.sameFigure()
	}
	counts := func(at *node) bool {
		return at.calls("COUNT", "COUNT_IF") || at.isStored() && isCountPart(at.field.name)
	}
	sumsOnes := func(at *node) bool {
		isOther := func(term *node) bool { return term.sameFigure() == nil && !term.isConstant() }
		return at.calls("SUM") && at.args[0].search((*node).sameFigure, isOther) == nil
	}
	return n.search(throughSums, func(at *node) bool { return counts(at) || sumsOnes(at) }) != nil
}
