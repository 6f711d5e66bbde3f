package keyword

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// WarnPeriodNotOver says that a growth compares a period that is still running with a whole one.
const WarnPeriodNotOver engine.Code = "PERIOD_NOT_OVER"

// lookBack gives the grain that a keyword looks back by. Period over period has none of its own.
var lookBack = map[keywordID]grain{kwYearOverYear: grainYear, kwMonthOverMonth: grainMonth}

func hasGrain(d catalog.Dimension) bool { return d.Grain != "" }

func (b *builder) groupsByTime() bool { return slices.ContainsFunc(b.Dimensions, hasGrain) }

// settleTime ties all that speaks of time to one date column:
//
//  1. Find the column.
//  2. Put the filters that named no column on it. At most one of its filters may name a period.
//  3. Find the grain, and how far back a growth looks.
//  4. Put the grains on it.
func (b *builder) settleTime() error {
	grows := b.hasMeasure(isGrowth)
	if b.timeWord == "" && !grows {
		return nil
	}
	b.timeWord = cmp.Or(b.timeWord, b.Locale.spell(kwGrowth))
	date, err := b.timeColumn()
	if err != nil {
		return err
	}
	period, err := b.filterOn(date)
	if err != nil {
		return err
	}
	back, err := b.settleGrain(period, grows)
	if err != nil {
		return err
	}
	if grows && b.isRunning(period) {
		caution := message.Warning(WarnPeriodNotOver, "keyword/period_not_over", b.Locale.spell(kwYearToDate))
		b.cautions = append(b.cautions, caution)
	}
	b.groupOn(date, grows)
	for i, m := range b.Measures {
		if isGrowth(m) {
			b.Measures[i].Since = &catalog.Shift{Table: date.table, Field: date.name, Grain: string(back)}
		}
	}
	return nil
}

// timeColumn finds the date that grains and periods are about. It prefers one that is grouped by, then one that is
// compared, then the model's default date, then one of the measured table, and asks if several are as good.
func (b *builder) timeColumn() (*field, error) {
	isGrouped := func(f *field) bool { return slices.ContainsFunc(b.Dimensions, f.isGroupedBy) }
	isMeasured := func(f *field) bool { return f.table == b.Table }
	anyDate := func(*field) bool { return true }
	doubt := doubtError{word: b.timeWord, senses: b.datesOf(isGrouped, b.comparesWithValues)}
	if doubt.senses == nil {
		doubt.senses = b.datesOf(isMeasured, anyDate)
		if date := b.defaultDate(); date != nil {
			doubt.usual = &sense{kind: kindField, field: date}
			if !slices.ContainsFunc(doubt.senses, func(s sense) bool { return s.id() == doubt.usual.id() }) {
				doubt.senses = append(doubt.senses, *doubt.usual)
			}
		}
	}
	if doubt.senses == nil {
		return nil, syntax("keyword/no_date_column", b.timeWord)
	}
	chosen, err := b.decide(doubt)
	return chosen.field, err
}

// datesOf lists the dates that pass the first test that any does.
func (b *builder) datesOf(tests ...func(*field) bool) (dates []sense) {
	for i := 0; dates == nil && i < len(tests); i++ {
		for _, f := range b.fields {
			if f.typ.IsTemporal() && tests[i](f) {
				dates = append(dates, sense{kind: kindField, field: f})
			}
		}
	}
	return dates
}

// ownTime stands for each measure's own default date.
var ownTime = &field{name: catalog.OwnTime, typ: sql.Type{Kind: sql.DateTime}}

