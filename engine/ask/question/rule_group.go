package question

import "slices"

var sortCues = []cue{cueSort, cueRank, cueAscending, cueDescending, cueAlphabetical}

// makeSorts joins "sorted by age, descending" and its like into one item.
func (d *draft) makeSorts() {
	first := d.findCue(sortCues...)
	if first < 0 {
		return
	}
	basis := d.sortBasis(first)
	sorted := item{sense: sense{kind: kindSort}, text: d.items[first].text, order: cueSort}
	switch it := d.at(basis); it.kind {
	case kindFigure:
		sorted.figure = it.figure
	case kindColumn:
		sorted.column, sorted.times, sorted.quality, sorted.owner = it.column, it.times, it.quality, it.owner
	case kindThing:
		sorted.thing = it.thing
	}
	for at := len(d.items) - 1; at >= 0; at-- {
		it := d.items[at]
		if it.is(sortCues...) && (it.is(cueAscending, cueDescending) || sorted.order == cueSort) {
			sorted.order = it.cue
		}
		isRepeat := it.isAdjective && it.kind == kindColumn && d.at(at-1).is(sortCues...)
		isAskedToo := at == basis && at < first && !it.lead.has(glueBy)
		if it.is(sortCues...) || isRepeat || at == basis && !isAskedToo {
			d.drop(at)
		}
	}
	if basis < 0 && sorted.order == cueSort {
		d.cost += costSmallWord // "ordered" is more often said of goods
	}
	d.items = slices.Insert(d.items, len(d.items)-1, sorted)
}

// sortBasis finds what is sorted by, or returns -1.
func (d *draft) sortBasis(first int) int {
	canSortBy := func(it item) bool { return it.kind == kindColumn || it.kind == kindFigure || it.isNoun() }
	if d.items[first].is(cueRank) && d.at(first-1).isAmountLike() {
		return first - 1 // "sales rank by region"
	}
	for at := first; at < len(d.items); at++ {
		next := d.at(at + 1)
		// "Sort employees by age" starts with what is sorted, not with its basis.
		isCommand := at == 0 && !next.lead.has(glueBy|glueOf)
		if d.items[at].is(sortCues...) && canSortBy(next) && next.isNear(glueBy|glueOf|glueTheir) && !isCommand {
			return at + 1
		}
	}
	isBy := func(it item) bool { return canSortBy(it) && it.lead.has(glueBy) }
	if at := d.find(first, isBy); at >= 0 {
		return at
	}
	before := d.at(first - 1)
	if before.isAmountLike() || isBy(before) && d.find(0, item.isAmountLike) < 0 {
		return first - 1
	}
	return -1
}

// markGroups marks what follows "by", "each" and "per", and words such as "monthly".
func (d *draft) markGroups() {
	hasFigure := d.find(0, func(it item) bool { return it.kind == kindFigure }) >= 0
	isRanked := d.find(0, func(it item) bool { return it.kind == kindRanking || it.kind == kindSort }) >= 0
	isShown := func(it item) bool { return it.isMeasure() && !it.lead.has(glueBy) }
	hasFigure = hasFigure || !isRanked && d.has(isShown)
	for i, it := range d.items {
		before := d.at(i - 1)

		isListedToo := before.isGroup && it.lead.has(glueJoin) && it.lead.within(glueJoin) && it.namesThings()
		isByNumber := hasFigure && it.lead.has(glueBy) || it.lead.has(glueEach|gluePer) && !it.isChinese
		isNumberGroup := it.isMeasure() && isByNumber
		switch {
		case it.asThing() == nil && !isNumberGroup:
		case it.isGrain() && it.thing.isFrequency, isListedToo, it.lead.has(glueEach | gluePer):
			d.items[i].isGroup = true
		case it.lead.has(glueBy) && !d.isAgent(i):
			d.items[i].isGroup = true
		}
		if d.items[i].isGroup && d.take(i, glueEach|gluePer) {
			d.items[i].isEach, d.items[i].isPer = true, it.lead.has(gluePer)
		}
		// In "for each late order", the word stands before the condition.
		next := d.at(i + 1)
		if it.isCondition() && next.namesThings() && next.isNear(glueVerb) && d.take(i, glueEach|gluePer) {
			d.items[i+1].lead |= glueEach
		}
	}
	d.placeLoneEach()
}

// isAgent reports the "by" of "songs by singers over 30" and of "placed by customers in Texas", which groups nothing.
func (d *draft) isAgent(i int) bool {
	it, next := d.items[i], d.at(i+1)
	isNarrowed := next.isCondition() && next.condition.periods == nil || next.lead.has(glueThat)
	isSome := isNarrowed && (it.isPlural || it.lead.has(glueAction))
	return it.isThings() && (it.lead.has(glueThe|glueArticle) || isSome)
}

// placeLoneEach uses the "each" of "how many pets does each have", whose things were named before.
func (d *draft) placeLoneEach() {
	at := d.find(0, func(it item) bool { return it.lead.has(glueEach) })
	if at >= 0 && d.findBefore(at, item.namesThings) >= 0 && !d.items[at].isCondition() {
		d.take(at, glueEach)
	}
}
