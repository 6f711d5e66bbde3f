package doctable

import (
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine"
)

// warnOfUnlabelledSums names the rows whose figures are all the sums of the rows just above or just below them,
// as a ministry's are of its departments'.
func (g *grid) warnOfUnlabelledSums() {
	// Each row is tried against so many neighbours. A longer table is data rather than a statement.
	const reach, longest = 30, 1000
	var numeric []int
	for i, column := range g.columns {
		if column.numeric {
			numeric = append(numeric, i)
		}
	}
	if len(numeric) == 0 || len(g.rows) > longest {
		return
	}
	for r, row := range g.rows {
		above := slices.Clone(g.rows[max(r-reach, 0):r])
		slices.Reverse(above)
		texts := engine.Map(row, func(v value) string { return v.text })
		isNamed := slices.ContainsFunc(texts, summaryWord.MatchString) // and so was warned of already
		if !isNamed && (sumsUp(row, above, numeric) || sumsUp(row, g.rows[r+1:min(r+1+reach, len(g.rows))], numeric)) {
			g.warn("POSSIBLE_SUMMARY_ROW", "doctable/possible_summary_row", strings.Join(texts, " | "))
		}
	}
}

// sumsUp reports whether a row is the sum of the first few others in each of the columns.
func sumsUp(row []value, others [][]value, columns []int) bool {
	// Short numbers add up by chance.
	const fewestDigits = 4
	digits := 0
	for _, c := range columns {
		digits += len(strings.Trim(row[c].text, "0.-"))
	}
	totals := make([]apd.Decimal, len(columns))
	for n, other := range others {
		matches := n > 0 && digits >= fewestDigits
		for i, c := range columns {
			if other[c].number != nil {
				_, _ = exact.Add(&totals[i], &totals[i], other[c].number) // figures are far shorter than the precision
			}
			matches = matches && (row[c].number == nil || row[c].number.Cmp(&totals[i]) == 0)
		}
		if matches {
			return true
		}
	}
	return false
}
