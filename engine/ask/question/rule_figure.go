package question

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
)

// aggregates gives the aggregate that a cue asks for.
var aggregates = map[cue]string{
	cueSum: aggregateSum, cueAverage: aggregateMean, cueMedian: "median", cueDeviation: "stddev",
	cueVariance: "variance",
	cueHighest:  aggregateMax, cueLargest: aggregateMax, cueLowest: aggregateMin, cueSmallest: aggregateMin,
}

func (it item) isAggregate() bool {
	return it.kind == kindCue && aggregates[it.cue] != "" && !it.isAdjective
}

func (it item) isExtreme() bool { return it.is(cueHighest, cueLargest, cueLowest, cueSmallest) }

// makeFigures joins "how many", "total" and their like with what they apply to. It works from the end, so that the
// "average" of "average number of orders" finds a figure.
func (d *draft) makeFigures() {
	for i := len(d.items) - 1; i >= 0 && d.misfit == nil; i-- {
		switch it := d.at(i); {
		case it.is(cueHowMuch):
			d.resolveHowMuch(i)
		case it.is(cueCount):
			d.makeCount(i)
		case it.is(cueShare) && d.at(d.operandAfter(i)).isNoun() && d.at(i+1).lead.has(glueOf):
			if at := d.operandAfter(i); d.isMoney(d.items[at]) && !d.means(d.items[at].text, "count", "sum") {
				d.setFigure(at, d.moneyOf(d.items[at]))
				continue
			}

			d.cost += d.at(d.operandAfter(i)).moneyCost // a share of sales is one of their money
			d.items = slices.Insert(d.items, i+1, item{sense: sense{kind: kindCue, cue: cueCount}, text: it.text})
			d.makeCount(i + 1)
		case it.is(cueRows):
			d.items[i].kind, d.items[i].figure = kindFigure, &figure{aggregate: aggregateCount}
		case it.isAggregate() && d.listsAggregates(i):
			d.repeatOperand(i)
		case it.isAggregate() && (!it.isExtreme() || d.at(i-1).isAggregate() && it.lead.has(glueJoin)):
			d.makeAggregate(i)
		}
	}
}

// resolveHowMuch drops "how much" where the question says of what, and else takes it for money.
func (d *draft) resolveHowMuch(i int) {
	if next := d.at(i + 1); next.isMeasure() && next.isNear(glueOf) {
		d.enclose(i, i+1, next.asFigure())
		return
	}
	if d.find(0, item.isAmountLike) >= 0 {
		d.remove(i)
		return
	}
	d.setFigure(i, d.chooseFigure(d.items[i].text, nil, qualityMoney))
	if d.items[i].figure == nil {
		d.fail(d.items[i])
	}
}

// operandAfter finds what a cue applies to, past the words that only say which: "total online sales".
func (d *draft) operandAfter(i int) int {
	at := i + 1
	for d.at(at).picksRows() && (at > i+1 || d.at(at).isNear(glueOf|glueExcept|glueNot)) {
		next := d.at(at + 1)
		if next.kind == kindCue || next.kind == kindNumber || !next.isNear(glueOwn|glueVerb) ||
			next.lead.has(glueVerb) && !d.at(at).isVerb {
			break
		}
		at++
	}
	return at
}

// enclose puts a figure in the place of a cue and its operand. What stood between them follows it, as its modifiers.
func (d *draft) enclose(cueAt, operandAt int, made *figure) {
	modifiers := slices.Clone(d.items[cueAt+1 : operandAt])
	for i := range modifiers {
		modifiers[i].isModifier = true
	}
	operand := d.items[operandAt]
	d.items = slices.Delete(d.items, cueAt+1, operandAt)
	joined := figureItem(made, "")
	joined.owner, joined.isPlural = operand.owner, operand.isPlural
	d.join(cueAt, cueAt+1, joined)
	d.items = slices.Insert(d.items, cueAt+1, modifiers...)
}

