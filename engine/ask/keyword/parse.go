package keyword

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// The ways in which a search is not understood.
var (
	CodeUnknownWord = engine.Invalid.Code("KEYWORD_UNKNOWN")
	CodeSyntax      = engine.Invalid.Code("KEYWORD_SYNTAX")
)

func syntax(id phrase.ID, args ...any) error {
	return message.Error(CodeSyntax, id, args...)
}

// A parser reads clauses in any order.
type parser struct {
	builder
	cursor
	// grouping is "by" or "each" while a list of groups is being read.
	grouping string
	sorting  bool
	// yearsAreTime reads "sales between 2024 and 2025" as years rather than amounts.
	yearsAreTime bool
	// last is the output that was named most recently.
	last string
	// shape has a letter for each measure (m), filter (f) and "and" (&) so far.
	shape string
}

// usualTop is how many are ranked where a plural has no number, as in "top products by sales".
const usualTop = 10

// filteredApart finds "sales in East and units in West", where each filter is meant for one measure only.
var filteredApart = regexp.MustCompile(`mf+&+m+f|fm+&+f+m`)

func (p *parser) parse() error {
	for p.more() {
		if err := p.clause(); err != nil {
			return err
		}
	}
	if filteredApart.MatchString(p.shape) {
		return syntax("keyword/filter_holds_every")
	}
	if p.sorting {
		return syntax("keyword/nothing_follows_word")
	}
	return p.finish()
}

func (p *parser) clause() error {
	t := p.peek(0)
	switch {
	case t.kind == kindField || t.kind == kindTable || t.is(modifiers...):
		return p.term()
	case t.kind == kindValue || t.kind == kindQuoted || t.isPeriod() || t.is("not") || t.is(comparisons...):
		p.grouping = ""
		return p.bareCondition()
	}
	switch p.at++; {
	case t.is("by", "each"):
		p.grouping = t.value
		if next := p.peek(0); next.field == nil && !next.is(units...) && !next.is(modifiers...) {
			return syntax("keyword/needs_column_group_2", t.text)
		}
	case t.is("and"):
		p.shape += "&"
	case t.is("show", "compare"):
		p.grouping, p.comparing = "", p.comparing || t.is("compare")
	case t.is("top", "bottom"):
		return p.top(t)
	case t.is("sort") && !t.follows:
		p.accept("by")
		p.sorting, p.grouping = true, ""
	case t.is("sort", "asc", "desc"):
		if p.last == "" {
			return syntax("keyword/needs_column_before_2", t.text)
		}
		p.order(p.last, t.value)
	case t.is("yoy", "mom", "pop"):
		if p.since != "" && p.since != t.value {
			return syntax("keyword/search_compares_one")
		}
		p.since = t.value
	case t.kind == kindKeyword && (grains[t.value] != "" || t.is(units...) && (p.grouping != "" || p.sorting || p.ranks() || p.peek(-2).is("compare"))):
		p.timeWord = cmp.Or(p.timeWord, t.text)
		p.output(p.grain(cmp.Or(grains[t.value], t.value)), true)
	case t.is("trend"):
		p.timeWord, p.trends = cmp.Or(p.timeWord, t.text), true
	case t.kind == kindMonth:
		return syntax("keyword/needs_year_q", t.text)
	case t.is("last"):
		return syntax("keyword/needs_number_unit", t.text)
	case t.is("or"):
		return syntax("keyword/joins_values_one", t.text)
	default:
		return syntax("keyword/does_not_fit", t.text)
	}
	return nil
}

