package sql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/phrase"
)

const (
	// maxCheckedFilters and maxCheckedValues bound the filters of one query that are checked, and the values of each.
	maxCheckedFilters = 8
	maxCheckedValues  = 200
	// maxMissingValues bounds the warnings.
	maxMissingValues = 8
	// maxComparedRunes bounds the work of ranking values, and the length of those suggested.
	maxComparedRunes = 60
	candidateValues  = 20
)

// A valueFilter compares a stored column, perhaps through functions such as LOWER, with constants.
type valueFilter struct {
	table   *access.Table
	column  string
	through []string
	op      string
	values  []*Literal
}

func isZero(digits string) bool { return strings.Trim(digits, "0.") == "" }

// foundNothing reports whether the answer is empty: no rows, or the one row of zeros and NULLs that totals none.
func (s *Statement) foundNothing(rows []engine.Row) bool {
	if len(rows) != 1 {
		return len(rows) == 0
	}
	for i, cell := range rows[0] {
		digits, _ := cell.(string)
		isNone := cell == nil || s.Columns[i].Type.IsNumeric() && isZero(digits)
		if !isNone && !s.root.outputs[i].value.isConstant() {
			return false
		}
	}
	return true
}

// checkFilterValues warns of each value that no visible row has, and suggests the nearest ones. A value in a list
// can be missed without a trace in the answer, so lists are always checked; a single text only if nothing was found.
func (r *reviewer) checkFilterValues(foundNothing bool) {
	var filters []valueFilter
	r.stmt.eachSelection(func(sel *selection) {
		// A view's lists are written for every caller, and this one cannot change them.
		if sel.inView && !foundNothing {
			return
		}
		for _, expr := range sel.expressions() {
			for _, filter := range valueFilters(expr, foundNothing, false) {
				filters = addFilter(filters, filter)
			}
		}
	})
	missing := 0
	for _, filter := range filters[:min(len(filters), maxCheckedFilters)] {
		filter.values = filter.values[:min(len(filter.values), maxCheckedValues)]
		rows, _ := r.askTree(filter.matching())
		for i, value := range filter.values {
			if len(rows) > 0 && rows[0][i] == nil && missing < maxMissingValues {
				r.warnOfMissing(filter, value)
				missing++
			}
		}
	}
}

// addFilter puts the values for one column together, so that one probe checks them all.
func addFilter(filters []valueFilter, added valueFilter) []valueFilter {
	at := slices.IndexFunc(filters, func(f valueFilter) bool {
		return f.table == added.table && f.column == added.column && f.op == added.op &&
			slices.Equal(f.through, added.through)
	})
	if at < 0 {
		return append(filters, added)
	}
	filters[at].values = append(filters[at].values, added.values...)
	return filters
}

func (r *reviewer) warnOfMissing(filter valueFilter, value *Literal) {
	column := qualified(baseOf(r.stmt.view, filter.table).Name, filter.column)
	wanted := &Literal{Kind: value.Kind, Text: fmt.Sprintf("%.*s", maxComparedRunes, value.Text)}
	var suggestion phrase.Phrase
	if filter.table.Column(filter.column).Type == kindNames[Varchar] {
		rows, _ := r.askTree(filter.nearest(wanted.Text)) // without them the warning still holds
		values := engine.Map(rows, func(row engine.Row) string { return fmt.Sprint(row[0]) })
		suggestion = message.Suggest(wanted.Text, values)
	}
	r.warn(WarnFilterValueNotFound, "sql/filter_value_not_found", column, formatLiteral(wanted), suggestion)
}

// valueFilters lists the tests within n that ask for values: lists, the alternatives of an OR, and with singleTexts
// also the tests for one text. A test that excludes a value loses no row by it.
func valueFilters(n *node, singleTexts, isAlternative bool) (filters []valueFilter) {
	switch {
	case n == nil || n.is("NOT"):
		return nil
	case n.is("IN"):
		return filtersOn(n.args[0], "=", n.args[1:])
	case n.is("="), n.is("LIKE") && len(n.args) == 2:
		subject, value, op := n.args[0], n.args[1], "="
		if n.is("LIKE") {
			op = "LIKE"
		} else if constantOf(subject) != nil {
			subject, value = value, subject
		}
		if isAlternative || singleTexts && value.typ.Kind == Varchar {
			return filtersOn(subject, op, []*node{value})
		}
		return nil
	}
	inList := n.is("OR") && isListOfValues(n) || isAlternative && isRowOfValues(n)
	for _, child := range n.children() {
		filters = append(filters, valueFilters(child, singleTexts, inList)...)
	}
	return filters
}

