package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// Seen is what a view gave of one table, in a form that can be stored beside a result.
type Seen = store.Seen

// Seen records all that the view gives of a table, which may keep only aggregates.
func (v *View) Seen(id store.ID) Seen {
	seen := Seen{Table: id}
	if table := v.anyTable(id); table != nil {
		seen.Permits = engine.Map(table.PermitsFor(), func(p store.Permit) store.Permit {
			return store.Permit{Columns: table.ColumnsOf(p), Filters: p.Filters}
		})
	}
	return seen
}

// StillSees reports whether the view gives at least what was seen. Where it cannot prove that, it says no.
func (v *View) StillSees(seen Seen) bool {
	table := v.anyTable(seen.Table)
	if table == nil {
		return false
	}
	isHidden := func(name string) bool { return table.Column(name) == nil }
	return !slices.ContainsFunc(seen.Permits, func(then store.Permit) bool {
		hasItsRows := func(now store.Permit) bool { return now.HasRowsOf(then) }
		return slices.ContainsFunc(then.Columns, isHidden) ||
			!slices.ContainsFunc(table.PermitsFor(then.Columns...), hasItsRows)
	})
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
