package grid

import (
	"math"
	"slices"

	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/rows/sql"
)

// maxLevels is the deepest hierarchy that is looked for, as country, state, county, town and ward.
const maxLevels = 5

// noteNestedTotals tells where rows without a telling label are totals of others, as a country is of its regions.
// They are kept, since nothing says which level is wanted. It looks at the first rows, and at each column's sum.
func (t *Table) noteNestedTotals() {
	rows := slices.DeleteFunc(t.head, func(row Row) bool {
		return row.Number < t.first || row.Number > t.last || !t.isData(&row) || slices.Contains(t.totals, row.Number)
	})
	if len(rows) < 3 || !slices.Contains(t.classes, cell.Text) || t.hasTotalNotice {
		return
	}
	for _, column := range t.Columns {
		if kind := column.Reading.Kind; kind != sql.BigInt && kind != sql.Decimal {
			continue
		}
		values := make([]float64, len(rows))
		for i := range rows {
			values[i] = column.Reading.Amount(rows[i].at(column.Index))
		}
		top := rows[0].Number
		isNested := leadsHierarchy(values, column.Reading.Sum, t.rows)
		if !isNested && len(rows) == t.rows {
			slices.Reverse(values)
			top, isNested = rows[len(rows)-1].Number, leadsHierarchy(values, column.Reading.Sum, t.rows)
		}
		if isNested {
			t.sheet.decide("grid/nested_totals", top, cell.Plain(column.Header))
			return
		}
	}
}

// leadsHierarchy reports whether the first value is the total of others. Two small numbers add up to a third by
// chance, so that takes more evidence: another such total, or a column whose sum is a multiple of the first value.
func leadsHierarchy(values []float64, sum float64, count int) bool {
	const smallest, large = 20, 1000
	first := values[0]
	if first < smallest || slices.Min(values) < 0 {
		return false
	}
	parts := partsOfFirst(values)
	isRepeated := parts > 0 && parts+1 < len(values) && partsOfFirst(values[parts+1:]) > 0
	if isRepeated || first <= slices.Max(values[1:]) {
		return isRepeated
	}
	// Each level of a hierarchy adds up to its top once.
	levels := math.Round(sum / first)
	isMultiple := 2 <= levels && levels <= maxLevels && count >= 2*int(levels) && areEqual(sum, levels*first)
	return isMultiple || parts > 2 || parts == 2 && first >= large
}

// partsOfFirst counts the values after the first that add up to it, or returns 0 if no two or more do.
func partsOfFirst(values []float64) int {
	sum := 0.0
	for i, value := range values[1:] {
		sum += value
		if areEqual(sum, values[0]) && value > 0 && !areEqual(value, sum) {
			return i + 1
		}
	}
	return 0
}

func areEqual(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }
