package metric

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// WarnOtherRows says that a listing does not show just what its measure counts.
const WarnOtherRows engine.Code = "ROWS_DIFFER"

// A Listing is the first of the rows that an exploration has narrowed a table to.
type Listing struct {
	Table string
	Outcome
	// Count is the cell that counts them all, and SQL a query that gives them all.
	Count    any
	SQL      string
	Warnings []engine.Warning
}

func (e *explorer) listing(ctx context.Context, m Explorable) *Listing {
	table := m.tables[0]
	l := &Listing{Table: table.Name}
	if !table.KeepsRows() {
		l.Error = message.Error(engine.CodeInvalidArgument, "explore/no_rows_kept", table.Name)
		return l
	}
	filters := e.filters("")
	if !e.window.IsAllTime {
		days := within(e.window.Period)
		if m.time != nil { // a metric's date need not be its table's
			days[0].Table, days[0].Field = m.time.Table.Name, m.time.Name
		}
		filters = slices.Concat(filters, days)
	}
	rows := catalog.Query{Table: table.Name, List: true, Filters: filters}
	columns := table.WidestColumns()
	for _, name := range columns[:min(len(columns), typed.MaxDimensions)] {
		rows.Dimensions = append(rows.Dimensions, catalog.Dimension{Field: name})
	}
	if engine.IndexFold(columns[:len(rows.Dimensions)], e.SortBy.Field) >= 0 {
		rows.Order = []catalog.Order{e.SortBy}
	}
	count := catalog.Query{Table: table.Name, Filters: filters, Measures: []catalog.Measure{{Aggregate: "count"}}}
	both := e.ask(ctx, rows, count)
	if l.Outcome = both[0]; l.Error != nil {
		return l
	}
	if both[1].Error == nil {
		l.Count = both[1].Result.Rows[0][0]
	}
	plan, _ := typed.Compile(e.model, rows, e.now) // it has just been answered
	l.SQL, l.Warnings = plan.Tree.String(), slices.Clone(l.Result.Warnings)
	if m.hasConditions {
		l.Warnings = append(l.Warnings, message.Warning(WarnOtherRows, "explore/counts_some_rows", m.Label))
	}
	if len(columns) > len(rows.Dimensions) {
		l.Warnings = append(l.Warnings,
			message.Warning(WarnOtherRows, "explore/some_columns", len(rows.Dimensions), len(columns)))
	}
	return l
}
