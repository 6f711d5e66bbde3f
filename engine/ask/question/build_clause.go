package question

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// A clause is conditions and mentioned things that are said together of one owner.
type clause struct {
	places []int
	owner  *thing
	// ownerAt is the place of the owner's item, or -1.
	ownerAt int
	// isDenied marks one that starts with "not", isPredicate one that starts with a verb,
	// and isFurther one that "and" or "but" adds to another.
	isDenied, isPredicate, isFurther bool
}

// clausesOf cuts some of what was said into clauses.
func (b *builder) clausesOf(places []int) (all []clause) {
	for _, at := range places {
		it, last := b.items[at], len(all)-1
		if last >= 0 && !b.startsClause(at, all[last]) {
			all[last].places = append(all[last].places, at)
			continue
		}
		next := clause{places: []int{at}, isDenied: it.lead.has(glueNegation), isPredicate: it.lead.has(gluePredicate)}
		next.ownerAt, next.owner = b.ownerOf(at)
		// In "have a large order", and in 没有超时的订单, the things after the condition are part of the clause.
		if earlierAt, earlier := b.thingBefore(at); next.ownerAt > at && earlier != nil && it.lead.has(glueHave|glueAction) && slices.Contains(b.said, next.ownerAt) {
			next.ownerAt, next.owner = earlierAt, earlier
		}

		if next.isFurther = last >= 0 && it.lead.has(glueJoin|glueBut) && all[last].owner != nil; next.isFurther {
			next.ownerAt, next.owner = all[last].ownerAt, all[last].owner
			b.shareVerb(all[last], at)

		}
		if next.isDenied && !next.isFurther && last >= 0 {
			all[last].places, next.places = b.moveIntoDenial(all[last].places, at)
		}
		all = append(all, next)
	}
	return slices.DeleteFunc(all, func(c clause) bool { return len(c.places) == 0 })
}

// shareVerb gives the "bought" of "bought tea but not rice" to the second clause too.
func (b *builder) shareVerb(earlier clause, at int) {
	if b.items[at].lead.has(gluePredicate | glueExcept) {
		return
	}
	for _, said := range earlier.places {
		b.items[at].lead |= b.items[said].lead & (glueAction | glueHave)
	}
	if first := earlier.places[0]; first > 0 && b.items[first-1].isVerb {
		b.items[at].lead |= glueVerb
	}
}

func (b *builder) startsClause(at int, current clause) bool {
	it := b.items[at]
	repeats := func(earlier int) bool {
		other := b.items[earlier]
		return other.kind == kindThing && other.thing.same(it.thing) ||
			other.condition != nil && it.condition != nil && other.condition.column == it.condition.column && it.condition.op == catalog.OpIn
	}
	switch {
	case it.lead.has(glueNegation | glueBut | glueStop):
		return true
	case it.lead.has(glueJoin):
		return it.lead.has(gluePredicate) || slices.ContainsFunc(current.places, repeats) || current.isDenied
	case at-1 != current.places[len(current.places)-1] && current.isDenied:
		return true
	case current.isDenied:
		return it.lead.has(glueOwn) && it.isNoun() || it.lead.has(glueBe) && !it.lead.has(glueThat) && !it.isVerb
	}
	return it.lead.has(gluePredicate) && !current.isPredicate && !current.isFurther
}

// moveIntoDenial takes into a denial the period that stands before it, as Chinese has it,
// and the value of "countries where English is not spoken".
func (b *builder) moveIntoDenial(before []int, at int) (kept, denial []int) {
	denies := b.items[at].lead
	isMoved := func(earlier int) bool {
		it := b.items[earlier]
		if it.condition == nil || !denies.has(glueAction|glueHave|glueBe) && b.items[at].kind != kindThing {
			return false
		}
		isDefaultPeriod := it.condition.isDefaultDate && (it.isChinese || earlier == 0) && denies.has(glueAction|glueHave)
		return isDefaultPeriod || earlier == at-1 && it.lead.has(glueThat) && it.lead.within(glueThat|glueWhich|glueIn) && denies.has(glueBe)
	}
	for _, earlier := range before {
		if isMoved(earlier) {
			denial = append(denial, earlier)
		} else {
			kept = append(kept, earlier)
		}
	}
	return kept, append([]int{at}, denial...)
}

