package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
)

// placeNumbers decides of each number that is named by itself whether it is listed or added up.
func (b *builder) placeNumbers() {
	isComputed := func(at int) bool { return b.items[at].kind == kindFigure }
	if !slices.ContainsFunc(b.figures, isComputed) {
		b.listOwners()
	}
	b.figures = slices.DeleteFunc(b.figures, func(at int) bool {
		it := b.items[at]
		isTheirs := func(o output) bool { return o.thing.isRows() && b.belongsTo(o.thing.table, it.column.Table) }
		if it.kind == kindFigure {
			return false
		}
		if it.times == nil && slices.ContainsFunc(b.outputs, isTheirs) {
			b.addColumnOutput(it)
			return true
		}
		b.setFigure(at, it.asFigure())
		return false
	})
}

// listOwners gives a row to each of the things whose columns are asked for, as in "the ages of the members".
// "The revenue of late orders" is one figure all the same.
func (b *builder) listOwners() {
	if slices.ContainsFunc(b.outputs, func(o output) bool { return o.item.isGroup && !o.thing.isRows() }) {
		return
	}
	for _, at := range b.figures {
		it := b.items[at]
		isTotal := isAmount(it.column) && !it.isPlural && len(b.outputs) == 0 ||
			it.quality == qualityMoney || b.says(glueTogether) ||
			len(b.outputs) == 0 && b.isFlow(it.asFigure())
		owner := it.owner
		if owner == nil && b.speaksOf(it.column.Table) {
			owner = rowsOf(it.column.Table)
		}
		if owner.isRows() && !isTotal && (b.isNamedApart(owner) || len(b.outputs) > 0) {
			b.addOutput(it, owner, len(b.outputs) > 0 || len(b.titles(owner)) == 0)
		}
	}
	for _, o := range slices.Clone(b.outputs) {
		isPlainList := len(b.figures) == 0 && b.rankAt < 0 && !b.hasThreshold()
		if isPlainList && o.item.owner.isRows() && b.isNamedApart(o.item.owner) {
			b.addOutput(o.item, o.item.owner, true)
		}
	}
}

// isNamedApart tells "the cities of customers" from "customer cities".
func (b *builder) isNamedApart(owner *thing) bool {
	return b.find(0, func(it item) bool { return it.isNoun() && it.thing.same(owner) }) >= 0
}

func (b *builder) hasThreshold() bool {
	return b.find(0, func(it item) bool { return it.condition != nil && it.condition.figure != nil }) >= 0
}

// settleFigures finds what an unnamed count counts, and gives an overview to a question that names no figure.
func (b *builder) settleFigures() {
	if len(b.figures) == 0 && b.rankAt < 0 {
		b.addOverview()
	}
	for _, at := range b.figures {
		b.items[at].figure = b.withCounted(b.items[at].figure, at, nil)
	}
	if b.rankAt >= 0 {
		ranks := *b.items[b.rankAt].ranking
		ranks.by = b.withCounted(ranks.by, b.rankAt, b.ranked)
		b.items[b.rankAt].ranking = &ranks
	}
}

// addOverview counts things that are named only to be grouped, as in "orders by month", beside their amounts.
func (b *builder) addOverview() {
	heads := where(b.outputs, func(o output) bool { return !o.item.isGroup && !o.item.is(cueTrend) })
	if len(heads) == 0 {
		b.addBareOverview()
		return
	}
	head := heads[0]
	if len(heads) > 1 || !head.item.isThings() || head.item.isAsked {
		return
	}
	hasNames := b.hasNames(head.thing)
	isGrouped := slices.ContainsFunc(b.outputs, func(o output) bool {
		return o.thing.grain != "" || o.item.isGroup && (!o.item.isEach || o.item.isPer || !hasNames)
	})
	isListed := b.says(glueList|glueAsk|glueDistinct) || b.hasThreshold() || b.has(item.isSort)
	isCounted := isGrouped && (!isListed || !hasNames) || !isListed && !hasNames
	if !isCounted {
		return
	}
	b.outputs = slices.DeleteFunc(b.outputs, func(o output) bool { return o.thing == head.thing })
	at := b.find(0, func(it item) bool { return it.thing == head.thing })
	b.setFigure(at, countOf(head.thing))
	b.figures = append(b.figures, at)
	if !hasNames {
		b.addAmountsOf(head.thing.table)
	}
}

