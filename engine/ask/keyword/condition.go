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

var (
	amount = sql.Type{Kind: sql.Decimal}
	// operators gives a comparison keyword's operator, where its id is not that already.
	operators = map[string]catalog.Op{
		"eq": catalog.OpIn, "ne": catalog.OpNotIn, "gt": catalog.OpGreater, "lt": catalog.OpLess,
		"ge": catalog.OpAtLeast, "le": catalog.OpAtMost, "from": catalog.OpAtLeast,
	}
	opposites = map[string]string{"eq": "ne", "ne": "eq", "gt": "le", "le": "gt", "lt": "ge", "ge": "lt", "contains": "not_contains", "is_null": "not_null"}
)

// speaksOfTime reports a comparison, such as "since", that makes a year of the number after it.
func (l Locale) speaksOfTime(op token) bool {
	return slices.Contains(l.dictionary().temporal, Fold(op.text))
}

// bareCondition reads a condition that names no column: a value, or a period.
func (p *parser) bareCondition() error {
	at := 0
	for p.peek(at).is("not") || p.peek(at).is(comparisons...) {
		at++
	}
	first, subject := p.peek(0), p.peek(at)
	if first.is("ne") && at == 1 {
		p.tokens[p.at].value = "not"
	}
	switch {
	case first.is("from") && !subject.isPeriod() && subject.kind != kindNumber:
		p.at++
		return nil
	case subject.kind == kindMonth:
		p.at += at
		return nil
	case subject.kind == kindPeriod && first.is("gt", "lt") && !p.Locale.speaksOfTime(first) && strings.ContainsFunc(first.text, unicode.IsLetter) && subject.relative:
		return syntax("keyword/compares_amounts_time", first.text, subject.text)
	case subject.isPeriod():
		p.timeWord = cmp.Or(p.timeWord, subject.text)
		return p.condition(&field{typ: sql.Type{Kind: sql.Date}}, &p.Filters)
	case subject.kind == kindValue && (at == 0 || at == 1 && first.is("not", "ne")):
		return p.condition(subject.field, &p.Filters)
	case at == 0:
		return syntax("keyword/no_column_holds", first.text)
	}
	return syntax("keyword/needs_column_before", first.text)
}

