package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/store/catalog"
)

// maxListedColumns bounds what is shown of rows that have no name, and maxOverview the figures of a question that
// names none.
const (
	maxListedColumns = 12
	maxOverview      = 3
)

// An output is things that the answer has a row for.
type output struct {
	item  item
	thing *thing
	// isSilent marks things that only tell rows apart, since other columns of theirs were asked for.
	isSilent bool
	// names are those of its dimensions.
	names []string
}

func (b *builder) isOutput(t *thing) bool {
	return slices.ContainsFunc(b.outputs, func(o output) bool { return o.thing.same(t) && o.thing.via == t.via })
}

func (b *builder) addOutput(it item, t *thing, isSilent bool) {
	at := slices.IndexFunc(b.outputs, func(o output) bool { return o.thing.same(t) && o.thing.via == t.via })
	if at < 0 {
		b.outputs = append(b.outputs, output{item: it, thing: t, isSilent: isSilent})
		return
	}
	known := &b.outputs[at]
	known.isSilent, known.item.isEach = known.isSilent && isSilent, known.item.isEach || it.isEach
}

// sortItems finds what each item is for.
func (b *builder) sortItems() {
	isHead := make([]bool, len(b.items))
	for i, it := range b.items {
		isHead[i] = b.isHead(i, isHead)
		switch {
		case it.kind == kindFigure:
			b.figures = append(b.figures, i)
		case it.kind == kindRanking && (b.rankAt >= 0 || it.ranking.by == nil):
			b.fail(it)
		case it.kind == kindRanking:
			b.rankAt = i
		case it.kind == kindThing && (isHead[i] || it.isGroup || it.isAsked):
			b.addOutput(it, it.thing, false)
		case it.kind == kindColumn:
			b.sortColumn(i, isHead[i])
		case it.kind == kindThing, it.kind == kindCondition, it.kind == kindEnd && (it.lead.has(glueNot|glueDeal) || it.lead.has(glueDoer) && it.lead.has(glueVerb) && b.at(i-1).kind != kindCondition):
			b.said = append(b.said, i)
		case it.is(cueTrend) && b.find(0, item.isGrain) < 0:
			b.addOutput(it, &thing{grain: "month"}, false)
		}
	}
}

// isHead reports whether an item stands where what is asked for does: first, or in a list with that.
func (b *builder) isHead(i int, earlier []bool) bool {
	it, before, next := b.items[i], b.at(i-1), b.at(i+1)
	if it.kind == kindFigure || it.kind == kindSort {
		return it.kind == kindFigure
	}
	if it.kind != kindColumn && it.kind != kindThing || it.isVerb || it.isGroup {
		return false
	}
	lead := b.leadOfPhrase(i)
	isNarrowed := before.kind == kindCondition && it.isNear(glueOwn|glueOther|glueComma) || b.says(glueTogether)
	isOwner := (it.kind == kindThing || isNarrowed && it.isCategory()) && (next.lead.has(glueOwn) || it.isChinese && next.isNear(0)) && (next.kind == kindColumn || next.kind == kindFigure) ||
		it.isNoun() && b.find(0, func(other item) bool {
			return other.kind == kindFigure && other.figure.counted.same(it.thing) && other.figure.per == nil
		}) >= 0 && it.isChinese
	switch {
	case lead.has(glueWhich|glueWho) && !lead.has(glueNot) && !slices.Contains(earlier, true), lead.has(glueStop|glueList) && !lead.has(glueIn|glueOf):
		return true
	case lead.has(glueWhich) && it.isChinese, next.kind == kindEnd && next.lead.has(glueWhich) && it.isChinese:
		return true
	case i == 0 && lead.has(glueOf) && b.says(glueWhich|glueWho) && b.find(1, func(other item) bool {
		return other.lead.has(glueWhich|glueWho) && other.asThing() != nil && !other.lead.has(gluePredicate&^glueThat)
	}) < 0:
		return true // "of the members, which have…"
	case isOwner:

		return false
	case !slices.Contains(earlier, true):
		return it.kind == kindColumn && it.isNear(glueOwn|glueBe|glueComma|glueList) || !lead.has(glueIn|glueOf|glueNot|glueAction) && (i == 0 || !lead.has(glueHave) || lead.has(glueOwn)) ||
			i == len(b.items)-2 && it.isChinese
	case lead.has(glueJoin) && !lead.has(glueHave|glueAction|glueNot|glueIn):
		last := b.findBefore(i, func(other item) bool { return other.kind != kindCondition })
		return last >= 0 && (earlier[last] || !b.items[last].lead.has(gluePredicate) && (it.kind == kindColumn || last == i-1))
	}
	follows := i > 0 && (earlier[i-1] || before.isGroup) && it.isNear(glueOwn)
	return it.kind == kindColumn && (follows || it.lead.has(glueTheir) || it.lead.has(glueHave) && !it.lead.has(glueNot))
}

