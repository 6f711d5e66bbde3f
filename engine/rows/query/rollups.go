package query

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// WithRollups returns a view that also has, as tables, the rollups that keep every column of the
// user's row filters. Their columns are not limited: only SQL that Flash composed may run on it.
func WithRollups(view *access.View) *access.View {
	wider := *view
	wider.Tables = slices.Clone(view.Tables)
	for _, table := range slices.Concat(view.Tables, view.Aggregated) {
		for _, rollup := range table.Version.Rollups {
			if permits, fit := permitsOn(rollup, table.Permits); fit {
				wider.Tables = append(wider.Tables, rollupAsTable(table, rollup, permits))
			}
		}
	}
	return &wider
}

// permitsOn rewrites a table's permits for a rollup, and reports whether that groups by all that they read.
// Their columns stay those of the table.
func permitsOn(rollup store.Rollup, permits []store.Permit) (moved []store.Permit, fit bool) {
	for _, permit := range permits {
		permit.Filters = slices.Clone(permit.Filters)
		for i := range permit.Filters {
			filter := &permit.Filters[i]
			var read string
			if len(filter.Path) > 0 {
				read = sql.QuoteName(filter.Path[0].Column) + " IS NULL"
			} else {
				filter.Rows = unqualified(filter.Rows)
				read = filter.Rows
			}
			if _, err := sql.CheckRowFilter(read, rollup.Name, rollup.Columns); err != nil {
				return nil, false
			}
		}
		moved = append(moved, permit)
	}
	return moved, true
}

func rollupAsTable(of access.Table, rollup store.Rollup, permits []store.Permit) access.Table {
	return access.Table{
		ID: of.ID, Name: rollup.Name, Permits: permits, Parents: of.Parents, Rollup: true,
		Columns: engine.Map(rollup.Columns, func(c store.Column) access.Column { return access.Column{Column: c} }),
		Version: store.TableVersion{
			TableID: of.ID, Number: of.Version.Number, Columns: rollup.Columns, Rows: rollup.Rows,
			Parts: []store.Part{{File: rollup.File, Rows: rollup.Rows}},
		},
	}
}

// unqualified takes the table's name out of a row filter.
func unqualified(filter string) string {
	expr, err := sql.ParseExpr(filter)
	if err != nil {
		return filter
	}
	return sql.FormatExpr(sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		if name, isName := part.(*sql.Name); isName {
			return &sql.Name{Column: name.Column}
		}
		return nil
	}))
}
