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
		permits := table.PermitsFor(then.Columns...)
		if slices.ContainsFunc(then.Columns, isHidden) {
			return true
		}
		return !slices.ContainsFunc(permits, hasItsRows) && (v.keepsRows == nil || !v.keepsRows(table, then, permits))
	})
}

// A RowsProof reports whether each row of a table that an old permit gave is provably given by one of the new ones.
type RowsProof func(table *Table, old store.Permit, now []store.Permit) bool

// ProveRowsWith hands in the SQL front end's proof. Call it before the first call is served.
func (a *Service) ProveRowsWith(proof RowsProof) { a.keepsRows = proof }

// SeesEverything reports whether no rule keeps anything of the ontology from the view.
func (v *View) SeesEverything() bool {
	isLimited := func(whole store.Table) bool {
		if whole.OntologyID != v.Ontology.ID {
			return false
		}
		table := v.anyTable(whole.ID)
		return table == nil || table.LimitsRows() || len(table.Columns) < len(whole.Current.Columns)
	}
	return v.hasAllKnowledge && !slices.ContainsFunc(v.everyTable, isLimited)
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

// ReadsAnyOf reports whether a user has anything in an ontology.
func ReadsAnyOf(dir *store.Directory, user store.User, ontology store.ID) bool {
	return canRead(dir, user, ontology)
}