// defaultDate is that of the query's table. Where metrics are asked for, each keeps its own.
// It is nil if there is none.
func (b *builder) defaultDate() *field {
	var dates []*meaning.Column
	hasMetric := false
	for _, m := range b.Measures {
		if metric, err := b.Model.Metric(m.Metric); err == nil {
			hasMetric = true
			dates = append(dates, engine.Map(metric.Aggregates, func(a *meaning.Aggregate) *meaning.Column {
				return a.Time
			})...)
		} else if m.Aggregate != "" {
			dates = append(dates, b.Model.Table(cmp.Or(m.Table, b.Table)).Time)
		}
	}
	if !hasMetric {
		dates = []*meaning.Column{b.Model.Table(b.Table).Time}
	}
	dates = slices.Compact(dates)
	switch {
	case slices.Contains(dates, nil):
		return nil
	case len(dates) > 1:
		return ownTime
	}
	if at := slices.IndexFunc(b.fields, func(f *field) bool { return f.is(dates[0]) && f.isColumn() }); at >= 0 {
		return b.fields[at]
	}
	return &field{table: dates[0].Table.Name, name: dates[0].Name, typ: dates[0].Type}
}

func (b *builder) comparesWithValues(f *field) bool {
	return slices.ContainsFunc(b.Filters, func(filter catalog.Filter) bool {
		return f.isTestedBy(filter) && filter.Values != nil
	})
}

// filterOn puts the filters without a column on the date. It returns the date's filter that names a period, or nil.
func (b *builder) filterOn(date *field) (period *catalog.Filter, err error) {
	for i := range b.Filters {
		filter := &b.Filters[i]
		if filter.Field == "" {
			filter.Table, filter.Field = date.table, date.name
		}
		if !date.isTestedBy(*filter) || filter.Op != catalog.OpIn && filter.Op != catalog.OpBetween {
			continue
		}
		if period != nil {
			return nil, syntax("keyword/two_periods")
		}
		period = filter
	}
	return period, nil
}

// settleGrain groups by time where a trend or a growth needs that, and returns the grain that a growth looks back by.
// None means that of the groups.
func (b *builder) settleGrain(period *catalog.Filter, grows bool) (grain, error) {
	back := lookBack[b.since]
	isOnePeriod := period != nil && period.Op == catalog.OpIn && len(period.Values) == 1
	switch {
	case b.groupsByTime():
	case b.trends:
		b.timeDimension(grainMonth)
	case back != "" && period == nil:
		b.timeDimension(back)
	case back == "" && isOnePeriod:
		return grainOf(string(period.Values[0])), nil
	case back == "" && grows:
		return "", syntax("keyword/growth_needs_periods", b.Locale.spell(kwMonthly), b.Locale.spell(kwYearOverYear))
	}
	return back, nil
}

// isRunning reports whether a filter, which may be nil, lists a period that holds today.
func (b *builder) isRunning(period *catalog.Filter) bool {
	holdsToday := func(value catalog.Scalar) bool { return string(value) == spelled(b.now, grainOf(string(value))) }
	return period != nil && period.Op == catalog.OpIn && slices.ContainsFunc(period.Values, holdsToday)
}

// groupOn puts the grains on the date.
func (b *builder) groupOn(date *field, grows bool) {
	// In "monthly order_date", the date only says which column is meant.
	named, grained := slices.IndexFunc(b.Dimensions, date.isGroupedBy), slices.IndexFunc(b.Dimensions, hasGrain)
	if named >= 0 && grained >= 0 {
		dropped := b.Dimensions[named].Name
		b.subjects = slices.DeleteFunc(b.subjects, func(name string) bool { return name == dropped })
		b.rename(dropped, b.Dimensions[grained].Name)
		b.Dimensions = slices.Delete(b.Dimensions, named, named+1)
	}
	for i := range b.Dimensions {
		d := &b.Dimensions[i]
		if hasGrain(*d) {
			d.Table, d.Field = date.table, date.name
		}
		// The days of a DATE are the column itself, and go by its name.
		if grain(d.Grain) == grainDay && date.typ.Kind == sql.Date && !grows {
			old := d.Name
			d.Grain, d.Name = "", "" // so that its own name is free
			d.Name = b.unique(date.name)
			b.rename(old, d.Name)
		}
	}
}

// rename follows a dimension's new name wherever the old one was noted.
func (b *builder) rename(from, to string) {
	for i := range b.Order {
		if b.Order[i].Field == from {
			b.Order[i].Field = to
		}
	}
	for _, names := range [][]string{b.each, b.subjects} {
		if at := slices.Index(names, from); at >= 0 {
			names[at] = to
		}
	}
}
