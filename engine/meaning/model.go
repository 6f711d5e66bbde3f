// Package meaning is the one model of an ontology: its keys, links, dates, names and metrics, as one caller sees them.
//
// The model has three origins. The catalog wins over published releases, and both win over guesses. Whatever reads
// a table or a column that is hidden from the caller is left out, so all that is in a Model may be shown.
package meaning

import (
	"slices"
	"strings"
	"sync"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An Origin says where a part of the model comes from. A smaller one wins.
type Origin uint8

// The origins.
const (
	Declared Origin = iota
	Published
	Guessed
)

// A Model is an ontology's meaning within one view. It serves one call, in one goroutine.
type Model struct {
	View   *access.View
	Tables []*Table
	// Links are in the order of their origins.
	Links []Link

	byName map[string]*Table
	byID   map[store.ID]*Table
	// hops holds what hopsUpTo has returned.
	hops [Guessed + 1]map[*Table][]Link
	// whole is the model that an admin has.
	whole func() *Model
	// The metrics and the named filters are bound when they are first asked for.
	metrics func() []*Metric
	filters func() []*Filter
}

// Of returns the model of a view.
func Of(view *access.View) *Model {
	m := withTables(view)
	m.whole = sync.OnceValue(func() *Model { return Of(view.Whole()) })
	m.metrics, m.filters = sync.OnceValue(m.bindMetrics), sync.OnceValue(m.bindFilters)
	m.addLinks()
	m.settleLinkedColumns()
	for _, table := range m.Tables {
		table.Time = m.timeOf(table, map[*Table]bool{})
	}
	m.addViews()
	return m
}

func withTables(view *access.View) *Model {
	m := &Model{View: view, byName: map[string]*Table{}, byID: map[store.ID]*Table{}}
	for _, tables := range [][]access.Table{view.Tables, view.Aggregated} {
		for i := range tables {
			m.addTable(&tables[i])
		}
	}
	return m
}

// Hides reports whether a table has a column of that name which the caller cannot read. It serves to refuse a name
// that would else be taken for another column than the one that it means for everyone else.
func (m *Model) Hides(table *Table, column string) bool {
	hasThatName := func(c store.Column) bool { return strings.EqualFold(c.Name, column) }
	return table.Column(column) == nil && slices.ContainsFunc(table.Version.Columns, hasThatName)
}

// Catalog is the part of the catalog that belongs to the ontology. It names hidden things too.
func (m *Model) Catalog() *catalog.Catalog { return &m.View.Ontology.Analytics.Catalog }

// Table finds a table without regard to case, or returns nil.
func (m *Model) Table(name string) *Table { return m.byName[strings.ToLower(name)] }

// TableWithID finds a table by its id, or returns nil.
func (m *Model) TableWithID(id store.ID) *Table { return m.byID[id] }

// Column finds a column that is written table.column, or returns nil.
// Both names may hold dots, so every split is tried.
func (m *Model) Column(path string) *Column {
	for i, r := range path {
		if r != '.' {
			continue
		}
		if table := m.Table(path[:i]); table != nil && table.Column(path[i+1:]) != nil {
			return table.Column(path[i+1:])
		}
	}
	return nil
}
