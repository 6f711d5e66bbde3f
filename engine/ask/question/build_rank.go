package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/store/catalog"
)

// usualTop is how many "the top customers" are.
const usualTop = 10

// answerWithExtreme reads "the date of the last order" as the latest date, which no tie can make two.
func (b *builder) answerWithExtreme() {
	if b.rankAt < 0 {
		return
	}
	ranks := b.items[b.rankAt].ranking
	isBasis := func(it item) bool {
		return it.kind == kindColumn && it.column == ranks.by.column && !it.lead.has(glueBy)
	}
	isAsked := len(b.outputs) == 1 && len(b.figures) == 0 && isBasis(b.outputs[0].item) && !b.outputs[0].item.isGroup ||
		len(b.outputs) == 0 && len(b.figures) == 1 && isBasis(b.items[b.figures[0]])
	isOfItsRows := ranks.of == nil ||
		ranks.of.table == ranks.by.table() && (ranks.of.isRows() || isDate(ranks.by.column))
	if !isAsked || !isOfItsRows || ranks.n > 0 || !ranks.isOfRows || ranks.by.aggregate != "" {
		return
	}
	single := ranks.by.with(func(f *figure) {
		f.aggregate = extreme(ranks.isBottom)
	})
	b.items[b.rankAt].kind, b.items[b.rankAt].figure, b.items[b.rankAt].ranking = kindFigure, single, nil
	b.outputs, b.figures, b.rankAt = nil, []int{b.rankAt}, -1
}

// findRanked finds what the ranking ranks, and gives it rows of the answer unless it only picks the rows of others.
func (b *builder) findRanked() {
	if b.rankAt < 0 {
		return
	}
	it := b.items[b.rankAt]
	b.ranked = cmp.Or(it.ranking.of, b.rankedNearby())
	if b.ranked == nil || b.ranked.same(it.ranking.by.counted) {
		b.fail(it)
		return
	}
	isComputed := func(at int) bool { return b.items[at].kind == kindFigure && at < b.rankAt != it.isChinese }
	isBeyond := func(o output) bool {
		return !o.item.isGroup && !o.thing.same(b.ranked) && o.thing.table != nil && b.ranked.table != nil &&
			(!b.ranked.isRows() && !b.ranked.isNamedBy(o.thing.key) || !b.belongsTo(b.ranked.table, o.thing.table))
	}
	picksOthers := slices.ContainsFunc(b.figures, isComputed) || slices.ContainsFunc(b.outputs, isBeyond)
	if b.isOutput(b.ranked) || !picksOthers {
		b.addOutput(item{text: it.text}, b.ranked, false)
		b.said = slices.DeleteFunc(b.said, func(at int) bool {
			return b.items[at].thing.same(b.ranked) && !b.items[at].lead.has(glueWeighty)
		})
	}
}

// rankedNearby finds what is ranked where it did not stand right after the word.
func (b *builder) rankedNearby() *thing {
	it := b.items[b.rankAt]
	ranks, by := it.ranking, it.ranking.by
	isCandidate := func(other item) bool {
		return other.namesThings() && !other.isEach && !other.asThing().same(by.counted)
	}
	nearAt := b.findBefore(b.rankAt, func(other item) bool { return other.kind != kindCondition && !other.isVerb })
	near := b.at(nearAt)
	later := b.find(b.rankAt+1, func(other item) bool { return isCandidate(other) && other.lead.has(glueOwn) })
	isItsOwner := near.isNoun() && near.lead.has(glueOf|glueThe|glueEach) && !near.lead.has(glueBy)
	switch {
	case ranks.isOfRows && it.isAdjective && by.column != nil && !it.lead.has(glueBe) && !it.isChinese:
		return rowsOf(by.column.Table)
	case later >= 0:
		return b.items[later].asThing()
	case isItsOwner && isCandidate(near) && it.lead.has(glueHave|glueThat|glueAction):
		return near.thing
	}
	for _, isGroup := range []bool{false, true} {
		for _, o := range b.outputs {
			if o.item.isGroup == isGroup && !o.item.isEach && !o.thing.same(by.counted) {
				return b.ownerIfNamed(o)
			}
		}
	}
	if at := b.findBefore(b.rankAt, isCandidate); at >= 0 {
		return b.items[at].asThing()
	}
	if ranks.isOfRows && by.column != nil {
		return rowsOf(by.column.Table)
	}
	return it.owner
}