func (p *parser) top(t token) error {
	n := 1
	if p.peek(0).kind == kindNumber {
		n, _ = strconv.Atoi(p.take().value) // anything but a whole number is refused below
	} else if next := p.peek(0); next.isPlural() && (next.kind == kindTable || !next.field.measures()) && p.peek(1).is("by") {
		n = usualTop
	}
	if p.peek(0).is(units...) && p.last == "" && !p.peek(1).is("by") {
		return syntax("keyword/can_rank_stretch", t.text)
	}
	if n < 1 || p.Top != nil {
		return syntax("keyword/search_one_whole", t.text)
	}
	p.Top, p.grouping = &catalog.Top{N: n, Bottom: t.is("bottom")}, ""
	// In "the region with the most orders", the orders are counted.
	if next := p.peek(0); next.isThing() && (p.subjects != nil || p.things != nil) && !p.namesMeasure(nil) {
		p.at++
		return p.measured(p.count(next.value, nil, "count"), token{})
	} else if next.kind == kindTable && next.field != nil {
		p.tokens[p.at].kind = kindField
	}
	if slices.ContainsFunc(p.Measures, func(m catalog.Measure) bool { return m.Name == p.last }) {
		p.Top.By = p.last
	}
	return nil
}

// output notes that a dimension or a measure was named.
func (p *parser) output(name string, isDimension bool) {
	if p.last = name; p.sorting {
		p.order(name, "sort")
	}
	if isDimension && p.grouping == "each" {
		p.each = append(p.each, name)
	}
	if isDimension && p.grouping == "" && !p.sorting && grains[p.peek(-1).value] == "" {
		p.subjects = append(p.subjects, name)
	}
	if !isDimension && p.grouping == "by" && p.Top != nil {
		p.Top.By = name
	}
	if p.sorting = false; !isDimension || !p.peek(0).is("and") {
		p.grouping = ""
	}
}

// term reads a column or a table, with the aggregate before it and the condition after it.
func (p *parser) term() error {
	var aggregate, show token
	for p.peek(0).is(modifiers...) {
		slot := &show
		if p.peek(0).is(aggregates...) {
			slot = &aggregate
		}
		// "total number of" is a count, and "how many different" a distinct one.
		if slot.value != "" && (!slot.is("sum") || !p.peek(0).is("count", "distinct")) && (!slot.is("count") || !p.peek(0).is("distinct")) {
			return syntax("keyword/cannot_follow", p.peek(0).text, slot.text)
		}
		*slot = p.take()
	}
	if show.is("share") {
		p.shareWord = show.text
	}
	// In "average completed order amount", the aggregate waits for its column.
	for aggregate.value != "" && (p.peek(0).kind == kindValue || p.peek(0).kind == kindTable && !aggregate.is("count", "distinct")) {
		if err := p.clause(); err != nil {
			return err
		}
	}
	t := p.peek(0)
	// A column that a condition follows is not what "count" counts.
	if conditioned := p.peek(1).is(textMatches...) || p.peek(1).is("eq", "ne", "is_null", "not_null"); aggregate.is("count") && t.kind == kindField && conditioned && !t.field.typ.IsNumeric() {
		t = token{}
	}
	switch {
	case t.kind == kindTable:
		p.at++
		p.named = append(p.named, t.value)
		if aggregate.is("count", "distinct") || p.Top != nil && p.subjects != nil && p.grouping == "by" && t.isThing() && !p.namesMeasure(nil) {
			return p.measured(p.count(t.value, t.field, aggregate.value), show)
		}
		if t.isThing() && p.grouping == "" {
			p.things = append(p.things, t)
		}
		if p.grouping != "" && t.field != nil {
			p.output(p.dimension(t.field, ""), true)
		}
	case t.kind == kindField:
		p.at++
		return p.column(t, aggregate, show)
	case aggregate.is("count"):
		return p.measured(p.count("", nil, "count"), show)
	case aggregate.is("sum") && p.lenient:
	case aggregate.value != "":
		return syntax("keyword/needs_column_right", aggregate.text)
	}
	if show.value != "" {
		p.shows = append(p.shows, catalog.Measure{Show: show.value})
	}
	return nil
}

