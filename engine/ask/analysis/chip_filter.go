package analysis

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

// filters gives a chip for each filter with its alternatives.
func (c chipping) filters() (chips []Chip) {
	all := c.q.Filters
	for from, to := 0, 1; from < len(all); from, to = to, to+1 {
		for to < len(all) && all[to].Or {
			to++
		}
		own := all[from:to]
		say := func(p sentence.Parts) string { return p.Condition(own, nil) }
		chip := c.chip(ChipFilter, say, func(values []string) catalog.Query {
			q := c.q
			q.Filters = slices.Concat(all[:from], withValues(own[0], values), all[to:])
			return q
		})
		chip.topics = []string{"value:" + own[0].Table + "." + own[0].Field}
		if len(own) == 1 && own[0].Whose == "" && own[0].Than == "" {
			c.offerValues(&chip, own[0])
		}
		chips = append(chips, chip)
	}
	return chips
}

// withValues returns a filter with other values, or no filter for none.
func withValues(f catalog.Filter, values []string) []catalog.Filter {
	if len(values) == 0 {
		return nil
	}
	switch operator, _, _ := f.Test(); operator.Op {
	case catalog.OpEqual, catalog.OpBetween:
		f.Op = catalog.OpIn
	case catalog.OpNotEqual:
		f.Op = catalog.OpNotIn
	}
	f.Value, f.Values = nil, engine.Map(values, func(value string) catalog.Scalar { return catalog.Scalar(value) })
	return []catalog.Filter{f}
}

// offerValues lets a chip take other values for its filter: periods, values of the column, or a number.
func (c chipping) offerValues(chip *Chip, f catalog.Filter) {
	operator, scalars, _ := f.Test()
	chosen := engine.Map(scalars, func(value catalog.Scalar) string { return string(value) })
	column := c.column(f.Table, f.Field)
	isList := operator.Values == catalog.ValueList ||
		operator.Op == catalog.OpEqual || operator.Op == catalog.OpNotEqual
	switch {
	case operator.Values == 0:
	case f.Field == catalog.OwnTime || column != nil && column.Type.IsTemporal():
		chip.Typed, chip.topics = typedPeriod, []string{"period:"}
		chip.Options = optionsOf(dashboard.Presets, c.words.Periods(dashboard.Presets), chosen)
	case column == nil || operator.Op == catalog.OpBetween:
	case column.Type.IsNumeric():
		chip.Typed, chip.topics = typedNumber, append(chip.topics, "column:"+column.Path())
	case isList && c.Values[column].Len() > 0:
		listed := c.Values[column].All()
		if len(listed) > query.MaxRows {
			chip.Typed, listed = typedValue, listed[:query.MaxRows]
		}
		listed = slices.DeleteFunc(listed, func(value string) bool { return slices.Contains(chosen, value) })
		listed = slices.Concat(chosen, listed)
		chip.TakesSeveral, chip.column, chip.Options = true, column, optionsOf(listed, listed, chosen)
	default:
		chip.Typed = typedValue
	}
}

// links gives a chip for each link that the rows must have or lack. It can only be cleared.
func (c chipping) links() (chips []Chip) {
	for at, has := range c.q.Has {
		say := func(p sentence.Parts) string { return p.Condition(nil, []catalog.Has{has}) }
		chip := c.chip(ChipFilter, say, func([]string) catalog.Query {
			q := c.q
			q.Has = slices.Concat(q.Has[:at], q.Has[at+1:])
			return q
		})
		chip.topics = []string{"table:" + has.Table}
		chips = append(chips, chip)
	}
	return chips
}

// thresholds gives a chip for each test of an output. Leaving out what belongs to nothing goes without saying.
func (c chipping) thresholds() (chips []Chip) {
	for at, f := range c.q.Having {
		if f.Op == catalog.OpNotNull {
			continue
		}
		say := func(p sentence.Parts) string { return p.Threshold(f) }
		chip := c.chip(ChipFilter, say, func(values []string) catalog.Query {
			q := c.q
			q.Having = slices.Concat(q.Having[:at], withValues(f, values), q.Having[at+1:])
			return q
		})
		if operator, values, _ := f.Test(); operator.Values == 1 && len(values) == 1 {
			chip.Typed, chip.topics = typedNumber, []string{"number:" + string(values[0])}
		}
		chips = append(chips, chip)
	}
	return chips
}

// additions offers a filter on the time and on each category that has none, and another group.
func (c chipping) additions() (chips []Chip) {
	isOnTime := func(f catalog.Filter) bool {
		column := c.column(f.Table, f.Field)
		return f.Field == catalog.OwnTime || column != nil && column.Type.IsTemporal()
	}
	present := filtersOf(c.q)
	var open []catalog.Filter
	if !slices.ContainsFunc(present, isOnTime) {
		open = append(open, catalog.Filter{Field: catalog.OwnTime, Op: catalog.OpIn})
	}
	for _, column := range c.categories() {
		if !slices.ContainsFunc(present, func(f catalog.Filter) bool { return c.column(f.Table, f.Field) == column }) {
			open = append(open, catalog.Filter{Table: column.Table.Name, Field: column.Name, Op: catalog.OpIn})
		}
	}
	for _, f := range open {
		say := func(p sentence.Parts) string { return p.Field(f.Table, f.Field) }
		chip := c.chip(ChipAddFilter, say, func(values []string) catalog.Query {
			q := c.q
			q.Filters = slices.Concat(q.Filters, withValues(f, values))
			return q
		})
		c.offerValues(&chip, f)
		chip.ID = ChipAddFilter + ":" + f.Table + "." + f.Field
		chips = append(chips, chip)
	}
	if len(c.q.ShownMeasures()) > 0 {
		chips = append(chips, c.groupChip(ChipAddGroup, func(sentence.Parts) string { return "" }, nil))
	}
	return chips
}
