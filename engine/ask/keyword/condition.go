package keyword

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// bareCondition reads a condition that names no column: a value, which says whose it is, or a period.
func (p *parser) bareCondition() error {
	keywords := 0
	for p.peek(keywords).is(kwNot) || p.peek(keywords).is(comparisons...) {
		keywords++
	}
	first, operand := p.peek(0), p.peek(keywords)
	isLeftOut := keywords == 1 && first.is(kwNot, kwNotEqual)
	if isLeftOut {
		// With no column before it, "not in" leaves a value out as "not" does.
		p.tokens[p.at].value = string(kwNot)
	}
	switch {
	case first.is(kwFrom) && !operand.isPeriod() && operand.kind != kindNumber:
		p.take() // in "sales from East" it starts no range
		return nil
	case operand.kind == kindMonth:
		p.at += keywords // the next clause asks for its year
		return nil
	case operand.relative != "" && p.comparesAmounts(first):
		return syntax("keyword/amount_compared_with_time", first.text, operand.text)
	case operand.isPeriod():
		p.timeWord = cmp.Or(p.timeWord, operand.text)
		return p.filterRows(&field{typ: sql.Type{Kind: sql.Date}})
	case operand.kind == kindValue && (keywords == 0 || isLeftOut):
		return p.filterRows(operand.field)
	case keywords == 0:
		return syntax("keyword/value_without_column", first.text)
	}
	return syntax("keyword/comparison_needs_column", first.text)
}

// comparesAmounts reports words such as "more than". Neither "after" nor ">" is one of them.
func (p *parser) comparesAmounts(op token) bool {
	return op.is(kwGreater, kwLess) && !p.Locale.speaksOfTime(op) && strings.ContainsFunc(op.text, unicode.IsLetter)
}

// filterRows reads a condition on the rows' column f.
func (p *parser) filterRows(f *field) error {
	p.clauses = append(p.clauses, filterClause)
	return p.condition(f, &p.Filters)
}

// A comparison is the keywords between a column and its values.
type comparison struct {
	// id has any negation worked in, and text is the keyword as it was typed.
	id      keywordID
	text    string
	op      catalog.Op
	negated bool
}

// lists reports whether any number of values may follow.
func (c comparison) lists() bool { return c.id == kwEqual || c.id == kwNotEqual }

// condition reads what follows a column or a measure, and adds it to a list of filters.
func (p *parser) condition(f *field, into *[]catalog.Filter) error {
	test, err := p.takeComparison(f)
	if err != nil {
		return err
	}
	filter := catalog.Filter{Table: f.table, Field: f.name, Op: test.op}
	switch {
	case slices.Contains(nullTests, test.id):
		*into = append(*into, filter)
		return nil
	case !p.more():
		return syntax("keyword/needs_value", test.text)
	case p.peek(0).kind == kindMonth && f.typ.Kind != sql.Varchar:
		return nil // the next clause asks for its year
	}
	filter.Op, filter.Values, err = p.takeOperands(f, test)
	if err != nil {
		return err
	}
	filter = addFilter(into, filter)
	if f.typ.IsTemporal() && filter.Op == catalog.OpIn && !haveOneGrain(filter.Values) {
		return syntax("keyword/uneven_periods")
	}
	return nil
}

// takeComparison takes "not", a comparison, both or neither. A value that stands bare is compared for equality.
func (p *parser) takeComparison(f *field) (comparison, error) {
	test := comparison{id: kwEqual, text: f.name, negated: p.accept(kwNot)}
	isExplicit := p.peek(0).is(comparisons...)
	if isExplicit {
		t := p.take()
		test.id, test.text = t.keyword(), t.text
	}
	if test.id == kwEqual && p.accept(kwNot) {
		test.negated = !test.negated
	}
	if test.negated {
		opposite, exists := opposites[test.id]
		if !exists {
			return test, syntax("keyword/not_negatable", test.text)
		}
		test.id = opposite
	}
	test.op = operators[test.id]
	// Leaving a value out keeps the rows that have none. Only a comparison drops them, as in SQL.
	if test.negated && !isExplicit {
		test.op = catalog.OpExcludes
	}
	return test, nil
}