// addBareOverview gives amounts to a question of groups and conditions alone, such as "by region in 2025".
func (b *builder) addBareOverview() {
	compares := func(it item) bool { return it.isCondition() && it.condition.than != nil }
	switch {
	case b.says(glueList) && len(b.outputs) > 0 && b.outputs[0].item.isEach, b.hasThreshold():
	case b.says(glueAction|glueTrade|glueHave|glueWho) || b.has(compares):
		b.fail(b.items[0]) // it asks for something, and an overview is not that
	default:
		b.addAmountsOf(b.likeliestTable())
	}
}

func (b *builder) addAmountsOf(table *meaning.Table) {
	if table == nil {
		b.fail(b.items[0])
		return
	}
	b.cost += margin
	var all []*figure
	for _, column := range meaning.Beside(b.namedColumns(), where(table.Columns, addsUp)) {
		if len(all) < maxOverview {
			all = append(all, &figure{column: column})
		}
	}
	if all == nil && len(b.figures) == 0 {
		all = append(all, countOf(rowsOf(table)))
	}
	end := b.items[len(b.items)-1]
	for _, f := range all {
		b.figures, b.items = append(b.figures, len(b.items)), append(b.items, figureItem(f, end.text))
	}
}

// likeliestTable is the finest of those that the question speaks of, or the only one, or nil.
func (b *builder) likeliestTable() (finest *meaning.Table) {
	for _, it := range b.items {
		table := it.table()
		if it.condition != nil {
			table = it.condition.table()
		}
		for _, f := range it.figures() {
			table = cmp.Or(f.table(), table)
		}
		if table != nil && (finest == nil || b.belongsTo(table, finest)) {
			finest = table
		}
	}
	if finest == nil && len(b.tables) == 1 {
		return b.tables[0]
	}
	return finest
}

// withCounted settles what a count that names nothing counts. For things, it is the rows that belong to them.
func (b *builder) withCounted(f *figure, at int, of *thing) *figure {
	if !f.counts() || f.counted != nil || f.column != nil {
		return f
	}
	var counted *thing
	isOther := func(it item) bool { return it.kind == kindThing && !it.isGroup && !it.isGrain() && !it.thing.same(of) }
	switch mentioned := b.find(0, isOther); {
	case mentioned >= 0 && (of == nil || b.isFiner(b.items[mentioned].thing.table, of)):
		counted = b.items[mentioned].thing
		b.outputs = slices.DeleteFunc(b.outputs, func(o output) bool { return of == nil && o.thing == counted })
	case of.isRows():
		counted = b.childrenOf(of.table, b.items[at])
	case b.likeliestTable() != nil && f.isOfEvents:
		counted = b.eventsOf(b.likeliestTable())
	case b.likeliestTable() != nil:
		counted = rowsOf(b.likeliestTable())
	}
	if counted == nil {
		b.fail(b.items[at])
		return f
	}
	return f.with(func(f *figure) { f.counted = counted })
}

// childrenOf picks a table whose rows belong to another's, or returns nil.
func (b *builder) childrenOf(table *meaning.Table, it item) *thing {
	var children []*meaning.Table
	for _, link := range b.hops[table] {
		if !link.LeadsToOne() && !slices.Contains(children, link.To.Table) {
			children = append(children, link.To.Table)
		}
	}
	if children == nil || len(children) > maxSenses {
		return nil
	}
	options := engine.Map(children, func(t *meaning.Table) option { return option{id: "table:" + t.Name} })
	return rowsOf(children[b.choose(it.text, options...)])
}
