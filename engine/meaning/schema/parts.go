package schema

import (
	"cmp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Table is a table with what its rows are, or a view, which has no ID and is not run to count its rows.
type Table struct {
	ID   store.ID `json:"id,omitzero"`
	Name string   `json:"name"`
	Wording
	// Rows counts those that the caller may see.
	Rows        *int64 `json:"rows,omitzero"`
	RowFiltered bool   `json:"rowFiltered,omitzero"`
	// MetricsOnly marks a table that keeps no rows, which SQL cannot read.
	MetricsOnly bool     `json:"metricsOnly,omitzero"`
	Key         []string `json:"key,omitempty"`
	Title       string   `json:"title,omitempty"`
	// Time is a column, or table.column of a linked table.
	Time string `json:"time,omitempty"`
	// Guessed lists those of key, title and time that are guesses.
	Guessed []string `json:"guessed,omitempty"`
	Columns []Column `json:"columns"`
	// MoreColumns counts those that were left out.
	MoreColumns int `json:"moreColumns,omitzero"`
}

// A Wording is what people have said of a table or a column.
type Wording struct {
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`
}

// A Column is a readable column with its meaning.
type Column struct {
	Name string       `json:"name"`
	Type string       `json:"type"`
	Role catalog.Role `json:"role"`
	// Aggregate is left out where it is a sum.
	Aggregate string `json:"aggregate,omitempty"`
	Format    string `json:"format,omitempty"`
	Unit      string `json:"unit,omitempty"`
	Currency  string `json:"currency,omitempty"`
	Entity    string `json:"entity,omitempty"`
	Title     string `json:"title,omitempty"`
	Wording
	// Values are all those of a small category, but for NULL. Distinct counts them where they did not fit.
	Values   []string `json:"values,omitempty"`
	Distinct int      `json:"distinct,omitzero"`
	// Guessed lists those of role, aggregate, format, entity and title that are guesses.
	Guessed []string `json:"guessed,omitempty"`

	of *meaning.Column
	// found holds the values until it is known whether they fit.
	found   []string
	matches bool
}

// A Link joins two columns, each written table.column.
type Link struct {
	From        string `json:"from"`
	To          string `json:"to"`
	Cardinality string `json:"cardinality"`
	Guessed     bool   `json:"guessed"`
}

// A Metric is a reviewed figure.
type Metric struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Unit        string   `json:"unit,omitempty"`
	Label       string   `json:"label,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`

	tables []*meaning.Table
}

// A Filter is a named condition on a table's rows.
type Filter struct {
	ID         string `json:"id"`
	Table      string `json:"table"`
	Expression string `json:"expression"`
	Wording
}

func describeTable(t *meaning.Table) Table {
	table := Table{
		ID: t.ID, Name: t.Name, Wording: Wording{t.Label, t.Description, t.Synonyms},
		RowFiltered: t.IsRowFiltered(), MetricsOnly: !t.IsView && !t.KeepsRows(),
		Key:   engine.Map(t.Key, func(c *meaning.Column) string { return c.Name }),
		Title: nameFrom(t, t.Title), Time: nameFrom(t, t.Time),
	}
	table.Guessed = marked(
		mark{"key", t.Guessed.Key}, mark{"title", t.Guessed.Title}, mark{"time", t.Guessed.Time},
	)
	return table
}

// nameFrom writes a column as a table's declaration would: by its name if it is the table's own.
func nameFrom(table *meaning.Table, column *meaning.Column) string {
	switch {
	case column == nil:
		return ""
	case column.Table == table:
		return column.Name
	}
	return column.Path()
}

func describeColumn(c *meaning.Column, markGuesses bool) Column {
	column := Column{
		Name: c.Name, Type: c.Type.String(), Role: c.Role, Format: c.Format, Unit: c.Unit, Currency: c.Currency,
		Entity: c.Entity, Title: c.Title, Wording: Wording{c.Label, c.Description, c.Synonyms}, of: c,
	}
	if c.Role == catalog.RoleMeasure && cmp.Or(c.Aggregate, "sum") != "sum" {
		column.Aggregate = c.Aggregate
	}
	if markGuesses {
		column.Guessed = marked(
			mark{"role", c.Guessed.Role != ""}, mark{"aggregate", c.Guessed.Aggregate != ""},
			mark{"format", c.Guessed.Format != ""}, mark{"entity", c.Guessed.Entity != ""},
			mark{"title", c.Guessed.Title != ""},
		)
	}
	return column
}

type mark struct {
	field     string
	isGuessed bool
}

func marked(marks ...mark) (fields []string) {
	for _, m := range marks {
		if m.isGuessed {
			fields = append(fields, m.field)
		}
	}
	return fields
}

func describeLink(l meaning.Link) Link {
	return Link{From: l.From.Path(), To: l.To.Path(), Cardinality: l.Cardinality, Guessed: l.Origin == meaning.Guessed}
}