// isListOfValues reports whether an OR has several tests that each ask for a value.
func isListOfValues(or *node) bool {
	others := func(n *node) bool {
		return !n.is("=") && !n.is("IN") && !n.is("LIKE") && !n.is("OR") && !isRowOfValues(n)
	}
	return len(slices.DeleteFunc(slices.Clone(or.args), others)) > 1
}

// isRowOfValues matches a = 1 AND b = 2, which each row of (a, b) IN (…) is read as.
func isRowOfValues(n *node) bool {
	return n.is("AND") && !slices.ContainsFunc(n.args, func(test *node) bool { return !test.is("=") })
}

// filtersOn follows subject back to the stored column that it shows, and makes a filter on that for the constants
// among values. There is none for any other subject.
func filtersOn(subject *node, op string, values []*node) []valueFilter {
	filter := valueFilter{op: op}
	for !subject.isStored() {
		switch {
		case subject.field != nil && subject.field.source.union == nil:
			subject = subject.field.value
		case subject.fn == convertFunction && subject.typ.Kind != Varchar:
			subject = subject.args[0]
		case len(subject.args) == 1 && subject.calls("LOWER", "UPPER", "TRIM", "YEAR"):
			filter.through = append(filter.through, subject.fn.Name)
			subject = subject.args[0]
		default:
			return nil
		}
	}
	filter.table, filter.column = subject.field.source.scan.table, subject.field.name
	for _, value := range values {
		if constant := constantOf(value); constant != nil {
			filter.values = append(filter.values, constant)
		}
	}
	if filter.values == nil {
		return nil
	}
	return []valueFilter{filter}
}

// constantOf writes a constant text, date or number as a probe can hold it. It is nil for any other value.
func constantOf(value *node) *Literal {
	for value.fn == convertFunction && value.typ.Kind != Varchar {
		value = value.args[0]
	}
	switch {
	case value.calls("LOWER") && value.args[0].isText():
		return &Literal{Kind: StringLiteral, Text: strings.ToLower(value.args[0].text)}
	case !value.isConstant() || value.isNull || value.typ.Kind == Boolean:
		return nil
	case value.typ.IsNumeric():
		return &Literal{Kind: NumberLiteral, Text: value.text}
	}
	return &Literal{Kind: StringLiteral, Text: value.text}
}

func (f valueFilter) subject() Expr {
	var subject Expr = &Name{Column: f.column}
	for _, name := range slices.Backward(f.through) {
		subject = callOf(0, name, subject)
	}
	return subject
}

// matching gives one row, with a NULL for each value that no row has.
func (f valueFilter) matching() *Query {
	distinct := &Select{
		Distinct: true, Items: []SelectItem{{Expr: f.subject(), Alias: "v"}}, From: &TableRef{Name: f.table.Name},
	}
	probe := &Select{From: &Derived{Query: &Query{Body: distinct}}}
	var tests []Expr
	for _, value := range f.values {
		tests = append(tests, operation(0, f.op, f.subject(), value))
		found := operation(0, "CASE", operation(0, f.op, &Name{Column: "v"}, value), literalOne)
		probe.Items = append(probe.Items, SelectItem{Expr: callOf(0, "MAX", found)})
	}
	distinct.Where = operation(0, "OR", tests...)
	return &Query{Body: probe}
}

// nearest lists the values that contain the text, and then those that differ from it least.
func (f valueFilter) nearest(text string) *Query {
	value := callOf(0, "LEFT", f.subject(), &Literal{Kind: NumberLiteral, Text: fmt.Sprint(maxComparedRunes)})
	values := &Select{
		Distinct: true, Items: []SelectItem{{Expr: value, Alias: "v"}}, From: &TableRef{Name: f.table.Name},
		Where: negateIf(true, operation(0, "IS NULL", value)),
	}
	found, wanted := &Name{Column: "v"}, textLiteral(0, strings.ToLower(strings.Trim(text, "% ")))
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
