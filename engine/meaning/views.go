package meaning

import (
	"strings"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// addViews adds the catalog's views that the caller can read, as tables without an id, a key or links.
func (m *Model) addViews() {
	for _, view := range sql.Views(m.View) {
		t := &Table{
			Table:  &access.Table{Name: view.Name, Description: view.Description},
			IsView: true, readsLimited: view.RowFiltered, byName: make(map[string]*Column, len(view.Columns)),
		}
		for _, output := range view.Columns {
			m.addViewColumn(t, output)
		}
		for _, column := range t.Columns {
			column.dropHiddenNames()
		}
		m.Tables = append(m.Tables, t)
		m.byName[strings.ToLower(t.Name)] = t
	}
}

// addViewColumn gives a column that a view passes on unchanged the meaning that it has in its table.
func (m *Model) addViewColumn(t *Table, output sql.ViewColumn) {
	readable := access.Column{Column: store.Column{Name: output.Name, Type: output.Type.String()}}
	column := newColumn(t, readable)
	if table := m.Table(output.Table); table != nil {
		stored := table.Column(output.Column)
		column.passesOn = stored
		readable.ColumnNote = stored.DeclaredNote()
		column.ColumnNote, column.Guessed = stored.ColumnNote, stored.Guessed
		// The other words stay with the table, or each of them would name two columns.
		column.Label, column.Synonyms = "", nil
		if t.Time == nil && stored == table.Time {
			t.Time, t.Guessed.Time = column, true
		}
	}
	t.Version.Columns = append(t.Version.Columns, readable.Column)
	t.Table.Columns = append(t.Table.Columns, readable)
	t.Columns = append(t.Columns, column)
	t.byName[strings.ToLower(column.Name)] = column
}

// CheckViews resolves each view as an admin would, given the columns of each source by its id.
func CheckViews(c *catalog.Catalog, columns map[string][]store.Column) (issues []catalog.Issue) {
	for i, ontology := range c.Ontologies.Ontologies {
		if len(ontology.Views) == 0 {
			continue
		}
		whole, complete := imagineTables(c, ontology.ID, columns)
		for j, declared := range ontology.Views {
			_, err := sql.ParseWithStars(declared.SQL)
			if complete {
				_, err = sql.DescribeView(declared, whole)
			}
			if err != nil {
				issues = append(issues, message.IssueAt(catalog.ViewPath(i, j)+".sql", err))
			}
		}
	}
	return issues
}

// imagineTables returns an ontology's tables as they would be after a run, and whether all their columns are known.
func imagineTables(c *catalog.Catalog, ontology string, columns map[string][]store.Column) (*access.View, bool) {
	whole := &access.View{Ontology: store.Ontology{Name: ontology, Analytics: store.Analytics{Catalog: *c}}}
	for _, source := range c.Pipelines.Sources {
		if !strings.EqualFold(source.OntologyName(), ontology) {
			continue
		}
		if columns[source.ID] == nil {
			return nil, false
		}
		table := access.Table{Name: source.TableName(), Version: store.TableVersion{Columns: columns[source.ID]}}
		for _, column := range columns[source.ID] {
			table.Columns = append(table.Columns, access.Column{Column: column})
		}
		if source.Retain == catalog.RetainAggregates {
			whole.Aggregated = append(whole.Aggregated, table)
		} else {
			whole.Tables = append(whole.Tables, table)
		}
	}
	return whole, true
}
