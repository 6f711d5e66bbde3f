package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// operators gives the operator that a cue asks for.
var operators = map[cue]catalog.Op{
	cueAbove: catalog.OpGreater, cueBelow: catalog.OpLess, cueAtLeast: catalog.OpAtLeast, cueAtMost: catalog.OpAtMost,
	cueAfter: catalog.OpGreater, cueBefore: catalog.OpLess, cueSince: catalog.OpAtLeast, cueUntil: catalog.OpAtMost,
	cueContains: catalog.OpContains, cueStartsWith: catalog.OpStartsWith, cueEndsWith: catalog.OpEndsWith,
}

// opposites gives what "not" makes of an operator.
var opposites = map[catalog.Op]catalog.Op{
	catalog.OpIn: catalog.OpExcludes, catalog.OpExcludes: catalog.OpIn, catalog.OpNotIn: catalog.OpIn,
	catalog.OpGreater: catalog.OpAtMost, catalog.OpAtMost: catalog.OpGreater,
	catalog.OpLess: catalog.OpAtLeast, catalog.OpAtLeast: catalog.OpLess,
	catalog.OpContains: catalog.OpNotContains, catalog.OpNotContains: catalog.OpContains,
	catalog.OpIsNull: catalog.OpNotNull, catalog.OpNotNull: catalog.OpIsNull,
}

func (it item) isComparison() bool { return it.is(cueAbove, cueBelow, cueAtLeast, cueAtMost) }

func (it item) isTimeBound() bool { return it.is(cueAfter, cueBefore, cueSince, cueUntil) }

// glueTest may stand between what is tested and its test.
const glueTest = glueBe | glueThat | glueNot | glueOf | glueHave | glueVerb | glueOwn | glueNamed | glueExcept

// makeConditions joins what is tested with its test.
func (d *draft) makeConditions() {
	for _, step := range []func(int){d.makeBound, d.makeEquality} {
		for i := 0; i < len(d.items) && d.misfit == nil; i++ {
			size := len(d.items)
			step(i)
			i = max(i-(size-len(d.items)), -1)
		}
	}
	d.joinAlternatives()
	d.encloseComparisons()
}

func (d *draft) makeBound(i int) {
	switch it := d.items[i]; {
	case it.isTimeBound() || it.isComparison() && d.at(i+1).kind == kindPeriod:
		d.makeTimeBound(i)
	case it.isComparison():
		d.makeComparison(i)
	case it.is(cueContains, cueStartsWith, cueEndsWith):
		d.makeTextTest(i)
	case it.is(cuePositive, cueNegative, cueMissing):
		d.makeSign(i)
	}
}

// setCondition joins items into a condition. A "not" within them turns the test itself around;
// one before them is left for the builder, which knows whether it denies a test or a whole link.
func (d *draft) setCondition(first, last int, c *condition) {
	for at := first + 1; at <= last; at++ {
		d.take(at, glueThan)
		if d.take(at, glueNegation) {
			c = d.negated(c, d.items[at])
			if c.op == catalog.OpExcludes {
				c.op = catalog.OpNotIn // "is not", as in a search, speaks of rows that have a value
			}

		}
		c.isOfRows = d.take(at, glueSingle) || c.isOfRows
	}
	joined := item{sense: sense{kind: kindCondition}, condition: c, isModifier: d.items[first].isModifier}
	for _, part := range d.items[first : last+1] {
		joined.isVerb = joined.isVerb || part.isVerb
		if part.owner != nil {
			joined.owner = part.owner
		}
	}
	d.join(first, last, joined)
}

func (d *draft) negated(c *condition, it item) *condition {
	turned := *c
	turned.op, turned.isAll = opposites[c.op], false
	// Rows without a discount include those where none is written.
	turned.isEmptyToo = c.isEmptyToo != (c.op == catalog.OpGreater && slices.Equal(c.values, []string{"0"}) && c.figure == nil)
	if turned.op == "" {
		d.fail(it)
	}
	return &turned
}

