package question

import (
	"reflect"
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

func (b *builder) addFigures() {
	for _, at := range b.figures {
		name := b.addShownFigure(b.items[at].figure, b.items[at], b.own[at])
		if b.items[at].lead.has(glueBy) && len(b.Dimensions) > 0 && b.rankAt < 0 {
			b.Order = append(b.Order, catalog.Order{Field: name, Direction: "desc"}) // "customers by sales"
		}
	}
}

// addShownFigure adds a figure with what it takes to show it, and returns the name of the measure that answers.
func (b *builder) addShownFigure(f *figure, it item, rows selection) string {
	switch f.show {
	case "":
		return b.addMeasureOf(f, it, rows, false)
	case cueShare:
		return b.addShare(f, it, rows)
	}
	return b.addChange(f, it, rows)
}

// addMeasureOf adds the measures that compute a figure over some rows, and returns the last one's name.
func (b *builder) addMeasureOf(f *figure, it item, rows selection, isHidden bool) string {
	switch {
	case f.outer != "":
		if f.per == nil {
			b.fail(it)
			return ""
		}
		of := b.addMeasureOf(f.with(func(f *figure) { f.outer = "" }), it, rows, true)
		name := f.outer + "(" + b.plainName(f) + ")"
		return b.addMeasure(catalog.Measure{
			Name: name, Aggregate: f.outer, Of: of, Per: b.perOf(f, it), Hidden: isHidden,
		})
	case f.divisor != nil:
		dividend := b.addMeasureOf(f.with(func(f *figure) { f.divisor = nil }), it, rows, true)
		divisor := b.addMeasureOf(f.divisor, it, rows, true)
		formula := sql.QuoteName(dividend) + " / " + sql.QuoteName(divisor)
		return b.addMeasure(catalog.Measure{
			Name: b.plainName(f) + " / " + b.plainName(f.divisor), Formula: formula, Hidden: isHidden,
		})
	}
	m := b.measureOf(f, it)
	m.Name, m.Filters, m.Has, m.Hidden = b.plainName(f), rows.filters, rows.has, isHidden
	return b.addMeasure(m)
}

func (b *builder) measureOf(f *figure, it item) catalog.Measure {
	if f.table() == nil {
		b.fail(it)
		return catalog.Measure{}
	}
	if areLinked := b.distance(b.home, f.table()) < maxDistance; areLinked {
		b.viaFor(b.home, f.table(), "", it)
	}
	m := catalog.Measure{Aggregate: aggregateOf(f), Table: f.table().Name}
	switch {
	case f.metric != nil:
		return catalog.Measure{Metric: f.metric.ID}
	case f.times != nil:
		m.Expression = sql.QuoteName(f.column.Name) + " * " + sql.QuoteName(f.times.Name)
	case f.column != nil:
		m.Field = f.column.Name
		if catalog.IsNone(m.Aggregate) || m.Aggregate == "" {
			b.fail(it) // it has no total that means anything
		}
	case f.counted.grain != "" || f.counted.via != "":
		return b.countOfOthers(f.counted, it)
	case f.counted.key != nil:
		m.Aggregate, m.Field = "distinct", f.counted.key.Name
	}
	return m
}

// countOfOthers counts the things that play a part, such as managers, by the column that names that part.
func (b *builder) countOfOthers(counted *thing, it item) catalog.Measure {
	for _, link := range b.hops[counted.table] {
		if link.To.Name == counted.via && !link.LeadsToOne() {
			// The word may also be just another name for all of them.
			playing, all := option{id: "link:" + link.To.Path()}, option{id: "table:" + counted.table.Name}
			if link.To.Table != counted.table && b.choose(it.text, playing, all) == 1 {
				return catalog.Measure{Aggregate: aggregateCount, Table: counted.table.Name}
			}

			return catalog.Measure{Aggregate: "distinct", Table: link.To.Table.Name, Field: link.To.Name}
		}
	}
	b.fail(it)
	return catalog.Measure{}
}

func aggregateOf(f *figure) string {
	switch {
	case f.aggregate != "" || f.column == nil:
		return f.aggregate
	case isFlag(f.column):
		return aggregateSum
	}
	return f.column.Aggregate
}

// plainName names a measure as a keyword search does.
func (b *builder) plainName(f *figure) string {
	switch aggregate := aggregateOf(f); {
	case f.metric != nil:
		return f.metric.ID
	case f.times != nil && aggregate == aggregateSum:
		return f.column.Name + " * " + f.times.Name
	case f.column != nil && aggregate == aggregateSum:
		return f.column.Name
	case f.column != nil:
		return aggregate + "(" + f.column.Name + ")"
	case f.counted != nil && f.counted.key != nil && !f.counted.isEntity:
		return "distinct(" + f.counted.key.Name + ")"
	}
	return aggregateCount
}

// perOf lists the dimensions that tell apart the things which a figure is first taken for.
func (b *builder) perOf(f *figure, it item) (per []catalog.Dimension) {
	if f.per.grain != "" {
		return []catalog.Dimension{b.grainDimension(f.per, it)}
	}
	keys := []*meaning.Column{f.per.key}
	if f.per.isRows() {
		keys = f.per.table.Key
	}
	if len(keys) == 0 {
		b.fail(it)
	}
	via := b.viaFor(f.table(), f.per.table, f.per.via, it)
	for _, key := range keys {
		per = append(per, catalog.Dimension{Table: key.Table.Name, Field: key.Name, Via: via})
	}
	return per
}

// addMeasure adds one that the query lacks, and returns its name.
// A hidden one's starts with a space, which leaves the plain name to the one that is shown.
func (b *builder) addMeasure(added catalog.Measure) string {
	for _, m := range b.Measures {
		same := added
		if same.Name = m.Name; reflect.DeepEqual(same, m) {
			return m.Name
		}
	}
	if added.Hidden {
		added.Name = " " + added.Name
	}
	added.Name = b.unique(added.Name)
	b.Measures = append(b.Measures, added)
	return added.Name
}

func (b *builder) measureNamed(name string) *catalog.Measure {
	if at := slices.IndexFunc(b.Measures, func(m catalog.Measure) bool { return m.Name == name }); at >= 0 {
		return &b.Measures[at]
	}
	return nil
}

// addShare shows a figure's part against its whole: the rows that some conditions pick or, without any, each group.
func (b *builder) addShare(f *figure, it item, part selection) string {
	if !f.counts() && f.metric == nil && aggregateOf(f) != aggregateSum || f.outer != "" || f.divisor != nil {
		b.fail(it) // a mean has no parts
	}
	own := b.addMeasureOf(f, it, part, false)
	share := catalog.Measure{Name: "share(" + own + ")"}
	switch {
	case part.filters != nil || part.has != nil:
		whole := b.addMeasureOf(f, it, selection{}, true)
		share.Formula = "COALESCE(" + sql.QuoteName(own) + ", 0) / " + sql.QuoteName(whole)
	case len(b.outputs) == 0:
		b.fail(it)
	default:
		share.Show, share.Of, share.Within = string(cueShare), own, b.eachNames(nil)
	}
	return b.addMeasure(share)
}

// eachNames lists the dimensions that follow "each", where there are others too that are not those of some things.
func (b *builder) eachNames(but *thing) (names []string) {
	if !slices.ContainsFunc(b.outputs, func(o output) bool { return !o.item.isEach }) {
		return nil
	}
	for _, o := range b.outputs {
		if o.item.isEach && !o.thing.same(but) {
			names = append(names, o.names...)
		}
	}
	return names
}
