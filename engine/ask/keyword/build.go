package keyword

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// maxOverviewMeasures bounds what a question that names no measure is answered with.
const maxOverviewMeasures = 3

// A builder gathers the typed query. Until it is finished, a dimension or filter without a field is on time.
type builder struct {
	*Vocabulary
	catalog.Query
	lenient bool
	// comparing keeps the values that a filter lists apart.
	comparing bool
	// answers holds the senses that were picked for the doubts of earlier runs, in order.
	answers []sense
	// trends asks for a grain, if none is named.
	trends bool

	timeWord, shareWord, since string
	// named lists tables, each dimensions, asked the measures that were named alone, and absent values that no row has.
	named, each, asked, absent []string
	// subjects are the dimensions that were named for themselves rather than after "by".
	subjects []string
	// things are the tables that were named by what their rows are, as in "orders".
	things   []token
	filtered []*field
	// thresholds are the comparisons of a column that is summed.
	thresholds []token
	cautions   []engine.Warning
	// shows wait for a measure.
	shows []catalog.Measure
}

// A doubtError says that the grammar, rather than a dictionary, gives a word several readings.
type doubtError struct {
	word   string
	senses []sense
}

func (*doubtError) Error() string { return "several readings" }

// choose returns the only sense, or the next answer. Without one, the search is read again for each sense.
func (b *builder) choose(word string, senses ...sense) (chosen sense, err error) {
	switch {
	case len(senses) == 1:
		return senses[0], nil
	case len(b.answers) == 0:
		return chosen, &doubtError{word, senses}
	}
	chosen, b.answers = b.answers[0], b.answers[1:]
	return chosen, nil
}

func (b *builder) fieldAt(table, name string) *field {
	if at := slices.IndexFunc(b.fields, func(f *field) bool { return f.table == table && f.name == name }); at >= 0 {
		return b.fields[at]
	}
	return nil
}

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
	for _, step := range []func() error{b.settleTable, b.settleMeasures, b.settleThresholds, b.settleComparison, b.settleTime, b.settleTop, b.settleShares} {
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
	if b.Table != "" {
		return nil
	}
	tables := b.named
	if tables == nil {
		tables = slices.Concat(engine.Map(b.Dimensions, func(d catalog.Dimension) string { return d.Table }), engine.Map(b.Filters, func(f catalog.Filter) string { return f.Table }))
	}
	if tables = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(tables))), func(name string) bool { return name == "" }); len(tables) == 0 {
		tables = engine.Map(b.Tables, func(t access.Table) string { return t.Name })
	}
	if len(tables) > 1 && (b.lenient || len(b.Measures) > 0) {
		chosen, err := b.choose(b.Locale.Spell("count"), engine.Map(tables, func(name string) sense { return sense{kind: kindTable, value: name} })...)
		b.Table = chosen.value
		return err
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
	// Of "orders per month" or "the share of orders", their number is what is asked first.
	counts := len(b.Measures) == 0 && slices.ContainsFunc(b.things, func(t token) bool { return t.value == b.Table }) && (b.lenient && (b.Top == nil || b.subjects != nil) || b.shows != nil)
	if counts {
		b.count(b.Table, nil, "count")
	}
	if (len(b.Measures) == 0 || counts && b.shows == nil && b.Top == nil) && b.lenient {
		for _, f := range b.fields {
			if f.table == b.Table && f.isColumn() && f.measures() && len(b.Measures) < maxOverviewMeasures {
				b.measure(f, "")
			}
		}
		if b.Top != nil && len(b.Measures) > 1 {
			return syntax("keyword/question_does_not", engine.QuoteList(engine.Map(b.Measures, func(m catalog.Measure) string { return m.Name }), " or "))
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
			return syntax("keyword/needs_measure", show.Show)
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
		if !b.comparing || f.Op != catalog.OpIn || len(f.Values) < 2 {
			continue
		}
		if column := b.fieldAt(f.Table, f.Field); column != nil && !column.typ.IsTemporal() {
			b.dimension(column, "")
		} else if !slices.ContainsFunc(b.Dimensions, grained) {
			b.timeWord = cmp.Or(b.timeWord, f.Field)
			b.grain(grainOf(string(f.Values[0])))
		}
	}
	return nil
}

// settleThresholds asks whether "regions with sales over 100" is about each row or about a region's sum.
func (b *builder) settleThresholds() error {
	for _, op := range b.thresholds {
		at := slices.IndexFunc(b.Filters, func(f catalog.Filter) bool { return f.Table == op.field.table && f.Field == op.field.name })
		if !b.lenient || len(b.subjects) == 0 || b.Top != nil || at < 0 {
			continue
		}
		chosen, err := b.choose(op.text, sense{kind: kindField, field: op.field}, sense{kind: kindKeyword, value: "sum"})
		if err != nil {
			return err
		}
		if filter := b.Filters[at]; chosen.is("sum") {
			filter.Table, filter.Field = "", b.measure(op.field, "")
			b.Filters, b.Having = slices.Delete(b.Filters, at, at+1), append(b.Having, filter)
		}
	}
	return nil
}

// settleTop ranks the subjects within each of the other groups, as in "top 3 product per region".
func (b *builder) settleTop() error {
	if b.Top == nil {
		return nil
	}
	measured := func(t token) bool {
		return slices.ContainsFunc(b.Measures, func(m catalog.Measure) bool { return m.Aggregate == "count" && m.Table == t.value })
	}
	if at := slices.IndexFunc(b.things, func(t token) bool { return !measured(t) }); at >= 0 && len(b.Dimensions) == len(b.each) {
		b.subjects = []string{b.dimension(b.things[at].field, "")}
	}
	for _, d := range b.Dimensions {
		if slices.Contains(b.each, d.Name) || len(b.subjects) > 0 && !slices.Contains(b.subjects, d.Name) {
			b.Top.Per = append(b.Top.Per, d.Name)
		}
	}
	if len(b.Dimensions) == len(b.Top.Per) || len(b.Measures) == 0 {
		return syntax("keyword/top_bottom_n")
	}
	return nil
}
