package question

import (
	"slices"
	"strconv"

	"github.com/otflash/flash/engine/meaning"
)

var (
	topCues    = []cue{cueHighest, cueLargest, cueMost, cueTop, cueCommonest, cueLatest, cueFastest}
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
	if at := d.find(0, func(it item) bool { return it.isOrdinal }); at >= 0 && d.findRankCue() < 0 && d.at(at+1).isAmountLike() {
		d.items = slices.Insert(d.items, at+1, item{sense: sense{kind: kindCue, cue: cueHighest}, text: d.items[at].text}) // "came second in sales"
	}

	for i := d.findRankCue(); i >= 0 && d.misfit == nil; i = d.findRankCue() {
		if next := d.at(i + 1); d.items[i].is(cueTop) && next.kind == kindNumber && d.at(i+2).isRankCue() {
			d.remove(i) // "the top 5 largest"
			continue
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

// rankByTime reads "the last order" as the order with the highest date, and "when was the last order" as that date.
func (d *draft) rankByTime(i int) {
	it, at := d.items[i], d.operandAfter(i)
	if d.at(at).kind == kindNumber {
		at = d.operandAfter(at)
	}
	d.items[i].cue = map[cue]cue{cueLatest: cueHighest, cueEarliest: cueLowest}[it.cue]
	if d.isTime(d.at(at)) && d.at(at).isNear(glueOwn|glueVerb) || d.isTime(d.at(i-1)) && !d.at(at).isNoun() {
		return
	}
	things := d.at(at).thing
	if things == nil || !d.at(at).isNear(glueOwn|glueVerb) {
		things, at = d.at(i-1).thing, -1
	}
	date := d.dateOf(things)
	if date == nil {
		d.fail(it)
		return
	}
	column := item{sense: sense{kind: kindColumn, column: date}, text: it.text}
	if d.findCue(cueWhen) >= 0 && at >= 0 {
		d.items[at].sense = column.sense
		return
	}
	d.items[i].isAdjective, column.isAdjective = at >= 0, at >= 0
	d.items = slices.Insert(d.items, i+1, column)
}

// dateOf finds the date or the year of things, or of the only table where none are named.
func (d *draft) dateOf(things *thing) *meaning.Column {
	if things == nil && len(d.tables) == 1 {
		return d.tables[0].Time
	}
	if things == nil || things.table == nil {
		return nil
	}
	if dates := d.datesOf(things.table); len(dates) == 1 {
		return dates[0]
	}
	return nil
}

// datesOf lists what a period could mean for a table's rows: its default date, or else its dates or its years.
func (r *Reader) datesOf(table *meaning.Table) []*meaning.Column {
	if table.Time != nil {
		return []*meaning.Column{table.Time}
	}
	if table.Source().Time != "" {
		return nil // it is declared to have none, or its date is hidden
	}
	return slices.DeleteFunc(slices.Clone(table.Columns), func(c *meaning.Column) bool { return !isDate(c) && !r.isYear(c) })
}

// resolveWhen drops "when" where a date is asked for, and else asks for the date of the things.
func (d *draft) resolveWhen() {
	i := d.findCue(cueWhen)
	if i < 0 {
		return
	}
	isDated := func(it item) bool {
		return it.kind == kindFigure && (isDate(it.figure.column) || d.isYear(it.figure.column))
	}
	if d.find(0, isDated) >= 0 {
		d.remove(i)
		return
	}
	if at := d.find(0, d.isTime); at >= 0 {
		d.items[at].isVerb, d.items[at].lead = false, glueAnd
		d.remove(i)
		return
	}
	at := d.find(0, func(it item) bool { return it.kind == kindThing })
	if date := d.dateOf(d.at(at).thing); date != nil && at >= 0 {
		d.items[i].sense, d.items[i].owner = sense{kind: kindColumn, column: date}, d.items[at].thing
	}
}

func (d *draft) makeRanking(i int) {
	it, found := d.items[i], d.findRankWords(i)
	made := &ranking{
		isBottom: it.is(bottomCues...), isLoose: it.is(cueTop, cueBottom), isOfRows: it.isAdjective && !(addsUp(d.at(found.basis).column) && d.isFlow(d.at(found.basis).asFigure())), isRate: it.is(cueFastest),
		of: d.at(found.ranked).asThing(),
	}
	if found.number >= 0 {
		n, err := strconv.Atoi(d.items[found.number].values[0])
		if made.n = n; err != nil || n < 1 || n >= firstYear || d.items[found.number].lead.has(glueIn) && found.number > i || len(d.items[found.number].values) > 1 || d.items[found.number].isPercent {
			d.fail(d.items[found.number])
		}
	}
	made.by, made.isOrdinal = d.basisOf(found), d.at(found.number).isOrdinal
	if it.isChinese && it.cost >= costUnusual && !it.isAdjective && !made.isOrdinal {
		d.fail(it) // 高 is "highest" only in 第二高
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
	ranked := item{sense: sense{kind: kindRanking}, text: it.text, lead: it.lead, ranking: made, isChinese: it.isChinese}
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

	isNear := after.isNear(glueOf|glueOwn|glueVerb|glueDeal) && (!after.lead.has(glueOf) || found.number >= 0 || after.isAmountLike())
	isPreceded := d.canRankBy(before) && (before.isAmountLike() || !before.lead.has(glueWhich|glueEach) && (it.isChinese || it.lead.has(glueBe) || before.isVerb))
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
	if isNear && after.asThing() != nil {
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
		return other.isAmountLike() && other.lead.has(glueBy|glueIn|glueHave) || d.canRankBy(other) && other.lead.has(glueBy) && it.is(cueTop, cueBottom, cueLargest, cueSmallest)

	})
	isCounting := it.is(cueMost, cueFewest, cueCommonest, cueRarest)
	earlier := d.findBefore(found.cue, func(other item) bool { return other.isAmountLike() && other.lead.has(glueBy) })
	switch {
	case it.is(cueMost, cueFewest) && found.ranked >= 0 && !it.isChinese && (!d.at(later).lead.has(glueBy|glueIn) || d.at(later).lead.has(glueHave)):
		found.basis, found.ranked = found.ranked, -1
	case later >= 0:
		found.basis = later
	case earlier >= 0:
		found.basis = earlier
	case it.is(cueTop, cueBottom) && found.ranked >= 0 && d.at(found.ranked+1).isAmountLike():
		found.basis = found.ranked + 1
	case it.is(cueTop, cueBottom) && d.at(found.ranked+1).isNoun() && d.at(found.ranked+1).lead.has(glueBy) && d.at(found.ranked+1).isPlural:
		found.basis = found.ranked + 1
	case isCounting && before.asThing() != nil && it.isChinese && !before.lead.has(glueWhich|glueEach) && !it.lead.has(gluePredicate):
		found.basis = found.cue - 1
	case it.is(cueMost, cueFewest) && found.ranked >= 0, it.is(cueHighest, cueLowest) && d.at(found.ranked).isPlural && d.findBefore(found.cue, func(other item) bool { return other.asThing() != nil }) >= 0:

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
		return &figure{aggregate: aggregateCount, counted: d.eventsOf(basis.column.Table)}
	case found.basis >= 0 && !basis.is(cueTimes):
		if things := basis.asThing(); things != nil && (it.is(cueMost, cueFewest, cueCommonest, cueRarest) || !d.canRankBy(basis)) {
			if worth := d.moneyOf(basis); worth != nil && (!it.is(cueMost, cueFewest) || d.choose(basis.text, option{id: "keyword:count"}, option{id: "keyword:sum"}) == 1) {
				return worth
			}
			return d.unitsOr(&figure{aggregate: aggregateCount, counted: things}, found.basis)
		}
		return basis.asFigure()
	case it.is(cueMost, cueFewest) && !basis.is(cueTimes) && d.find(0, item.isMeasure) >= 0:
		return d.items[d.find(0, item.isMeasure)].asFigure()
	case basis.is(cueTimes), it.is(cueCommonest, cueRarest, cueMost, cueFewest) && !isDeal:
		return &figure{aggregate: aggregateCount, counted: d.eventBefore(len(d.items)), isOfEvents: basis.is(cueTimes)}
	case isDeal:
		return d.chooseFigure(it.text, near, qualityMoney, qualityQuantity)
	case ranked != nil && it.is(cueTop, cueBottom, cueLargest, cueSmallest):
		if at := d.find(0, item.isAmountLike); at >= 0 && it.is(cueTop, cueBottom) && (d.items[at].kind == kindColumn || addsUp(d.items[at].figure.column) && aggregateOf(d.items[at].figure) == aggregateSum) {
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
		return other.asThing() != nil && (!isWhose || it.lead.has(glueHave|glueAction|glueThat) && !other.lead.has(glueEach))
	}
	return d.findBefore(min(found.cue, found.basis), isSubject) < 0 && d.find(0, func(other item) bool { return other.lead.has(glueWhich|glueWho) && other.asThing() != nil }) < 0
}

// extremeOf is the highest or the lowest of a basis. That of "the highest order value" is of each order's total.
func (d *draft) extremeOf(made *ranking, basis item) *figure {
	aggregate := aggregateMax
	if made.isBottom {
		aggregate = aggregateMin
	}
	if basis.kind == kindColumn {
		return d.aggregated(basis, aggregate)
	}
	extreme := made.by.with(func(f *figure) { f.outer = aggregate })
	if at := d.find(0, func(it item) bool { return it.asThing() != nil && it.lead.has(gluePer|glueArticle|glueSingle) }); at >= 0 {
		extreme.per = d.items[at].asThing()
		d.take(at, gluePer)
	}
	return extreme
}