func (p *parser) column(t, aggregate, show token) error {
	f, next := t.field, p.peek(0)
	plain := aggregate.value == "" && show.value == "" && f.formula == ""
	ownValue := next.kind == kindValue && next.field.path() == f.path() || f.typ.IsTemporal() && next.isPeriod() || f.label && f.typ.IsNumeric() && next.kind == kindNumber ||
		next.kind == kindNumber && p.peek(1).is("to") && !next.isPeriod()
	switch {
	case plain && (ownValue || p.compares(f)):
		if !f.isColumn() {
			return syntax("keyword/formula_one_row", t.text)
		}
		if p.grouping != "" && !f.measures() {
			p.output(p.dimension(f, ""), true)
		}
		if p.filtered = append(p.filtered, f); f.measures() && next.is("gt", "ge", "lt", "le", "between") {
			p.thresholds = append(p.thresholds, token{sense: t.sense, text: next.text})
		}
		return p.condition(f, &p.Filters)
	case f.formula != "" && aggregate.value != "":
		return syntax("keyword/already_aggregate", t.text)
	case aggregate.value == "" && !f.measures():
		if show.value != "" {
			p.shows = append(p.shows, catalog.Measure{Show: show.value})
		}
		p.output(p.dimension(f, ""), true)
	case plain && f.isColumn() && p.groupsBy(f):
		p.output(p.dimension(f, ""), true)
	case aggregate.is("count") && !f.measures() && t.isPlural():
		// "How many products" asks for the different ones, not for the rows that have one.
		return p.measured(p.measure(f, "distinct"), show)
	case aggregate.is("count") && !f.measures() && p.lenient:
		// Without a plural, a question can mean either, so it gets both.
		defer p.measure(f, "distinct")
		fallthrough
	default:
		return p.measured(p.measure(f, aggregate.value), show)
	}
	return nil
}

// compares reports whether a condition on f comes next. In "sales since 2025" the condition is on time.
func (p *parser) compares(f *field) bool {
	if p.peek(0).is("not") && (p.peek(1).is(comparisons...) || p.peek(1).kind == kindValue && p.peek(1).field.path() == f.path() && p.grouping == "") {
		return true
	}
	op, operand := p.peek(0), p.peek(1)
	// "Sales not in East" and "sales not in 2025" leave out a value or a year, not an amount.
	if op.is("ne") && f.typ.IsNumeric() && !f.label && (operand.kind == kindValue || operand.kind == kindPeriod || operand.isPeriod() && p.Locale.speaksOfTime(op)) {
		return false
	}
	timely := op.is("from") || operand.kind == kindMonth || operand.isPeriod() && (operand.kind == kindPeriod || p.Locale.speaksOfTime(op) || !f.typ.IsNumeric() || op.is("between") && p.yearsAreTime)
	if op.is("eq", "ne") || op.is(textMatches...) || f.typ.IsTemporal() || !timely {
		return op.is(comparisons...)
	}
	return op.is("from") && operand.kind == kindNumber && (f.label || !operand.isPeriod())
}

// groupsBy reports whether a number after "by" is a group, rather than what is ranked, sorted or summed.
func (p *parser) groupsBy(f *field) bool {
	next := p.peek(0)
	if p.grouping == "each" && p.peek(-2).is("each") {
		return true
	}
	return p.grouping != "" && p.namesMeasure(f) && !p.ranks() && !next.is("asc", "desc", "by") && (!next.is("sort") || !next.follows)
}

func (p *parser) ranks() bool {
	return slices.ContainsFunc(p.tokens, func(t token) bool { return t.is("top", "bottom") })
}

func (p *parser) namesMeasure(besides *field) bool {
	return slices.ContainsFunc(p.tokens, func(t token) bool {
		return t.is("count") || t.kind == kindField && t.field != besides && t.field.measures()
	})
}

func (p *parser) measured(name string, show token) error {
	if show.value != "" {
		name = p.compared(name, show.value)
	} else {
		p.asked = append(p.asked, name)
	}
	p.shape += "m"
	p.output(name, false)
	if result := (&field{name: name, typ: amount}); p.compares(result) {
		return p.condition(result, &p.Having)
	}
	return nil
}
