package sql

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An answer from a rollup must get the warnings that it would get from rows. So a review reads from the names of a
// rollup's columns what they were made of. The names are stored with each table version, so they never change:
//
//	region        a column of the table, by which it groups
//	␣month "day"  the periods of a date
//	␣sum 5f3a…    a part of a state: its kind, and the hash of the SQL for its value in one row

// baseOf returns the table that a rollup was made of. Any other table is its own.
func baseOf(view *access.View, table *access.Table) *access.Table {
	if !table.Rollup {
		return table
	}
	for _, tables := range [][]access.Table{view.Tables, view.Aggregated} {
		if i := slices.IndexFunc(tables, func(t access.Table) bool { return t.ID == table.ID && !t.Rollup }); i >= 0 {
			return &tables[i]
		}
	}
	return table
}

// sourceOf returns a table's declaration, which is empty if it has none.
func sourceOf(view *access.View, table *access.Table) catalog.Source {
	if source := view.Ontology.Analytics.Catalog.Table(view.Ontology.Name, table.Name); source != nil {
		return *source
	}
	return catalog.Source{}
}

// PeriodColumn names a rollup's column of periods.
func PeriodColumn(grain, column string) string { return " " + grain + " " + QuoteName(column) }

// PartColumn names a rollup's column of one kind of aggregate over a PartValue. The name holds a hash,
// because names match without regard to case and the texts in a filter do not.
func PartColumn(kind, value string) string {
	return " " + kind + " " + engine.SHA256([]byte(value))[:24]
}

// PartValue is the canonical text of a value in the rows that meet a condition, which may be nil.
func PartValue(value, where Expr) string {
	if where == nil {
		return FormatExpr(value)
	}
	return "IF((" + FormatExpr(where) + "), " + FormatExpr(value) + ", NULL)"
}

func isCountPart(name string) bool { return strings.HasPrefix(name, " count ") }

// A rollupColumn is what one of a rollup's columns holds for a single row of its table.
type rollupColumn struct {
	value Expr
	// of names the column whose values it keeps or adds up, if there is one.
	of string
	// reads is the expression over the table that it was computed from.
	reads Expr
}

// rollupColumnOf reads a rollup's column. Its value is nil if the catalog no longer declares it,
// or if it is made of what the caller cannot read.
func rollupColumnOf(view *access.View, base *access.Table, column store.Column) rollupColumn {
	internal, isInternal := strings.CutPrefix(column.Name, " ")
	kind, rest, _ := strings.Cut(internal, " ")
	if !isInternal {
		value := readableExpr(base, QuoteName(column.Name))
		return rollupColumn{value: value, of: column.Name, reads: value}
	}
	if slices.Contains(catalog.Grains, kind) {
		period := "CAST(DATE_TRUNC(" + rest + ", " + QuoteString(kind) + ") AS " + column.Type + ")"
		value := readableExpr(base, period)
		return rollupColumn{value: value, reads: value}
	}
	source := sourceOf(view, base)
	for _, processor := range view.Ontology.Analytics.Catalog.Processors.Processors {
		if !strings.EqualFold(processor.Source, source.ID) {
			continue
		}
		for _, state := range processor.States {
			if value := stateValue(base, state); value != "" && PartColumn(kind, value) == column.Name {
				return partOfState(base, kind, value, state.Column)
			}
		}
	}
	return rollupColumn{}
}

func partOfState(base *access.Table, kind, value, column string) rollupColumn {
	reads := readableExpr(base, value)
	switch kind {
	case "count":
		return rollupColumn{value: readableExpr(base, "IF("+value+" IS NULL, 0, 1)"), reads: reads}
	case "spread":
		return rollupColumn{value: readableExpr(base, "0"), reads: reads}
	}
	return rollupColumn{value: reads, of: column, reads: reads}
}

// stateValue writes a state's value as it was written when its rollup was named, or "" if the caller cannot read it.
func stateValue(base *access.Table, state catalog.State) string {
	text := "1"
	if state.Column != "" {
		text = QuoteName(state.Column)
	}
	value, filter := readableExpr(base, text), readableExpr(base, state.Filter)
	if value == nil || filter == nil && state.Filter != "" {
		return ""
	}
	return PartValue(value, filter)
}

// readableExpr parses an expression and spells its columns as the table does. It is nil unless all are readable.
func readableExpr(table *access.Table, text string) Expr {
	expr, err := ParseExpr(text)
	if err != nil {
		return nil
	}
	readable := true
	expr = Rewrite(expr, func(part Expr) Expr {
		name, isName := part.(*Name)
		if !isName {
			return nil
		}
		if column := table.Column(name.Column); column != nil {
			return &Name{Column: column.Name}
		}
		readable = false
		return name
	})
	if !readable {
		return nil
	}
	return expr
}

// unrolled is a query with a rollup's columns and a row for each row of its table. Sums over both are equal.
func unrolled(view *access.View, rollup *access.Table) *Query {
	base := baseOf(view, rollup)
	rows := &Select{From: &TableRef{Name: base.Name}}
	for _, column := range rollup.Columns {
		if made := rollupColumnOf(view, base, column.Column); made.value != nil {
			rows.Items = append(rows.Items, SelectItem{Expr: made.value, Alias: column.Name})
		}
	}
	return &Query{Body: rows}
}

// A tableColumn is a readable column of a table that is no rollup.
type tableColumn struct {
	table *access.Table
	*access.Column
}

func (c tableColumn) path() string { return qualified(c.table.Name, c.Name) }

// columnOf returns the column that a field of a table or of a rollup stands for. Its Column is nil if there is none.
func (s *Statement) columnOf(stored *field) tableColumn {
	table := stored.source.scan.table
	base, name := baseOf(s.view, table), stored.name
	if table.Rollup {
		name = rollupColumnOf(s.view, base, table.Column(name).Column).of
	}
	return tableColumn{base, base.Column(name)}
}
