package question

import (
	"slices"

	"github.com/otflash/flash/store/catalog"
)

// settleThreshold reports whether a condition bounds a figure of its owner, as in "customers with sales over 100".
// It turns a bound on a column into one on its total, where that is meant.
func (b *builder) settleThreshold(at int) bool {
	it := b.items[at]
	c := it.condition
	if c == nil || c.figure != nil {
		return c != nil
	}
	ownerAt, owner := b.ownerOf(at)
	if it.owner != nil && it.owner.table == c.column.Table && !b.isNamedApart(it.owner) {
		ownerAt, owner = -1, it.owner
	}
	isBound := isMeasure(c.column) && c.op != catalog.OpIsNull && c.op != catalog.OpNotNull
	settled := *c
	settled.isOfRows = b.take(at, glueSingle) || c.isOfRows
	if !isBound || settled.isOfRows || owner == nil || !b.isFiner(c.column.Table, owner) {
		return false
	}
	if b.isOfTotal(it, b.at(ownerAt), owner) {
		settled.figure, settled.column, settled.isEmptyToo = &figure{column: c.column}, nil, false
	} else {
		settled.isOfRows = true
	}
	b.items[at].condition = &settled
	return settled.figure != nil
}

// isOfTotal decides between a bound on each row and one on the owner's own figure, or raises that doubt.
func (b *builder) isOfTotal(it, ownerItem item, owner *thing) bool {
	c := it.condition
	isShown := slices.ContainsFunc(b.allFigures(), func(f *figure) bool { return f.column == c.column })
	isSign := slices.Equal(c.values, []string{"0"})
	rows, total := option{id: "column:" + c.column.Path()}, option{id: "keyword:" + c.column.Aggregate}
	// "An amount over 500" may be one row's.
	isOfAll := !it.lead.has(glueArticle)
	isTheirs := b.isFlow(&figure{column: c.column}) && b.hasNames(owner)
	switch {
	case catalog.IsNone(c.column.Aggregate), c.op == catalog.OpIn, owner.grain != "" && ownerItem.isGroup && !isShown:
		return false
	case ownerItem.isGroup && !isShown:
		return false
	case ownerItem.isGroup:
	case !addsUp(c.column) && (isSign || owner.isEntity || owner.isRows()):
		return false
	case addsUp(c.column) && !owner.isRows() && isOfAll, isAmount(c.column) && (isSign || isOfAll || isTheirs):
		rows.cost = costUnusual
	}
	return b.choose(it.text, total, rows) == 0
}

// addThreshold keeps the owners whose figure passes a bound. Of the plain conditions, those that say which rows
// the figure is taken over go with it. It returns those that are left for the query.
func (b *builder) addThreshold(at int, plain []int, isShared bool) (bounded selection, rest []int) {
	it := b.items[at]
	c := it.condition
	ownerAt, owner := b.thresholdOwner(at)
	if owner == nil {
		b.fail(it)
		return selection{}, plain
	}
	f := b.withCounted(c.figure, at, owner)
	if f.table() == nil {
		b.fail(it)
		return selection{}, plain
	}
	test := catalog.Filter{Op: c.op, Values: scalars(c.values)}
	keepsThoseWithNone := f.counts() && passesZero(c) && owner.isRows()
	if isShared && c.than == nil && b.isOnlyGroup(owner) && !keepsThoseWithNone {
		test.Field = b.addShownFigure(f, it, selection{})
		b.Having = append(b.Having, test)
		return selection{}, plain
	}
	key := owner.identifier()
	if key == nil || owner.grain != "" || f.show != "" {
		b.fail(it)
		return selection{}, plain
	}
	isOfOwner := !slices.ContainsFunc(b.allFigures(), func(shown *figure) bool {
		return !owner.same(shown.counted) && b.isFiner(shown.table(), owner)
	})
	isItsOwn := func(other int) bool { return b.isFar(other, owner) && (isOfOwner || other > ownerAt != it.isChinese) }
	own := b.plainSelection(where(plain, isItsOwn), f.table(), true)
	test.Table, test.Field, test.Whose = key.Table.Name, key.Name, b.addMeasureOf(f, it, own, true)
	test.Via = b.viaFor(f.table(), key.Table, owner.via, it)
	b.viaFor(b.home, key.Table, owner.via, it)
	if c.than != nil {
		test.Values, test.Than = nil, b.addComparedFigure(it, owner, own)
	}
	if owner.isRows() || !isOfOwner {
		plain = slices.DeleteFunc(plain, isItsOwn)
	}
	return selection{filters: []catalog.Filter{test}}, plain
}

