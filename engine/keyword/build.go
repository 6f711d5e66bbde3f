package keyword

import (
	"cmp"
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store/catalog"
)

// maxOverviewMeasures bounds what a question that names no measure is answered with.
const maxOverviewMeasures = 3

// A builder gathers the typed query. Until it is finished, a dimension or filter without a field is on time.
type builder struct {
	*Model
	catalog.Query
	lenient bool
	// comparing keeps the values that a filter lists apart.
	comparing bool
	// chosenTime and chosenTable answer errWhichTime and errWhichTable.
	chosenTime  *field
	chosenTable string
	// open lists the candidates after one of those errors.
	open []sense

	timeWord, since string
	// named lists tables, each dimensions, asked the measures that were named alone, and absent values that no row has.
	named, each, asked, absent []string
	filtered                   []*field
	// shows wait for a measure.
	shows []catalog.Measure
}

var (
	errWhichTime  = errors.New("several date columns")
	errWhichTable = errors.New("several tables")
)

func (b *builder) unique(name string) string {
	taken := map[string]bool{}
	for _, other := range slices.Concat(engine.Map(b.Dimensions, func(d catalog.Dimension) string { return d.Name }), engine.Map(b.Measures, func(m catalog.Measure) string { return m.Name })) {
		taken[lower(other)] = true
	}
	return engine.UniqueName(name, taken)
}

func (b *builder) dimension(f *field, grain string) string {
	for _, d := range b.Dimensions {
		if d.Table == f.table && d.Field == f.name && d.Grain == grain {
			return d.Name
		}
	}
	name := b.unique(cmp.Or(f.name, grain))
	b.Dimensions = append(b.Dimensions, catalog.Dimension{Table: f.table, Field: f.name, Grain: grain, Name: name})
	return name
}

func (b *builder) grain(grain string) string { return b.dimension(&field{}, grain) }

func (b *builder) add(m catalog.Measure) string {
	for _, o := range b.Measures {
		if o.Aggregate == m.Aggregate && o.Table == m.Table && o.Field == m.Field && o.Expression == m.Expression && o.Formula == m.Formula && o.Show == m.Show && o.Of == m.Of && !o.Hidden {
			return o.Name
		}
	}
	m.Name = b.unique(m.Name)
	b.Measures = append(b.Measures, m)
	return m.Name
}

func (b *builder) measure(f *field, aggregate string) string {
	b.Table = cmp.Or(b.Table, f.table)
	for _, part := range f.parts {
		if !slices.ContainsFunc(b.Measures, func(m catalog.Measure) bool { return m.Name == part.Name }) {
			b.Measures = append(b.Measures, part)
		}
	}
	if f.formula != "" {
		return b.add(catalog.Measure{Name: f.name, Formula: f.formula})
	}
	m := catalog.Measure{Name: f.name, Aggregate: cmp.Or(aggregate, "sum"), Table: f.table, Expression: f.expression}
	if m.Aggregate != "sum" {
		m.Name = m.Aggregate + "(" + f.name + ")"
	}
	if f.isColumn() {
		m.Field = f.name
	}
	return b.add(m)
}

// count counts a table's rows, or the different things that they are about.
func (b *builder) count(table string, identifier *field, aggregate string) string {
	if aggregate == "distinct" && identifier != nil {
		return b.measure(identifier, aggregate)
	}
	return b.add(catalog.Measure{Name: "count", Aggregate: "count", Table: table})
}

func (b *builder) compared(of, show string) string {
	return b.add(catalog.Measure{Name: show + "(" + of + ")", Show: show, Of: of})
}

func (b *builder) order(name, direction string) {
	at := slices.IndexFunc(b.Order, func(o catalog.Order) bool { return o.Field == name })
	if at < 0 {
		at, b.Order = len(b.Order), append(b.Order, catalog.Order{Field: name, Direction: "asc"})
	}
	if direction != "sort" {
		b.Order[at].Direction = direction
	}
}

