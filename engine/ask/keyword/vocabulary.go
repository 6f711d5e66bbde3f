package keyword

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// The limits on the values that can stand bare in a search.
const (
	MaxColumnValues = 200_000
	MaxValueChars   = 100
	// keptValues bounds the cache of values, over all users.
	keptValues = 1_000_000
	keptLists  = 4096
	// liveValuesFor is the longest that the values of a table in Doris are taken to be the same.
	liveValuesFor = time.Minute
)

// Extras are named measures and links that a view has beyond the catalog's.
type Extras struct {
	// Measures holds for each the parts that its formula reads, and last the measure itself.
	Measures [][]catalog.Measure
	Links    []access.Link
}

// A Service prepares the vocabularies that keywords are read against.
type Service struct {
	trust.Core
	// Extras, if set, adds to every model.
	Extras func(*access.View) Extras

	query    *query.Service
	language string
	values   *lru.Cache[string, lexicon]
}

// NewService returns a Service. language is the workspace's setting, and may be empty.
func NewService(core trust.Core, queries *query.Service, language string) *Service {
	values, _ := lru.New[string, lexicon](keptLists) // fails only for a size below one
	return &Service{Core: core, query: queries, language: language, values: values}
}

// A field is a column, a formula or a named measure.
type field struct {
	table, name string
	typ         sql.Type
	// label marks a number that is grouped by rather than summed.
	label bool
	// expression is a formula of one row. formula is one of aggregates, which are its parts.
	expression, formula string
	parts               []catalog.Measure
}

func (f *field) path() string {
	if !f.isColumn() {
		return f.name
	}
	return f.table + "." + f.name
}

func (f *field) isColumn() bool { return f.expression == "" && f.formula == "" }
func (f *field) measures() bool { return !f.isColumn() || f.typ.IsNumeric() && !f.label }

// A Vocabulary is some tables of a caller's view, with the words that name them. It serves one call.
type Vocabulary struct {
	View   *access.View
	Links  []access.Link
	Locale Locale

	now    time.Time
	Tables []access.Table
	fields []*field
	names  lexicon
	// values holds each text column's, by its path.
	values map[string]lexicon
}

// Vocabulary prepares tables of a view that is the caller's, computed for this call.
func (s *Service) Vocabulary(ctx context.Context, caller engine.Caller, view *access.View, tables []access.Table, locale Locale) (*Vocabulary, error) {
	m := &Vocabulary{View: view, Links: view.Links(), Locale: locale, now: s.Now(), Tables: tables, values: map[string]lexicon{}}
	var extras Extras
	if s.Extras != nil {
		extras = s.Extras(view)
		m.Links = append(m.Links, extras.Links...)
	}
	for _, table := range tables {
		first := len(m.fields)
		for _, column := range table.Columns {
			f, err := m.addColumn(table, column)
			if err == nil && f.typ.Kind == sql.Varchar {
				m.values[f.path()], err = s.valuesOf(ctx, caller, view, table, f)
			}
			if err != nil {
				return nil, err
			}
		}
		m.addTable(table, m.fields[first:])
	}
	for _, measure := range extras.Measures {
		if err := m.addMeasure(measure); err != nil {
			return nil, err
		}
	}
	m.names.sort()
	return m, nil
}

// identified returns what a column named like order_no identifies.
func identified(name string) (thing string, identifies bool) {
	for _, suffix := range grammar().Identifiers {
		if thing, found := strings.CutSuffix(" "+Fold(name), suffix); found {
			return strings.TrimSpace(thing), true
		}
	}
	return "", false
}

func (m *Vocabulary) addColumn(table access.Table, column access.Column) (*field, error) {
	typ, err := sql.ParseType(column.Type)
	f := &field{table: table.Name, name: column.Name, typ: typ}
	_, identifies := identified(f.name)
	f.label = identifies || slices.Contains(grammar().Periods, Fold(f.name)) || slices.ContainsFunc(m.Links, func(l access.Link) bool { return f.is(l.From) || f.is(l.To) })
	m.fields = append(m.fields, f)
	for _, name := range slices.Concat([]string{f.name, f.path()}, column.Synonyms) {
		m.names.add(name, sense{kind: kindField, field: f})
	}
	if !f.measures() {
		m.names.add(plural(f.name), sense{kind: kindField, field: f, follows: true})
	}
	return f, err
}

func (f *field) is(end access.LinkEnd) bool { return f.table == end.Table && f.name == end.Column }

func plural(name string) string {
	switch {
	case name == "" || name[len(name)-1] < 'a' || name[len(name)-1] > 'z':
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case strings.HasSuffix(name, "ry") || strings.HasSuffix(name, "ty"):
		return name[:len(name)-1] + "ies"
	}
	return name + "s"
}

// addTable names a table, also by the thing that its first column identifies.
func (m *Vocabulary) addTable(table access.Table, fields []*field) {
	named := sense{kind: kindTable, value: table.Name}
	if len(fields) == 0 {
		return
	}
	if thing, identifies := identified(fields[0].name); identifies {
		named.field = fields[0]
		m.names.add(thing, named)
		m.names.add(plural(thing), named)
	}
	m.names.add(table.Name, named)
}

// valuesOf returns the values of a column that the caller can see, or none if there are too many.
func (s *Service) valuesOf(ctx context.Context, caller engine.Caller, view *access.View, table access.Table, f *field) (lexicon, error) {
	key := fmt.Sprintf("%s %s %s %q %q", view.PolicyHash, table.ID, table.Version.Number, table.RowFilter, f.path())
	// A table that is queried in place changes without a new version.
	if table.Version.Live != "" {
		key += s.Now().Truncate(liveValuesFor).String()
	}
	if known, found := s.values.Get(key); found {
		return known, nil
	}
	tree, err := typed.Compile(view, nil, catalog.Query{Table: f.table, Dimensions: []catalog.Dimension{{Field: f.name}}})
	if err != nil {
		return nil, err
	}
	var values lexicon
	complete, err := s.query.Scan(ctx, caller, view, tree, MaxColumnValues, func(row engine.Row) {
		if text, isText := row[0].(string); isText && len([]rune(text)) <= MaxValueChars {
			values.add(text, sense{kind: kindValue, value: text, field: f})
		}
	})
	if err != nil {
		return nil, err
	}
	if !complete {
		values = nil
	}
	values.sort()
	kept := len(values)
	for _, other := range s.values.Values() {
		kept += len(other)
	}
	for kept > keptValues && s.values.Len() > 0 {
		_, dropped, _ := s.values.RemoveOldest()
		kept -= len(dropped)
	}
	s.values.Add(key, values)
	return values, nil
}

// A Category is a text column with few values.
type Category struct {
	Table, Column string
	Values        []string
	// Currency marks a column that says which currency a row's amounts are in.
	Currency bool
}

// Categories lists the text columns that have from two to most values.
func (m *Vocabulary) Categories(most int) (found []Category) {
	for _, f := range m.fields {
		if values := m.values[f.path()]; len(values) > 1 && len(values) <= most {
			found = append(found, Category{
				Table: f.table, Column: f.name, Values: engine.Map(values, func(e entry) string { return e.value }), Currency: slices.Contains(grammar().Currencies, Fold(f.name)),
			})
		}
	}
	return found
}
