package question

import (
	"github.com/otflash/flash/engine/meaning"
)

// A glue is a set of the small words that stand between others. The dictionaries spell them.
type glue uint64

const (
	glueThe glue = 1 << iota
	glueOf
	glueIn
	glueFrom
	glueTo
	glueBy
	glueEach
	gluePer
	glueBe
	glueHave
	glueThat
	glueWhich
	glueWho
	glueList
	glueAnd
	glueComma
	glueOr
	glueBut
	glueBoth
	glueNot
	glueExcept
	glueCloses
	glueOwn
	glueTheir
	glueThan
	glueDistinct
	glueSingle
	glueNew
	glueCompare
	glueNamed
	glueOnly
	glueInstead
	glueAlso
	glueStop
	// glueDeal is a verb of trade before an item, and glueTrade one anywhere in its sentence before it.
	glueDeal
	glueTrade

	glueVerb
	// glueArticle is "a", which is "per" only after an average.
	glueArticle
	// glueCounter is a word such as 个, which shows that the number before it counts things.
	glueCounter
	// glueDuring is "over", which is small only before a period.
	glueDuring
	glueTogether
	glueAspect
	glueOther
	glueAll

	glueAny
	// glueActive is a verb that is small only after a glueDoer.
	glueActive
	glueDoer
	// glueNow is "currently", which leaves out what has ended.
	glueNow

	glueJoin     = glueAnd | glueComma
	glueNegation = glueNot | glueExcept
	glueAction   = glueVerb | glueDeal
	// gluePredicate starts what is said of a thing.
	gluePredicate = glueAction | glueHave | glueBe | glueThat
	// glueWeighty changes an answer, so a reading that makes no use of it is no reading.
	glueWeighty = glueOther | glueNegation | glueOr | glueEach | gluePer | glueBoth | glueThan | glueSingle | glueNew
	glueAsk     = glueWhich | glueWho
	glueGroup   = glueBy | glueEach | gluePer
	// glueTelling is the small words that could also be a value, or pick rows.
	glueTelling = glueAction | glueNew | glueSingle | glueList | glueTogether | glueDistinct
	// glueLasting is kept when the item that it stands before is joined to another.
	glueLasting = glueWeighty | glueCompare | glueTrade | glueTogether | glueDistinct | glueInstead | glueAlso |
		glueNow
	// glueMute never parts two words.
	glueMute = glueAspect | glueTrade | glueAll | glueAny | glueDoer | glueActive | glueNow
	// glueSlight may stand between two words that belong together.
	glueSlight = glueTogether | glueThe | glueArticle | glueCounter | glueDistinct | glueSingle | glueNew
)

var glueByName = map[string]glue{
	"filler": 0, "the": glueThe, "of": glueOf, "in": glueIn, "from": glueFrom, "to": glueTo, "by": glueBy,
	"each": glueEach, "per": gluePer, "be": glueBe, "have": glueHave, "that": glueThat, "which": glueWhich,
	"who": glueWho, "list": glueList, "and": glueAnd, "comma": glueComma, "or": glueOr, "but": glueBut,
	"both": glueBoth, "not": glueNot, "except": glueExcept, "closes": glueCloses, "own": glueOwn, "their": glueTheir,
	"than": glueThan, "distinct": glueDistinct, "single": glueSingle, "new": glueNew, "compare": glueCompare,
	"named": glueNamed, "only": glueOnly, "instead": glueInstead, "also": glueAlso, "stop": glueStop,
	"deal": glueDeal | glueTrade,
	"verb": glueVerb, "article": glueArticle, "counter": glueCounter,
	"together": glueTogether, "aspect": glueAspect, "other": glueOther, "all": glueAll, "any": glueAny,
	"now": glueNow, "active": glueActive, "doer": glueDoer,
	"during": glueDuring | glueIn,
}

func (g glue) has(any glue) bool { return g&any != 0 }

// within reports whether all of g is among some glue.
func (g glue) within(allowed glue) bool { return g&^(allowed|glueMute) == 0 }

// A cue is a word that asks for an operation. Its value is its key in the dictionaries.
type cue string

