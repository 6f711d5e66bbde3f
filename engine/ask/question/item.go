package question

import (
	"slices"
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
	// A Chinese question keeps its order of words around names in other letters.
	isChinese := slices.ContainsFunc(spans, func(s span) bool { return s.kind == kindGlue && t.words[s.from].isHan() })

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
		next := item{sense: s.sense, text: t.between(s.from, s.to), lead: lead, isChinese: isChinese || last.isHan()}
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

func (it item) isCondition() bool { return it.kind == kindCondition }

func (it item) isSort() bool { return it.kind == kindSort }

// isThings reports a noun that is no period.
func (it item) isThings() bool { return it.isNoun() && !it.isGrain() }

// namesThings reports a noun, or a column whose values are things.
func (it item) namesThings() bool { return it.asThing() != nil }

// isAskedWhich reports the things of "which members".
func (it item) isAskedWhich() bool { return it.lead.has(glueAsk) && it.namesThings() }

func (it item) testsSameColumn(other item) bool {
	return it.condition != nil && other.condition != nil && it.condition.column == other.condition.column
}

func figureItem(f *figure, text string) item {
	return item{sense: sense{kind: kindFigure}, figure: f, text: text}
}

func cueItem(c cue, text string) item { return item{sense: sense{kind: kindCue, cue: c}, text: text} }

// columnItem names the column of a figure.
func columnItem(f *figure) item {
	return item{sense: sense{kind: kindColumn, column: f.column, times: f.times}}
}
