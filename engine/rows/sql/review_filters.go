package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

const (
	maxCheckedValues = 8
	// maxComparedRunes bounds the work of ranking values, and the length of those suggested.
	maxComparedRunes = 60
	candidateValues  = 20
)

// A textFilter compares a stored column, perhaps through functions such as LOWER, with a text.
type textFilter struct {
	table, column string
	through       []string
	op, text      string
}

// foundNothing reports whether the answer is empty: no rows, or the one row of zeros and NULLs that totals none.
func (s *Statement) foundNothing(rows []engine.Row) bool {
	if len(rows) != 1 {
		return len(rows) == 0
	}
	for i, cell := range rows[0] {
		digits, _ := cell.(string)
		isZero := s.Columns[i].Type.IsNumeric() && strings.Trim(digits, "0.") == ""
		if cell != nil && !isZero && !s.root.outputs[i].value.isConstant() {
			return false
		}
	}
	return true
}

// checkFilterValues warns of each text filter that no visible row passes,
// even by itself, and suggests the nearest values.
func (r *reviewer) checkFilterValues() {
	var filters []textFilter
	r.stmt.eachSelection(func(sel *selection) {
		for _, expr := range sel.expressions() {
			filters = append(filters, textFilters(expr)...)
		}
	})
	for _, filter := range filters[:min(len(filters), maxCheckedValues)] {
		if rows, answered := r.askTree(filter.matching()); !answered || len(rows) > 0 {
			continue
		}
		rows, _ := r.askTree(filter.nearest()) // without them the warning still holds
		values := engine.Map(rows, func(row engine.Row) string { return fmt.Sprint(row[0]) })
		column, wanted := qualified(filter.table, filter.column), filter.wanted()
		suggestion := message.Suggest(wanted, values)
		r.warn(WarnFilterValueNotFound, "sql/filter_value_not_found", column, QuoteString(wanted), suggestion)
	}
}

// textFilters lists the tests within n that ask for a text. One that excludes a text cannot be why nothing was found.
func textFilters(n *node) (filters []textFilter) {
	switch {
	case n == nil || n.is("NOT"):
		return nil
	case n.is("=") && n.args[0].isText():
		return filtersOn(n.args[1], "=", n.args[:1])
	case n.is("="), n.is("IN"):
		return filtersOn(n.args[0], "=", n.args[1:])
	case n.is("LIKE") && len(n.args) == 2:
		return filtersOn(n.args[0], "LIKE", n.args[1:])
	}
	return slices.Concat(engine.Map(n.children(), textFilters)...)
}

// filtersOn follows subject back to the stored column that it shows,
// and makes a filter on that for each text among values.
func filtersOn(subject *node, op string, values []*node) (filters []textFilter) {
	var through []string
	for subject.field == nil || subject.field.source.scan == nil {
		switch {
		case subject.field != nil && subject.field.source.union == nil:
			subject = subject.field.value
		case len(subject.args) == 1 && (subject.calls("LOWER") || subject.calls("UPPER") || subject.calls("TRIM")):
			through = append(through, subject.fn.Name)
			subject = subject.args[0]
		default:
			return nil
		}
	}
	for _, value := range values {
		if value.calls("LOWER") && value.args[0].isText() {
			value = text(0, strings.ToLower(value.args[0].text))
		}
		if value.isText() && subject.typ.Kind == Varchar {
			table, column := subject.field.source.scan.table.Name, subject.field.name
			filters = append(filters, textFilter{table, column, through, op, value.text})
		}
	}
	return filters
}

func (f textFilter) wanted() string { return fmt.Sprintf("%.*s", maxComparedRunes, f.text) }

func (f textFilter) subject() Expr {
	var subject Expr = &Name{Column: f.column}
	for _, name := range slices.Backward(f.through) {
		subject = callOf(0, name, subject)
	}
	return subject
}

// matching finds one row that passes the filter.
func (f textFilter) matching() *Query {
	where := operation(0, f.op, f.subject(), textLiteral(0, f.text))
	body := &Select{Items: []SelectItem{{Expr: literalOne}}, From: &TableRef{Name: f.table}, Where: where}
	return &Query{Body: body, Limit: new(int64(1))}
}

// nearest lists the values that contain the text, and then those that differ from it least.
func (f textFilter) nearest() *Query {
	value := callOf(0, "LEFT", f.subject(), &Literal{Kind: NumberLiteral, Text: fmt.Sprint(maxComparedRunes)})
	values := &Select{
		Distinct: true, Items: []SelectItem{{Expr: value, Alias: "v"}}, From: &TableRef{Name: f.table},
		Where: negateIf(true, operation(0, "IS NULL", value)),
	}
	found, wanted := &Name{Column: "v"}, textLiteral(0, strings.ToLower(strings.Trim(f.wanted(), "% ")))
	folded := callOf(0, "LOWER", found)
	return &Query{
		Body: &Select{Items: []SelectItem{{Expr: found}}, From: &Derived{Query: &Query{Body: values}}},
		OrderBy: []OrderItem{
			{Expr: callOf(0, "SIGN", callOf(0, "INSTR", folded, wanted)), Descending: true},
			{Expr: operation(0, "DISTANCE", folded, wanted)}, {Expr: found},
		},
		Limit: new(int64(candidateValues)),
	}
}
