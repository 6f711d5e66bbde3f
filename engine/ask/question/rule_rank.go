package question

import (
	"slices"
	"strconv"

	"github.com/otflash/flash/engine/meaning"
)

var (
	topCues = []cue{cueHighest, cueLargest, cueMost, cueTop, cueCommonest, cueLatest, cueFastest}
	// sizeCues rank things that name no figure by their money.
	sizeCues   = []cue{cueTop, cueBottom, cueLargest, cueSmallest}
	bottomCues = []cue{cueLowest, cueSmallest, cueFewest, cueBottom, cueRarest, cueEarliest}
)

func (it item) isRankCue() bool { return it.is(topCues...) || it.is(bottomCues...) }

func (d *draft) findRankCue() int { return d.find(0, item.isRankCue) }

// A rankWords is the items of one ranking, by their places. A place is -1 where there is no such item.
type rankWords struct {
	cue, number, basis, ranked int
}

// makeRankings reads superlatives and "top 5". One that ranks nothing, as in "the highest price", is a figure.
func (d *draft) makeRankings() {
	// "Came second in sales" has no word for the ranking.
	at := d.find(0, func(it item) bool { return it.isOrdinal })
	if at >= 0 && d.findRankCue() < 0 && d.at(at+1).isAmountLike() {
		d.items = slices.Insert(d.items, at+1, cueItem(cueHighest, d.items[at].text))
	}

	for i := d.findRankCue(); i >= 0 && d.misfit == nil; i = d.findRankCue() {
		if next := d.at(i + 1); d.items[i].is(cueTop) && next.kind == kindNumber && d.at(i+2).isRankCue() {
			d.remove(i) // "the top 5 largest"
			continue
		}
		next := d.at(i + 1)
		if next.isChinese && next.is(cueTop) && next.isNear(glueOwn) && d.at(i+2).kind == kindNumber {
			d.drop(i + 1) // 最高的前三个
		}
		if d.items[i].is(cueLatest, cueEarliest) {
			d.rankByTime(i)
		}
		if d.misfit == nil && d.at(i).isRankCue() {
			d.makeRanking(i)
		}
	}
	d.resolveWhen()
}

func (d *draft) makeRanking(i int) {
	it, found := d.items[i], d.findRankWords(i)
	basis, number := d.at(found.basis), d.at(found.number)
	made := &ranking{
		isBottom: it.is(bottomCues...), isLoose: it.is(cueTop, cueBottom), isRate: it.is(cueFastest),
		isOfRows: it.isAdjective && (!addsUp(basis.column) || !d.isFlow(basis.asFigure())),
		of:       d.at(found.ranked).asThing(),
	}
	if found.number >= 0 {
		n, err := strconv.Atoi(d.items[found.number].values[0])
		made.n = n
		isPlace := number.lead.has(glueIn) && found.number > i
		isPlain := len(number.values) == 1 && !number.isPercent && !isPlace
		if err != nil || n < 1 || n >= firstYear || !isPlain {
			d.fail(d.items[found.number])
		}
	}
	made.by, made.isOrdinal = d.basisOf(found), d.at(found.number).isOrdinal
	if it.isChinese && it.cost >= costUnusual && !it.isAdjective && !made.isOrdinal {
		d.fail(it) // 高 is "highest" only in 第二高
	}

	if it.isChinese && made.isLoose && d.at(found.ranked).isGrain() && found.basis > i {
		d.fail(it) // 前三个月的销售额 is of months in their order
	}
	if made.by == nil && (!d.isAfterQuestion || made.of != nil) {
		d.fail(it)
		return
	}
	if it.isAdjective && made.of.isRows() && made.by != nil && !d.belongsTo(made.of.table, made.by.table()) {
		d.cost += costUnusual // the longest route is long itself, whatever its trips last
	}
	for at := range d.items {
		made.isOfRows = d.take(at, glueSingle) || made.isOfRows
	}
	if made.by != nil && made.by.show == cueFell {
		made.isBottom = !made.isBottom // what fell the most grew the least
	}
	ranked := item{
		sense: sense{kind: kindRanking}, text: it.text, lead: it.lead, ranking: made, isChinese: it.isChinese,
	}
	ranked.isAdjective, ranked.owner = it.isAdjective, d.at(found.basis).owner
	if d.isOnlyExtreme(found, made) {
		ranked.kind, ranked.ranking, ranked.figure = kindFigure, nil, d.extremeOf(made, d.at(found.basis))
	}
	d.items[i] = ranked
	for _, at := range slices.Backward(slices.Sorted(slices.Values([]int{found.number, found.basis}))) {
		switch {
		case at > i:
			d.drop(at)
		case at >= 0:
			d.remove(at)
		}
	}
}

