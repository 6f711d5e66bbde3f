package query

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// WithRollups returns a view that also has, as tables, the rollups that keep every column of the
// user's row filter. Their columns are not limited: only SQL that Flash composed may run on it.
func WithRollups(view *access.View) *access.View {
	wider := *view
	wider.Tables = slices.Clone(view.Tables)
	for _, table := range slices.Concat(view.Tables, view.Aggregated) {
		filter := unqualified(table.RowFilter)
		for _, rollup := range table.Version.Rollups {
			if filter != "" && sql.CheckRowFilter(filter, rollup.Name, rollup.Columns) != nil {
				continue
			}
			wider.Tables = append(wider.Tables, rollupAsTable(table, rollup, filter))
		}
	}
	return &wider
}

func rollupAsTable(of access.Table, rollup store.Rollup, filter string) access.Table {
	return access.Table{
		ID: of.ID, Name: rollup.Name, RowFilter: filter, Rollup: true,
		Columns: engine.Map(rollup.Columns, func(c store.Column) access.Column { return access.Column{Column: c} }),
		Version: store.TableVersion{
			TableID: of.ID, Number: of.Version.Number, Columns: rollup.Columns, Rows: rollup.Rows,
			Parts: []store.Part{{File: rollup.File, Rows: rollup.Rows}},
		},
	}
}

// unqualified takes the table's name out of a row filter.
func unqualified(filter string) string {
	if filter == "" {
		return ""
	}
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
