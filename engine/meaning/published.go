package meaning

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// SourcePrefix starts an object's sourceAssetRef, which ends in a table's id.
const SourcePrefix = "table:"

// objectOf finds an object of a published model and its table. The table is nil if it is hidden or gone.
func (m *Model) objectOf(published store.Model, name string) (store.ModelObject, *Table) {
	at := slices.IndexFunc(published.Objects, func(o store.ModelObject) bool { return strings.EqualFold(o.Name, name) })
	if at < 0 {
		return store.ModelObject{}, nil
	}
	var id store.ID
	_ = id.UnmarshalJSON([]byte(strings.TrimPrefix(published.Objects[at].Source, SourcePrefix))) // no table has id 0
	table := m.byID[id]
	if table != nil && !table.KeepsRows() {
		table = nil
	}
	return published.Objects[at], table
}

// columnOf finds the column behind a property. It is nil if that is hidden, is gone or has another family of types now.
func (m *Model) columnOf(published store.Model, of store.PropertyOf) *Column {
	object, table := m.objectOf(published, of.Object)
	at := slices.IndexFunc(object.Properties, func(p store.Property) bool { return strings.EqualFold(p.Name, of.Property) })
	if table == nil || at < 0 {
		return nil
	}
	column := table.Column(object.Properties[at].SourceField)
	declared, _ := sql.ParseType(object.Properties[at].Type) // a stored type always parses
	if column == nil || !SameFamily(column.Type, declared) {
		return nil
	}
	return column
}

// SameFamily reports whether two types are both numbers, dates, booleans or texts.
func SameFamily(a, b sql.Type) bool {
	return a.IsNumeric() && b.IsNumeric() || a.IsTemporal() && b.IsTemporal() || a.Kind == b.Kind
}
