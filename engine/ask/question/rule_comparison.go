package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// makeComparison reads "age over 30", "over age 30", "more than 30 units", "at least 3 orders" and "above average".
func (d *draft) makeComparison(i int) {
	op, before, next, after := operators[d.items[i].cue], d.at(i-1), d.at(i+1), d.at(i+2)

	isNear := d.items[i].isNear(glueTest|glueSingle) || d.items[i].isChinese && d.items[i].isNear(glueIn)
	hasSubject := d.isNumeric(before) && isNear && !d.isAskedCount(i-1)
	isFurther := before.isCondition() && d.items[i].lead.has(glueAnd|glueBut|glueOr)
	switch {
	case next.kind == kindNumber && next.isNear(glueThan) && d.unitAfter(i+1) > 0:
		d.compareCounted(i, i+1, op)
	case next.kind == kindNumber && next.isNear(glueThan) && hasSubject:
		d.setCondition(i-1, i+1, d.withNumber(conditionOn(before, op), next))
	case next.kind == kindNumber && next.isNear(glueThan) && isFurther:
		again := condition{
			column: before.condition.column, figure: before.condition.figure, via: before.condition.via, op: op,
		}
		d.setCondition(i, i+1, d.withNumber(&again, next)) // "over 20 and under 30"
	case next.kind == kindNumber && next.isNear(glueThan):

		d.compareUnnamed(i, op)
	case d.isNumeric(next) && next.isNear(0) && after.kind == kindNumber && after.isNear(glueThan|glueOf):
		first, last := i, i+2
		if hasSubject && before.column == next.column && before.kind == kindColumn {
			first--
		}
		if unit := d.at(last + 1); unit.kind == kindColumn && unit.column == next.column && unit.isNear(0) {
			last++
		}
		d.setCondition(first, last, d.withNumber(conditionOn(next, op), after))
	case after.lead.has(glueThan) && next.isNear(0) && (d.isNumeric(next) || next.isNoun()):
		first := i
		if hasSubject && before.kind == kindColumn && before.column == next.column {
			first--
		}
		d.compareWithFigure(first, i+2, countedOr(next), op)
	case hasSubject:
		d.compareWithFigure(i-1, i+1, before, op)
	case next.kind == kindFigure && next.figure.column != nil:
		d.compareWithFigure(i, i+1, item{sense: sense{kind: kindColumn, column: next.figure.column}}, op)
	case next.is(cueAverage):
		if subject, isFound := d.sizeOf(before, i); isFound {
			d.compareWithFigure(i, i+1, subject, op)
		}
	}
	if d.at(i).is(cueAbove, cueBelow) {
		d.rankPair(i)
	}
}

// rankPair reads "which has more sales, East or West" as a ranking of the two.
func (d *draft) rankPair(i int) {
	at := d.find(0, func(it item) bool { return it.kind == kindValue && len(it.values) == 2 })
	if at < 0 || !d.says(glueAsk) || d.says(glueThan) {
		return
	}
	d.items[i].cue = map[cue]cue{cueAbove: cueMost, cueBelow: cueFewest}[d.items[i].cue]
	d.items[at].isAll = false
	if !d.has(item.isAskedWhich) {
		column := d.items[at].column
		d.items = slices.Insert(d.items, 0, item{sense: sense{kind: kindColumn, column: column}, lead: glueWhich})
	}
}

// isAskedCount reports the count of "how many members are over 50", which is asked for and not tested.
func (d *draft) isAskedCount(i int) bool {
	it := d.at(i)
	return it.kind == kindFigure && it.figure.counted != nil && !it.isChinese &&
		d.findBefore(i, func(other item) bool { return other.namesThings() }) < 0
}

// countedOr turns things into their count, and leaves a figure or a column as it is.
func countedOr(it item) item {
	if things := it.asThing(); things != nil && (it.kind == kindThing || !it.column.Type.IsNumeric()) {
		it.kind, it.figure = kindFigure, countOf(things)
	}
	return it
}

