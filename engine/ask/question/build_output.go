package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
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
			if c == nil || c.column == nil || !b.pins(it, c.column) {
				return false
			}
			isOwnRow := c.via == "" && b.home == c.column.Table && len(b.linksBetween(b.home, b.home)) == 0
			return c.column.Path() == shown[0].Table+"."+shown[0].Field && (c.via == shown[0].Via || isOwnRow)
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
		return c != nil && b.pins(it, column)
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
	named := b.namedColumns()
	canTitle := shown != nil && b.hasNames(t) && meaning.GoTogether(slices.Concat(named, hidden, shown)...)
	switch isListing := len(b.allFigures()) == 0 && !b.hasThreshold(); {
	case o.isSilent && isListing && b.rankAt < 0:
		hidden, shown = nil, nil
	case o.isSilent:
		shown = nil
	case t.isRows() && !canTitle && isListing && len(b.outputs) == 1:
		listed := meaning.Beside(named, t.table.Columns)
		hidden, shown = nil, listed[:min(len(listed), maxListedColumns)]
	case shown == nil, hidden != nil && !meaning.GoTogether(slices.Concat(named, hidden, shown)...):
		hidden, shown = nil, hidden
	}
	for _, column := range shown {
		names = append(names, b.addDimension(catalog.Dimension{Table: column.Table.Name, Field: column.Name, Via: via}))
	}
	for _, column := range hidden {
		key := catalog.Dimension{Table: column.Table.Name, Field: column.Name, Via: via, Hidden: true}
		names = append(names, b.addDimension(key))
	}
	if len(names) > 0 && !b.keepsEmptyGroup(o, via) {
		b.Having = append(b.Having, catalog.Filter{Field: names[len(names)-1], Op: catalog.OpNotNull})
	}
	return names
}

// namedColumns lists the columns that the question itself reads. Those that Flash adds must go with them.
func (b *builder) namedColumns() (named []*meaning.Column) {
	for _, it := range b.items {
		named = append(named, it.column)
		if it.condition != nil {
			named = append(named, it.condition.column)
		}
		if it.figure != nil {
			named = append(named, it.figure.column)
		}
	}
	return slices.DeleteFunc(named, func(c *meaning.Column) bool { return c == nil })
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

// pins reports a condition that allows just one value of a column.
func (b *builder) pins(it item, column *meaning.Column) bool {
	c := it.condition
	isOneValue := c.column == column && c.op == catalog.OpIn && len(c.values) == 1
	return isOneValue && !it.lead.has(glueNegation) && !it.isPart
}

// keepsEmptyGroup reports whether the rows that have none of an output's things get a row of the answer.
// They are no such thing, but a total by groups must keep them to add up, and a list its empty cells.
func (b *builder) keepsEmptyGroup(o output, via string) bool {
	t := o.thing
	isGroup := o.item.isGroup || !t.isRows() && (o.item.owner.isRows() || !t.isEntity && len(b.figures) > 0)
	isCategory := o.item.isGroup && !t.isRows() && !t.isEntity
	addsUp := isGroup && (isCategory || b.belongsTo(b.home, t.table)) && !t.same(b.ranked) && !b.hasThreshold()
	isHome := t.isRows() && t.table == b.home && via == "" && !b.hasThreshold() && len(b.allFigures()) < 2
	isCellOf := func(other output) bool { return other.thing.isRows() && b.belongsTo(other.thing.table, t.table) }
	return addsUp || isHome || t.key != nil && slices.ContainsFunc(b.outputs, isCellOf)
}
