package keyword

import (
	"slices"

	"github.com/otflash/flash/engine/rows/sql"
)

// term reads a column or a table, with the modifiers before it and the condition after it.
func (p *parser) term() error {
	aggregate, show, err := p.takeModifiers()
	if err != nil {
		return err
	}
	if show.is(kwShare) {
		p.shareWord = show.text
	}
	// In "average completed order amount", the aggregate waits for its column.
	for p.waitsForColumn(aggregate) {
		if err := p.clause(); err != nil {
			return err
		}
	}
	next := p.peek(0)
	switch {
	case next.kind == kindTable:
		return p.tableTerm(p.take(), aggregate.keyword(), show.keyword())
	case aggregate.is(kwCount) && (next.kind != kindField || p.seesTestedColumn()):
		return p.measured(p.countRows(""), show.keyword())
	case next.kind == kindField:
		return p.columnTerm(p.take(), aggregate.keyword(), show.keyword())
	case aggregate.is(kwSum) && p.lenient:
		// A question may say "total" and name its measure elsewhere, or not at all.
	case aggregate.is(aggregates...):
		return syntax("keyword/aggregate_needs_column", aggregate.text)
	}
	p.showLater(show.keyword())
	return nil
}

// takeModifiers takes at most one aggregate, and at most one of growth and share. A missing one is the zero token.
func (p *parser) takeModifiers() (aggregate, show token, err error) {
	for p.peek(0).is(modifiers...) {
		next := p.take()
		slot := &show
		if next.is(aggregates...) {
			slot = &aggregate
		}
		if slot.is(modifiers...) && !refines(*slot, next) {
			return aggregate, show, syntax("keyword/modifier_repeated", next.text, slot.text)
		}
		*slot = next
	}
	return aggregate, show, nil
}

// refines reports that "total number of" is a count, and "how many different" a distinct one.
func refines(first, second token) bool {
	return first.is(kwSum) && second.is(kwCount, kwDistinct) || first.is(kwCount) && second.is(kwDistinct)
}

func (p *parser) waitsForColumn(aggregate token) bool {
	switch p.peek(0).kind {
	case kindValue:
		return aggregate.is(aggregates...)
	case kindTable:
		return aggregate.is(aggregates...) && !aggregate.is(kwCount, kwDistinct)
	}
	return false
}

// seesTestedColumn reports whether the next column starts a condition, and so is not what "count" counts.
func (p *parser) seesTestedColumn() bool {
	test := p.peek(1)
	return (test.is(valueTests...) || test.is(nullTests...)) && !p.peek(0).field.typ.IsNumeric()
}

// tableTerm reads a table as a count of its rows, as a group for each of them, or as no more than the table meant.
func (p *parser) tableTerm(t token, aggregate, show keywordID) error {
	table, identifier := t.value, t.field
	p.named = append(p.named, t)
	// In "top 3 region by orders", the orders are counted.
	ranksByCount := p.Top != nil && p.subjects != nil && p.grouping == kwBy && t.isThing() && !p.namesMeasure(nil)
	switch {
	case aggregate == kwDistinct && identifier != nil:
		return p.measured(p.measure(identifier, kwDistinct), show)
	case aggregate == kwCount || aggregate == kwDistinct || ranksByCount:
		return p.measured(p.countRows(table), show)
	case p.grouping == notGrouping && t.isThing():
		p.things = append(p.things, t)
	case p.grouping != notGrouping && identifier != nil:
		p.noteDimension(p.dimension(identifier))
	}
	p.showLater(show)
	return nil
}

// columnTerm reads a column as the subject of a condition, as a dimension or as a measure.
func (p *parser) columnTerm(t token, aggregate, show keywordID) error {
	if t.outranked != nil && p.needsColumn(t, aggregate) {
		t.field = t.outranked
	}
	f := t.field
	// "Total revenue" and "how many buyers" ask for just those metrics.
	if f.metric != nil && (aggregate == kwSum || f.counts() && (aggregate == kwCount || aggregate == kwDistinct)) {
		aggregate = ""
	}
	isBare := aggregate == "" && show == "" && f.formula == ""
	countsLabels := aggregate == kwCount && !f.measures()
	switch {
	case isBare && (p.seesValueOf(f) || p.seesComparisonOf(f)):
		return p.testedColumn(t)
	case f.formula != "" && aggregate != "":
		return syntax("keyword/already_aggregate", t.text)
	case aggregate == "" && !f.measures(), isBare && f.isColumn() && p.groupsBy(f):
		p.showLater(show)
		p.noteDimension(p.dimension(f))
		return nil
	case countsLabels && t.isPlural():
		// "How many products" asks for the different ones, not for the rows that have one.
		return p.measured(p.measure(f, kwDistinct), show)
	}
	err := p.measured(p.measure(f, aggregate), show)
	if countsLabels && p.lenient {
		// Without a plural, a question can mean either, so it gets both.
		p.measure(f, kwDistinct)
	}
	return err
}