// ownerOf finds the things that what stands at a place is said of. There may be none.
func (b *builder) ownerOf(at int) (int, *thing) {
	it := b.items[at]
	// Before its noun, as in "late orders" and 销售额超过一万的客户.
	for i := at + 1; i < len(b.items); i++ {
		next := b.items[i]
		isAdjacent := i == at+1 && next.isNear(glueVerb) && it.kind == kindCondition && it.condition.figure == nil
		if found := b.thingAt(i); found != nil && (next.lead.has(glueOwn) && next.isChinese || isAdjacent && !it.lead.has(glueNot)) {
			return i, found
		}
		if next.kind != kindCondition && next.kind != kindRanking && !next.isChinese {
			break
		}
	}
	// In "more than one member under 30", the age is that of the members who are counted.
	if c := b.at(at - 1).condition; c != nil && c.figure != nil && c.figure.counted != nil && !it.lead.has(glueJoin|glueBut|gluePredicate) {
		return at - 1, c.figure.counted
	}
	if earlierAt, earlier := b.thingBefore(at); earlier != nil {
		return earlierAt, earlier
	}
	for i := at + 1; i < len(b.items); i++ {
		if found := b.thingAt(i); found != nil {
			return i, found
		}
	}
	return -1, nil
}

func (b *builder) thingBefore(at int) (int, *thing) {
	for i := at - 1; i >= 0; i-- {
		if found := b.thingAt(i); found != nil {
			return i, found
		}
	}
	return -1, nil
}

// thingAt returns the things that an item names or counts, if something can be said of them.
func (b *builder) thingAt(i int) *thing {
	switch it := b.items[i]; {
	case it.kind == kindFigure && it.figure.per == nil:
		return it.figure.counted
	case it.kind == kindColumn && it.owner.isRows() && !it.isGroup && b.isOutput(it.owner):
		return it.owner
	case it.kind == kindColumn && !b.isOutput(valuesOf(it.column)):
		return nil
	default:
		return it.asThing()
	}
}

// tableAt is the table that a condition or a mentioned thing is of, or nil.
func (b *builder) tableAt(at int) *meaning.Table {
	if c := b.items[at].condition; c != nil {
		return c.table()
	}
	return b.items[at].table()
}

// isFar reports whether one of an owner's things can have several of what stands at a place, of which some may pass.
func (b *builder) isFar(at int, owner *thing) bool {
	it, table := b.items[at], b.tableAt(at)
	switch {
	case owner == nil || table == nil || owner.table == nil:
		return false
	case it.condition == nil:
		return !it.thing.same(owner) && b.isFiner(table, owner)
	case it.condition.column != nil && !owner.isRows() && owner.isNamedBy(it.condition.column):
		return false
	}
	return b.isFiner(table, owner)
}

// A selection picks rows.
type selection struct {
	filters []catalog.Filter
	has     []catalog.Has
}

func (s selection) and(other selection) selection {
	return selection{slices.Concat(s.filters, other.filters), slices.Concat(s.has, other.has)}
}

// addConditions narrows the query, and each figure by what is said of it alone.
func (b *builder) addConditions() {
	byFigure := map[int][]int{}
	shared := slices.DeleteFunc(slices.Clone(b.said), func(at int) bool {
		figureAt := b.figureOwning(at)
		if figureAt >= 0 {
			byFigure[figureAt] = append(byFigure[figureAt], at)
		}
		return figureAt >= 0
	})
	all := b.selectionOf(shared, true)
	b.Filters, b.Has = all.filters, all.has
	for _, figureAt := range slices.Concat(b.figures, []int{b.rankAt}) {
		if places := byFigure[figureAt]; places != nil {
			b.own[figureAt] = b.selectionOf(places, false)
		}
	}
}

