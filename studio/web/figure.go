package web

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/catalog"
)

// A figure is a table result with the way to draw it. Its first Dimensions columns are dimensions.
type figure struct {
	Title, Chart, Unit string
	Dimensions         int
	Result             *engine.TableResult
	Error              *engine.Error
}

// IsTimeless reports a figure that has no time for the page's dates to apply to.
func (f figure) IsTimeless() bool { return f.Error != nil && f.Error.Code == meaning.CodeNoTime }

// IsRowFiltered reports a figure that counts only the rows which the user's rules allow.
func (f figure) IsRowFiltered() bool {
	if f.Result == nil {
		return false
	}
	for _, table := range f.Result.Receipt.Tables {
		if table.RowFiltered {
			return true
		}
	}
	return false
}

// IsKPI reports whether the figure is one row of measures, to be shown large.
func (f figure) IsKPI() bool {
	return f.Chart == "kpi" && (f.Result == nil || len(f.Result.Rows) == 1 && f.Dimensions == 0)
}

// CaptionUnit is the unit, unless the figure shows it beside its numbers.
func (f figure) CaptionUnit() string {
	if f.Result == nil || f.Dimensions >= len(f.Result.Columns) {
		return f.Unit
	}
	measures := f.Result.Columns[f.Dimensions:]
	differs := func(c engine.ColumnContract) bool { return c.Unit != measures[0].Unit }
	switch {
	case measures[0].Unit == "":
		return f.Unit
	case f.Title != "" && (f.IsKPI() || f.IsChart()) && !slices.ContainsFunc(measures, differs):
		return unitAfter(measures[0].Style)
	}
	return ""
}

// IsChart reports whether the renderer can draw the figure. Any other is a table.
func (f figure) IsChart() bool {
	most := map[string]int{"bar": 2, "line": 2, "area": 2, "pie": 1}[f.Chart]
	return len(f.Result.Rows) > 0 && f.Dimensions > 0 && f.Dimensions <= most && f.Dimensions < len(f.Result.Columns)
}

// figures are drawn in two grids, with the large numbers first.
type figures []figure

// Grids returns those that have something in them.
func (all figures) Grids() []figures {
	grids := []figures{
		slices.DeleteFunc(slices.Clone(all), func(f figure) bool { return !f.IsKPI() }),
		slices.DeleteFunc(slices.Clone(all), figure.IsKPI),
	}
	return slices.DeleteFunc(grids, func(grid figures) bool { return len(grid) == 0 })
}

// sharedFailure is the error of every figure that the page's dates apply to, if they all have the same.
func (all figures) sharedFailure() *engine.Error {
	var shared *engine.Error
	for _, f := range all {
		if f.IsTimeless() {
			continue
		}
		if f.Error == nil || shared != nil && f.Error.Message != shared.Message {
			return nil
		}
		shared = f.Error
	}
	return shared
}

// chartFor picks a chart for a typed query that names none.
func chartFor(q catalog.Query) string {
	dimensions := q.ShownDimensions()
	switch {
	case len(dimensions) == 0:
		return "kpi"
	case len(q.ShownMeasures()) == 0 || len(dimensions) > 2:
		return "table"
	case dimensions[0].Grain != "":
		return "line"
	}
	return "bar"
}

func answerFigure(title, chart string, q catalog.Query, result engine.TableResult) figure {
	dimensions := len(q.ShownDimensions())
	return figure{Title: title, Chart: cmp.Or(chart, chartFor(q)), Dimensions: dimensions, Result: &result}
}