// needsColumn reports whether a metric's name stands where only a column can: after an aggregate such as "average",
// or in a condition while there are no groups whose figures that could test.
func (p *parser) needsColumn(t token, aggregate keywordID) bool {
	if aggregate != "" {
		return aggregate != kwSum
	}
	groups := slices.ContainsFunc(p.tokens, func(other token) bool {
		return other.is(kwBy, kwEach) || other.is(frequencies...) || other.kind == kindField && !other.field.measures()
	})
	return !groups && p.seesComparisonOf(t.outranked)
}

// testedColumn reads the condition on a column that was just taken. After "by", the column is a group too.
func (p *parser) testedColumn(t token) error {
	f, test := t.field, p.peek(0)
	if !f.isColumn() {
		return syntax("keyword/row_formula_compared", t.text)
	}
	if p.grouping != notGrouping && !f.measures() {
		p.noteDimension(p.dimension(f))
	}
	p.filtered = append(p.filtered, f)
	if f.measures() && test.is(bounds...) {
		p.thresholds = append(p.thresholds, threshold{column: f, word: test.text})
	}
	return p.filterRows(f)
}

// seesValueOf reports whether a value for f comes next, with no comparison before it.
func (p *parser) seesValueOf(f *field) bool {
	next := p.peek(0)
	switch {
	case next.isValueOf(f), f.typ.IsTemporal() && next.isPeriod():
		return true
	case next.kind != kindNumber:
		return false
	}
	startsRange := p.peek(1).is(kwTo) && !next.isPeriod()
	return f.label && f.typ.IsNumeric() || startsRange
}

// seesComparisonOf reports whether a condition on f comes next. In "sales since 2025" the condition is on time.
func (p *parser) seesComparisonOf(f *field) bool {
	op, operand := p.peek(0), p.peek(1)
	switch {
	case op.is(kwNot):
		return operand.is(comparisons...) || operand.isValueOf(f) && p.grouping == notGrouping
	case op.is(kwNotEqual) && f.typ.IsNumeric() && !f.label:
		// "Sales not in East" and "sales not in 2025" leave out a value or a year, not an amount.
		isTime := operand.kind == kindPeriod || operand.isPeriod() && p.Locale.speaksOfTime(op)
		return operand.kind != kindValue && !isTime
	case op.is(valueTests...), f.typ.IsTemporal():
		return op.is(comparisons...)
	case op.is(kwFrom):
		return operand.kind == kindNumber && (f.label || !operand.isPeriod())
	}
	return op.is(comparisons...) && !p.comparesTime(f, op, operand)
}

// comparesTime reports whether a comparison that follows f, which is no date, is of the time instead.
func (p *parser) comparesTime(f *field, op, operand token) bool {
	if operand.kind == kindMonth || operand.kind == kindPeriod {
		return true
	}
	// What is left is a number such as 2025, which is a year only if something says so.
	saysYear := p.Locale.speaksOfTime(op) || !f.typ.IsNumeric() || op.is(kwBetween) && p.yearsAreTime
	return operand.isPeriod() && saysYear
}

// groupsBy reports whether a number after "by" is a group, rather than what is ranked, sorted or summed.
func (p *parser) groupsBy(f *field) bool {
	if p.grouping == kwEach && p.peek(-2).is(kwEach) {
		return true
	}
	next := p.peek(0)
	isSorted := next.is(kwAscending, kwDescending) || next.is(kwSort) && next.follows
	return p.grouping != notGrouping && p.namesMeasure(f) && !p.ranks() && !isSorted && !next.is(kwBy)
}

// measured shows a measure, or else its growth or share, and reads any condition on that.
func (p *parser) measured(name string, show keywordID) error {
	if show == "" {
		p.asked = append(p.asked, name)
	} else {
		name = p.compared(name, show)
	}
	p.noteMeasure(name)
	result := &field{name: name, typ: sql.Type{Kind: sql.Decimal}}
	if p.seesComparisonOf(result) {
		return p.condition(result, &p.Having)
	}
	return nil
}
