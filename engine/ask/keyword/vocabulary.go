package keyword

import (
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jinzhu/inflection"

	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A field is a column, a named filter, a formula or a metric.
type field struct {
	table, name string
	typ         sql.Type
	// label marks a number that is grouped by rather than summed.
	label bool
	// isListed marks one of those that is a figure, but is declared to have no aggregate.
	isListed bool
	// usual is the aggregate that a number means by itself, if that is not its sum.
	usual    keywordID
	isFilter bool
	metric   *meaning.Metric
	// values are those that the caller can see, if they are known.
	values *values.List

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

// measures reports a field that is aggregated when it is named by itself, where another is grouped by.
func (f *field) measures() bool { return !f.isColumn() || f.typ.IsNumeric() && !f.label }

// A Vocabulary is some tables of a caller's view, with the words that name them. It serves one call.
type Vocabulary struct {
	View   *access.View
	Tables []access.Table
	Model  *meaning.Model
	Locale Locale
	Values values.Known

	now time.Time
	// stopped says why the call has ended, or returns nil.
	stopped func() error
	fields  []*field
	// names holds the spellings of the tables and fields.
	names lexicon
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

func (v *Vocabulary) has(table *meaning.Table) bool {
	return slices.ContainsFunc(v.Tables, func(t access.Table) bool { return t.Name == table.Name })
}

func (v *Vocabulary) addColumn(column *meaning.Column) *field {
	f := &field{table: column.Table.Name, name: column.Name, typ: column.Type, label: v.isLabel(column)}
	f.values = v.Values[column]
	f.isListed = catalog.IsNone(column.DeclaredNote().Aggregate)
	if column.Role == catalog.RoleMeasure && !f.label && !catalog.IsNone(column.Aggregate) {
		f.usual = keywordID(column.Aggregate)
	}
	v.fields = append(v.fields, f)

	named := sense{kind: kindField, field: f}
	for _, name := range slices.Concat([]string{f.name, f.path(), column.Label}, column.Synonyms) {
		v.names.add(name, named)
	}
	if !f.measures() {
		v.names.addEntry(entry{spelling: plural(f.name), sense: named, plural: true})
	}
	return f
}

// isLabel reports whether a column, if it is a number, is grouped by when it is named by itself. A flag is summed.
// So is a number that is only guessed not to add up, and its answer then says so.
func (v *Vocabulary) isLabel(column *meaning.Column) bool {
	isAggregated := column.Role == catalog.RoleMeasure && !catalog.IsNone(column.DeclaredNote().Aggregate)
	isFigure := isAggregated || column.Role == catalog.RoleFlag
	if declared := column.DeclaredNote(); !isFigure || declared.Role != "" || declared.Aggregate != "" {
		return !isFigure
	}
	_, identifies := identified(column.Name)
	isLinked := slices.ContainsFunc(v.Model.Links, func(l meaning.Link) bool {
		return l.From == column || l.To == column
	})
	return identifies || isLinked || slices.Contains(grammar().Periods, Fold(column.Name))
}

// addValueSynonyms names the values of a column by their other words, if the caller can see them.
func (v *Vocabulary) addValueSynonyms(column *meaning.Column, f *field) {
	for value, words := range column.Values {
		known := f.values.Spellings(strings.TrimSpace(Fold(value)))
		if len(known) == 0 && f.typ.Kind == sql.Varchar {
			continue
		}
		for _, word := range words {
			v.names.add(word, sense{kind: kindValue, value: value, field: f})
		}
	}
}

func (f *field) is(column *meaning.Column) bool {
	return f.table == column.Table.Name && f.name == column.Name
}

// plural leaves a name as it is unless it ends in a small Latin letter.
func plural(name string) string {
	if name == "" || name[len(name)-1] < 'a' || name[len(name)-1] > 'z' {
		return name
	}
	known, found := plurals.Get(name)
	if !found {
		known = inflection.Plural(name)
		plurals.Add(name, known)
	}
	return known
}

// plurals saves inflecting every name of an ontology again for each keystroke.
var plurals, _ = lru.New[string, string](1 << 14) // fails only for a size below one

// addTable names a table, also by the thing that its first column identifies.
func (v *Vocabulary) addTable(table *meaning.Table, fields []*field) {
	named := sense{kind: kindTable, value: table.Name}
	if len(fields) == 0 {
		return
	}
	if thing, identifies := identified(fields[0].name); identifies {
		named.field = fields[0]
		v.names.add(thing, named)
		v.names.add(plural(thing), named)
	}
	for _, name := range slices.Concat([]string{table.Name, table.Label}, table.Synonyms) {
		v.names.add(name, named)
	}
}

// A Category is a text column with few values.
type Category struct {
	Table, Column string
	Values        []string
	// Currency marks a column that says which currency a row's amounts are in.
	Currency bool
}

// Categories lists the text columns that have from two to most values.
func (v *Vocabulary) Categories(most int) (found []Category) {
	for _, f := range v.fields {
		if f.values.Len() > 1 && f.values.Len() <= most {
			found = append(found, Category{
				Table: f.table, Column: f.name, Values: f.values.All(),
				Currency: slices.Contains(grammar().Currencies, Fold(f.name)),
			})
		}
	}
	return found
}
