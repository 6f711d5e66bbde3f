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
	amount    = sql.Type{Kind: sql.Decimal}
	operators = map[string]string{"eq": "in", "ne": "not_in", "gt": ">", "ge": ">=", "lt": "<", "le": "<=", "from": ">="}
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
		return syntax("%q compares amounts, and %q is a time. Ask for growth, or leave the word out.", first.text, subject.text)
	case subject.isPeriod():
		p.timeWord = cmp.Or(p.timeWord, subject.text)
		return p.condition(&field{typ: sql.Type{Kind: sql.Date}}, &p.Filters)
	case subject.kind == kindValue && (at == 0 || at == 1 && first.is("not", "ne")):
		return p.condition(subject.field, &p.Filters)
	case at == 0:
		return syntax("No column holds the value %.60s.", first.text)
	}
	return syntax("%q needs a column before it, or a value after it.", first.text)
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
			return syntax("%q cannot be negated.", op.text)
		}
	}
	filter := catalog.Filter{Table: f.table, Field: f.name, Op: cmp.Or(operators[op.value], op.value)}
	// Leaving a value out keeps the rows that have none. Only a comparison drops them, as in SQL.
	if negated && !explicit {
		filter.Op = "excludes"
	}
	if op.value == "is_null" || op.value == "not_null" {
		*into = append(*into, filter)
		return nil
	}
	if !p.more() {
		return syntax("%q needs a value.", op.text)
	}
	if p.peek(0).kind == kindMonth && f.typ.Kind != sql.Varchar {
		return nil // the next clause asks for its year
	}
	first := p.take()
	switch listed := filter.Op == "in" || filter.Op == "not_in" || filter.Op == "excludes"; {
	case op.value == "between" || (op.value == "from" || op.value == "eq") && p.peek(0).is("to"):
		if !p.accept("and", "to") && p.peek(0).kind < kindNumber || !p.more() {
			return syntax("%q needs two values.", op.text)
		}
		last := p.take()
		filter.Op, filter.Values = "between", []catalog.Scalar{literalOf(first, f), catalog.Scalar(cmp.Or(last.through, string(literalOf(last, f))))}
		if from, to := string(filter.Values[0]), string(filter.Values[1]); f.typ.IsTemporal() && grainOf(from) == grainOf(to) && from > to {
			return syntax("%s comes after %s. Name the earlier first, each with its year.", from, to)
		}
	case first.through != "" && listed && filter.Op != "in":
		return syntax("%q cannot be left out; ask for the time before or after it.", first.text)
	case first.through != "" && listed:
		filter.Op, filter.Values = "between", []catalog.Scalar{catalog.Scalar(first.value), catalog.Scalar(first.through)}
	case first.through != "" && (op.value == "gt" || op.value == "le"):
		filter.Values = []catalog.Scalar{catalog.Scalar(first.through)}
	case listed:
		filter.Values = p.spellings(first, f)
		for p.continues(f, first) {
			p.accept("and", "or")
			filter.Values = append(filter.Values, p.spellings(p.take(), f)...)
		}
		if next := p.peek(1); negated && p.peek(0).is("and") && (next.kind == kindValue || next.isPeriod()) {
			return syntax("It is not clear whether %q is left out too. Negate it by itself, or put it first.", next.text)
		}
	case f.typ.Kind == sql.Varchar && first.kind == kindNumber && !slices.Contains(textMatches, op.value):
		return syntax("%q is text, so it is not compared with a number. Put the measure before %q.", f.name, op.text)
	default:
		filter.Values = []catalog.Scalar{literalOf(first, f)}
	}
	// Values of one column that are named apart are alternatives, as no row has two.
	if i := slices.IndexFunc(*into, func(o catalog.Filter) bool { return o.Table == f.table && o.Field == f.name && o.Op == "in" }); i >= 0 && filter.Op == "in" {
		(*into)[i].Values = append((*into)[i].Values, filter.Values...)
		filter = (*into)[i]
	} else {
		*into = append(*into, filter)
	}
	uneven := func(v catalog.Scalar) bool { return grainOf(string(v)) != grainOf(string(filter.Values[0])) }
	if f.typ.IsTemporal() && filter.Op == "in" && slices.ContainsFunc(filter.Values, uneven) {
		return syntax("Only periods of one length can be listed: years, quarters, months or days.")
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
