package question

import (
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// A figure is a number that is computed from rows.
type figure struct {
	// aggregate is that of the typed query, or empty for the column's usual one.
	aggregate     string
	column, times *meaning.Column
	metric        *meaning.Metric
	// counted is what a count counts. A count without one is of the rows that the question speaks of.
	counted *thing
	// isOfEvents marks "times", which counts orders and not their lines.
	isOfEvents bool
	// isGuessed marks a column that was not named, but taken for a word such as "revenue".
	isGuessed bool
	// outer aggregates the figure after it is taken for each of the things in per.
	outer string
	per   *thing
	// divisor makes it a ratio.
	divisor *figure
	// show asks for its share, its growth or the difference of two.
	show cue
	// conditions hold for it alone, where it is what something is compared with.
	conditions []item
}

// The aggregates that rules speak of.
const (
	aggregateCount = "count"
	aggregateSum   = "sum"
	aggregateMean  = "avg"
	aggregateMin   = "min"
	aggregateMax   = "max"
)

func (f *figure) table() *meaning.Table {
	switch {
	case f.column != nil:
		return f.column.Table
	case f.metric != nil:
		return f.metric.Tables()[0]
	case f.counted != nil:
		return f.counted.table
	}
	return nil
}

func (c *condition) table() *meaning.Table {
	switch {
	case c.column != nil:
		return c.column.Table
	case c.filter != nil:
		return c.filter.Table
	case c.figure != nil:
		return c.figure.table()
	}
	return nil
}

func (f *figure) counts() bool { return f.aggregate == aggregateCount }

// with returns a changed copy.
func (f *figure) with(change func(*figure)) *figure {
	changed := *f
	change(&changed)
	return &changed
}

func countOf(things *thing) *figure { return &figure{aggregate: aggregateCount, counted: things} }

// extreme names the aggregate of the lowest or of the highest.
func extreme(isLowest bool) string {
	if isLowest {
		return aggregateMin
	}
	return aggregateMax
}

// isTotal reports the sum of a column that adds up.
func (f *figure) isTotal() bool { return addsUp(f.column) && aggregateOf(f) == aggregateSum }

// isFraction reports a figure of which 10% is 0.1.
func (f *figure) isFraction() bool {
	return f.divisor != nil || f.show != "" || f.metric != nil && f.metric.Format == "percent"
}

// A condition tests a column, a named filter or a figure. With none of those, it tests the default date.
type condition struct {
	column *meaning.Column
	via    string
	filter *meaning.Filter
	figure *figure

	op      catalog.Op
	values  []string
	periods []period
	than    *figure
	// isAll marks values that were joined by "and".
	isAll bool
	// isEmptyToo also passes the rows that have no value.
	isEmptyToo bool
	// isOfRows marks a bound on each row, where it could else be one on their total.
	isOfRows bool
	// isDefaultDate marks a column that was not named.
	isDefaultDate bool
	// isAbsent marks a text that no visible row has.
	isAbsent bool
}

// A ranking keeps the first things by a figure or by a column.
type ranking struct {
	// n is 0 where no number was said.
	n        int
	isBottom bool
	// isOrdinal marks "the second", which leaves out those before it.
	isOrdinal bool
	by        *figure
	// of is what is ranked, if that stood by the word.
	of *thing
	// isLoose marks "top" and "best", which name no single one.
	isLoose bool
	// isOfRows marks "the oldest", which speaks of one row and never of a total.
	isOfRows bool
	// isRate marks "the fastest", which ranks a growth in percent.
	isRate bool
}
