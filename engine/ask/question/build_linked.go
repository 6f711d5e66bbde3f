package question

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// linkedRows turns a clause into a test of the owner's own rows, where a plain filter would say something else:
// "the sales of customers who bought tea" are not the sales of tea, and "bought both tea and rice" takes two rows.
// It returns the places that are left.
func (b *builder) linkedRows(c clause, earlier []int) (linked []catalog.Has, rest []int) {
	isFar := func(at int) bool { return b.isFar(at, c.owner) }
	far := slices.DeleteFunc(slices.Clone(c.places), func(at int) bool { return !isFar(at) })
	if len(far) == 0 {
		return nil, c.places
	}
	rest = slices.DeleteFunc(slices.Clone(c.places), isFar)
	if listAt := slices.IndexFunc(far, b.mustAllHold); listAt >= 0 {
		at, list := far[listAt], b.items[far[listAt]].condition
		for i := range max(len(list.values), len(list.periods)) {
			b.items[at].condition = list.only(i)
			linked = append(linked, b.hasOf(c.owner, far))
		}
		return linked, rest
	}
	isWider := func(at int) bool {
		f := b.items[at].figure
		isBefore := at < c.ownerAt != b.items[at].isChinese
		return isBefore && !c.owner.same(f.counted) && b.isFiner(f.table(), c.owner)
	}
	ownerItem := b.at(c.ownerAt)
	isWhose := ownerItem.isNoun() && ownerItem.lead.has(glueOf|glueIn|glueBy|glueOwn) && !b.isOutput(c.owner)
	isSaidOfOwner := c.isPredicate && b.items[c.places[0]].lead.has(glueThat|glueHave|glueAction)
	isOfOthers := isWhose && isSaidOfOwner && slices.ContainsFunc(b.figures, isWider)
	if isOfOthers || c.isFurther && slices.ContainsFunc(earlier, isFar) {
		return []catalog.Has{b.hasOf(c.owner, far)}, rest
	}
	return nil, c.places
}

// only returns the condition with just one of its values.
func (c *condition) only(i int) *condition {
	one := *c
	if one.periods != nil {
		one.periods = c.periods[i : i+1]
	} else {
		one.values = c.values[i : i+1]
	}
	return &one
}

// mustAllHold reports whether the "and" of "A and B" asks for things that have both, rather than for those of either.
func (b *builder) mustAllHold(at int) bool {
	it := b.items[at]
	if it.condition == nil || !it.condition.isAll || b.says(glueCompare) {
		return false
	}
	isAmount := func(figureAt int) bool { return !b.items[figureAt].figure.counts() }
	switch {
	case b.says(glueBoth):
		return !slices.ContainsFunc(b.figures, isAmount) || it.lead.has(gluePredicate)
	case slices.ContainsFunc(b.figures, isAmount) || b.rankAt >= 0, !it.lead.has(glueAction | glueHave):
		return false
	case it.lead.has(glueIn) && !it.lead.has(glueHave):
		return !b.means(it.text, "or", "and")
	}
	return true
}

// hasOf tests that an owner has a row of which all that stands at some places is true.
func (b *builder) hasOf(owner *thing, places []int) catalog.Has {
	target, first := b.tableAt(places[0]), b.items[places[0]]
	for _, at := range places {
		b.take(at, glueBoth)
		if table := b.tableAt(at); table != nil && b.belongsTo(table, target) {
			target = table
		}
	}
	has := catalog.Has{Table: target.Name, Of: owner.table.Name}
	if !owner.isRows() {
		has.Field = owner.key.Name
	}
	b.viaFor(b.home, owner.table, owner.via, first)
	has.Via = b.viaFor(owner.table, target, "", first)
	for _, at := range places {
		if it := b.items[at]; it.condition != nil {
			has.Filters = append(has.Filters, b.filterOf(it, target, false))
		} else if !b.belongsTo(target, it.table()) && !b.passes(owner.table, it.table(), target) {
			b.fail(it)
		}
	}
	return has
}

// mention keeps the rows that have one of some things, unless something else says so already.
func (b *builder) mention(at int, from *meaning.Table, beside []*condition, isLinked bool) selection {
	it := b.items[at]
	b.take(at, glueBoth)
	if it.kind == kindFigure {
		return selection{} // the things are counted
	}
	if it.kind == kindEnd {
		return b.hasDeals(at, from, beside, isLinked)
	}
	table := it.thing.table
	if table == nil {
		b.fail(it) // a period that nothing is grouped by
		return selection{}
	}
	if it.thing.via != "" && table == from {
		return b.playsPart(it, from)
	}
	isNeeded := b.isJoined(table, from, beside)

	via := b.viaFor(from, table, it.thing.via, it)
	isHad := it.lead.has(glueHave) && !it.isVerb && !isNeeded && it.thing.identifier() != nil
	switch {
	case b.belongsTo(from, table) && isHad:
		key := it.thing.identifier()
		return selectionBy(catalog.Filter{Table: table.Name, Field: key.Name, Via: via, Op: catalog.OpNotNull})
	case b.belongsTo(from, table), isNeeded && !it.lead.has(glueJoin):
		return selection{}
	}
	return selection{has: []catalog.Has{{Table: table.Name, Of: from.Name, Via: via}}}
}

// hasDeals reads a verb without an object, as in "the customers who bought", as that they have rows of trade.
func (b *builder) hasDeals(at int, from *meaning.Table, beside []*condition, isLinked bool) selection {
	isBeyond := func(link meaning.Link) bool { return !link.LeadsToOne() && b.isJoined(link.To.Table, from, beside) }
	if isLinked || slices.ContainsFunc(b.hops[from], isBeyond) || !b.hasNames(rowsOf(from)) {
		return selection{}
	}
	deals := b.dealTable(from, b.at(at-1))
	if deals == nil {
		return selection{}
	}
	return selection{has: []catalog.Has{{Table: deals.Name, Of: from.Name, Via: b.viaFor(from, deals, "", b.at(at-1))}}}
}

// isJoined reports whether the answer's figures or groups, or some conditions, are of a table or lie beyond it.
func (b *builder) isJoined(table, from *meaning.Table, conditions []*condition) bool {
	tables := engine.Map(conditions, (*condition).table)
	for _, it := range b.items {
		tables = append(tables, engine.Map(it.figures(), (*figure).table)...)
	}
	for _, o := range b.outputs {
		tables = append(tables, o.thing.table)
	}
	return slices.ContainsFunc(tables, func(other *meaning.Table) bool {
		return b.passes(from, other, table)
	})
}

// playsPart reads "members who are invited", where a link's column names that part.
func (b *builder) playsPart(it item, of *meaning.Table) selection {
	for _, link := range b.hops[of] {
		switch {
		case link.From.Name == it.thing.via && it.lead.has(glueHave):
			return selection{filters: []catalog.Filter{{Table: of.Name, Field: link.From.Name, Op: catalog.OpNotNull}}}
		case link.To.Name == it.thing.via && link.To.Table != of && it.lead.has(glueBe):
			b.used[link.To.Table] = true
			return selection{has: []catalog.Has{{Table: link.To.Table.Name, Of: of.Name, Via: it.thing.via}}}
		}
	}
	isItsColumn := func(o output) bool { return o.item.owner == it.thing }
	if !b.isOutput(it.thing) && !slices.ContainsFunc(b.outputs, isItsColumn) && !b.isOwnerOfFigure(it.thing) {
		b.fail(it)
	}
	return selection{}
}

func (b *builder) isOwnerOfFigure(t *thing) bool {
	return slices.ContainsFunc(b.figures, func(at int) bool { return b.items[at].owner == t })
}