func (b *builder) finish() error {
	for _, step := range []func() error{b.settleTable, b.settleMeasures, b.settleComparison, b.settleTime, b.settleGroups} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// settleTable finds whose rows are counted where no measure says so.
func (b *builder) settleTable() error {
	if at := slices.IndexFunc(b.Measures, func(m catalog.Measure) bool { return m.Table != "" }); at >= 0 {
		b.Table = cmp.Or(b.Table, b.Measures[at].Table)
	}
	if b.Table = cmp.Or(b.Table, b.chosenTable); b.Table != "" {
		return nil
	}
	tables := b.named
	if tables == nil {
		tables = slices.Concat(engine.Map(b.Dimensions, func(d catalog.Dimension) string { return d.Table }), engine.Map(b.Filters, func(f catalog.Filter) string { return f.Table }))
	}
	if tables = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tables))), func(name string) bool { return name == "" }); len(tables) == 0 {
		tables = engine.Map(b.tables, func(t engine.Table) string { return t.Name })
	}
	if len(tables) > 1 && (b.lenient || len(b.Measures) > 0) {
		b.open = engine.Map(tables, func(name string) sense { return sense{kind: kindTable, value: name} })
		return errWhichTable
	}
	b.Table = tables[0]
	return nil
}

func (b *builder) settleMeasures() error {
	if len(b.Measures) == 0 {
		for _, f := range b.filtered {
			if f.measures() {
				b.measure(f, "")
			}
		}
	}
	if len(b.Measures) == 0 && b.lenient {
		for _, f := range b.fields {
			if f.table == b.Table && f.isColumn() && f.measures() && len(b.Measures) < maxOverviewMeasures {
				b.measure(f, "")
			}
		}
		if b.Top != nil && len(b.Measures) > 1 {
			return syntax("The question does not say what to rank by: %s.", engine.QuoteList(engine.Map(b.Measures, func(m catalog.Measure) string { return m.Name }), " or "))
		}
	}
	if len(b.Measures) == 0 && (b.lenient || len(b.Dimensions) == 0) {
		b.count(b.Table, nil, "count")
	}
	if b.since != "" && !slices.ContainsFunc(slices.Concat(b.Measures, b.shows), func(m catalog.Measure) bool { return m.Show == "growth" }) {
		b.shows = append(b.shows, catalog.Measure{Show: "growth"})
	}
	for _, show := range b.shows {
		if len(b.Measures) == 0 {
			return syntax("A %s needs a measure.", show.Show)
		}
		for _, m := range slices.Clone(b.Measures) {
			if !m.Hidden && m.Show == "" {
				b.compared(m.Name, show.Show)
			}
		}
		b.asked = nil
	}
	for i, m := range b.Measures {
		if !b.lenient && !slices.Contains(b.asked, m.Name) && slices.ContainsFunc(b.Measures, func(o catalog.Measure) bool { return o.Of == m.Name }) {
			b.Measures[i].Hidden = true
		}
	}
	return nil
}

// settleComparison groups "compare East and West" by region, and "2024 vs 2025" by year, rather than adding them up.
func (b *builder) settleComparison() error {
	for _, f := range b.Filters {
		if !b.comparing || f.Op != "in" || len(f.Values) < 2 {
			continue
		}
		at := slices.IndexFunc(b.fields, func(o *field) bool { return o.table == f.Table && o.name == f.Field })
		if at >= 0 && !b.fields[at].typ.IsTemporal() {
			b.dimension(b.fields[at], "")
			continue
		}
		grain := grainOf(string(f.Values[0]))
		if slices.ContainsFunc(f.Values, func(v catalog.Scalar) bool { return grainOf(string(v)) != grain }) {
			return syntax("Only periods of one length can be compared: years, quarters, months or days.")
		}
		if !slices.ContainsFunc(b.Dimensions, func(d catalog.Dimension) bool { return d.Grain != "" }) {
			b.timeWord = cmp.Or(b.timeWord, f.Field)
			b.grain(grain)
		}
	}
	return nil
}

