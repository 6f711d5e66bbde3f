package question

import (
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/phrase"
)

// The checks in this file refuse what sounds like a query that Flash can build, but asks for another.

// checkOneSet refuses "late orders and large orders", which are not the orders that are both.
func (b *builder) checkOneSet() {
	if len(b.own) > 0 || len(b.Has) > 0 {
		return // each set has its figure, or is something that the rows have
	}
	for i, it := range b.items {
		isAdded := it.lead.has(glueAnd) && !it.lead.has(gluePredicate|glueIn|glueNegation)
		if !it.isCondition() || !isAdded || b.findBefore(i, item.isCondition) < 0 {
			continue
		}
		noun := b.at(i + 1)
		namesRows := noun.isThings() && noun.isNear(0) && noun.thing.table == b.home
		if it.condition.filter != nil && it.condition.table() == b.home {
			namesRows = namesRows || slices.ContainsFunc(b.read(it.text).words, func(w word) bool { return w.isPlural })
		}
		if namesRows && b.speaksOfTwice(i) {
			b.refuse(it, phrase.Of("question/two_values", it.text))
		}
	}
}

// speaksOfTwice tells "late orders and large orders" from "late and large orders", for the second condition's place.
func (b *builder) speaksOfTwice(at int) bool {
	isRows := func(it item) bool {
		isCounted := it.kind == kindFigure && it.figure.counted != nil && it.figure.counted.table == b.home
		return isCounted || it.isThings() && it.thing.table == b.home || it.isCondition() && it.condition.filter != nil
	}
	return b.findBefore(at, isRows) >= 0
}

// checkEvery refuses "members with all hires returned", which one such hire does not make true.
func (b *builder) checkEvery() {
	subject := b.subject()
	subjectAt := b.find(0, func(it item) bool { return it.asThing().same(subject) })
	for i, it := range b.items {
		isSaidOfIt := i > 0 && it.lead.has(gluePredicate|glueTheir) || it.isChinese && subjectAt > i
		if it.lead.has(glueAll) && isSaidOfIt && (it.isCondition() || it.isThings()) && b.isFar(i, subject) {
			b.refuse(it, phrase.Of("question/every", it.text))
		}
	}
}

// checkOwnExtreme refuses "members whose first hire was in 2025", which is not about the first of all hires.
func (b *builder) checkOwnExtreme() {
	if b.rankAt < 0 || !b.items[b.rankAt].ranking.isOfRows && !b.ranksByColumn() {
		return
	}
	it := b.items[b.rankAt]
	isOwner := func(other item) bool {
		things := other.asThing()
		if other.kind == kindFigure {
			things = other.figure.counted
		}
		return things != nil && !other.isGroup && !things.same(b.ranked) && b.ranked.table != nil &&
			things.table != nil && b.isFiner(b.ranked.table, things)
	}
	ownerAt := b.find(0, isOwner)
	isTheirs := it.lead.has(glueTheir) || it.lead.has(gluePredicate) && !it.lead.has(glueThe)
	testAt := b.find(b.rankAt, item.isCondition)
	isSaidOfOwner := isTheirs && 0 <= ownerAt && ownerAt < b.rankAt
	if it.isChinese {
		isSaidOfOwner = testAt >= 0 && ownerAt > testAt
	}
	if isSaidOfOwner {
		b.refuse(it, phrase.Of("question/own_extreme", it.text))
	}
}

// checkNamedExtreme refuses "the runner with the best time" where best_time is a column, so that nothing is ranked.
func (b *builder) checkNamedExtreme() {
	for i, it := range b.items {
		isOfOne := b.at(i-1).isThings() && !b.at(i-1).isPlural && !b.at(i-1).isGroup && b.rankAt < 0
		if it.kind == kindColumn && b.isNumeric(it) && isOfOne && it.lead.has(glueHave) && it.lead.has(glueThe) {
			b.refuse(it, phrase.Of("question/named_extreme", it.text))
		}
	}
}

// checkPresent refuses "how many members do we have now" where some may have left, and nothing says how to tell.
func (b *builder) checkPresent() {
	endings := b.endingsOf(b.home)
	if b.says(glueNow) && len(endings) > 0 && !slices.ContainsFunc(endings, b.isUsed) && len(b.Has) == 0 &&
		!b.has(func(it item) bool { return it.isCondition() && (it.condition.filter != nil || it.isVerb) }) {
		b.refuse(item{}, phrase.Of("question/which_present", b.home.Name, endings[0].Name))
	}
}

// endingsOf lists the columns that may tell which of a table's rows have ended.
func (r *Reader) endingsOf(table *meaning.Table) []*meaning.Column {
	return where(table.Columns, func(c *meaning.Column) bool {
		return !isMeasure(c) && r.nameOf(c.Name).hasAny(r.names.endings)
	})
}
