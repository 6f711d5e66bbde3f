package keyword

import (
	"slices"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

func isShare(m catalog.Measure) bool { return m.Show == "share" }

// settleShares finds what a share tells apart: the groups, or, as in "share of online sales", the rows that pass a filter.
func (b *builder) settleShares() error {
	if !slices.ContainsFunc(b.Measures, isShare) {
		return nil
	}
	var parts, periods []sense
	grouped := len(b.each) < len(b.Dimensions)
	// A share that stands by its measure, as in "share of sales by region, done", is plainly one of the groups.
	for i := 0; i < len(b.Filters) && (len(b.Dimensions) == 0 || slices.ContainsFunc(b.shows, isShare)); i++ {
		part := sense{kind: kindValue, field: b.fieldAt(b.Filters[i].Table, b.Filters[i].Field)}
		if part.field.typ.IsTemporal() {
			periods = []sense{part}
		} else if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(b.Dimensions) > 0 && (grouped || parts == nil) {
		parts = append(parts, sense{kind: kindKeyword, value: "by"})
	}
	if parts == nil {
		parts = periods
	}
	if parts == nil {
		return syntax("keyword/needs_column_group", b.shareWord)
	}
	chosen, err := b.choose(b.shareWord, parts...)
	if err != nil {
		return err
	}
	if chosen.kind == kindValue {
		return b.shareOfRows(chosen.field)
	}
	for i, m := range b.Measures {
		if isShare(m) && grouped {
			b.Measures[i].Within = b.each
		}
	}
	return nil
}

// shareOfRows moves the filters on a column from the query to its measures, and divides each share by the measure without them.
func (b *builder) shareOfRows(column *field) error {
	on := func(f catalog.Filter) bool { return f.Table == column.table && f.Field == column.name }
	part := slices.DeleteFunc(slices.Clone(b.Filters), func(f catalog.Filter) bool { return !on(f) })
	b.Filters = slices.DeleteFunc(b.Filters, on)
	var wholes []catalog.Measure
	for i, m := range b.Measures {
		switch {
		case m.Formula != "" || m.Show == "growth":
			return syntax("keyword/share_value_taken")
		case isShare(m):
			b.Measures[i] = catalog.Measure{Name: m.Name, Formula: "COALESCE(" + sql.QuoteName(m.Of) + ", 0) / " + sql.QuoteName(" "+m.Of)}
		default:
			b.Measures[i].Filters = part
			m.Name, m.Hidden = " "+m.Name, true
			wholes = append(wholes, m)
		}
	}
	b.Measures = append(wholes, b.Measures...)
	return nil
}