func (d *draft) canRankBy(it item) bool { return d.isNumeric(it) || d.isTime(it) }

// findRankWords finds a ranking's number, what it ranks by and what it ranks.
func (d *draft) findRankWords(i int) rankWords {
	it, found := d.items[i], rankWords{cue: i, number: -1, basis: -1, ranked: -1}
	next := i + 1
	if d.at(next).kind == kindNumber {
		found.number, next = next, next+1
	}
	next = d.operandAfter(next - 1)
	beforeAt := i - 1
	if d.at(beforeAt).isOrdinal {
		found.number, beforeAt = beforeAt, beforeAt-1
	}
	after, before := d.at(next), d.at(beforeAt)

	// "The highest of the orders" ranks no orders, but "the top 3 of the orders" does.
	isPartitive := after.lead.has(glueOf) && found.number < 0 && !after.isAmountLike()
	isNear := after.isNear(glueOf|glueOwn|glueVerb|glueDeal) && !isPartitive
	isSaidOf := !before.lead.has(glueWhich|glueEach) && (it.isChinese || it.lead.has(glueBe) || before.isVerb)
	isPreceded := d.canRankBy(before) && (before.isAmountLike() || isSaidOf)
	// "The total of the top 3" is asked for beside the ranking.
	isPreceded = isPreceded && (before.kind != kindFigure || !it.lead.has(glueOf|glueIn))
	switch {
	case isNear && after.isGrain() && after.thing.isFrequency && d.at(next+1).isAmountLike():
		found.basis = next + 1 // "the highest monthly sales"
	case isPreceded && (it.isChinese || !isNear || !d.canRankBy(after)):
		found.basis = beforeAt
	case isNear && d.canRankBy(after) && (after.isAmountLike() || it.isExtreme() || it.isAdjective):
		found.basis, next = next, next+1
		if d.at(next).kind == kindNumber && found.number < 0 && d.at(next+1).asThing() != nil {
			found.number, next = next, next+1
		}
		next = d.operandAfter(next - 1)
		after, isNear = d.at(next), d.at(next).isNear(glueVerb|glueOwn) && !d.at(next).lead.has(glueThe|glueArticle)
	}
	if isNear && after.namesThings() {
		found.ranked = next
	}
	if found.basis < 0 {
		d.findUnusualBasis(&found, next)
	}
	if found.number < 0 && before.kind == kindNumber {
		found.number = i - 1
	}
	if found.number < 0 {

		// "Which three states have…"
		for at := range d.items {
			if d.items[at].kind == kindNumber && d.at(d.operandAfter(at)).asThing() != nil && d.at(at+1).isNear(0) {
				found.number = at
			}
		}

	}
	return found
}

// findUnusualBasis looks for a basis that follows "by", or for things whose number is the basis.
func (d *draft) findUnusualBasis(found *rankWords, next int) {
	it, before := d.items[found.cue], d.at(found.cue-1)
	later := d.find(found.cue+1, func(other item) bool {
		isByNumber := d.canRankBy(other) && other.lead.has(glueBy) && it.is(sizeCues...)
		return other.isAmountLike() && other.lead.has(glueBy|glueIn|glueHave) || isByNumber

	})
	isCounting := it.is(cueMost, cueFewest, cueCommonest, cueRarest)
	earlier := d.findBefore(found.cue, func(other item) bool { return other.isAmountLike() && other.lead.has(glueBy) })
	isMostOf := it.is(cueMost, cueFewest) && found.ranked >= 0
	isByLater := d.at(later).lead.has(glueBy|glueIn) && !d.at(later).lead.has(glueHave)
	afterRanked := d.at(found.ranked + 1)
	isCountedBefore := it.isChinese && before.namesThings() && !before.lead.has(glueWhich|glueEach)
	hasSubject := d.findBefore(found.cue, item.namesThings) >= 0
	switch {
	case isMostOf && !it.isChinese && !isByLater:
		found.basis, found.ranked = found.ranked, -1
	case later >= 0:
		found.basis = later
	case earlier >= 0:
		found.basis = earlier
	case it.is(cueTop, cueBottom) && found.ranked >= 0 && d.at(found.ranked+1).isAmountLike():
		found.basis = found.ranked + 1
	case it.is(cueTop, cueBottom) && afterRanked.isNoun() && afterRanked.lead.has(glueBy) && afterRanked.isPlural:
		found.basis = found.ranked + 1
	case isCounting && isCountedBefore && !it.lead.has(gluePredicate):
		found.basis = found.cue - 1
	case isMostOf, it.is(cueHighest, cueLowest) && d.at(found.ranked).isPlural && hasSubject:

		found.basis, found.ranked = found.ranked, -1
	case it.is(cueMost, cueFewest) && d.at(next).is(cueTimes):
		found.basis = next
	}
}

// basisOf returns what a ranking ranks by, which may have to be guessed, or nil.
func (d *draft) basisOf(found rankWords) *figure {
	it, basis, ranked := d.items[found.cue], d.at(found.basis), d.at(found.ranked).asThing()
	isDeal := d.says(glueTrade)
	var near *meaning.Table
	if ranked != nil {
		near = ranked.table
	}
	switch {
	case basis.isVerb && d.isTime(basis) && it.is(cueMost, cueFewest):
		return countOf(d.eventsOf(basis.column.Table))
	case found.basis >= 0 && !basis.is(cueTimes):
		things := basis.asThing()
		if things != nil && (it.is(cueMost, cueFewest, cueCommonest, cueRarest) || !d.canRankBy(basis)) {
			worth := d.moneyOf(basis)
			if worth != nil && (!it.is(cueMost, cueFewest) || !d.means(basis.text, "count", "sum")) {
				return worth
			}
			return d.unitsOr(countOf(things), found.basis)
		}
		return basis.asFigure()
	case it.is(cueMost, cueFewest) && !basis.is(cueTimes) && d.find(0, item.isMeasure) >= 0:
		return d.items[d.find(0, item.isMeasure)].asFigure()
	case basis.is(cueTimes), it.is(cueCommonest, cueRarest, cueMost, cueFewest) && !isDeal:
		return &figure{aggregate: aggregateCount, counted: d.eventBefore(len(d.items)), isOfEvents: basis.is(cueTimes)}
	case isDeal:
		return d.chooseFigure(it.text, near, qualityMoney, qualityQuantity)
	case ranked != nil && it.is(sizeCues...):
		at := d.find(0, item.isAmountLike)
		if at >= 0 && it.is(cueTop, cueBottom) && (d.items[at].kind == kindColumn || d.items[at].figure.isTotal()) {
			return d.items[at].asFigure()
		}
		return d.chooseFigure(it.text, near, qualityMoney)
	}
	return nil
}

// isOnlyExtreme reports a superlative that has nothing to rank, as in "what is the highest price of a ticket".
func (d *draft) isOnlyExtreme(found rankWords, made *ranking) bool {
	it := d.items[found.cue]
	if made.of != nil || made.n > 0 || made.isLoose || it.isAdjective || found.basis < 0 {
		return false
	}
	if it.lead.has(glueJoin) && !it.lead.has(glueHave|glueAction) {
		return true
	}
	isSubject := func(other item) bool {
		isWhose := other.lead.has(glueEach|gluePer|glueBy|glueOf|glueIn) && !other.lead.has(glueWhich)
		isSaidOf := it.lead.has(glueHave|glueAction|glueThat) && !other.lead.has(glueEach)
		return other.namesThings() && (!isWhose || isSaidOf)
	}
	return d.findBefore(min(found.cue, found.basis), isSubject) < 0 && !d.has(item.isAskedWhich)
}

// extremeOf is the highest or the lowest of a basis. That of "the highest order value" is of each order's total.
func (d *draft) extremeOf(made *ranking, basis item) *figure {
	aggregate := extreme(made.isBottom)
	if basis.kind == kindColumn {
		return d.aggregated(basis, aggregate)
	}
	ofTotals := made.by.with(func(f *figure) { f.outer = aggregate })
	isPer := func(it item) bool { return it.namesThings() && it.lead.has(gluePer|glueArticle|glueSingle) }
	if at := d.find(0, isPer); at >= 0 {
		ofTotals.per = d.items[at].asThing()
		d.take(at, gluePer)
	}
	return ofTotals
}