// ownerIfNamed is the things of an output, or the rows that it is a column of where those are named beside it.
func (b *builder) ownerIfNamed(o output) *thing {
	if o.item.owner != nil && b.isNamedApart(o.item.owner) && !o.item.lead.has(glueWhich) {
		return o.item.owner
	}
	return o.thing
}

// ranksByColumn reports a ranking of rows by a column that each has just one value of.
func (b *builder) ranksByColumn() bool {
	by := b.items[b.rankAt].ranking.by
	isPlain := by.column != nil && by.times == nil && by.divisor == nil && by.show == "" && by.outer == ""
	return isPlain && b.ranked.isRows() && b.belongsTo(b.ranked.table, by.column.Table)
}

func (b *builder) addRanking() {
	if b.rankAt < 0 {
		return
	}
	it := b.items[b.rankAt]
	ranks := it.ranking
	n := ranks.n
	if n == 0 {
		isPlural := b.find(0, func(other item) bool { return other.asThing().same(b.ranked) && other.isPlural }) >= 0
		n = 1
		if ranks.isLoose && isPlural {
			n = usualTop
		}
	}
	if !b.isOutput(b.ranked) {
		b.pickByRank(it, n)
		return
	}
	top := &catalog.Top{N: n, Bottom: ranks.isBottom, Ties: true}
	if ranks.isOrdinal {
		top.Skip = n - 1
	}
	if b.ranksByColumn() {
		column := ranks.by.column
		via := b.viaFor(b.home, column.Table, "", it)
		top.By = b.addDimension(catalog.Dimension{Table: column.Table.Name, Field: column.Name, Via: via})
		b.Having = append(b.Having, catalog.Filter{Field: top.By, Op: catalog.OpNotNull})
	} else {
		top.By = b.addShownFigure(b.rankedFigure(it), it, b.keepingEmptyOnes(ranks).and(b.own[b.rankAt]))
	}
	for _, o := range b.outputs {
		if o.item.isGroup && !o.thing.same(b.ranked) {
			top.Per = append(top.Per, o.names...)
		}
	}
	b.Top = top
}

// rankedFigure settles the aggregate of a column that each of the ranked things has many values of.
func (b *builder) rankedFigure(it item) *figure {
	ranks, by := it.ranking, it.ranking.by
	if by.column == nil || by.aggregate != "" || by.show != "" || by.divisor != nil || by.outer != "" {
		return by
	}
	aggregate := extreme(ranks.isBottom)
	ofOneRow := by.with(func(f *figure) { f.aggregate = aggregate })
	usual, single := option{id: "keyword:" + by.column.Aggregate}, option{id: "keyword:" + aggregate}
	switch {
	case !isMeasure(by.column), catalog.IsNone(by.column.Aggregate), ranks.isOfRows && !it.isAdjective:
		return ofOneRow
	case addsUp(by.column) && (isAmount(by.column) || b.isFlow(by) || !b.ranked.isRows()),
		by.column.Format == "percent":
		return by
	}
	if b.choose(it.text, usual, single) == 1 {
		return ofOneRow
	}
	return by
}