// leadOfPhrase is the glue before an item and before the words that say which: the "for" of "for large customers".
func (b *builder) leadOfPhrase(i int) glue {
	lead := b.items[i].lead
	for ; i > 0 && b.items[i].isNear(glueVerb) && !b.items[i].isChinese; i-- {
		before := b.items[i-1]
		if before.kind != kindCondition && before.kind != kindRanking {
			break
		}
		lead = before.lead
		if before.isVerb {
			lead &^= glueVerb
		}
	}
	return lead
}

func (b *builder) sortColumn(i int, isHead bool) {
	it := b.items[i]
	switch {
	case it.isGroup && isDate(it.column) && b.find(0, item.isGrain) >= 0:
		b.date = it.column // "monthly sales by delivery date"
	case it.isPartial && !it.isGroup && b.at(i+1).isAmountLike() && b.at(i+1).isNear(0) && !it.lead.has(glueWhich):
		b.fail(it) // 货物总重量 is not by 货物类型
	case it.isGroup, isHead && !it.isMeasure():
		b.addColumnOutput(it)
	case it.isVerb && b.isTime(it):
		b.date, b.said = it.column, append(b.said, i)
	case !isHead && b.isUsed(it.column), b.rankAt >= 0 && b.items[b.rankAt].ranking.of.same(it.asThing()):

	case it.isCategory() && b.isOnlyNarrowed(i):
	case it.isMeasure() && (isHead || len(b.figures) == 0 || it.lead.has(glueJoin|glueBy)):
		b.figures = append(b.figures, i)
		if !isHead {
			b.cost += margin
		}
	default:
		b.fail(it)
	}
}

// isOnlyNarrowed reports the "products" of "sales of returned products", which adds nothing to the word before it.
func (b *builder) isOnlyNarrowed(i int) bool {
	it, before := b.items[i], b.at(i-1)
	isOfAll := it.isPlural || it.isChinese
	return isOfAll && before.kind == kindCondition && it.isNear(glueOwn|glueVerb|glueOther|glueComma) && before.condition.table() == it.column.Table
}

func (b *builder) addColumnOutput(it item) {
	shown := valuesOf(it.column)
	if it.owner != nil {
		shown.via = it.owner.via
	}
	// The key of things that are named is theirs, and not a column that refers to them.
	if target := b.targetOf(it.column); target != nil && target != it.column.Table && b.speaksOf(target) {
		b.cost += costUnusual
	}
	if named := it.asThing(); named != nil && !named.same(shown) {
		b.addOutput(it, named, true)
	}
	b.addOutput(it, shown, false)
}