// unitAfter finds what a number counts or measures, as in "3 late orders". It returns 0 if nothing does.
func (d *draft) unitAfter(numberAt int) int {
	at := d.operandAfter(numberAt)
	unit := d.at(at)
	number := d.items[numberAt]
	isMany := unit.isPlural || unit.isChinese || unit.lead.has(glueDistinct) || number.values[0] == "1"
	isCounted := unit.is(cueTimes) || unit.isNoun() || unit.isCategory() && !unit.picksRows() && isMany
	// "Over 100 in sales" has no subject before it, unlike "profit over 100 in sales".
	isInUnit := (unit.isMeasure() || number.isPercent) && unit.isNear(glueIn|glueOf) && !d.isNumeric(d.at(numberAt-2))
	isNear := at > numberAt+1 || unit.isNear(0) || isInUnit
	isApart := unit.lead.has(glueThe|glueArticle) && !number.isPercent || unit.isGrain() && unit.thing.isFrequency
	// In "quantity > 5 amount", the amount is what is asked for.
	subject := d.at(numberAt - 1)
	if subject.isComparison() {
		subject = d.at(numberAt - 2)
	}
	isOtherColumn := subject.isMeasure() && unit.isMeasure() && subject.column != unit.column
	isApart = isApart || isOtherColumn && d.at(numberAt-1).lead == 0 && number.lead.within(glueThan)
	if (isCounted || unit.isAmountLike()) && isNear && !isApart {
		return at
	}
	return 0
}

// compareCounted reads a bound whose number is followed by its unit. first is where the bound starts.
func (d *draft) compareCounted(first, numberAt int, op catalog.Op) {
	at := d.unitAfter(numberAt)
	unit := countedOr(d.items[at])
	if unit.is(cueTimes) {
		unit = figureItem(&figure{aggregate: aggregateCount, counted: d.eventBefore(first), isOfEvents: true}, "")
	}
	if d.items[numberAt].isPercent && d.items[at].lead.has(glueOf) { // "over 10% of sales"
		unit.kind, unit.figure = kindFigure, unit.asFigure().with(func(f *figure) { f.show = cueShare })
	}
	c := d.withNumber(conditionOn(unit, op), d.items[numberAt])

	before := d.at(first - 1)
	if before.kind == kindColumn && before.column == unit.column && d.items[first].isNear(glueTest) {
		first--
	}
	modifiers := slices.Clone(d.items[numberAt+1 : at])
	d.items = slices.Delete(d.items, numberAt+1, at)
	d.setCondition(first, numberAt+1, c)
	d.items = slices.Insert(d.items, first+1, modifiers...)
}

// eventBefore finds what "times" counts: the things that were last said as a verb, or nil for the rows at hand.
func (d *draft) eventBefore(end int) *thing {
	if at := d.findBefore(end, func(it item) bool { return it.kind == kindThing && it.isVerb }); at >= 0 {
		return d.items[at].thing
	}
	return nil
}

// compareUnnamed reads "orders over 500" as a bound on their worth, and 订单超过5个 as one on their number.
func (d *draft) compareUnnamed(i int, op catalog.Op) {
	before, number := d.at(i-1), d.items[i+1]
	if before.namesThings() && d.items[i].isNear(glueTest) && d.at(i+2).lead.has(glueCounter) {
		d.setCondition(i-1, i+1, d.withNumber(conditionOn(countedOr(before), op), number))
		return
	}
	if subject, isFound := d.sizeOf(before, i); isFound {
		d.cost += margin
		d.setCondition(i, i+1, d.withNumber(conditionOn(subject, op), number))
	}
}

// sizeOf finds the column that a bound at a place is on, where only things stand before it: the one with the number's
// unit, or their age, or their money.
func (d *draft) sizeOf(before item, at int) (subject item, isFound bool) {
	things := before.asThing()
	if before.kind == kindFigure {
		things = before.figure.counted
	}
	if before.picksRows() && d.at(at-2).kind == kindFigure {
		things = d.at(at - 2).figure.counted
	}
	if things == nil || things.grain != "" || !d.items[at].isNear(glueTest|glueDeal|glueIn|glueFrom) {
		return item{}, false
	}
	unit := cmp.Or(d.items[at].unit, d.at(at+1).unit)
	hasUnit := func(c *meaning.Column) bool { return isMeasure(c) && d.unitOf(c) == unit }
	measured := where(things.table.Columns, func(c *meaning.Column) bool { return unit != "" && hasUnit(c) })
	ages := d.columnsOf(qualityAge, things.table)
	mayBeAge := !slices.ContainsFunc(slices.Concat(d.items[at].values, d.at(at+1).values), func(digits string) bool {
		return len(digits) > len("100")
	})
	size := &figure{}
	switch {
	case len(measured) == 1:
		size.column = measured[0]
	case len(ages) == 1 && things.isRows() && d.items[at].isNear(glueBe|glueThat|glueNot) && mayBeAge:
		size.column = ages[0].column
	default:
		size = d.chooseFigure(before.text, things.table, qualityMoney)
	}
	if size == nil {
		return item{}, false
	}
	return item{sense: sense{kind: kindColumn, column: size.column, times: size.times}}, true
}