// timeColumn finds the date that grains and periods are about: the one that is named, or the measured table's only one.
func (b *builder) timeColumn() (*field, error) {
	dates := slices.DeleteFunc(slices.Clone(b.fields), func(f *field) bool { return !f.typ.IsTemporal() })
	for _, fits := range []func(*field) bool{
		func(f *field) bool { return f == b.chosenTime },
		func(f *field) bool {
			return slices.ContainsFunc(b.Dimensions, func(d catalog.Dimension) bool { return d.Table == f.table && d.Field == f.name })
		},
		func(f *field) bool {
			return slices.ContainsFunc(b.Filters, func(o catalog.Filter) bool { return o.Table == f.table && o.Field == f.name && o.Values != nil })
		},
		func(f *field) bool { return f.table == b.Table },
		func(*field) bool { return true },
	} {
		if found := slices.DeleteFunc(slices.Clone(dates), func(f *field) bool { return !fits(f) }); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			b.open = engine.Map(found, func(f *field) sense { return sense{kind: kindField, field: f} })
			return nil, errWhichTime
		}
	}
	return nil, syntax("%q needs a date column, and there is none.", b.timeWord)
}

func (b *builder) settleTime() error {
	grows := slices.ContainsFunc(b.Measures, func(m catalog.Measure) bool { return m.Show == "growth" })
	if b.timeWord == "" && !grows {
		return nil
	}
	b.timeWord = cmp.Or(b.timeWord, b.Locale.Spell("growth"))
	date, err := b.timeColumn()
	if err != nil {
		return err
	}
	periods := 0
	for i, f := range b.Filters {
		if f.Field == "" {
			b.Filters[i].Table, b.Filters[i].Field = date.table, date.name
		}
		if b.Filters[i].Table == date.table && b.Filters[i].Field == date.name && (f.Op == "in" || f.Op == "between") {
			periods++
		}
	}
	if periods > 1 {
		return syntax("The search names two periods. Name one range, and group it by month or year.")
	}
	shift := catalog.Shift{Table: date.table, Field: date.name, Grain: map[string]string{"yoy": "year", "mom": "month"}[b.since]}
	grained := func(d catalog.Dimension) bool { return d.Grain != "" }
	if shift.Grain != "" && periods == 0 && !slices.ContainsFunc(b.Dimensions, grained) {
		b.grain(shift.Grain)
	}
	// In "monthly order_date", the date only says which column is meant.
	if slices.ContainsFunc(b.Dimensions, grained) {
		if at := slices.IndexFunc(b.Dimensions, func(d catalog.Dimension) bool { return d.Table == date.table && d.Field == date.name }); at >= 0 {
			b.rename(b.Dimensions[at].Name, b.Dimensions[slices.IndexFunc(b.Dimensions, grained)].Name)
			b.Dimensions = slices.Delete(b.Dimensions, at, at+1)
		}
	}
	for i, d := range b.Dimensions {
		if grained(d) {
			b.Dimensions[i].Table, b.Dimensions[i].Field = date.table, date.name
		}
		// The days of a DATE are the column itself.
		if d.Grain == "day" && date.typ.Kind == sql.Date && !grows {
			b.Dimensions[i].Name = ""
			name := b.unique(date.name)
			b.rename(d.Name, name)
			b.Dimensions[i].Grain, b.Dimensions[i].Name = "", name
		}
	}
	for i, m := range b.Measures {
		if m.Show == "growth" {
			b.Measures[i].Since = &shift
		}
	}
	return nil
}

func (b *builder) rename(from, to string) {
	for i := range b.Order {
		if b.Order[i].Field == from {
			b.Order[i].Field = to
		}
	}
	if at := slices.Index(b.each, from); at >= 0 {
		b.each[at] = to
	}
}

func (b *builder) settleGroups() error {
	if b.Top != nil {
		if b.Top.Per = b.each; len(b.Dimensions) <= len(b.each) || len(b.Measures) == 0 {
			return syntax("A top or bottom N needs something to rank and a measure to rank it by, as in: top 3 product by sales.")
		}
	}
	for i, m := range b.Measures {
		if m.Show == "share" && len(b.each) < len(b.Dimensions) {
			b.Measures[i].Within = b.each
		}
	}
	return nil
}
