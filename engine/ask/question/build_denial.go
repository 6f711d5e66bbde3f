package question

import (
	"slices"

	"github.com/otflash/flash/store/catalog"
)

// deny reads a clause that starts with "not". It denies either one test, or that the owner has any such rows.
// It returns the places that are left as they were said.
func (b *builder) deny(c clause) (denied selection, rest []int) {
	head := b.items[c.places[0]]
	b.take(c.places[0], glueNegation)
	if head.isNoun() && head.thing.same(c.owner) && len(c.places) > 1 {
		c.places = c.places[1:] // "except the customers who…"
		head = b.items[c.places[0]]
		head.lead |= glueHave
	}
	first := c.places[0]
	switch {
	case head.condition != nil && b.deniesOnlyTest(c, head):
		b.wasDenied[first] = true
		b.items[first].condition = b.negated(b.items[first].condition, head)
		return selection{}, c.places
	case c.owner == nil || c.owner.table == nil || head.isGrain():
		b.fail(head)
		return selection{}, nil
	case head.kind == kindThing && c.owner.isRows() && !b.isFar(first, c.owner):
		return b.lacksParent(head, c.owner), c.places[1:]
	}
	isFar := func(at int) bool { return b.isFar(at, c.owner) }
	far := slices.DeleteFunc(slices.Clone(c.places), func(at int) bool { return !isFar(at) })
	rest = where(c.places, func(at int) bool { return !isFar(at) && b.items[at].kind != kindEnd })
	if len(far) > 0 {
		none := b.hasOf(c.owner, far)
		none.None = true
		if slices.ContainsFunc(b.outputs, func(o output) bool {
			return c.owner.isRows() && o.thing.table != nil && o.thing.table.Name == none.Table
		}) {
			b.fail(head) // nothing can be shown of rows that are not there
		}

		return selection{has: []catalog.Has{none}}, rest
	}
	deals := b.dealTable(c.owner.table, head)
	if !head.lead.has(glueDeal) || deals == nil || !c.owner.isRows() {
		b.fail(b.at(first - 1))
		return selection{}, nil
	}
	via := b.viaFor(c.owner.table, deals, "", head)
	return selection{has: []catalog.Has{{Table: deals.Name, Of: c.owner.table.Name, Via: via, None: true}}}, rest
}

// deniesOnlyTest reports a "not" that turns one condition around, and says nothing of its owner's other rows.
func (b *builder) deniesOnlyTest(c clause, head item) bool {
	first := c.places[0]
	if b.settleThreshold(first) || !b.isFar(first, c.owner) || b.isFigureOfRows(c, first) {
		return true
	}
	// For things without a table, "not in the West" is of each row, and "never bought tea" of all of them.
	isPassive := head.lead.has(glueBe) && head.isVerb
	isOfRows := head.lead.has(glueExcept) || !head.lead.has(glueAction|glueHave) || isPassive
	return isOfRows && !c.owner.isRows() && len(c.places) == 1
}

// isFigureOfRows reports "sales by region, not in 2020", where the groups are no owner of what is denied.
func (b *builder) isFigureOfRows(c clause, at int) bool {
	isExcept := b.items[at].lead.has(glueExcept) || !b.items[at].lead.has(glueAction|glueHave|glueThat)
	isItsTable := func(f *figure) bool { return !c.owner.same(f.counted) && b.belongsTo(f.table(), b.tableAt(at)) }
	isOfGroups := b.at(c.ownerAt).isGroup && len(b.figures) > 0 && !b.items[at].lead.has(glueThat)
	return isOfGroups || isExcept && slices.ContainsFunc(b.allFigures(), isItsTable)
}

// lacksParent keeps the rows that lead to none of some things: "tickets without an agent".
func (b *builder) lacksParent(it item, owner *thing) selection {
	column := it.thing.identifier()
	if it.thing.via != "" {
		column = owner.table.Column(it.thing.via)
	}
	isNarrowed := b.at(b.find(0, func(other item) bool { return other.thing == it.thing }) + 1).isCondition()
	if column == nil || it.thing.same(owner) && it.thing.via == "" || isNarrowed {
		b.fail(it)
		return selection{}
	}
	via := b.viaFor(b.home, column.Table, "", it)
	return selectionBy(catalog.Filter{Table: column.Table.Name, Field: column.Name, Via: via, Op: catalog.OpIsNull})
}