// keepingEmptyOnes lets things that have none of what is counted be those with the fewest. It moves to the count
// the filters that only its own rows can pass, and returns them.
func (b *builder) keepingEmptyOnes(ranks *ranking) (moved selection) {
	isFewest := ranks.isBottom && ranks.by.counts() && ranks.by.show == ""
	isAlone := len(b.figures) == 0 && (len(b.outputs) == 1 || b.isOnlyGroup(b.ranked))
	if !isFewest || !isAlone || !b.ranked.isRows() {
		return moved
	}
	b.Filters = slices.DeleteFunc(b.Filters, func(f catalog.Filter) bool {
		isFar := f.Table == "" || b.isFiner(b.model.Table(f.Table), b.ranked)
		if isFar {
			moved.filters = append(moved.filters, f)
		}
		return isFar
	})
	b.addMeasure(catalog.Measure{Name: "rows", Aggregate: aggregateCount, Table: b.ranked.table.Name, Hidden: true})
	return moved
}

// pickByRank keeps the rows of the first things, for "the total sales of the top 5 customers".
func (b *builder) pickByRank(it item, n int) {
	key := b.ranked.identifier()
	if key == nil || b.ranked.grain != "" || it.ranking.by.show != "" || it.ranking.isOrdinal {
		b.fail(it)
		return
	}
	by := b.rankedFigure(it)
	if b.ranksByColumn() {
		by = it.ranking.by.with(func(f *figure) { f.aggregate = aggregateMax })
	}
	// The ranking is under the conditions that its rows can pass. Whether those of other rows hold for it is unclear.
	for _, f := range b.Filters {
		if f.Table != "" && !b.belongsTo(by.table(), b.model.Table(f.Table)) {
			b.fail(it)
		}
	}
	filter := catalog.Filter{
		Table: key.Table.Name, Field: key.Name, Via: b.viaFor(b.home, key.Table, b.ranked.via, it), Top: n,
	}
	filter.Whose = b.addMeasureOf(by, it, selection{slices.Clone(b.Filters), b.Has}, true)
	if it.ranking.isBottom {
		filter.Top, filter.Bottom = 0, n
	}
	b.Filters = append(b.Filters, filter)
}

func (b *builder) addSort() {
	at := b.find(0, func(it item) bool { return it.kind == kindSort })
	if at < 0 {
		return
	}
	it := b.items[at]
	order := catalog.Order{Field: b.sortedBy(it), Direction: "asc"}
	if it.order == cueDescending || it.order == cueRank {
		order.Direction = "desc"
	}
	if len(b.Dimensions) == 0 {
		b.fail(it)
	}
	b.Order = []catalog.Order{order}
}

// sortedBy names the output to sort by, and adds it if it is none yet.
func (b *builder) sortedBy(it item) string {
	isTheirs := func(o output) bool { return o.thing.isRows() && b.belongsTo(o.thing.table, it.column.Table) }
	switch shown := b.ShownMeasures(); {
	case it.figure != nil:
		return b.addShownFigure(b.withCounted(it.figure, 0, b.subject()), it, selection{})
	case it.thing != nil && b.isOutput(it.thing):
		at := slices.IndexFunc(b.outputs, func(o output) bool { return o.thing.same(it.thing) })
		return cmp.Or(b.outputs[at].names...)
	case it.thing != nil && it.thing.grain == "":
		return b.addShownFigure(countOf(it.thing), it, selection{})
	case it.column != nil && isMeasure(it.column) && !slices.ContainsFunc(b.outputs, isTheirs):
		if at := slices.IndexFunc(shown, func(m catalog.Measure) bool { return m.Field == it.column.Name }); at >= 0 {
			return shown[at].Name
		}
		return b.addShownFigure(item{sense: it.sense}.asFigure(), it, selection{})
	case it.column != nil:
		if !b.isOutput(valuesOf(it.column)) && len(b.Measures) > 0 && !slices.ContainsFunc(b.outputs, isTheirs) {
			b.fail(it) // it would split the groups
		}
		via := b.viaFor(b.home, it.column.Table, "", it)
		return b.addDimension(catalog.Dimension{Table: it.column.Table.Name, Field: it.column.Name, Via: via})
	case it.thing == nil && len(shown) > 0 && it.order != cueAlphabetical:
		return shown[len(shown)-1].Name
	case it.thing == nil && len(b.ShownDimensions()) > 0:
		return b.ShownDimensions()[0].Name
	}
	b.fail(it)
	return ""
}
