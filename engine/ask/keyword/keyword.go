// Package keyword turns words into the typed query: the dictionaries, the grammar and suggestions.
//
// A search such as "top 3 product by sales last year" is read against a Vocabulary, in these steps:
//
//  1. Cut the text into the longest known words, each with every sense that it can have (lex.go).
//  2. Drop the senses that the words around rule out (context.go). Each combination of those left goes through 3 to 6.
//  3. Drop the words that have no effect, and move each keyword before what it applies to (token.go).
//  4. Turn dates, and words such as "last year", into periods (period.go).
//  5. Parse the clauses, which may come in any order (parse.go, term.go, condition.go).
//  6. Settle what was left unsaid, such as the table, the measure or the date column (build*.go).
//  7. If all the combinations that make sense give one query, that is the reading. Otherwise ask which sense of a
//     word was meant (read.go).
//
// A search must be understood in every word. A question (question.go) takes the same steps leniently, and lists
// the words that it did not use.
package keyword

import (
	"slices"

	"github.com/otflash/flash/store/catalog"
)

// A keywordID names a keyword in every language. keywords.toml says what each means.
type keywordID string

const (
	kwSum       keywordID = "sum"
	kwAverage   keywordID = "avg"
	kwMin       keywordID = "min"
	kwMax       keywordID = "max"
	kwCount     keywordID = "count"
	kwDistinct  keywordID = "distinct"
	kwMedian    keywordID = "median"
	kwDeviation keywordID = "stddev"
	kwVariance  keywordID = "variance"

	kwBy         keywordID = "by"
	kwEach       keywordID = "each"
	kwShow       keywordID = "show"
	kwTop        keywordID = "top"
	kwBottom     keywordID = "bottom"
	kwSort       keywordID = "sort"
	kwAscending  keywordID = "asc"
	kwDescending keywordID = "desc"

	kwEqual       keywordID = "eq"
	kwNotEqual    keywordID = "ne"
	kwGreater     keywordID = "gt"
	kwAtLeast     keywordID = "ge"
	kwLess        keywordID = "lt"
	kwAtMost      keywordID = "le"
	kwBetween     keywordID = "between"
	kwFrom        keywordID = "from"
	kwTo          keywordID = "to"
	kwContains    keywordID = "contains"
	kwNotContains keywordID = "not_contains"
	kwStartsWith  keywordID = "starts_with"
	kwEndsWith    keywordID = "ends_with"
	kwIsNull      keywordID = "is_null"
	kwNotNull     keywordID = "not_null"
	kwNot         keywordID = "not"

	kwAnd keywordID = "and"
	kwOr  keywordID = "or"

	kwHourly    keywordID = "hourly"
	kwDaily     keywordID = "daily"
	kwWeekly    keywordID = "weekly"
	kwMonthly   keywordID = "monthly"
	kwQuarterly keywordID = "quarterly"
	kwYearly    keywordID = "yearly"

	kwDay     keywordID = "day"
	kwWeek    keywordID = "week"
	kwMonth   keywordID = "month"
	kwQuarter keywordID = "quarter"
	kwYear    keywordID = "year"

	kwLast            keywordID = "last"
	kwThisDay         keywordID = "this_day"
	kwPreviousDay     keywordID = "previous_day"
	kwThisWeek        keywordID = "this_week"
	kwPreviousWeek    keywordID = "previous_week"
	kwThisMonth       keywordID = "this_month"
	kwPreviousMonth   keywordID = "previous_month"
	kwThisQuarter     keywordID = "this_quarter"
	kwPreviousQuarter keywordID = "previous_quarter"
	kwThisYear        keywordID = "this_year"
	kwPreviousYear    keywordID = "previous_year"
	kwYearToDate      keywordID = "ytd"

	kwGrowth           keywordID = "growth"
	kwYearOverYear     keywordID = "yoy"
	kwMonthOverMonth   keywordID = "mom"
	kwPeriodOverPeriod keywordID = "pop"
	kwShare            keywordID = "share"
	kwTrend            keywordID = "trend"
	kwCompare          keywordID = "compare"

	kwCite   keywordID = "cite"
	kwPolicy keywordID = "policy"
	kwFiller keywordID = "filler"
	kwStop   keywordID = "stop"
)

// The families of keywords.
// An aggregate's id is also its name in the typed query, and so are those of growth and share.
var (
	aggregates = []keywordID{kwSum, kwAverage, kwMin, kwMax, kwCount, kwDistinct, kwMedian, kwDeviation, kwVariance}
	// modifiers make a measure of the column after them.
	modifiers = slices.Concat(aggregates, []keywordID{kwGrowth, kwShare})

	textMatches = []keywordID{kwContains, kwNotContains, kwStartsWith, kwEndsWith}
	// valueTests compare a column with a text or a listed value, and bounds with an amount or a time.
	valueTests  = slices.Concat(textMatches, []keywordID{kwEqual, kwNotEqual})
	nullTests   = []keywordID{kwIsNull, kwNotNull}
	bounds      = []keywordID{kwGreater, kwAtLeast, kwLess, kwAtMost, kwBetween}
	comparisons = slices.Concat(valueTests, nullTests, bounds, []keywordID{kwFrom})

	units       = []keywordID{kwDay, kwWeek, kwMonth, kwQuarter, kwYear}
	frequencies = []keywordID{kwHourly, kwDaily, kwWeekly, kwMonthly, kwQuarterly, kwYearly}
)

// operators gives each comparison's operator in the typed query.
var operators = map[keywordID]catalog.Op{
	kwEqual:       catalog.OpIn,
	kwNotEqual:    catalog.OpNotIn,
	kwGreater:     catalog.OpGreater,
	kwAtLeast:     catalog.OpAtLeast,
	kwLess:        catalog.OpLess,
	kwAtMost:      catalog.OpAtMost,
	kwBetween:     catalog.OpBetween,
	kwFrom:        catalog.OpAtLeast,
	kwContains:    catalog.OpContains,
	kwNotContains: catalog.OpNotContains,
	kwStartsWith:  catalog.OpStartsWith,
	kwEndsWith:    catalog.OpEndsWith,
	kwIsNull:      catalog.OpIsNull,
	kwNotNull:     catalog.OpNotNull,
}

// opposites gives what "not" makes of a comparison.
var opposites = map[keywordID]keywordID{
	kwEqual:    kwNotEqual,
	kwNotEqual: kwEqual,
	kwGreater:  kwAtMost,
	kwAtMost:   kwGreater,
	kwLess:     kwAtLeast,
	kwAtLeast:  kwLess,
	kwContains: kwNotContains,
	kwIsNull:   kwNotNull,
}