// isUsed reports a column that another item tests or computes with, so that naming it again adds nothing.
func (b *builder) isUsed(column *meaning.Column) bool {
	uses := func(f *figure) bool {
		return f != nil && (f.column == column || f.counted != nil && f.counted.key == column)
	}
	return b.isTested(column) || b.find(0, func(it item) bool {
		return uses(it.figure) || it.ranking != nil && uses(it.ranking.by) || it.condition != nil && uses(it.condition.figure) ||
			it.isGroup && it.column == column
	}) >= 0
}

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
		b.items[at].kind, b.items[at].figure = kindFigure, it.asFigure()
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
		isTotal := isAmount(it.column) && !it.isPlural && len(b.outputs) == 0 || it.quality == qualityMoney || b.says(glueTogether) ||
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
		if o.item.owner.isRows() && b.isNamedApart(o.item.owner) && len(b.figures) == 0 && b.rankAt < 0 && !b.hasThreshold() {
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
	heads := slices.DeleteFunc(slices.Clone(b.outputs), func(o output) bool { return o.item.isGroup || o.item.is(cueTrend) })
	isGrouped := slices.ContainsFunc(b.outputs, func(o output) bool {
		return o.thing.grain != "" || o.item.isGroup && (!o.item.isEach || o.item.isPer) || o.item.isGroup && len(heads) == 1 && !b.hasNames(heads[0].thing)
	})
	isListed := b.says(glueList|glueWhich|glueWho|glueDistinct) || b.hasThreshold() || b.find(0, func(it item) bool { return it.kind == kindSort }) >= 0
	var table *meaning.Table
	switch {
	case len(heads) == 0 && (b.says(glueList) && len(b.outputs) > 0 && b.outputs[0].item.isEach || b.hasThreshold()):
		return
	case len(heads) == 0 && (b.says(glueAction|glueTrade|glueHave|glueWho) || b.find(0, func(it item) bool { return it.condition != nil && it.condition.than != nil }) >= 0):
		b.fail(b.items[0]) // it asks for something, and an overview is not that
		return
	case len(heads) == 0:
		table = b.likeliestTable()
	case len(heads) > 1 || heads[0].item.kind != kindThing || heads[0].item.isAsked || heads[0].thing.grain != "":
		return
	case isGrouped && (!isListed || !b.hasNames(heads[0].thing)), !isListed && !b.hasNames(heads[0].thing):
		table = heads[0].thing.table
		b.outputs = slices.DeleteFunc(b.outputs, func(o output) bool { return o.thing == heads[0].thing })
		at := b.find(0, func(it item) bool { return it.thing == heads[0].thing })
		b.items[at].kind, b.items[at].figure = kindFigure, &figure{aggregate: aggregateCount, counted: heads[0].thing}
		b.figures = append(b.figures, at)
		if b.hasNames(heads[0].thing) {
			return
		}
	default:
		return
	}
	b.addAmountsOf(table)
}

func (b *builder) addAmountsOf(table *meaning.Table) {
	if table == nil {
		b.fail(b.items[0])
		return
	}
	b.cost += margin
	var all []*figure
	for _, column := range table.Columns {
		if addsUp(column) && len(all) < maxOverview {
			all = append(all, &figure{column: column})
		}
	}
	if all == nil && len(b.figures) == 0 {
		all = append(all, &figure{aggregate: aggregateCount, counted: rowsOf(table)})
	}
	end := b.items[len(b.items)-1]
	for _, f := range all {
		b.figures, b.items = append(b.figures, len(b.items)), append(b.items, item{sense: sense{kind: kindFigure}, figure: f, text: end.text})
	}
}

// hasNames reports things that a person knows by name, unlike orders or visits.
func (b *builder) hasNames(t *thing) bool {
	if t.isRows() {
		return len(b.titles(t)) > 0 && !b.isEvent(t.table) || guess.NamesPeople(t.table.Name)
	}
	return t.title != nil || t.key != nil && (!t.isEntity || guess.NamesPeople(t.key.Entity))
}

// isEvent reports a table of dated rows with amounts, whose title is only a number.
func (b *builder) isEvent(table *meaning.Table) bool {
	return table.Title == nil && table.Time != nil || table.Title != nil && b.nameOf(table.Title.Name).endsInAny(b.names.ids)
}

