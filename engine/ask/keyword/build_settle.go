package keyword

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// maxOverviewMeasures bounds what a question that names no measure is answered with.
const maxOverviewMeasures = 3

// finish settles what the clauses left unsaid. Each step relies on those before it.
func (b *builder) finish() error {
	steps := []func() error{
		b.settleTable,
		b.settleMeasures,
		b.settleShows,
		b.settleThresholds,
		b.settleComparison,
		b.settleWhoseFigure,
		b.settleTime,
		b.settleTop,
		b.settleShares,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// settleTable finds whose rows are counted where no measure says so.
func (b *builder) settleTable() error {
	for _, m := range b.Measures {
		b.Table = cmp.Or(b.Table, m.Table)
	}
	if b.Table != "" {
		return nil
	}
	tables := b.mentionedTables()
	if len(tables) == 0 {
		tables = engine.Map(b.Tables, func(t access.Table) string { return t.Name })
	}
	// A search for nothing but a column's values counts no rows, so any table will do.
	countsRows := b.lenient || len(b.Measures) > 0
	if !countsRows {
		tables = tables[:1]
	}
	senses := engine.Map(tables, func(name string) sense { return sense{kind: kindTable, value: name} })
	chosen, err := b.choose(b.Locale.spell(kwCount), senses...)
	b.Table = chosen.value
	return err
}

// mentionedTables lists the tables that were named or, if none was, those of the dimensions and filters.
func (b *builder) mentionedTables() []string {
	tables := engine.Map(b.named, func(t token) string { return t.value })
	if len(tables) == 0 {
		for _, d := range b.Dimensions {
			tables = append(tables, d.Table)
		}
		for _, f := range b.Filters {
			tables = append(tables, f.Table)
		}
	}
	tables = slices.DeleteFunc(tables, func(name string) bool { return name == "" })
	slices.Sort(tables)
	return slices.Compact(tables)
}

// settleMeasures finds something to measure where nothing was named. It takes the first of these that there is:
//
//  1. The numeric columns that are compared, as in "sales over 100".
//  2. The number of the things that are named, as in "orders per month" or "the share of orders".
//  3. For a question, the table's first numeric columns. Those come after a number of things too.
//  4. The number of rows, unless a search asks only for the values of its dimensions.
func (b *builder) settleMeasures() error {
	if len(b.Measures) > 0 || b.listsNumbers() {
		return nil
	}
	for _, f := range b.filtered {
		if f.measures() {
			b.measure(f, "")
		}
	}
	if len(b.Measures) > 0 {
		return nil
	}
	if b.asksHowMany() {
		b.countRows(b.Table)
		if b.pendingShows != nil || b.Top != nil {
			return nil
		}
	}
	if b.lenient {
		if err := b.addOverview(); err != nil {
			return err
		}
	}
	if len(b.Measures) == 0 && (b.lenient || len(b.Dimensions) == 0) {
		b.countRows(b.Table)
	}
	return nil
}

// listsNumbers reports whether a number that has no aggregate is named for itself, and so is the answer.
func (b *builder) listsNumbers() bool {
	return slices.ContainsFunc(b.Dimensions, func(d catalog.Dimension) bool {
		isListed := func(f *field) bool { return f.isListed && f.isGroupedBy(d) }
		return slices.Contains(b.subjects, d.Name) && slices.ContainsFunc(b.fields, isListed)
	})
}

// asksHowMany reports whether things are named for their number. In "top 3 orders" they are what is ranked.
func (b *builder) asksHowMany() bool {
	namesThings := slices.ContainsFunc(b.things, func(t token) bool { return t.value == b.Table })
	ranksThem := b.Top != nil && b.subjects == nil
	return namesThings && (b.lenient && !ranksThem || b.pendingShows != nil)
}

func (b *builder) addOverview() error {
	for _, f := range b.fields {
		if f.table == b.Table && f.isColumn() && f.measures() && len(b.Measures) < maxOverviewMeasures {
			b.measure(f, "")
		}
	}
	if b.Top != nil && len(b.Measures) > 1 {
		names := engine.Map(b.Measures, func(m catalog.Measure) string { return m.Name })
		return syntax("keyword/top_needs_measure", message.Either(message.Quoted(names)))
	}
	return nil
}

var showNames = map[keywordID]phrase.ID{kwGrowth: "keyword/growth", kwShare: "keyword/share"}

// settleShows takes each growth or share that stood by no measure of every measure.
// A search then shows a measure beside its growth or share only if it was also named by itself.
func (b *builder) settleShows() error {
	grows := b.hasMeasure(isGrowth) || slices.Contains(b.pendingShows, kwGrowth)
	if b.since != "" && !grows {
		b.showLater(kwGrowth)
	}
	for _, show := range b.pendingShows {
		if len(b.Measures) == 0 {
			return syntax("keyword/needs_measure", phrase.Of(showNames[show]))
		}
		for _, m := range slices.Clone(b.Measures) {
			if !m.Hidden && m.Show == "" {
				b.compared(m.Name, show)
			}
		}
		b.asked = nil
	}
	if b.lenient {
		return nil
	}
	for i, m := range b.Measures {
		isCompared := b.hasMeasure(func(other catalog.Measure) bool { return other.Of == m.Name })
		if isCompared && !slices.Contains(b.asked, m.Name) {
			b.Measures[i].Hidden = true
		}
	}
	return nil
}

// settleThresholds asks whether the question "regions with sales over 100" is about each row or about a region's sum.
func (b *builder) settleThresholds() error {
	if !b.lenient || len(b.subjects) == 0 || b.Top != nil {
		return nil
	}
	for _, bound := range b.thresholds {
		at := slices.IndexFunc(b.Filters, bound.column.isTestedBy)
		if at < 0 {
			continue
		}
		chosen, err := b.choose(bound.word, sense{kind: kindField, field: bound.column}, keywordSense(kwSum))
		if err != nil {
			return err
		}
		if chosen.is(kwSum) {
			onSum := b.Filters[at]
			onSum.Table = ""
			onSum.Field = b.measure(bound.column, "")
			b.Filters = slices.Delete(b.Filters, at, at+1)
			b.Having = append(b.Having, onSum)
		}
	}
	return nil
}

// settleWhoseFigure has "customers with revenue over 100" test each customer's revenue, and not that of all.
func (b *builder) settleWhoseFigure() error {
	at := slices.IndexFunc(b.Measures, func(m catalog.Measure) bool {
		isTested := slices.ContainsFunc(b.Having, func(f catalog.Filter) bool { return f.Field == m.Name })
		return isTested && (b.lenient || m.Metric != "")
	})
	if at < 0 || len(b.Dimensions) > 0 {
		return nil
	}
	tested := b.Measures[at]
	for _, table := range b.named {
		isItsOwn := table.value == b.tableOf(tested)
		switch {
		case isItsOwn && tested.Aggregate == string(kwCount), isItsOwn && !table.isThing() && !b.counts(table.value):
			continue
		case table.field == nil || b.counts(table.value):
			return syntax("keyword/figure_of_each", tested.Name, table.text)
		}
		b.dimension(table.field)
	}
	// "How many regions have revenue over 100" is not the number of all regions.
	for _, m := range b.Measures {
		countsValues := m.Aggregate == string(kwDistinct) || m.Aggregate == string(kwCount) && m.Field != ""
		if countsValues && m.Name != tested.Name && len(b.Dimensions) == 0 {
			return syntax("keyword/figure_of_each", tested.Name, m.Field)
		}
	}
	return nil
}

// settleComparison groups "compare East and West" by region, and "2024 vs 2025" by year, rather than adding them up.
func (b *builder) settleComparison() error {
	for _, filter := range b.Filters {
		if !b.comparing || filter.Op != catalog.OpIn || len(filter.Values) < 2 {
			continue
		}
		column := b.filteredBy(filter)
		switch {
		case column != nil && !column.typ.IsTemporal():
			b.dimension(column)
		case !b.groupsByTime():
			b.timeWord = cmp.Or(b.timeWord, filter.Field)
			b.timeDimension(grainOf(string(filter.Values[0])))
		}
	}
	return nil
}

// settleTop ranks the subjects within each of the other groups, as in "top 3 product per region".
func (b *builder) settleTop() error {
	if b.Top == nil {
		return nil
	}
	// With no other dimension to rank, things that are named and not counted are ranked themselves.
	uncounted := slices.IndexFunc(b.things, func(t token) bool { return !b.counts(t.value) })
	if uncounted >= 0 && len(b.Dimensions) == len(b.each) {
		b.subjects = []string{b.dimension(b.things[uncounted].field)}
	}
	for _, d := range b.Dimensions {
		isRanked := len(b.subjects) == 0 || slices.Contains(b.subjects, d.Name)
		if !isRanked || slices.Contains(b.each, d.Name) {
			b.Top.Per = append(b.Top.Per, d.Name)
		}
	}
	if len(b.Dimensions) == len(b.Top.Per) || len(b.Measures) == 0 {
		return syntax("keyword/top_needs_subject")
	}
	return nil
}

func (b *builder) counts(table string) bool {
	return b.hasMeasure(func(m catalog.Measure) bool { return m.Aggregate == string(kwCount) && m.Table == table })
}
