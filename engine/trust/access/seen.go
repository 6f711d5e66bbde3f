package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// Seen is what a view gave of one table, in a form that can be stored beside a result. It holds the text of
// row rules: never show it to the caller.
type Seen struct {
	Table   store.ID `json:"table"`
	Columns []string `json:"columns,omitempty"`
	Rows    string   `json:"rows,omitempty"`
}

// Seen records all that the view gives of a table, which may keep only aggregates.
func (v *View) Seen(id store.ID) Seen {
	seen := Seen{Table: id}
	if table := v.anyTable(id); table != nil {
		seen.Columns = engine.Map(table.Columns, func(c Column) string { return c.Name })
		seen.Rows = table.RowFilter
	}
	return seen
}

// StillSees reports whether the view gives at least what was seen. Where it cannot prove that, it says no.
func (v *View) StillSees(seen Seen) bool {
	table := v.anyTable(seen.Table)
	if table == nil || table.RowFilter != "" && table.RowFilter != seen.Rows {
		return false
	}
	return !slices.ContainsFunc(seen.Columns, func(name string) bool { return table.Column(name) == nil })
}

// anyTable finds a visible table, with or without rows, or returns nil.
func (v *View) anyTable(id store.ID) *Table {
	for _, tables := range [][]Table{v.Tables, v.Aggregated} {
		for i := range tables {
			if tables[i].ID == id && !tables[i].Rollup {
				return &tables[i]
			}
		}
	}
	return nil
}