// compareWithFigure reads a bound that is itself a figure: an average, an extreme, or what a named thing has.
func (d *draft) compareWithFigure(first, at int, subject item, op catalog.Op) {
	other, own := d.items[at], subject.asFigure()
	c, last := conditionOn(subject, op), at
	if other.namesThings() && d.at(at+1).is(cueAverage) && d.at(at+1).isNear(glueOwn) {
		// 高于客户的平均水平 is that of all customers, but "above the team average" is each member's own team's.
		if len(where(d.items, func(it item) bool { return it.asThing().same(other.asThing()) })) < 2 {
			d.fail(other)
		}
		other, last = d.at(at+1), at+1
	}
	if d.items[at].lead.has(glueTheir) || d.at(last+1).namesThings() && d.at(last+1).lead.has(glueTheir|glueEach) {
		d.fail(other)
	}
	switch {

	case other.is(cueAverage):
		c.than = own.with(func(f *figure) { f.outer = aggregateMean })
		if d.at(last+1).isNoun() && d.at(last+1).isNear(0) {
			last++ // "than the average customer"
		}
	case other.kind == kindFigure && other.figure.aggregate+other.figure.outer != "" && sameFigure(other.figure, own):
		c.than = other.figure
	case other.isExtreme() && d.at(at+1).kind == kindColumn && d.at(at+1).column == own.column:
		c.than, last = own.with(func(f *figure) { f.aggregate = aggregates[other.cue] }), at+1
	case other.kind == kindValue && len(other.values) == 1 && other.lead.has(glueThan):
		picked := item{sense: sense{kind: kindCondition}, text: other.text}
		picked.condition = &condition{column: other.column, op: catalog.OpIn, values: other.values}
		c.than = own.with(func(f *figure) { f.conditions = []item{picked} })
	case other.isNoun() && other.thing.table == own.table() &&
		other.lead.has(glueThan) && other.lead.has(glueEach|glueAll|glueAny):
		c.than, last = own.with(func(f *figure) { f.aggregate = d.extremeFor(other, op) }), at-1
		d.items[at].lead = glueOf
	default:
		return
	}
	d.setCondition(first, last, c)
}

// extremeFor reads "more than all" as more than the highest. "More than any" is said for that, and for the lowest too.
func (d *draft) extremeFor(things item, op catalog.Op) string {
	extremes := []string{aggregateMax, aggregateMin}
	if op == catalog.OpLess || op == catalog.OpAtMost {
		slices.Reverse(extremes)
	}
	if !things.lead.has(glueAny) {
		return extremes[0]
	}
	return extremes[d.choose(things.text, option{id: "keyword:" + extremes[0]}, option{id: "keyword:" + extremes[1]})]
}

// encloseComparisons moves into a compared figure what says whose it is: "than the oldest of those hired in 2020".
func (d *draft) encloseComparisons() {
	for i := 0; i < len(d.items); i++ {
		it := d.items[i]
		isWhose := d.at(i+1).isNoun() && d.at(i+1).isNear(glueOf|glueIn)
		if !it.isCondition() || it.condition.than == nil || !isWhose {
			continue
		}
		end := i + 2
		for d.at(end).kind == kindCondition && !d.at(end).lead.has(glueJoin|glueBut|glueStop) {
			end++
		}
		if whose := d.items[i+1]; end == i+2 && !whose.isPlural && whose.thing.table != it.condition.than.table() {
			d.fail(whose) // "above the average for the team"
		}
		enclosed := *it.condition
		enclosed.than = enclosed.than.with(func(f *figure) { f.conditions = slices.Clone(d.items[i+1 : end]) })
		d.items[i].condition = &enclosed
		d.items = slices.Delete(d.items, i+1, end)
	}
}