const (
	cueCount     cue = "count"
	cueHowMuch   cue = "how_much"
	cueSum       cue = "sum"
	cueAverage   cue = "average"
	cueMedian    cue = "median"
	cueDeviation cue = "deviation"
	cueVariance  cue = "variance"

	cueHighest   cue = "highest"
	cueLargest   cue = "largest"
	cueLowest    cue = "lowest"
	cueSmallest  cue = "smallest"
	cueMost      cue = "most"
	cueFewest    cue = "fewest"
	cueTop       cue = "top"
	cueBottom    cue = "bottom"
	cueCommonest cue = "commonest"
	cueRarest    cue = "rarest"
	cueLatest    cue = "latest"
	cueEarliest  cue = "earliest"

	cueAbove      cue = "above"
	cueBelow      cue = "below"
	cueAtLeast    cue = "at_least"
	cueAtMost     cue = "at_most"
	cueAfter      cue = "after"
	cueBefore     cue = "before"
	cueSince      cue = "since"
	cueUntil      cue = "until"
	cueBetween    cue = "between"
	cuePositive   cue = "positive"
	cueNegative   cue = "negative"
	cueMissing    cue = "missing"
	cueContains   cue = "contains"
	cueStartsWith cue = "starts_with"
	cueEndsWith   cue = "ends_with"

	cueSort         cue = "sort"
	cueRank         cue = "rank"
	cueAscending    cue = "ascending"
	cueDescending   cue = "descending"
	cueAlphabetical cue = "alphabetical"

	cueShare            cue = "share"
	cueTakes            cue = "takes"
	cueRate             cue = "rate"
	cueRatio            cue = "ratio"
	cueDivided          cue = "divided"
	cueMargin           cue = "margin"
	cueGrowth           cue = "growth"
	cueGrew             cue = "grew"
	cueFell             cue = "fell"
	cueFastest          cue = "fastest"
	cueYearOverYear     cue = "year_over_year"
	cueMonthOverMonth   cue = "month_over_month"
	cuePeriodOverPeriod cue = "period_over_period"
	cueDifference       cue = "difference"
	cueExcess           cue = "excess"
	cueTrend            cue = "trend"

	cueWhen   cue = "when"
	cueTimes  cue = "times"
	cueEvents cue = "events"
	cueRows   cue = "rows"
	cueName   cue = "name"
	cueID     cue = "id"
	cuePeople cue = "people"
	cueKind   cue = "kind"
	cueCite   cue = "cite"
	cueTopic  cue = "topic"
)

// A kind is a sort of thing that words can mean.
type kind uint8

const (
	// kindEnd is what lies beyond a question's words.
	kindEnd kind = iota
	kindUnknown
	kindGlue
	kindCue
	kindThing
	kindColumn
	kindMetric
	kindFilter
	kindValue
	kindNumber
	kindPeriod
	kindQuoted
	// The rules make these of the others.
	kindFigure
	kindCondition
	kindRanking
	kindSort
)

// A sense is one thing that some words can mean.
type sense struct {
	kind kind
	// cost says how unlikely it is.
	cost float64

	glue glue
	// cue may also come with a column: "oldest" is the highest age.
	cue cue
	// isAverage marks 人均, which is "people" and "on average" in one word.
	isAverage bool
	// follows marks a cue that stands after what it applies to.
	follows bool

	thing *thing
	// column is the one that is named, or that holds the values. It is multiplied by times, if that is set.
	column, times *meaning.Column
	metric        *meaning.Metric
	filter        *meaning.Filter
	// values holds the spellings of a value, a number's digits or a quoted text.
	values               []string
	isPercent, isOrdinal bool

	// unit is the one that a number was said in, as words/en.toml spells it.
	unit string

	period period

	// isVerb marks a name that was said as a verb, as in "customers who ordered".
	isVerb bool
	// isRole marks things of which only the part that they play was said.
	isRole bool
	// isPartial marks a column of which only the start of the name was said.
	isPartial bool
	// isDerived marks any other form of a name than its plural, as "profitable" is.
	isDerived bool
	// moneyCost is the part of the cost of things that is for a word which also means money, as "sales" does.
	moneyCost float64
	// quality is set where a column was found by what it measures, and not by its name.
	quality string
}

// id names the sense in an ambiguity, and in the choice that settles it.
func (s sense) id() string {
	switch s.kind {
	case kindThing:
		return s.thing.id()
	case kindColumn:
		if s.times != nil {
			return "column:" + s.column.Path() + "*" + s.times.Name
		}
		return "column:" + s.column.Path()
	case kindMetric:
		return "column:" + s.metric.ID
	case kindFilter:
		return "value:" + s.filter.Table.Name + "." + s.filter.ID
	case kindValue:
		return "value:" + s.column.Path()
	case kindNumber:
		return "number:" + s.values[0]
	case kindPeriod:
		return "period:" + s.period.String()
	case kindQuoted:
		return "text:" + s.values[0]
	case kindCue:
		return "keyword:" + string(s.cue)
	}
	return "keyword:filler"
}

// table is the one that the sense speaks of, or nil.
func (s sense) table() *meaning.Table {
	switch {
	case s.column != nil:
		return s.column.Table
	case s.thing != nil:
		return s.thing.table
	case s.metric != nil:
		return s.metric.Tables()[0]
	case s.filter != nil:
		return s.filter.Table
	}
	return nil
}

// A span is a stretch of words, from one place up to another, in one sense.
type span struct {
	from, to int
	sense
}

// isAt reports whether two spans are of the same words.
func (s span) isAt(other span) bool { return s.from == other.from && s.to == other.to }

// isWithin reports whether a span is of some, but not all, of another's words.
func (s span) isWithin(whole span) bool {
	return whole.from <= s.from && s.to <= whole.to && !s.isAt(whole)
}