func (d *draft) makeCount(i int) {
	at := d.operandAfter(i)
	operand, count := d.at(at), &figure{aggregate: aggregateCount}
	isNear := operand.isNear(glueOf|glueOwn|glueVerb) || at > i+1
	switch {
	case operand.isVerb && isDate(operand.column) && d.items[i].follows:
		count.counted = d.eventsOf(operand.column.Table) // 下单次数
		d.enclose(i, at, count)
	case isNear && operand.kind == kindFigure && operand.figure.counts() && d.items[i].follows:
		d.fail(operand)
	case isNear && operand.kind == kindFigure:

		d.enclose(i, at, operand.figure)
	case isNear && operand.isMeasure() && !d.says(glueDistinct):
		if operand.quality == qualityMoney && !operand.isChinese {
			d.cost += costUnusual
		}
		d.enclose(i, at, operand.asFigure())
	case isNear && operand.isNoun():
		d.cost -= operand.moneyCost
		count.counted = operand.thing
		// 商品数量 is as likely the column 数量.
		isItsName := func(c *meaning.Column) bool { return c.Name == d.items[i].text }
		if d.items[i].follows && d.isGoods(operand) && slices.ContainsFunc(operand.thing.table.Columns, isItsName) {
			d.cost += costColumn
		}

		d.enclose(i, at, d.unitsOr(count, at))
	case isNear && operand.kind == kindColumn && !operand.picksRows():
		count.counted = valuesOf(operand.column)
		if found := operand.asThing(); found != nil && !d.says(glueDistinct) {
			count.counted = found
		}
		isBoth := count.counted.key != nil && !operand.isPlural && !d.says(glueDistinct) && d.isBareCount(d.items[i])
		d.enclose(i, at, count)
		if isBoth { // "count of city" may be of the rows that have one, or of the different ones
			rows := d.items[i]
			rows.figure = &figure{aggregate: aggregateCount, column: operand.column}
			d.items = slices.Insert(d.items, i, rows)
			d.items[i+1].lead = glueAnd
		}
	case isNear && operand.is(cueTimes):
		count.isOfEvents = true

		d.enclose(i, at, count)
	case isNear && operand.kind == kindValue:
		count.counted = rowsOf(operand.column.Table)
		d.setFigure(i, d.unitsOr(count, at))
	case d.items[i].isChinese && !d.items[i].lead.has(glueJoin) && d.at(i-1).isQuantity():
		d.cost += margin
		d.remove(i) // 多少 is also "how much"
	case d.items[i].isChinese && d.items[i].lead.has(glueDeal):
		d.setFigure(i, d.chooseFigure(d.items[i].text, nil, qualityMoney, qualityQuantity))
		if d.items[i].figure == nil {
			d.fail(d.items[i])
		}
	case d.items[i].lead.has(glueThe|glueTheir) && d.findBefore(i, func(it item) bool { return it.is(cueCount) }) >= 0:
		d.drop(i) // "…and show the counts"
	case d.items[i].isChinese && d.items[i].lead.has(glueDistinct):
		d.fail(d.items[i]) // 去重计数 is of what stands before it
	case d.at(i - 1).is(cueSum), d.items[i].follows:
		d.setFigure(i, count)
	default:
		d.cost += costElsewhere
		d.setFigure(i, count)
	}
}

// isBareCount reports the keyword "count", against "how many".
func (d *draft) isBareCount(it item) bool {
	return strings.HasPrefix(values.Fold(it.text), d.keywords.Locale.Spell(string(cueCount)))
}

// isGoods reports things that have names and are no people.
func (d *draft) isGoods(it item) bool {
	things := it.asThing()
	if things == nil || things.grain != "" || guess.NamesPeople(it.text) {
		return false
	}
	return things.title != nil && !d.hasFullNames(things) || things.isRows() && len(d.titles(things)) == 1
}

// unitsOr raises the doubt of "how many chairs did we sell": the units, or the different kinds.
func (d *draft) unitsOr(count *figure, operandAt int) *figure {
	operand, counted := d.items[operandAt], count.counted
	isGoods := operand.kind == kindValue || d.isGoods(operand)
	isKinds := d.items[operandAt].lead.has(glueDistinct) || d.says(glueNegation)
	if !d.says(glueTrade) || !isGoods || isKinds || d.find(operandAt+1, item.isAmountLike) >= 0 {
		return count
	}
	units := d.chooseFigure(operand.text, counted.table, qualityQuantity)
	if units == nil {
		return count
	}
	if operand.kind == kindValue || d.means(operand.text, "sum", "distinct") {
		return units
	}
	return count
}

// listsAggregates reports the first words of "average, lowest and highest age", whose last has its figure by now.
func (d *draft) listsAggregates(i int) bool {
	next := d.at(i + 1)
	return next.kind == kindFigure && next.lead.has(glueJoin) && next.figure.aggregate != "" &&
		next.figure.column != nil
}

