package keyword

import (
	"cmp"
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

// A parser reads clauses in any order, and adds each to the query that is being built. A clause is one of these:
//
//   - a term: a column or a table, with any aggregate before it and any condition after it (term.go)
//   - a condition that names no column: a value, or a period (condition.go)
//   - a keyword that groups, ranks, sorts or compares, and so says how the terms after it are read
type parser struct {
	builder
	cursor
	// grouping is kwBy or kwEach while a list of groups is being read.
	grouping keywordID
	// sorting is set between "sort by" and what it sorts by.
	sorting bool
	// yearsAreTime reads "sales between 2024 and 2025" as years rather than amounts.
	yearsAreTime bool
	// lastOutput is the dimension or measure that was named most recently.
	lastOutput string
	// clauses lists the measures, filters and "and"s so far, in order.
	clauses []clauseKind
}

const notGrouping keywordID = ""

type clauseKind uint8

const (
	measureClause clauseKind = iota
	filterClause
	andClause
)

// usualTop is how many are ranked where a plural has no number, as in "top products by sales".
const usualTop = 10

func (p *parser) parse() error {
	for p.more() {
		if err := p.clause(); err != nil {
			return err
		}
	}
	if filtersEachMeasureApart(p.clauses) {
		return syntax("keyword/filters_apart")
	}
	if p.sorting {
		return syntax("keyword/sort_needs_column")
	}
	return p.finish()
}

// filtersEachMeasureApart finds "sales in East and units in West", and "East sales and West units". There each filter
// is meant for one measure, whereas the query would apply both to both.
func filtersEachMeasureApart(clauses []clauseKind) bool {
	filtersAfter := []clauseKind{measureClause, filterClause, andClause, measureClause, filterClause}
	filtersBefore := []clauseKind{filterClause, measureClause, andClause, filterClause, measureClause}
	// Several of one kind in a row count as one.
	runs := slices.Compact(slices.Clone(clauses))
	for end := len(filtersAfter); end <= len(runs); end++ {
		stretch := runs[end-len(filtersAfter) : end]
		if slices.Equal(stretch, filtersAfter) || slices.Equal(stretch, filtersBefore) {
			return true
		}
	}
	return false
}

func (p *parser) clause() error {
	t := p.peek(0)
	switch {
	case t.kind == kindField || t.kind == kindTable || t.is(modifiers...):
		return p.term()
	case t.kind == kindValue || t.kind == kindQuoted || t.isPeriod() || t.is(kwNot) || t.is(comparisons...):
		p.grouping = notGrouping
		return p.bareCondition()
	}
	return p.keywordClause(p.take())
}

// keywordClause acts on a token that starts neither a term nor a condition.
func (p *parser) keywordClause(t token) error {
	switch {
	case t.is(kwBy, kwEach):
		return p.startGroups(t)
	case t.is(kwAnd):
		p.clauses = append(p.clauses, andClause)
	case t.is(kwShow):
		p.grouping = notGrouping
	case t.is(kwCompare):
		p.grouping = notGrouping
		p.comparing = true
	case t.is(kwTop, kwBottom):
		return p.top(t)
	case t.is(kwSort) && !t.follows:
		p.accept(kwBy)
		p.grouping = notGrouping
		p.sorting = true
	case t.is(kwSort, kwAscending, kwDescending):
		if p.lastOutput == "" {
			return syntax("keyword/direction_needs_column", t.text)
		}
		p.order(p.lastOutput, t.keyword())
	case t.is(kwYearOverYear, kwMonthOverMonth, kwPeriodOverPeriod):
		if p.since != "" && p.since != t.keyword() {
			return syntax("keyword/one_earlier_time")
		}
		p.since = t.keyword()
	case t.is(frequencies...), t.is(units...) && p.expectsGroup():
		p.timeWord = cmp.Or(p.timeWord, t.text)
		p.noteDimension(p.timeDimension(grains[t.keyword()]))
	case t.is(kwTrend):
		p.timeWord = cmp.Or(p.timeWord, t.text)
		p.trends = true
	default:
		return misplaced(t)
	}
	return nil
}

// misplaced refuses a token that means nothing where it stands.
func misplaced(t token) error {
	switch {
	case t.kind == kindMonth:
		return syntax("keyword/needs_year", t.text)
	case t.is(kwLast):
		return syntax("keyword/needs_count_and_unit", t.text)
	case t.is(kwOr):
		return syntax("keyword/or_across_columns", t.text)
	}
	return syntax("keyword/misplaced_word", t.text)
}

func (p *parser) startGroups(t token) error {
	p.grouping = t.keyword()
	next := p.peek(0)
	if next.field == nil && !next.is(units...) && !next.is(modifiers...) {
		return syntax("keyword/group_needs_column", t.text)
	}
	return nil
}

// expectsGroup reports whether the unit that was just taken, such as "month", is something to group by.
func (p *parser) expectsGroup() bool {
	return p.grouping != notGrouping || p.sorting || p.ranks() || p.peek(-2).is(kwCompare)
}

// top reads what follows "top" or "bottom".
func (p *parser) top(t token) error {
	n := p.takeTopCount()
	// "top 3 months" could be the first three.
	if p.peek(0).is(units...) && p.lastOutput == "" && !p.peek(1).is(kwBy) {
		return syntax("keyword/top_or_period", t.text)
	}
	if n < 1 || p.Top != nil {
		return syntax("keyword/one_top", t.text)
	}
	p.Top = &catalog.Top{N: n, Bottom: t.is(kwBottom)}
	p.grouping = notGrouping

	next := p.peek(0)
	hasSubject := p.subjects != nil || p.things != nil
	// In "the region with the most orders", the orders are counted.
	if next.isThing() && hasSubject && !p.namesMeasure(nil) {
		p.take()
		return p.measured(p.countRows(next.value), "")
	}
	// In "top 3 orders", they are ranked: the table stands for the column that identifies its rows.
	if next.kind == kindTable && next.field != nil {
		p.tokens[p.at].kind = kindField
	}
	if p.hasMeasure(func(m catalog.Measure) bool { return m.Name == p.lastOutput }) {
		p.Top.By = p.lastOutput
	}
	return nil
}

func (p *parser) takeTopCount() int {
	next := p.peek(0)
	if next.kind == kindNumber {
		n, _ := strconv.Atoi(p.take().value) // anything but a whole number gives 0, which is refused
		return n
	}
	if next.isPlural() && (next.kind == kindTable || !next.field.measures()) && p.peek(1).is(kwBy) {
		return usualTop
	}
	return 1
}

// noteDimension gives a dimension that was just named the part that the keywords before it have prepared.
func (p *parser) noteDimension(name string) {
	switch {
	case p.grouping == kwEach:
		p.each = append(p.each, name)
	case p.grouping == notGrouping && !p.sorting && !p.peek(-1).is(frequencies...):
		p.subjects = append(p.subjects, name)
	}
	p.noteOutput(name)
	// A list of groups goes on only after "and".
	if !p.peek(0).is(kwAnd) {
		p.grouping = notGrouping
	}
}

// noteMeasure is noteDimension for a measure. After "top 3 product by", it is what they are ranked by.
func (p *parser) noteMeasure(name string) {
	if p.grouping == kwBy && p.Top != nil {
		p.Top.By = name
	}
	p.noteOutput(name)
	p.grouping = notGrouping
	p.clauses = append(p.clauses, measureClause)
}

func (p *parser) noteOutput(name string) {
	p.lastOutput = name
	if p.sorting {
		p.order(name, kwSort)
		p.sorting = false
	}
}

// ranks reports whether the search has "top" or "bottom" anywhere.
func (p *parser) ranks() bool {
	return slices.ContainsFunc(p.tokens, func(t token) bool { return t.is(kwTop, kwBottom) })
}

// namesMeasure reports whether the search names a measure anywhere, besides one that may be nil.
func (p *parser) namesMeasure(besides *field) bool {
	return slices.ContainsFunc(p.tokens, func(t token) bool {
		return t.is(kwCount) || t.kind == kindField && t.field != besides && t.field.measures()
	})
}
