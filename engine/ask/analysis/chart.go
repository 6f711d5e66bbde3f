package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/store/catalog"
)

// Beyond these, a chart is harder to read than its table.
const (
	maxBars   = 40
	maxSeries = 8
)

// visualize fits a chart to each measure of a branch, and adds a table if the branch has groups.
func visualize(b Branch, words sentence.Writer) (found []Visualization) {
	q := b.Reading.Query
	shape, groups := shapeOf(b), dimensionsOf(q)
	for i, measure := range q.ShownMeasures() {
		chart := shape.chartFor(len(groups)+i, isShareOfWhole(q, measure))
		if chart == "" {
			continue
		}
		found = append(found, Visualization{
			BranchID: b.ID, Chart: chart, Title: words.Title(q, measure),
			Dimensions: shape.axes, Measures: []string{measure.Name},
		})
	}
	if len(groups) > 0 {
		measures := engine.Map(q.ShownMeasures(), func(m catalog.Measure) string { return m.Name })
		found = append(found, Visualization{
			BranchID: b.ID, Chart: "table", Title: b.Title, Dimensions: groups, Measures: measures,
		})
	}
	return found
}

func dimensionsOf(q catalog.Query) []string {
	return engine.Map(q.ShownDimensions(), func(d catalog.Dimension) string { return d.Name })
}

// A resultShape is what decides how a result is drawn.
type resultShape struct {
	*engine.TableResult
	// axes are the dimensions. Of two, the first runs along the chart and the second makes its series.
	axes     []string
	series   int
	overTime bool
}

func shapeOf(b Branch) resultShape {
	shape := resultShape{TableResult: b.Result, axes: dimensionsOf(b.Reading.Query)}
	timeAt := slices.IndexFunc(b.Result.Columns[:len(shape.axes)], isDate)
	shape.overTime = timeAt >= 0
	if len(shape.axes) != 2 {
		return shape
	}
	seriesAt := 1
	if timeAt == 1 {
		slices.Reverse(shape.axes)
		seriesAt = 0
	}
	distinct := map[any]bool{}
	for _, row := range b.Result.Rows {
		distinct[row[seriesAt]] = true
	}
	shape.series = len(distinct)
	return shape
}

func isDate(column engine.ColumnContract) bool { return strings.HasPrefix(column.SQLDataType, "DATE") }

// isShareOfWhole reports whether a measure's rows add up to everything.
func isShareOfWhole(q catalog.Query, measure catalog.Measure) bool {
	return q.Top == nil && q.Having == nil && measure.Show == "share"
}

// chartFor picks a KPI for a total, a line over time, a pie for shares of a whole, and else bars.
// It returns "" where no chart would show the column truly.
func (s resultShape) chartFor(column int, isShare bool) string {
	isNumber := s.Columns[column].SQLDataType != "VARCHAR" && !isDate(s.Columns[column])
	isNegative := func(row engine.Row) bool { return strings.HasPrefix(fmt.Sprint(row[column]), "-") }
	switch {
	case len(s.axes) == 0:
		return "kpi"
	case !isNumber || len(s.axes) > 2 || s.series > maxSeries || len(s.Rows) == 0 || s.Truncated:
		return ""
	case s.overTime:
		return "line"
	case len(s.Rows) > maxBars*max(s.series, 1):
		return ""
	case isShare && len(s.axes) == 1 && len(s.Rows) <= maxSeries && !slices.ContainsFunc(s.Rows, isNegative):
		return "pie"
	}
	return "bar"
}