// conditionOn starts a condition on a column or a figure.
func conditionOn(subject item, op catalog.Op) *condition {
	if subject.kind == kindFigure || subject.times != nil {
		return &condition{figure: subject.asFigure(), op: op}
	}
	c := &condition{column: subject.column, op: op}
	if subject.owner != nil {
		c.via = subject.owner.via
	}
	return c
}

func (d *draft) isNumeric(it item) bool {
	return it.kind == kindFigure || it.kind == kindColumn && it.column.Type.IsNumeric()
}

// makeComparison reads "age over 30", "over age 30", "more than 30 units", "at least 3 orders" and "above average".
func (d *draft) makeComparison(i int) {
	op, before, next, after := operators[d.items[i].cue], d.at(i-1), d.at(i+1), d.at(i+2)

	hasSubject := d.isNumeric(before) && (d.items[i].isNear(glueTest|glueSingle) || d.items[i].isChinese && d.items[i].isNear(glueIn)) && !d.isAskedCount(i-1)
	switch {
	case next.kind == kindNumber && next.isNear(glueThan) && d.unitAfter(i+1) > 0:
		d.compareCounted(i, i+1, op)
	case next.kind == kindNumber && next.isNear(glueThan) && hasSubject:
		d.setCondition(i-1, i+1, d.withNumber(conditionOn(before, op), next))
	case next.kind == kindNumber && next.isNear(glueThan) && before.kind == kindCondition && d.items[i].lead.has(glueAnd|glueBut|glueOr):
		again := condition{column: before.condition.column, figure: before.condition.figure, via: before.condition.via, op: op}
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
	if at < 0 || !d.says(glueWhich|glueWho) || d.says(glueThan) {
		return
	}
	d.items[i].cue = map[cue]cue{cueAbove: cueMost, cueBelow: cueFewest}[d.items[i].cue]
	d.items[at].isAll = false
	if column := d.items[at].column; d.find(0, func(it item) bool { return it.lead.has(glueWhich) && it.asThing() != nil }) < 0 {
		d.items = slices.Insert(d.items, 0, item{sense: sense{kind: kindColumn, column: column}, lead: glueWhich})
	}
}

// isAskedCount reports the count of "how many members are over 50", which is asked for and not tested.
func (d *draft) isAskedCount(i int) bool {
	it := d.at(i)
	return it.kind == kindFigure && it.figure.counted != nil && !it.isChinese &&
		d.findBefore(i, func(other item) bool { return other.asThing() != nil }) < 0
}

// countedOr turns things into their count, and leaves a figure or a column as it is.
func countedOr(it item) item {
	if things := it.asThing(); things != nil && (it.kind == kindThing || !it.column.Type.IsNumeric()) {
		it.kind, it.figure = kindFigure, &figure{aggregate: aggregateCount, counted: things}
	}
	return it
}

// unitAfter finds what a number counts or measures, as in "3 late orders". It returns 0 if nothing does.
func (d *draft) unitAfter(numberAt int) int {
	at := d.operandAfter(numberAt)
	unit := d.at(at)
	isUnit := unit.is(cueTimes) || unit.isNoun() || unit.kind == kindFigure || unit.isMeasure() ||
		unit.isCategory() && !unit.picksRows() && (unit.isPlural || unit.isChinese || unit.lead.has(glueDistinct) || d.items[numberAt].values[0] == "1")
	isNear := at > numberAt+1 || unit.isNear(0) || (unit.isMeasure() || d.items[numberAt].isPercent) && unit.isNear(glueIn|glueOf) && !d.isNumeric(d.at(numberAt-2))
	if isUnit && isNear && (d.items[numberAt].isPercent || !unit.lead.has(glueThe|glueArticle)) && !(unit.isGrain() && unit.thing.isFrequency) {
		return at
	}
	return 0
}

// compareCounted reads a bound whose number is followed by its unit. first is where the bound starts.
func (d *draft) compareCounted(first, numberAt int, op catalog.Op) {
	at := d.unitAfter(numberAt)
	unit := countedOr(d.items[at])
	if unit.is(cueTimes) {
		unit.kind, unit.figure = kindFigure, &figure{aggregate: aggregateCount, counted: d.eventBefore(first), isOfEvents: true}
	}
	if d.items[numberAt].isPercent && d.items[at].lead.has(glueOf) { // "over 10% of sales"
		unit.kind, unit.figure = kindFigure, unit.asFigure().with(func(f *figure) { f.show = cueShare })
	}
	c := d.withNumber(conditionOn(unit, op), d.items[numberAt])

	if before := d.at(first - 1); before.kind == kindColumn && before.column == unit.column && d.items[first].isNear(glueTest) {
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
	if before.asThing() != nil && d.items[i].isNear(glueTest) && d.at(i+2).lead.has(glueCounter) {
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
	measured := slices.DeleteFunc(slices.Clone(things.table.Columns), func(c *meaning.Column) bool { return unit == "" || !hasUnit(c) })
	ages := d.columnsOf(qualityAge, things.table)
	size := &figure{}
	switch {
	case len(measured) == 1:
		size.column = measured[0]
	case len(ages) == 1 && things.isRows() && d.items[at].isNear(glueBe|glueThat|glueNot):
		size.column = ages[0].column
	default:
		size = d.chooseFigure(before.text, things.table, qualityMoney)
	}
	if size == nil {
		return item{}, false
	}
	return item{sense: sense{kind: kindColumn, column: size.column, times: size.times}}, true
}

// withNumber gives a condition its numbers. A percentage must be of something that is one.
func (d *draft) withNumber(c *condition, number item) *condition {
	c.values = number.values
	switch {
	case number.isRange && c.op == catalog.OpIn:
		c.op = catalog.OpBetween
	case len(c.values) > 1 && c.op != catalog.OpIn:
		d.fail(number)
	}
	column := c.column
	if c.figure != nil {
		column = c.figure.column
	}
	// Minutes are not milliseconds, and digits in words are no text.
	isOtherUnit := number.unit != "" && (column == nil || d.unitOf(column) != number.unit)
	if isOtherUnit || number.isOrdinal || c.column != nil && isText(column) && !strings.Contains(number.text, number.values[0]) {
		d.fail(number)
	}
	if !number.isPercent {
		return c
	}

	isFraction := column != nil && column.Format == "percent" || c.figure != nil &&
		(c.figure.divisor != nil || c.figure.show != "" || c.figure.metric != nil && c.figure.metric.Format == "percent")
	switch {
	case isFraction:
		c.values = slices.Clone(c.values)
		for i, digits := range c.values {
			c.values[i] = fractionOf(digits)
		}
	case column == nil || addsUp(column) && !d.nameOf(column.Name).hasAny(d.names.percents):
		d.fail(number)
	}
	return c
}

// compareWithFigure reads a bound that is itself a figure: an average, an extreme, or what a named thing has.
func (d *draft) compareWithFigure(first, at int, subject item, op catalog.Op) {
	other, own := d.items[at], subject.asFigure()
	c, last := conditionOn(subject, op), at
	if other.asThing() != nil && d.at(at+1).is(cueAverage) && d.at(at+1).isNear(glueOwn) {
		other, last = d.at(at+1), at+1 // 高于客户的平均水平
	}
	switch {

	case other.is(cueAverage):
		c.than = own.with(func(f *figure) { f.outer = aggregateMean })
		if d.at(last+1).isNoun() && d.at(last+1).isNear(0) {
			last++ // "than the average customer"
		}
	case other.kind == kindFigure && (other.figure.aggregate != "" || other.figure.outer != "") && sameFigure(other.figure, own):
		c.than = other.figure
	case other.isExtreme() && d.at(at+1).kind == kindColumn && d.at(at+1).column == own.column:
		c.than, last = own.with(func(f *figure) { f.aggregate = aggregates[other.cue] }), at+1
	case other.kind == kindValue && len(other.values) == 1 && other.lead.has(glueThan):
		picked := item{sense: sense{kind: kindCondition}, text: other.text}
		picked.condition = &condition{column: other.column, op: catalog.OpIn, values: other.values}
		c.than = own.with(func(f *figure) { f.conditions = []item{picked} })
	case other.isNoun() && other.lead.has(glueThan) && other.lead.has(glueEach|glueAll|glueAny) && other.thing.table == own.table():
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
		if it.kind != kindCondition || it.condition.than == nil || !d.at(i+1).isNoun() || !d.at(i+1).isNear(glueOf|glueIn) {
			continue
		}
		end := i + 2
		for d.at(end).kind == kindCondition && !d.at(end).lead.has(glueJoin|glueBut|glueStop) {
			end++
		}
		enclosed := *it.condition
		enclosed.than = enclosed.than.with(func(f *figure) { f.conditions = slices.Clone(d.items[i+1 : end]) })
		d.items[i].condition = &enclosed
		d.items = slices.Delete(d.items, i+1, end)
	}
}

func (d *draft) isTime(it item) bool {
	return it.kind == kindColumn && (isDate(it.column) || d.isYear(it.column))
}

// makeTimeBound reads "since 2020" and "delivered before May 2021".
func (d *draft) makeTimeBound(i int) {
	it, next := d.items[i], d.at(i+1)
	hasSubject := d.isTime(d.at(i-1)) && it.isNear(glueTest|glueIn)
	last := i + 1
	if next.isGrain() && next.thing.grain == "year" || d.isTime(next) && d.isYear(next.column) {
		last++ // "after the year 2020"
	}
	bound := d.at(last)
	switch before := d.at(i - 1); {
	case hasSubject && bound.kind == kindValue:
		d.compareWithFigure(i-1, last, before, operators[it.cue])
		return
	case !hasSubject && it.isTimeBound() && bound.kind == kindPeriod && before.kind == kindColumn && d.isNumeric(before) && !isAmount(before.column) && before.isVerb:
		hasSubject = true
	}

	if len(bound.periods) != 1 || !bound.isNear(glueThan|glueOf) || it.isComparison() && !hasSubject && !strings.ContainsAny(it.text, "<>≤≥") {
		return
	}
	d.setPeriod(i, last, hasSubject, &condition{op: operators[it.cue], periods: bound.periods})
}

// setPeriod joins a test of time with the date that stands before or after it, if one does.
func (d *draft) setPeriod(first, last int, hasSubject bool, c *condition) {
	before, after := d.at(first-1), d.at(last+1)
	switch {
	case hasSubject && (first == 1 && !before.isVerb && d.items[first].lead.has(glueIn) || before.lead.has(glueBy|glueEach|gluePer)):
		c.column = before.column // the date is asked for too
	case hasSubject:
		c.column, first = before.column, first-1
	case before.kind == kindCondition && before.condition.periods != nil && d.items[first].lead.has(glueOr|glueAnd|glueBut):
		c.column = before.condition.column // "hired after 2020 or before 2010"
	case d.isTime(after) && after.isNear(glueVerb) && (after.isChinese || !after.isVerb) && !d.at(last+2).isPlural:
		c.column, last = after.column, last+1
	}
	d.setCondition(first, last, c)
}

// makeTextTest reads "name contains 'son'", and "with the word 'blue' in its name".
func (d *draft) makeTextTest(i int) {
	next := d.at(i + 1)
	if next.is(cueContains) && next.isNear(0) {
		d.drop(i + 1) // "contains the word"
		next = d.at(i + 1)
	}
	if next.kind == kindQuoted && len(next.values) == 1 || (next.kind == kindValue || next.kind == kindNumber) && (d.at(i-1).kind == kindColumn || !d.items[i].is(cueContains) || strings.ContainsAny(next.text, "\"'“‘「")) {
		part := strings.Trim(next.text, "\"'`“”‘’「」《》 ")
		d.testText(i, i+1, &condition{op: operators[d.items[i].cue], values: []string{part}})
	}
}

// testText finds the column that a text is looked for in.
func (d *draft) testText(first, last int, c *condition) {
	before, after := d.at(first-1), d.at(last+1)
	isAfter := after.isNear(glueIn|glueTheir) && after.lead.has(glueIn) && (isText(after.column) && after.kind == kindColumn || after.is(cueName))
	if isAfter {
		c.column, last = after.column, last+1
	}
	switch things := before.asThing(); {
	case before.kind == kindColumn && isText(before.column) && c.column != nil && c.column != before.column:
		d.fail(after)
	case before.kind == kindColumn && isText(before.column) && first > 1:
		c.column, first = before.column, first-1
	case c.column == nil && things != nil && things.grain == "" && len(d.titles(things)) == 1:
		c.column = d.titles(things)[0]
	case c.column == nil:
		d.fail(d.items[first])
	}
	d.setCondition(first, last, c)
}

// makeSign reads "negative profit" and "the email is missing".
func (d *draft) makeSign(i int) {
	at := i + 1
	isSubject := func(it item) bool { return it.kind == kindColumn || it.kind == kindFigure }
	if !isSubject(d.at(at)) || !d.at(at).isNear(0) {
		at = i - 1
	}
	subject := d.at(at)
	if !isSubject(subject) || !d.items[i].is(cueMissing) && !d.isNumeric(subject) {
		return
	}
	c := conditionOn(subject, catalog.OpIsNull)
	if !d.items[i].is(cueMissing) {
		c.op, c.values = map[cue]catalog.Op{cuePositive: catalog.OpGreater, cueNegative: catalog.OpLess}[d.items[i].cue], []string{"0"}
	}
	d.setCondition(min(i, at), max(i, at), c)
}

// makeEquality makes a condition of a value, a period, a flag or a number that no bound has taken.
func (d *draft) makeEquality(i int) {
	switch it := d.items[i]; it.kind {
	case kindValue:
		d.testValue(i)
	case kindPeriod:
		c := &condition{op: catalog.OpIn, periods: it.periods, isAll: it.isAll}
		if it.isRange {
			c.op = catalog.OpBetween
		}
		if d.at(i-1).isGrain() && d.at(i-1).thing.grain == it.periods[0].grain() && d.at(i-1).lead.has(glueIn) && it.isNear(glueOf|glueBoth) {
			d.remove(i - 1) // "in the month of May 2021"
			i--
		}
		d.setPeriod(i, i, d.isTime(d.at(i-1)) && d.items[i].isNear(glueTest|glueIn|glueFrom|glueBoth), c)
	case kindFilter:
		d.setCondition(i, i, &condition{filter: it.filter, op: catalog.OpIn, values: []string{"true"}})
	case kindNumber:
		d.testNumber(i)
	case kindQuoted:
		d.testQuoted(i)
	case kindColumn:
		isAsked := it.lead.has(glueBy|glueEach|gluePer) || d.at(i-1).kind == kindColumn && it.lead.has(glueJoin)
		next := d.at(i + 1)
		if isFlag(it.column) && !isAsked && (next.column != it.column || next.kind != kindValue) && next.kind != kindNumber {
			d.setCondition(i, i, d.flagIsSet(it))
		}
	}
}

func (d *draft) flagIsSet(flag item) *condition {
	c := &condition{column: flag.column, op: catalog.OpIn, values: []string{"true"}}
	switch flag.column.Type.Kind {
	case sql.Boolean:
	case sql.Varchar:
		c.values = slices.DeleteFunc(d.known[flag.column].All(), func(value string) bool {
			return !slices.Contains(d.names.yes, strings.TrimSpace(values.Fold(value)))
		})
		if len(c.values) == 0 {
			c.values, c.isAbsent = []string{d.names.yes[0]}, true
		}
	default:
		c.values = []string{"1"}
	}
	return c
}

// testValue joins a value with the name of its column, or with the part that its thing plays, if that stands by it.
func (d *draft) testValue(i int) {
	it, before, after := d.items[i], d.at(i-1), d.at(i+1)
	c := &condition{column: it.column, op: catalog.OpIn, values: it.values, isAll: it.isAll}
	d.cost += d.directionCost(it.column, it.lead)
	namesIt := func(other item) bool { return other.kind == kindColumn && other.column == it.column }
	isAsked := before.lead.has(glueBy|glueEach|gluePer|glueWhich) || i == 1 && it.lead.has(glueIn|glueOf) && !before.lead.has(glueIn)
	first, last := i, i
	switch {
	case namesIt(before) && it.isNear(glueTest|glueIn|glueBoth) && !isAsked:
		first--
	case namesIt(after) && after.isNear(glueIn|glueTheir|glueBe) && !after.lead.has(glueWhich):
		last++
	case before.kind == kindThing && before.thing.via != "" && before.thing.table == it.column.Table && it.isNear(glueTest|glueIn|glueTo|glueFrom):
		c.via, first = before.thing.via, first-1
	case after.isNoun() && after.thing.via != "" && after.thing.table == it.column.Table && after.isNear(glueBe|glueIn):
		c.via, last = after.thing.via, last+1
	case isFlag(it.column), before.isNoun() && before.thing.isEntity && !before.isPlural && !before.isChinese && it.lead == 0 && d.namedBy(i) != nil:

		d.fail(it)
	case before.isCategory() && it.isNear(glueBe|glueNot) && !isAsked && i > 1, after.isCategory() && after.isNear(0) && !it.isChinese:
		d.cost += costElsewhere
	default:
		d.cost += d.valueElsewhere(i)
	}
	d.setCondition(first, last, c)
}

// valueElsewhere is the cost of a value that is not of the things that it stands by: "customers in Canada".
func (d *draft) valueElsewhere(i int) float64 {
	it := d.items[i]
	near := d.at(i + 1)
	if !near.isNoun() || !near.isNear(glueOwn) {
		near = d.at(i - 1)
	}
	things := near.thing
	if near.kind == kindFigure {
		things = near.figure.counted
	}
	switch {
	case things == nil || things.table == nil || it.lead.has(glueDeal):
		return 0
	case things.table != it.column.Table:
		return costElsewhere
	case near.isNoun() && it.isNear(glueNamed) && !things.isNamedBy(it.column) && it.lead.has(glueNamed):
		return costElsewhere
	}
	return 0
}

// testNumber reads "grade 10", "order 1001", "5 stars" and "with 2 children". Another number is left for a ranking.
func (d *draft) testNumber(i int) {
	it, before := d.items[i], d.at(i-1)
	isSaid := it.lead.has(glueBe) || it.isRange
	isColumn := before.kind == kindColumn && !isDate(before.column) && it.isNear(glueTest|glueIn|glueFrom|glueBoth)
	if isColumn && (it.lead.has(glueIn) && !it.lead.has(glueBe) && before.lead.has(glueBy|glueEach|gluePer|glueWhich) ||
		d.known[before.column] != nil && d.spellingsOf(before.column, it.values[0]) == nil && !it.lead.has(glueBe)) {
		isColumn = false
	}
	unitAt := d.unitAfter(i)

	switch {
	case it.isOrdinal, before.isRankCue() || d.at(i+1).isRankCue() && d.at(i+1).isNear(0):
	case isColumn && (isSaid || !addsUp(before.column) || it.lead.has(glueOf)) && (unitAt == 0 || d.at(unitAt).column == before.column),
		before.kind == kindFigure && isSaid && unitAt == 0 && !d.isAskedCount(i-1):
		c := d.withNumber(conditionOn(before, catalog.OpIn), it)
		c.isAll = it.isAll
		d.setCondition(i-1, max(i, unitAt), c)
	case before.isNoun() && !before.isPlural && !before.isGrain() && it.isNear(0) && unitAt == 0 && before.thing.identifier() != nil:
		d.setCondition(i, i, d.withNumber(&condition{column: before.thing.identifier(), op: catalog.OpIn}, it))
	case unitAt > 0 && (d.at(unitAt).isMeasure() && i > 0 || it.lead.has(glueHave|glueAction) || it.isRange):
		d.compareCounted(i, i, catalog.OpIn)
	case it.isRange && (before.isNoun() || before.kind == kindFigure):
		if subject, isFound := d.sizeOf(before, i); isFound {
			d.setCondition(i, i, d.withNumber(conditionOn(subject, catalog.OpIn), it))
		}
	case d.isNumeric(d.at(i+1)) && d.at(i+1).isNear(0) && d.findRankCue() < 0:
		d.setCondition(i, i+1, d.withNumber(conditionOn(d.items[i+1], catalog.OpIn), it))
	}
}

// testQuoted reads a quoted text that no row is known to have.
func (d *draft) testQuoted(i int) {
	it, before, after := d.items[i], d.at(i-1), d.at(i+1)
	if after.lead.has(glueIn) && (after.is(cueName) || after.kind == kindColumn && after.lead.has(glueTheir)) {
		d.testText(i, i, &condition{op: catalog.OpContains, values: it.values})
		return
	}
	var column *meaning.Column
	first := i
	switch things := before.asThing(); {
	case !it.isNear(glueTest | glueIn):
	case before.kind == kindColumn:
		column, first = before.column, i-1
	case things != nil && things.grain == "" && len(d.titles(things)) == 1:
		column = d.titles(things)[0]
	}
	if column != nil {
		isAbsent := d.known[column] != nil && d.spellingsOf(column, it.values[0]) == nil
		if isAbsent {
			d.cost += margin
		}
		d.setCondition(first, i, &condition{column: column, op: catalog.OpIn, values: it.values, isAbsent: isAbsent})
	}
}

// joinAlternatives makes one condition of "grade 9 or grade 10".
func (d *draft) joinAlternatives() {
	for i := len(d.items) - 2; i >= 0; i-- {
		a, b := d.items[i].condition, d.items[i+1].condition
		if a == nil || b == nil || a.column != b.column || a.column == nil || a.op != catalog.OpIn || b.op != a.op {
			continue
		}
		if next := d.items[i+1]; next.lead.has(glueOr|glueCompare) && !next.lead.has(glueNegation) {
			either := *a
			either.values, either.periods = slices.Concat(a.values, b.values), slices.Concat(a.periods, b.periods)
			d.take(i+1, glueOr)
			d.setCondition(i, i+1, &either)
		}
	}
}

// presenceOf tests that a column has a value, and that an amount is more than nothing.
func presenceOf(column *meaning.Column) *condition {
	if isMeasure(column) {
		return &condition{column: column, op: catalog.OpGreater, values: []string{"0"}}
	}
	return &condition{column: column, op: catalog.OpNotNull}
}

// makePresences reads "with a discount", "has no email" and "profitable products".
func (d *draft) makePresences() {
	for i, it := range d.items {
		next := d.at(i + 1)
		if it.kind != kindColumn || it.lead.has(glueTheir|glueBy|glueEach) || d.isTested(it.column) {
			continue
		}
		isHad := it.lead.has(glueHave) && (it.lead.has(glueNot) || !it.isPlural && !it.lead.has(glueThe)) ||
			it.lead.has(glueAction|glueIn) && it.lead.has(glueArticle|glueNot) && !it.isVerb
		isAdjective := it.isDerived && it.isMeasure() && (next.asThing() != nil && next.isNear(glueVerb) || it.lead.has(glueBe))
		if isHad && (i > 0 || next.lead.has(glueOwn)) || isAdjective {
			d.items[i].kind, d.items[i].condition = kindCondition, presenceOf(it.column)
			d.items[i].condition.isOfRows = !isAdjective
		}
	}
}

func (d *draft) isTested(column *meaning.Column) bool {
	return d.find(0, func(it item) bool { return it.kind == kindCondition && it.condition.column == column }) >= 0
}
