package keyword

import (
	"slices"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// settleShares finds what a share tells apart:
// the groups or, as in "share of online sales", the rows that pass a filter.
func (b *builder) settleShares() error {
	if !b.hasMeasure(isShare) {
		return nil
	}
	parts := b.shareParts()
	if parts == nil {
		return syntax("keyword/share_needs_part", b.shareWord)
	}
	chosen, err := b.choose(b.shareWord, parts...)
	if err != nil {
		return err
	}
	if chosen.kind == kindValue {
		return b.shareOfRows(chosen.field)
	}
	for i, m := range b.Measures {
		if isShare(m) && b.groupsWithinEach() {
			b.Measures[i].Within = b.each
		}
	}
	return nil
}

// groupsWithinEach reports whether there is a dimension besides those after "each".
func (b *builder) groupsWithinEach() bool { return len(b.each) < len(b.Dimensions) }

// shareParts lists what a share can be of: the values of each filtered column, and the groups.
// A filter on time is one only where there is nothing else.
func (b *builder) shareParts() []sense {
	var parts, period []sense
	// A share that stands by its measure, as in "share of sales by region, done", is plainly one of the groups.
	mayBeOfRows := len(b.Dimensions) == 0 || slices.Contains(b.pendingShows, kwShare)
	if mayBeOfRows {
		for _, filter := range b.Filters {
			part := sense{kind: kindValue, field: b.filteredBy(filter)}
			if part.field == nil {
				continue // it is on each measure's own time
			}
			if part.field.typ.IsTemporal() {
				period = []sense{part}
			} else if !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	if len(b.Dimensions) > 0 && (b.groupsWithinEach() || parts == nil) {
		parts = append(parts, keywordSense(kwBy))
	}
	if parts == nil {
		return period
	}
	return parts
}

// shareOfRows moves the filters on a column from the query to its measures,
// and divides each share by a hidden copy of its measure that lacks them.
func (b *builder) shareOfRows(column *field) error {
	var moved []catalog.Filter
	for _, filter := range b.Filters {
		if column.isTestedBy(filter) {
			moved = append(moved, filter)
		}
	}
	b.Filters = slices.DeleteFunc(b.Filters, column.isTestedBy)
	var wholes []catalog.Measure
	for i, m := range b.Measures {
		switch {
		case m.Formula != "" || isGrowth(m):
			return syntax("keyword/share_beside_formula")
		case isShare(m):
			part, whole := sql.QuoteName(m.Of), sql.QuoteName(internalName(m.Of))
			b.Measures[i] = catalog.Measure{Name: m.Name, Formula: "COALESCE(" + part + ", 0) / " + whole}
		default:
			b.Measures[i].Filters = moved
			m.Name = internalName(m.Name)
			m.Hidden = true
			wholes = append(wholes, m)
		}
	}
	b.Measures = append(wholes, b.Measures...)
	return nil
}