// condition reads what follows a column.
func (p *parser) condition(f *field, into *[]catalog.Filter) error {
	negated, op := p.accept("not"), token{sense: sense{value: "eq"}, text: f.name}
	if into == &p.Filters {
		p.shape += "f"
	}
	explicit := p.peek(0).is(comparisons...)
	if explicit {
		op = p.take()
	}
	if op.value == "eq" && p.accept("not") {
		negated = !negated
	}
	if negated {
		if op.value = opposites[op.value]; op.value == "" {
			return syntax("keyword/cannot_negated", op.text)
		}
	}
	filter := catalog.Filter{Table: f.table, Field: f.name, Op: cmp.Or(operators[op.value], catalog.Op(op.value))}
	// Leaving a value out keeps the rows that have none. Only a comparison drops them, as in SQL.
	if negated && !explicit {
		filter.Op = catalog.OpExcludes
	}
	if op.value == "is_null" || op.value == "not_null" {
		*into = append(*into, filter)
		return nil
	}
	if !p.more() {
		return syntax("keyword/needs_value", op.text)
	}
	if p.peek(0).kind == kindMonth && f.typ.Kind != sql.Varchar {
		return nil // the next clause asks for its year
	}
	first := p.take()
	switch listed := filter.Op == catalog.OpIn || filter.Op == catalog.OpNotIn || filter.Op == catalog.OpExcludes; {
	case op.value == "between" || (op.value == "from" || op.value == "eq") && p.peek(0).is("to"):
		if !p.accept("and", "to") && p.peek(0).kind < kindNumber || !p.more() {
			return syntax("keyword/needs_two_values", op.text)
		}
		last := p.take()
		filter.Op, filter.Values = catalog.OpBetween, []catalog.Scalar{literalOf(first, f), catalog.Scalar(cmp.Or(last.through, string(literalOf(last, f))))}
		if from, to := string(filter.Values[0]), string(filter.Values[1]); f.typ.IsTemporal() && grainOf(from) == grainOf(to) && from > to {
			return syntax("keyword/comes_after_name", from, to)
		}
	case first.through != "" && listed && filter.Op != catalog.OpIn:
		return syntax("keyword/cannot_left_out", first.text)
	case first.through != "" && listed:
		filter.Op, filter.Values = catalog.OpBetween, []catalog.Scalar{catalog.Scalar(first.value), catalog.Scalar(first.through)}
	case first.through != "" && (op.value == "gt" || op.value == "le"):
		filter.Values = []catalog.Scalar{catalog.Scalar(first.through)}
	case listed:
		filter.Values = p.spellings(first, f)
		for p.continues(f, first) {
			p.accept("and", "or")
			filter.Values = append(filter.Values, p.spellings(p.take(), f)...)
		}
		if next := p.peek(1); negated && p.peek(0).is("and") && (next.kind == kindValue || next.isPeriod()) {
			return syntax("keyword/not_clear_whether", next.text)
		}
	case f.typ.Kind == sql.Varchar && first.kind == kindNumber && !slices.Contains(textMatches, op.value):
		return syntax("keyword/text_not_compared", f.name, op.text)
	default:
		filter.Values = []catalog.Scalar{literalOf(first, f)}
	}
	// Values of one column that are named apart are alternatives, as no row has two.
	if i := slices.IndexFunc(*into, func(o catalog.Filter) bool { return o.Table == f.table && o.Field == f.name && o.Op == catalog.OpIn }); i >= 0 && filter.Op == catalog.OpIn {
		(*into)[i].Values = append((*into)[i].Values, filter.Values...)
		filter = (*into)[i]
	} else {
		*into = append(*into, filter)
	}
	uneven := func(v catalog.Scalar) bool { return grainOf(string(v)) != grainOf(string(filter.Values[0])) }
	if f.typ.IsTemporal() && filter.Op == catalog.OpIn && slices.ContainsFunc(filter.Values, uneven) {
		return syntax("keyword/only_periods_one")
	}
	return nil
}

// continues reports whether another value of f comes next.
func (p *parser) continues(f *field, first token) bool {
	next, joined := p.peek(0), p.peek(0).is("and", "or")
	if joined {
		next = p.peek(1)
	}
	switch {
	case next.kind == kindValue:
		return next.field.path() == f.path()
	case f.typ.IsTemporal():
		return joined && next.isPeriod() && next.through == ""
	}
	return joined && next.kind == first.kind && (next.kind == kindNumber || next.kind == kindQuoted)
}

func literalOf(t token, f *field) catalog.Scalar {
	if t.kind == kindQuoted || f.typ.Kind != sql.Varchar && (t.kind == kindNumber || t.kind == kindPeriod) {
		return catalog.Scalar(t.value)
	}
	return catalog.Scalar(t.text)
}

// spellings returns a value as the column spells it, in every letter case that it has there. Quoted text is taken as it is.
func (p *parser) spellings(t token, f *field) []catalog.Scalar {
	if t.kind == kindValue {
		t.text = t.value
	}
	if found := p.values[f.path()].exactly(Fold(t.text)); len(found) > 0 {
		return engine.Map(found, func(e entry) catalog.Scalar { return catalog.Scalar(e.value) })
	}
	if value := string(literalOf(t, f)); f.typ.Kind == sql.Varchar && p.values[f.path()] != nil && t.kind != kindValue && len(p.values[f.path()].exactly(Fold(value))) == 0 {
		p.absent = append(p.absent, value)
	}
	return []catalog.Scalar{literalOf(t, f)}
}