// figureOwning returns the place of the one figure that a condition holds for, or -1 if it holds for all.
func (b *builder) figureOwning(at int) int {
	it := b.items[at]
	if it.isPart {
		return b.find(0, func(other item) bool {
			return slices.ContainsFunc(other.figures(), func(f *figure) bool { return f.show == cueShare })
		})
	}
	isFigure := func(other item) bool { return other.kind == kindFigure }
	if len(b.figures) < 2 || it.condition == nil {
		return -1
	}
	// "Online sales and store sales", and "sales in 2023 and profit in 2024".
	hasRival := b.find(0, func(other item) bool {
		return other.condition != nil && other.condition != it.condition && other.condition.column == it.condition.column
	}) >= 0
	next, before := b.at(at+1), b.findBefore(at, isFigure)
	switch {
	case it.isModifier && (hasRival || before != b.figures[0] || b.repeatsFigure()):
		return before
	case isFigure(next) && next.isNear(glueOwn) && (hasRival || at > b.figures[0]):
		return at + 1
	case hasRival && before >= 0 && b.find(b.figures[0], func(other item) bool { return other.condition != nil }) < b.figures[len(b.figures)-1]:
		return before
	}
	return -1
}

func (b *builder) repeatsFigure() bool {
	first := b.items[b.figures[0]].figure
	return slices.ContainsFunc(b.figures[1:], func(at int) bool {
		return sameFigure(first, b.items[at].figure) && first.aggregate == b.items[at].figure.aggregate
	})
}

// selectionOf turns what was said at some places into filters. isShared says that they are the whole query's.
func (b *builder) selectionOf(places []int, isShared bool) (all selection) {
	var plain, thresholds []int
	for _, c := range b.clausesOf(places) {
		if c.isDenied {
			var denied selection
			denied, c.places = b.deny(c)
			all = all.and(denied)
		}
		c.places = slices.DeleteFunc(slices.Clone(c.places), func(at int) bool {
			isThreshold := b.settleThreshold(at)
			if isThreshold {
				thresholds = append(thresholds, at)
			}
			return isThreshold
		})
		if linked, rest := b.linkedRows(c, plain); linked != nil {
			all.has, c.places = append(all.has, linked...), rest
		}
		plain = append(plain, c.places...)
	}
	for _, at := range thresholds {
		var bounded selection
		bounded, plain = b.addThreshold(at, plain, isShared)
		all = all.and(bounded)
	}
	return b.plainSelection(plain, b.home, len(thresholds) > 0).and(all)
}

// plainSelection makes a filter of each condition. A thing that is only mentioned must be there.
func (b *builder) plainSelection(places []int, from *meaning.Table, isLinked bool) (all selection) {
	var tested []*condition
	for i, at := range places {
		if c := b.items[at].condition; c != nil {
			conflicts := func(other *condition) bool {
				return other.column == c.column && other.via == c.via && other.filter == c.filter && other.op == catalog.OpIn && c.op == catalog.OpIn
			}
			if slices.ContainsFunc(tested, conflicts) && len(b.viasBetween(from, c.table())) == 0 && !b.items[at].lead.has(glueOr) {
				b.fail(b.items[at])
			}
			b.take(at, glueBoth)
			filter := b.filterOf(b.items[at], from, true)
			filter.Or = i > 0 && b.isAlternative(at, places[i-1])
			tested, all.filters = append(tested, c), append(all.filters, filter)
		}
	}
	for _, at := range places {
		if b.items[at].condition == nil {
			all = all.and(b.mention(at, from, tested, isLinked))
		}
	}
	return all
}

// isAlternative uses the "or" between two conditions that stand together. Beside an "and", it could join more.
func (b *builder) isAlternative(at, before int) bool {
	isJoined := func(it item) bool { return it.kind == kindCondition && it.lead.has(glueAnd|glueNegation) }
	isPair := before == at-1 && b.items[before].condition != nil && !isJoined(b.items[before]) && !isJoined(b.at(at+1))
	return isPair && !b.wasDenied[before] && b.take(at, glueOr)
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
		return selection{filters: []catalog.Filter{{Table: table.Name, Field: key.Name, Via: via, Op: catalog.OpNotNull}}}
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
		way, _ := b.anyWay(from, cmp.Or(other, from))
		return passes(way, table)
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
	if !b.isOutput(it.thing) && !slices.ContainsFunc(b.outputs, func(o output) bool { return o.item.owner == it.thing }) && !b.isOwnerOfFigure(it.thing) {
		b.fail(it)
	}
	return selection{}
}