func (d *draft) repeatOperand(i int) {
	it := &d.items[i]
	it.kind, it.owner = kindFigure, d.items[i+1].owner
	it.figure = d.items[i+1].figure.with(func(f *figure) { f.aggregate = aggregates[it.cue] })
}

func (d *draft) makeAggregate(i int) {
	aggregate, at := aggregates[d.items[i].cue], d.operandAfter(i)
	operand := d.at(at)
	if !operand.isNear(glueOf|glueOwn) && at == i+1 || d.at(i-1).isComparison() && d.at(i+1).lead.has(glueOwn) {
		return
	}
	switch {
	case operand.kind == kindFigure && aggregate == aggregateSum:
		d.enclose(i, at, operand.figure)
	case operand.kind == kindFigure:
		d.enclose(i, at, operand.figure.with(func(f *figure) { f.outer = aggregate }))
	case operand.kind == kindColumn && d.canAggregate(operand, aggregate):
		d.enclose(i, at, d.aggregated(operand, aggregate))
		d.spreadAggregate(at, aggregate)
	case d.isMoney(operand) && operand.isPlural:
		d.aggregateWorth(i, at, aggregate)
	case operand.isThings() && aggregate == aggregateSum && (operand.isPlural || operand.isChinese):
		d.cost += margin + d.items[i].cost
		d.enclose(i, at, countOf(operand.thing))
	case operand.isThings() && operand.isPlural && d.at(at+1).lead.has(gluePer):
		d.enclose(i, at, &figure{aggregate: aggregateCount, counted: operand.thing, outer: aggregate})
	case operand.isThings() && !operand.isPlural && d.find(0, item.isAmountLike) < 0:
		d.aggregateWorth(i, at, aggregate)
	}
}

// isMoney reports things such as payments, which stand for their money unless they are counted.
func (d *draft) isMoney(it item) bool {
	isSoNamed := it.isThings() && d.nameOf(it.text).endsInAny(d.names.monies)
	return isSoNamed && d.columnsOf(qualityMoney, it.thing.table) != nil
}

// moneyOf returns the money of such things, or nil.
func (d *draft) moneyOf(it item) *figure {
	if !d.isMoney(it) {
		return nil
	}
	return d.chooseFigure(it.text, it.thing.table, qualityMoney)
}

// aggregateWorth reads "the average order" as its money.
func (d *draft) aggregateWorth(i, at int, aggregate string) {
	operand := d.items[at]
	if worth := d.chooseFigure(operand.text, operand.thing.table, qualityMoney); worth != nil {
		column := columnItem(worth)
		column.owner, column.isCompound = operand.thing, true
		if !d.isMoney(operand) {
			d.cost += costUnusual
		}

		d.enclose(i, at, d.aggregated(column, aggregate))
	}
}

func (d *draft) canAggregate(operand item, aggregate string) bool {
	isExtreme := aggregate == aggregateMin || aggregate == aggregateMax
	isLabel := !operand.isMeasure() && aggregate == aggregateSum
	return operand.column.Type.IsNumeric() && !isLabel || isExtreme && isDate(operand.column) ||
		isFlag(operand.column) && operand.column.Type.IsNumeric()
}

// aggregated is a column's figure. That of "average order value" is first taken for each order.
func (d *draft) aggregated(operand item, aggregate string) *figure {
	made := operand.asFigure()
	isOfTotals := aggregate != aggregateSum && operand.owner != nil && addsUp(operand.column) &&
		d.isFiner(operand.column.Table, operand.owner) && operand.isCompound
	if isOfTotals {
		made.outer, made.per = aggregate, operand.owner
	} else {
		made.aggregate = aggregate
	}
	return made
}

// spreadAggregate gives the "average" of "average age and weight" to the second column too.
func (d *draft) spreadAggregate(from int, aggregate string) {
	for at := from; d.at(at).isMeasure() && d.at(at).lead.has(glueJoin) && d.at(at).lead.within(glueJoin); at++ {
		if d.at(at+1).kind == kindNumber || d.at(at+1).isComparison() {
			return
		}
		d.items[at].figure = d.aggregated(d.items[at], aggregate)
		d.items[at].kind = kindFigure
	}
}

// isQuantity reports what 多少 can ask the size of.
func (it item) isQuantity() bool {
	return it.isAmountLike() || it.is(growthCues...) || it.is(cueDifference, cueTakes, cueShare)
}
