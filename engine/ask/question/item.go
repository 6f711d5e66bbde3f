package question

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// An item is a stretch of a question that means something, with the small words that lead up to it.
// The rules join items into larger ones. What an item points to is shared between readings, and never changed.
type item struct {
	sense
	// gap is what was typed between the item before and this one's text.
	gap, text string
	lead      glue

	isPlural, isChinese bool
	// isAdjective marks the two items that a word such as "oldest" makes.
	isAdjective bool
	// isGroup marks what follows "by" or "each", and isAsked a thing whose name is asked for.
	isGroup, isAsked bool
	// isEach marks a group that followed "each" or "per".
	isEach, isPer bool

	// isModifier marks a condition that stood within the figure before it, as in "number of late orders".
	isModifier bool
	// isPart marks a condition that picks the part whose share is asked for.
	isPart bool
	// owner is the thing that a column was said to be of.
	owner *thing
	// isCompound tells "order value" from "the value of orders".
	isCompound bool

	// periods holds those of a list. A list is a range, or has values that must all be met, if it says so.
	periods        []period
	isRange, isAll bool

	// vias holds, in the last item, the links that the question named.
	vias []string

	figure *figure

	condition *condition
	ranking   *ranking
	// order is the direction of a sort, whose basis is the figure or else the column or the thing.
	order cue
}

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

func (f *figure) counts() bool { return f.aggregate == aggregateCount }

// with returns a changed copy.
func (f *figure) with(change func(*figure)) *figure {
	changed := *f
	change(&changed)
	return &changed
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

func (it item) is(cues ...cue) bool { return it.kind == kindCue && slices.Contains(cues, it.cue) }

// isNear reports an item that nothing of weight parts from the one before, but for some glue.
func (it item) isNear(allowed glue) bool {
	return it.kind != kindEnd && it.lead.within(glueSlight|allowed)
}

func (it item) isNoun() bool { return it.kind == kindThing && !it.isVerb }

func (it item) isGrain() bool { return it.kind == kindThing && it.thing.grain != "" }

func (it item) isMeasure() bool { return it.kind == kindColumn && isMeasure(it.column) }

// isAmountLike reports a figure, or a column that can be one.
func (it item) isAmountLike() bool { return it.kind == kindFigure || it.isMeasure() }

// isCategory reports a column whose values are things.
func (it item) isCategory() bool { return it.kind == kindColumn && !it.isMeasure() && !it.isVerb }

// picksRows reports what is, or will be, a condition by itself.
func (it item) picksRows() bool {
	isTested := it.kind == kindColumn && (isFlag(it.column) || it.isVerb && isDate(it.column))
	return isTested || slices.Contains([]kind{kindValue, kindPeriod, kindFilter, kindCondition}, it.kind)
}

// asThing returns the things that an item names, or nil. A column that names things stands for them.
func (it item) asThing() *thing {
	switch {
	case it.isNoun():
		return it.thing
	case !it.isCategory():
		return nil
	case it.owner != nil && it.owner.grain == "" && it.owner.isNamedBy(it.column):
		return it.owner
	case it.column == it.column.Table.Title:
		return rowsOf(it.column.Table)
	}
	return valuesOf(it.column)
}

// asFigure returns the figure that an item is, or that its column makes by itself.
func (it item) asFigure() *figure {
	if it.kind == kindFigure {
		return it.figure
	}
	return &figure{column: it.column, times: it.times, isGuessed: it.quality != ""}
}

// itemsOf turns a path's spans into items. The last is of kindEnd, and holds the small words at the end.
func itemsOf(t text, spans []span) (items []item) {
	var lead glue
	end := 0

	for _, s := range spans {
		if s.glue.has(glueJoin|glueBut|glueStop) && len(items) > 0 && !lead.has(glueNot) {
			// "The members we have served, …" says of them that they have such rows.
			if lead.has(glueDoer) && lead.has(glueAction) && items[len(items)-1].isNoun() {
				items = append(items, item{lead: lead & (glueAction | glueDoer)})
			}
			lead &^= gluePredicate | glueIn | glueOf | glueFrom | glueTo // those ended the phrase before
		}
		lead |= s.glue

		if s.kind == kindGlue {
			if s.glue.has(glueCloses) && len(items) > 0 {
				items[len(items)-1].lead |= glueExcept
			}
			continue
		}
		last := t.words[s.to-1]
		next := item{sense: s.sense, text: t.between(s.from, s.to), lead: lead, isChinese: last.isHan()}
		next.gap, end = string(t.typed[end:t.words[s.from].start]), last.end
		next.isPlural = slices.ContainsFunc(t.words[s.from:s.to], func(w word) bool { return w.isPlural })
		lead = 0
		if s.isVerb {
			next.lead, lead = next.lead|glueVerb, glueVerb
		}
		items = append(items, next.parted()...)
	}
	return append(items, item{lead: lead})
}

// parted makes two items of a word that says two things: "oldest" is "highest age", and "twice" is "2 times".
func (it item) parted() []item {
	switch it.kind {
	case kindPeriod:
		it.periods = []period{it.period}
	case kindMetric:
		it.kind, it.figure = kindFigure, &figure{metric: it.metric}
	}
	if it.kind == kindCue || it.cue == "" {
		return []item{it}
	}
	marker := item{sense: sense{kind: kindCue, cue: it.cue}, text: it.text, isAdjective: true}
	it.cue, it.isAdjective = "", true
	if it.kind == kindNumber {
		return []item{it, marker}
	}
	marker.lead, it.lead = it.lead, 0
	return []item{marker, it}
}