// takeOperands takes what f is compared with. That may turn out to be a range, and so change the operator.
func (p *parser) takeOperands(f *field, test comparison) (catalog.Op, []catalog.Scalar, error) {
	first := p.take()
	// A stretch such as "last 7 days" is a range by itself.
	isStretch := first.through != ""
	startsRange := test.id == kwBetween || (test.id == kwFrom || test.id == kwEqual) && p.peek(0).is(kwTo)
	switch {
	case startsRange:
		ends, err := p.takeRange(f, test, first)
		return catalog.OpBetween, ends, err
	case isStretch && test.id == kwEqual:
		return catalog.OpBetween, scalars(first.value, first.through), nil
	case isStretch && test.id == kwNotEqual:
		return "", nil, syntax("keyword/range_left_out", first.text)
	case isStretch && (test.id == kwGreater || test.id == kwAtMost):
		return test.op, scalars(first.through), nil
	case test.lists():
		values, err := p.takeList(f, test, first)
		return test.op, values, err
	case f.typ.Kind == sql.Varchar && first.kind == kindNumber && !slices.Contains(textMatches, test.id):
		return "", nil, syntax("keyword/text_compared_with_number", f.name, test.text)
	}
	return test.op, scalars(literalOf(first, f)), nil
}

// takeRange takes the second end of a range, and returns both.
func (p *parser) takeRange(f *field, test comparison, first token) ([]catalog.Scalar, error) {
	isJoined := p.accept(kwAnd, kwTo)
	if !p.more() || !isJoined && !p.peek(0).isLiteral() {
		return nil, syntax("keyword/needs_two_values", test.text)
	}
	last := p.take()
	from, to := literalOf(first, f), cmp.Or(last.through, literalOf(last, f))
	if f.typ.IsTemporal() && grainOf(from) == grainOf(to) && from > to {
		return nil, syntax("keyword/range_backwards", from, to)
	}
	return scalars(from, to), nil
}

// takeList takes the values of f that follow the first, and returns them all.
func (p *parser) takeList(f *field, test comparison, first token) ([]catalog.Scalar, error) {
	values := p.spellings(first, f)
	for p.seesAnotherValue(f, first) {
		p.accept(kwAnd, kwOr)
		values = append(values, p.spellings(p.take(), f)...)
	}
	// "excluding void and East" may leave East out, or keep only East.
	next := p.peek(1)
	if test.negated && p.peek(0).is(kwAnd) && (next.kind == kindValue || next.isPeriod()) {
		return nil, syntax("keyword/unclear_negation", next.text)
	}
	return values, nil
}

// seesAnotherValue reports whether the list of f's values that began with first goes on.
func (p *parser) seesAnotherValue(f *field, first token) bool {
	next, isJoined := p.peek(0), p.peek(0).is(kwAnd, kwOr)
	if isJoined {
		next = p.peek(1)
	}
	switch {
	case next.kind == kindValue:
		return next.isValueOf(f)
	case f.typ.IsTemporal():
		return isJoined && next.isPeriod() && next.through == ""
	}
	return isJoined && next.kind == first.kind && (next.kind == kindNumber || next.kind == kindQuoted)
}

// addFilter adds a filter, and returns it as it now stands. Values of one column that are named apart are
// alternatives, as no row has two, so they join the filter that is there.
func addFilter(filters *[]catalog.Filter, added catalog.Filter) catalog.Filter {
	for i, other := range *filters {
		sameColumn := other.Table == added.Table && other.Field == added.Field
		if sameColumn && other.Op == catalog.OpIn && added.Op == catalog.OpIn {
			other.Values = append(other.Values, added.Values...)
			(*filters)[i] = other
			return other
		}
	}
	*filters = append(*filters, added)
	return added
}

func haveOneGrain(periods []catalog.Scalar) bool {
	first := grainOf(string(periods[0]))
	return !slices.ContainsFunc(periods, func(other catalog.Scalar) bool { return grainOf(string(other)) != first })
}

func scalars(texts ...string) []catalog.Scalar {
	return engine.Map(texts, func(text string) catalog.Scalar { return catalog.Scalar(text) })
}

// literalOf is a token as a value for f. A text column is compared with what was typed, not with its number or date.
func literalOf(t token, f *field) string {
	if t.kind == kindQuoted || f.typ.Kind != sql.Varchar && (t.kind == kindNumber || t.kind == kindPeriod) {
		return t.value
	}
	return t.text
}

// spellings returns a value as the column spells it, in every letter case that it has there.
// Quoted text is taken as it is. A text that the column is known not to hold is noted as absent.
func (p *parser) spellings(t token, f *field) []catalog.Scalar {
	if t.kind == kindValue {
		t.text = t.value
	}
	if found := f.values.Spellings(Fold(t.text)); len(found) > 0 {
		return scalars(found...)
	}
	value := literalOf(t, f)
	if f.typ.Kind == sql.Varchar && f.values != nil && t.kind != kindValue && f.values.Spellings(Fold(value)) == nil {
		p.absent = append(p.absent, value)
	}
	return scalars(value)
}