// thresholdOwner finds whose figure is bounded: the nearest things that are not the ones that it counts or adds up.
func (b *builder) thresholdOwner(at int) (int, *thing) {
	it, f := b.items[at], b.items[at].condition.figure
	if it.owner != nil && !b.isNamedApart(it.owner) && it.owner.identifier() != nil && !f.counts() {
		return at, it.owner
	}
	ownerAt, owner := b.ownerOf(at)
	for owner != nil && ownerAt < at && ownerAt > 0 && b.cannotOwn(ownerAt, owner, f) {
		earlierAt, earlier := b.ownerOf(ownerAt)
		if earlierAt >= ownerAt {
			break
		}
		ownerAt, owner = earlierAt, earlier
	}
	if owner.same(f.counted) {
		return -1, nil
	}
	return ownerAt, owner
}

// isOnlyGroup reports whether the answer has just one row for each of some things.
func (b *builder) isOnlyGroup(t *thing) bool {
	isOther := func(o output) bool {
		switch {
		case o.thing.same(t):
			return false
		case t.isRows():
			return o.thing.grain != "" || !b.belongsTo(t.table, o.thing.table)
		}
		return o.thing.grain != "" || !t.isNamedBy(o.thing.key)
	}
	return b.isOutput(t) && !slices.ContainsFunc(b.outputs, isOther)
}

// passesZero reports a bound on a count that things with none of what is counted pass.
func passesZero(c *condition) bool {
	isZero := slices.Contains(c.values, "0")
	below := []catalog.Op{catalog.OpLess, catalog.OpAtMost, catalog.OpExcludes, catalog.OpNotIn}
	return slices.Contains(below, c.op) || isZero && c.op != catalog.OpGreater
}

// addComparedFigure adds the hidden figure that a condition compares with. owner is nil for a condition on rows.
func (b *builder) addComparedFigure(it item, owner *thing, rows selection) string {
	c := it.condition
	than := *c.than
	for _, said := range than.conditions {
		if said.condition == nil {
			continue
		}
		if said.condition.column == nil && len(b.datesOf(than.table())) == 1 {
			dated := *said.condition
			dated.column = b.datesOf(than.table())[0]
			said.condition = &dated
		}
		if said.lead.has(glueWeighty) {
			b.fail(said)
		}
		rows = rows.and(selection{filters: []catalog.Filter{b.filterOf(said, than.table(), false)}})
	}
	isAverage := than.outer == aggregateMean || than.aggregate == aggregateMean
	isOfTotals := owner != nil && c.figure.aggregate != aggregateMean && (addsUp(than.column) || than.column == nil)
	switch {
	case isAverage && isOfTotals && than.per == nil:
		than.aggregate, than.outer, than.per = c.figure.aggregate, aggregateMean, owner
	case isAverage && than.per == nil:
		than.aggregate, than.outer = aggregateMean, ""
	case owner == nil && than.aggregate == "":
		than.aggregate = extreme(c.op == catalog.OpLess || c.op == catalog.OpAtMost)
	}
	if owner == nil && isAverage && than.conditions == nil {
		rows = b.averagedOver(it)
	}
	return b.addMeasureOf(&than, it, rows, true)
}

// averagedOver raises the doubt of "late orders above the average": that of all orders, or that of the late ones.
func (b *builder) averagedOver(it item) selection {
	others := slices.DeleteFunc(slices.Clone(b.said), func(at int) bool {
		c := b.items[at].condition
		return c == nil || c.than != nil || c.figure != nil || b.items[at].lead.has(glueNegation)
	})
	if len(others) == 0 || b.means(it.text, "all", "those") {
		return selection{}
	}
	return b.plainSelection(others, it.condition.column.Table, true)
}

// cannotOwn reports things before a bound that are its figure's own rows, or the object of a verb.
func (b *builder) cannotOwn(at int, things *thing, f *figure) bool {
	isItsRows := f.table() != nil && !b.isFiner(f.table(), things) && len(b.outputs) > 0
	isObject := b.items[at].isNoun() && b.items[at].lead.has(glueAction)
	return things.same(f.counted) || !b.isOutput(things) && (isItsRows || isObject)
}
