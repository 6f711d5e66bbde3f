package job

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// Shown is the columns, rows and knowledge bases that a result shows something of.
// It holds the text of rules, so it is stored and never sent.
type Shown struct {
	Tables         []store.Seen `json:"tables,omitempty"`
	KnowledgeBases []store.ID   `json:"knowledgeBases,omitempty"`
}

// AllOf is all that a view gives.
func AllOf(view *access.View) *Shown {
	shown := &Shown{}
	for _, base := range view.KnowledgeBases {
		shown.KnowledgeBases = append(shown.KnowledgeBases, base.ID)
	}
	shown.AddTables(view, slices.Concat(view.Tables, view.Aggregated)...)
	return shown
}

// AddTables adds all that a view gives of some of its tables.
func (s *Shown) AddTables(view *access.View, tables ...access.Table) {
	for _, table := range tables {
		s.Tables = append(s.Tables, view.Seen(table.ID))
	}
}

// AddColumn adds all of a column's values that a view gives.
func (s *Shown) AddColumn(table *access.Table, column string) {
	narrowed := func(p store.Permit) store.Permit { return store.Permit{Columns: []string{column}, Filters: p.Filters} }
	s.Tables = append(s.Tables, store.Seen{Table: table.ID, Permits: engine.Map(table.PermitsFor(column), narrowed)})
}

// AddResult adds what a query on a view has read. A warning may name other columns and values of its tables.
func (s *Shown) AddResult(view *access.View, result engine.TableResult) {
	s.Tables = append(s.Tables, result.Seen...)
	for _, read := range result.Receipt.Tables {
		isKnown := slices.ContainsFunc(result.Seen, func(seen store.Seen) bool { return seen.Table == read.ID })
		if !isKnown || len(result.Warnings) > 0 {
			s.Tables = append(s.Tables, view.Seen(read.ID))
		}
	}
}

// IsWithin reports whether a view provably gives all of it.
func (s *Shown) IsWithin(view *access.View) bool {
	isLost := func(seen store.Seen) bool { return !view.StillSees(seen) && !SeesWhole(view, seen.Table) }
	return hasBases(view, s.KnowledgeBases) && !slices.ContainsFunc(s.Tables, isLost)
}

// SeesWhole reports whether no rule keeps anything of a table from a view.
func SeesWhole(view *access.View, id store.ID) bool {
	table := tableIn(view, id)
	return table != nil && !table.LimitsRows() && len(table.Columns) == len(table.Version.Columns)
}

func tableIn(view *access.View, id store.ID) *access.Table {
	for _, tables := range [][]access.Table{view.Tables, view.Aggregated} {
		if at := slices.IndexFunc(tables, func(t access.Table) bool { return t.ID == id }); at >= 0 {
			return &tables[at]
		}
	}
	return nil
}

func hasBases(view *access.View, ids []store.ID) bool {
	return !slices.ContainsFunc(ids, func(id store.ID) bool {
		return !slices.ContainsFunc(view.KnowledgeBases, func(base store.KnowledgeBase) bool { return base.ID == id })
	})
}