// likeliestTable is the finest of those that the question speaks of, or the only one, or nil.
func (b *builder) likeliestTable() (finest *meaning.Table) {
	for _, it := range b.items {
		table := it.table()
		if it.condition != nil {
			table = it.condition.table()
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
	if !f.counts() || f.counted != nil {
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

// addOutputs makes the dimensions.
func (b *builder) addOutputs() {
	for i, o := range b.outputs {
		b.outputs[i].names = b.dimensionsFor(o)
	}
	for _, at := range b.figures {
		if counted := b.items[at].figure.counted; counted != nil && counted.key != nil && b.isPinned(counted.key) {
			b.fail(b.items[at]) // it would be 1
		}
	}
	// "The name of Kim" has no answer but Kim, so the name of something else was meant.
	if shown := b.ShownDimensions(); len(shown) == 1 && len(b.figures) == 0 && b.rankAt < 0 {
		at := b.find(0, func(it item) bool {
			c := it.condition
			return c != nil && c.op == catalog.OpIn && !it.lead.has(glueNegation) && c.column != nil && (c.via == shown[0].Via || c.via == "" && b.home == c.column.Table && len(b.linksBetween(b.home, b.home)) == 0) &&
				c.column.Name == shown[0].Field && c.column.Table.Name == shown[0].Table && len(c.values) == 1
		})
		if at >= 0 {
			b.fail(b.items[at])
		}
	}
}

// isPinned reports a column that a condition allows just one value of.
func (b *builder) isPinned(column *meaning.Column) bool {
	return b.find(0, func(it item) bool {
		c := it.condition
		return c != nil && c.column == column && c.op == catalog.OpIn && len(c.values) == 1 && !it.lead.has(glueNegation) && !it.isPart
	}) >= 0
}

func (b *builder) dimensionsFor(o output) (names []string) {
	t := o.thing
	if t.grain != "" {
		return []string{b.addGrain(t, o.item)}
	}
	via := b.viaFor(b.home, t.table, t.via, o.item)
	var hidden, shown []*meaning.Column
	switch {
	case t.isRows():
		hidden, shown = t.table.Key, b.titles(t)
	case t.title != nil && t.key.Title != "":
		hidden, shown = []*meaning.Column{t.key}, b.titles(t)
	default:
		shown = b.titles(t)
	}
	switch isListing := len(b.allFigures()) == 0 && !b.hasThreshold(); {
	case o.isSilent && isListing && b.rankAt < 0:
		hidden, shown = nil, nil
	case o.isSilent:
		shown = nil
	case t.isRows() && (shown == nil || !b.hasNames(t)) && isListing && len(b.outputs) == 1:
		hidden, shown = nil, t.table.Columns[:min(len(t.table.Columns), maxListedColumns)]
	case shown == nil:
		hidden, shown = nil, hidden
	}
	for _, column := range shown {
		names = append(names, b.addDimension(catalog.Dimension{Table: column.Table.Name, Field: column.Name, Via: via}))
	}
	for _, column := range hidden {
		names = append(names, b.addDimension(catalog.Dimension{Table: column.Table.Name, Field: column.Name, Via: via, Hidden: true}))
	}
	// Rows that have none of the things are no such thing, though a total by groups must keep them to add up.
	isKept := (o.item.isGroup || o.item.owner.isRows() && !t.isRows()) && b.belongsTo(b.home, t.table) && !t.same(b.ranked) && !b.hasThreshold()
	isOwn := t.isRows() && t.table == b.home && via == "" && !b.hasThreshold() && len(b.allFigures()) < 2 || t.key != nil && slices.ContainsFunc(b.outputs, func(other output) bool {
		return other.thing.isRows() && b.belongsTo(other.thing.table, t.table)
	})
	if len(names) > 0 && !isKept && !isOwn {
		b.Having = append(b.Having, catalog.Filter{Field: names[len(names)-1], Op: catalog.OpNotNull})
	}
	return names
}

// addDimension adds one that the query lacks, and returns its name.
func (b *builder) addDimension(added catalog.Dimension) string {
	for i, d := range b.Dimensions {
		if d.Table == added.Table && d.Field == added.Field && d.Grain == added.Grain && d.Via == added.Via {
			b.Dimensions[i].Hidden = d.Hidden && added.Hidden
			return d.Name
		}
	}
	added.Name = cmp.Or(added.Grain, added.Field)
	if b.isTaken(added.Name) {
		added.Name = cmp.Or(added.Via, added.Table) + " " + added.Name
	}
	added.Name = b.unique(added.Name)
	b.Dimensions = append(b.Dimensions, added)
	return added.Name
}

func (b *builder) takenNames() map[string]bool {
	taken := map[string]bool{}
	for _, d := range b.Dimensions {
		taken[strings.ToLower(d.Name)] = true
	}
	for _, m := range b.Measures {
		taken[strings.ToLower(m.Name)] = true
	}
	return taken
}

func (b *builder) isTaken(name string) bool { return b.takenNames()[strings.ToLower(name)] }

func (b *builder) unique(name string) string { return engine.UniqueName(name, b.takenNames()) }
