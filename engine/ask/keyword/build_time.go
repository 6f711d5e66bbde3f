package keyword

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

func grained(d catalog.Dimension) bool { return d.Grain != "" }

// timeColumn finds the date that grains and periods are about: the one that is named, or the measured table's only one.
func (b *builder) timeColumn() (*field, error) {
	dates := slices.DeleteFunc(slices.Clone(b.fields), func(f *field) bool { return !f.typ.IsTemporal() })
	for _, fits := range []func(*field) bool{
		func(f *field) bool {
			return slices.ContainsFunc(b.Dimensions, func(d catalog.Dimension) bool { return d.Table == f.table && d.Field == f.name })
		},
		func(f *field) bool {
			return slices.ContainsFunc(b.Filters, func(o catalog.Filter) bool { return o.Table == f.table && o.Field == f.name && o.Values != nil })
		},
		func(f *field) bool { return f.table == b.Table },
		func(*field) bool { return true },
	} {
		if found := slices.DeleteFunc(slices.Clone(dates), func(f *field) bool { return !fits(f) }); len(found) > 0 {
			chosen, err := b.choose(b.timeWord, engine.Map(found, func(f *field) sense { return sense{kind: kindField, field: f} })...)
			return chosen.field, err
		}
	}
	return nil, syntax("keyword/needs_date_column", b.timeWord)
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
	var periods []catalog.Filter
	for i, f := range b.Filters {
		if f.Field == "" {
			b.Filters[i].Table, b.Filters[i].Field = date.table, date.name
		}
		if b.Filters[i].Table == date.table && b.Filters[i].Field == date.name && (f.Op == catalog.OpIn || f.Op == catalog.OpBetween) {
			periods = append(periods, f)
		}
	}
	if len(periods) > 1 {
		return syntax("keyword/search_names_two")
	}
	shift := catalog.Shift{Table: date.table, Field: date.name, Grain: map[string]string{"yoy": "year", "mom": "month"}[b.since]}
	switch {
	case slices.ContainsFunc(b.Dimensions, grained):
	case b.trends:
		b.grain("month")
	case shift.Grain != "" && periods == nil:
		b.grain(shift.Grain)
	case shift.Grain == "" && periods != nil && periods[0].Op == catalog.OpIn && len(periods[0].Values) == 1:
		shift.Grain = grainOf(string(periods[0].Values[0]))
	case shift.Grain == "" && grows:
		return syntax("keyword/growth_needs_periods", b.Locale.Spell("monthly"), b.Locale.Spell("yoy"))
	}
	running := func(period catalog.Scalar) bool { return string(period) == spelled(b.now, grainOf(string(period))) }
	if grows && periods != nil && periods[0].Op == catalog.OpIn && slices.ContainsFunc(periods[0].Values, running) {
		b.cautions = append(b.cautions, message.Warning("PERIOD_NOT_OVER", "keyword/period_not_over", b.Locale.Spell("ytd")))
	}
	// In "monthly order_date", the date only says which column is meant.
	if slices.ContainsFunc(b.Dimensions, grained) {
		if at := slices.IndexFunc(b.Dimensions, func(d catalog.Dimension) bool { return d.Table == date.table && d.Field == date.name }); at >= 0 {
			b.subjects = slices.DeleteFunc(b.subjects, func(name string) bool { return name == b.Dimensions[at].Name })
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
	for _, names := range [][]string{b.each, b.subjects} {
		if at := slices.Index(names, from); at >= 0 {
			names[at] = to
		}
	}
}
