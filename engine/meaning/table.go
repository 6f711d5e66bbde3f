package meaning

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A Table is a visible table with what its rows are.
type Table struct {
	*access.Table
	Label    string
	Synonyms []string
	Columns  []*Column
	// Key tells rows apart, Title names one, and Time is the default date, which may be a linked table's.
	// Each is empty where there is none, or where the caller cannot read it.
	Key         []*Column
	Title, Time *Column
	// Guessed says which of those three are guesses.
	Guessed struct{ Key, Title, Time bool }
	// IsView marks a view of the catalog. It has no id and no count of rows, and is queried by its name.
	IsView bool

	// readsLimited marks a view of a table whose rows are limited.
	readsLimited bool
	source       catalog.Source
	byName       map[string]*Column
}

// A Column is a readable column with its meaning.
type Column struct {
	Table *Table
	Name  string
	Type  sql.Type
	// The note holds declarations over guesses, and never None but as an Aggregate.
	// There is always a Role, and a measure always has an Aggregate.
	catalog.ColumnNote
	// Guessed holds the part of the note that is a guess.
	Guessed catalog.ColumnNote
	// passesOn is the stored column that a view's column is, if it is one.
	passesOn *Column
}

// Column finds a column without regard to case, or returns nil.
func (t *Table) Column(name string) *Column { return t.byName[strings.ToLower(name)] }

// KeepsRows is false for a table that can only be asked for what its rollups hold.
func (t *Table) KeepsRows() bool { return t.IsView || t.Version.HasRows() }

// IsRowFiltered reports whether a rule limits the table's rows, or those that a view reads.
func (t *Table) IsRowFiltered() bool { return t.LimitsRows() || t.readsLimited }

// Source is the table's declaration. It names hidden columns too.
func (t *Table) Source() catalog.Source { return t.source }

// Path writes the column as table.column.
func (c *Column) Path() string { return c.Table.Name + "." + c.Name }

// DeclaredNote is what the catalog says of the column.
func (c *Column) DeclaredNote() catalog.ColumnNote { return c.Table.Table.Column(c.Name).ColumnNote }

func (m *Model) addTable(visible *access.Table) {
	t := &Table{Table: visible, byName: make(map[string]*Column, len(visible.Columns))}
	if source := m.Catalog().Table(m.View.Ontology.Name, visible.Name); source != nil {
		t.source = *source
	}
	t.Label, t.Synonyms = t.source.Label, t.source.Synonyms
	for _, readable := range visible.Columns {
		column := newColumn(t, readable)
		t.Columns = append(t.Columns, column)
		t.byName[strings.ToLower(column.Name)] = column
	}
	for _, column := range t.Columns {
		column.dropHiddenNames()
	}
	t.findKey()
	t.Title = t.Column(declaredOr(t.source.Title, visible.Guess.Title))
	t.Guessed.Title = t.Title != nil && t.source.Title == ""
	m.Tables = append(m.Tables, t)
	m.byName[strings.ToLower(t.Name)], m.byID[t.ID] = t, t
}

// declaredOr returns a declared value, or else the guess. None gives neither.
func declaredOr[T ~string](declared, guess T) T {
	if catalog.IsNone(string(declared)) {
		return ""
	}
	return cmp.Or(declared, guess)
}

func (t *Table) findKey() {
	names := []string(t.source.Key)
	if len(names) == 0 {
		names = t.Guess.Key
	}
	for _, name := range names {
		t.Key = append(t.Key, t.Column(name))
	}
	if t.source.Key.IsNone() || slices.Contains(t.Key, nil) {
		t.Key = nil
	}
	t.Guessed.Key = t.Key != nil && len(t.source.Key) == 0
}

func newColumn(table *Table, readable access.Column) *Column {
	typ, _ := sql.ParseType(readable.Type) // a stored type always parses
	c := &Column{Table: table, Name: readable.Name, Type: typ, ColumnNote: readable.ColumnNote}
	declared, guess := readable.ColumnNote, table.Guess.Columns[strings.ToLower(readable.Name)]
	// A declared aggregate makes a measure, and a declared entity a key.
	if declared.Aggregate != "" && !catalog.IsNone(declared.Aggregate) {
		declared.Role = cmp.Or(declared.Role, catalog.RoleMeasure)
	} else if declaredOr(declared.Entity, "") != "" {
		declared.Role = cmp.Or(declared.Role, catalog.RoleKey)
	}
	if declared.Role != "" && declared.Role != guess.Role {
		guess = catalog.ColumnNote{} // the rest of it went with the role
	}
	merge(&c.Role, &c.Guessed.Role, declared.Role, guess.Role)
	merge(&c.Format, &c.Guessed.Format, declared.Format, guess.Format)
	merge(&c.Entity, &c.Guessed.Entity, declared.Entity, guess.Entity)
	if c.Entity == "" {
		guess.Title = ""
	}
	merge(&c.Title, &c.Guessed.Title, declared.Title, guess.Title)
	c.Currency = declaredOr(declared.Currency, "")
	c.Role = cmp.Or(c.Role, roleOfType(typ))
	if c.Role == catalog.RoleMeasure && declared.Aggregate == "" {
		c.Aggregate, c.Guessed.Aggregate = cmp.Or(guess.Aggregate, "sum"), guess.Aggregate
	}
	return c
}

// merge sets one value of a note, and notes it as a guess if it is one.
func merge[T ~string](value, guessed *T, declared, guess T) {
	*value = declaredOr(declared, guess)
	if declared == "" {
		*guessed = guess
	}
}

func roleOfType(typ sql.Type) catalog.Role {
	switch {
	case typ.IsNumeric():
		return catalog.RoleMeasure
	case typ.IsTemporal():
		return catalog.RoleTime
	case typ.Kind == sql.Boolean:
		return catalog.RoleFlag
	}
	return catalog.RoleDimension
}

func (c *Column) dropHiddenNames() {
	if c.Table.Column(c.Title) == nil {
		c.Title, c.Guessed.Title = "", ""
	}
	if c.Table.Column(c.Currency) == nil {
		c.Currency = ""
	}
}

// timeOf finds a table's default date. One that is hidden is as none: no other takes its place,
// since the same words would then mean another figure than they do for everyone else.
func (m *Model) timeOf(t *Table, passed map[*Table]bool) *Column {
	passed[t] = true
	name := cmp.Or(t.source.Time, m.processorsTime(t))
	if name != "" {
		return m.DateOf(t, name)
	}
	found := m.DateOf(t, t.Guess.Time)
	if via := t.Column(t.Guess.TimeVia); via != nil {
		if parent := m.parentAt(via); parent != nil && !passed[parent] {
			found = m.timeOf(parent, passed)
		}
	}
	t.Guessed.Time = found != nil
	return found
}

// DateOf finds a date that is named as a table's own column or as table.column, or returns nil.
func (m *Model) DateOf(t *Table, name string) *Column {
	found := cmp.Or(t.Column(name), m.Column(name))
	if found == nil || !found.Type.IsTemporal() || catalog.IsNone(name) {
		return nil
	}
	return found
}

// processorsTime returns the time column of a table's processors, if those that have one agree.
func (m *Model) processorsTime(t *Table) (name string) {
	for _, processor := range m.Catalog().Processors.Processors {
		if processor.Time == nil || !strings.EqualFold(processor.Source, t.source.ID) {
			continue
		}
		if name != "" && !strings.EqualFold(name, processor.Time.Column) {
			return ""
		}
		name = processor.Time.Column
	}
	return name
}
