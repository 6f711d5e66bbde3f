package question

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
)

// sortItems finds what each item is for.
func (b *builder) sortItems() {
	isHead := make([]bool, len(b.items))
	for i, it := range b.items {
		isHead[i] = b.isHead(i, isHead)
		switch {
		case it.kind == kindFigure:
			b.figures = append(b.figures, i)
		case it.kind == kindRanking && (b.rankAt >= 0 || it.ranking.by == nil):
			b.fail(it)
		case it.kind == kindRanking:
			b.rankAt = i
		case it.kind == kindThing && (isHead[i] || it.isGroup || it.isAsked):
			b.addOutput(it, it.thing, false)
		case it.kind == kindColumn:
			b.sortColumn(i, isHead[i])
		case it.kind == kindThing, it.kind == kindCondition, b.isBareVerb(i):
			b.said = append(b.said, i)
		case it.is(cueTrend) && b.find(0, item.isGrain) < 0:
			b.addOutput(it, &thing{grain: "month"}, false)
		}
	}
}

// isHead reports whether an item stands where what is asked for does: first, or in a list with that.
func (b *builder) isHead(i int, earlier []bool) bool {
	it, before, next := b.items[i], b.at(i-1), b.at(i+1)
	if it.kind == kindFigure || it.kind == kindSort {
		return it.kind == kindFigure
	}
	if it.kind != kindColumn && it.kind != kindThing || it.isVerb || it.isGroup {
		return false
	}
	lead, isFirst := b.leadOfPhrase(i), !slices.Contains(earlier, true)
	isWhichAfter := next.kind == kindEnd && next.lead.has(glueWhich)
	switch {
	case isFirst && lead.has(glueAsk) && !lead.has(glueNot), lead.has(glueStop|glueList) && !lead.has(glueIn|glueOf):
		return true
	case it.isChinese && (lead.has(glueWhich) || isWhichAfter), i == 0 && lead.has(glueOf) && b.asksWhichOfThem():
		return true
	case b.isOnlyOwner(i):
		return false
	case isFirst:
		isBareColumn := it.kind == kindColumn && it.isNear(glueOwn|glueBe|glueComma|glueList)
		isHad := i > 0 && lead.has(glueHave) && !lead.has(glueOwn)
		isLastInChinese := i == len(b.items)-2 && it.isChinese
		return isBareColumn || !lead.has(glueIn|glueOf|glueNot|glueAction) && !isHad || isLastInChinese
	case lead.has(glueJoin) && !lead.has(glueHave|glueAction|glueNegation|glueIn):
		last := b.findBefore(i, func(other item) bool { return other.kind != kindCondition })
		continuesOwner := !b.at(last).lead.has(gluePredicate) && (it.kind == kindColumn || last == i-1)
		return last >= 0 && (earlier[last] || continuesOwner)
	}
	follows := i > 0 && (earlier[i-1] || before.isGroup) && it.isNear(glueOwn)
	isShownWith := it.lead.has(glueTheir) || it.lead.has(glueHave) && !it.lead.has(glueNot)
	return it.kind == kindColumn && (follows || isShownWith)
}

// isBareVerb reports a verb that has no object, as in "never sold" and "the members we have served".
func (b *builder) isBareVerb(i int) bool {
	it := b.items[i]
	isDone := it.lead.has(glueDoer) && it.lead.has(glueVerb) && !b.at(i-1).isCondition()
	return it.kind == kindEnd && (it.lead.has(glueNot|glueDeal) || isDone)
}

// asksWhichOfThem reports the "which" of "of the members, which have…", which has no noun of its own.
func (b *builder) asksWhichOfThem() bool {
	hasNoun := func(it item) bool {
		return it.lead.has(glueAsk) && it.namesThings() && !it.lead.has(gluePredicate&^glueThat)
	}
	return b.says(glueAsk) && b.find(1, hasNoun) < 0
}

// isOnlyOwner reports things that only say whose the figure is: "the members' age", 退货商品的金额, 订单有几单,
// or which others are meant: 有订单的客户.
func (b *builder) isOnlyOwner(i int) bool {
	it, next := b.items[i], b.at(i+1)
	isNarrowed := b.at(i-1).isCondition() && it.isNear(glueOwn|glueOther|glueComma) || b.says(glueTogether)
	canOwn := it.kind == kindThing || isNarrowed && it.isCategory()
	isOwned := next.lead.has(glueOwn) || it.isChinese && next.isNear(0)
	countsThem := func(other item) bool {
		return other.kind == kindFigure && other.figure.counted.same(it.thing) && other.figure.per == nil
	}
	later := b.at(b.find(i+1, func(other item) bool { return !other.isCondition() }))
	picksLater := it.isChinese && it.isThings() && later.isThings() && later.lead.has(glueOwn) && !later.isGroup
	return picksLater || canOwn && isOwned && (next.kind == kindColumn || next.kind == kindFigure) ||
		it.isNoun() && it.isChinese && b.has(countsThem)
}

// leadOfPhrase is the glue before an item and before the words that say which: the "for" of "for large customers".
func (b *builder) leadOfPhrase(i int) glue {
	lead := b.items[i].lead
	for ; i > 0 && b.items[i].isNear(glueVerb) && !b.items[i].isChinese; i-- {
		before := b.items[i-1]
		if before.kind != kindCondition && before.kind != kindRanking {
			break
		}
		lead = before.lead
		if before.isVerb {
			lead &^= glueVerb
		}
	}
	return lead
}

func (b *builder) sortColumn(i int, isHead bool) {
	it := b.items[i]
	switch {
	case it.isGroup && isDate(it.column) && b.find(0, item.isGrain) >= 0:
		b.date = it.column // "monthly sales by delivery date"
	case it.isPartial && !it.isGroup && b.at(i+1).isAmountLike() && b.at(i+1).isNear(0) && !it.lead.has(glueWhich):
		b.fail(it) // 货物总重量 is not by 货物类型
	case it.isGroup, isHead && !it.isMeasure():
		b.addColumnOutput(it)
	case it.isVerb && b.isTime(it):
		b.date, b.said = it.column, append(b.said, i)
	case !isHead && b.isUsed(it.column), b.rankAt >= 0 && b.items[b.rankAt].ranking.of.same(it.asThing()):

	case it.isCategory() && b.isOnlyNarrowed(i):
	case it.isMeasure() && (isHead || len(b.figures) == 0 || it.lead.has(glueJoin|glueBy)):
		b.figures = append(b.figures, i)
		if !isHead {
			b.cost += margin
		}
	default:
		b.fail(it)
	}
}

// isOnlyNarrowed reports the "products" of "sales of returned products", which adds nothing to the word before it.
func (b *builder) isOnlyNarrowed(i int) bool {
	it, before := b.items[i], b.at(i-1)
	isOfAll := it.isPlural || it.isChinese
	isNarrowed := before.isCondition() && before.condition.table() == it.column.Table
	return isOfAll && isNarrowed && it.isNear(glueOwn|glueVerb|glueOther|glueComma)
}

// isUsed reports a column that another item tests or computes with, so that naming it again adds nothing.
func (b *builder) isUsed(column *meaning.Column) bool {
	uses := func(f *figure) bool {
		return f != nil && (f.column == column || f.counted != nil && f.counted.key == column)
	}
	return b.isTested(column) || b.find(0, func(it item) bool {
		return uses(it.figure) || slices.ContainsFunc(it.figures(), uses) ||
			it.isGroup && it.column == column
	}) >= 0
}