func (b *builder) isOwnerOfFigure(t *thing) bool {
	return slices.ContainsFunc(b.figures, func(at int) bool { return b.items[at].owner == t })
}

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
	isOfOthers := c.isPredicate && !b.isOutput(c.owner) && b.at(c.ownerAt).isNoun() && slices.ContainsFunc(b.figures, isWider) &&
		b.items[c.places[0]].lead.has(glueThat|glueHave|glueAction) && b.at(c.ownerAt).lead.has(glueOf|glueIn|glueBy|glueOwn)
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
		return b.choose(it.text, option{id: "keyword:or"}, option{id: "keyword:and"}) == 1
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
		} else if way, _ := b.anyWay(owner.table, it.thing.table); !b.belongsTo(target, it.thing.table) && !passes(way, target) {
			b.fail(it)
		}
	}
	return has
}

func passes(way meaning.Way, table *meaning.Table) bool {
	return slices.ContainsFunc(way, func(link meaning.Link) bool { return link.To.Table == table })
}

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
	isSaidOfRows := c.owner != nil && !c.owner.isRows() && (head.lead.has(glueExcept) || !head.lead.has(glueAction|glueHave) ||
		head.lead.has(glueBe) && head.isVerb) && len(c.places) == 1
	switch {
	case head.condition != nil && (b.settleThreshold(first) || !b.isFar(first, c.owner) || isSaidOfRows || b.isFigureOfRows(c, first)):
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
	rest = slices.DeleteFunc(slices.Clone(c.places), func(at int) bool { return isFar(at) || b.items[at].kind == kindEnd })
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

// isFigureOfRows reports "sales by region, not in 2020", where the groups are no owner of what is denied.
func (b *builder) isFigureOfRows(c clause, at int) bool {
	isExcept := b.items[at].lead.has(glueExcept) || !b.items[at].lead.has(glueAction|glueHave|glueThat)
	isItsTable := func(f *figure) bool { return !c.owner.same(f.counted) && b.belongsTo(f.table(), b.tableAt(at)) }
	return b.at(c.ownerAt).isGroup && len(b.figures) > 0 && !b.items[at].lead.has(glueThat) || isExcept && slices.ContainsFunc(b.allFigures(), isItsTable)
}

// lacksParent keeps the rows that lead to none of some things: "tickets without an agent".
func (b *builder) lacksParent(it item, owner *thing) selection {
	column := it.thing.identifier()
	if it.thing.via != "" {
		column = owner.table.Column(it.thing.via)
	}
	if column == nil || it.thing.same(owner) && it.thing.via == "" || b.at(b.find(0, func(other item) bool { return other.thing == it.thing })+1).kind == kindCondition {
		b.fail(it)
		return selection{}
	}
	via := b.viaFor(b.home, column.Table, "", it)
	return selection{filters: []catalog.Filter{{Table: column.Table.Name, Field: column.Name, Via: via, Op: catalog.OpIsNull}}}
}

// filterOf writes a condition on rows, as it is seen from a table.
func (b *builder) filterOf(it item, from *meaning.Table, mayBeOwnTime bool) catalog.Filter {
	c := it.condition
	if c.table() == nil || c.figure != nil {
		b.fail(it)
		return catalog.Filter{}
	}
	filter := catalog.Filter{Table: c.table().Name, Via: b.viaFor(from, c.table(), c.via, it), Op: c.op, Empty: c.isEmptyToo}
	texts := c.values
	if c.filter != nil {
		filter.Field = c.filter.ID
	} else {
		filter.Field = c.column.Name
	}
	if c.periods != nil {
		filter.Op, texts = b.periodValues(c, it)
	}
	if c.isDefaultDate && mayBeOwnTime && b.usesOwnTimes() {
		filter.Table, filter.Field, filter.Via = "", catalog.OwnTime, ""
	}
	if c.than != nil {
		filter.Than = b.addComparedFigure(it, nil, selection{})
	}
	if c.isAbsent {
		b.absent = append(b.absent, c.values...)
	}
	if len(texts) > 0 {
		filter.Values = scalars(texts)
	}
	return filter
}
