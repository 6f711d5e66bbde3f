package sql

import (
	"fmt"
	"strings"
)

// checkTextConversions warns where text is read as a number or a date, and is none. It then counts as NULL:
// a sum leaves it out, and a comparison with it never holds.
func (r *reviewer) checkTextConversions(sel *selection) {
	for _, expr := range sel.expressions() {
		expr.each(func(n *node) {
			if n.fn == impliedCast && (n.typ.IsNumeric() || n.typ.IsTemporal()) {
				r.checkTextConversion(n)
			}
		})
	}
}

func (r *reviewer) checkTextConversion(conversion *node) {
	read := conversion.args[0]
	// A constant that is no date has been refused.
	if read.isText() && conversion.typ.IsNumeric() && !numberPattern.MatchString(strings.TrimSpace(read.text)) {
		r.found[conversion] |= DoubtMeaning
		r.warn(WarnTextNotNumeric, "review/constant_not_numeric", excerpt(read.text))
	}
	for _, column := range storedColumns(read, map[*field]bool{}) {
		table := column.source.scan.table
		rows, answered := r.askTree(firstUnreadable(table.Name, column.name, conversion.typ))
		if !answered || len(rows) > 0 {
			r.found[conversion] |= DoubtMeaning
		}
		path := qualified(baseOf(r.stmt.view, table).Name, column.name)
		switch {
		case len(rows) == 0:
		case conversion.typ.IsTemporal():
			r.warn(WarnTextNotDate, "review/text_not_date", path, excerpt(rows[0][0]))
		default:
			r.warn(WarnTextNotNumeric, "sql/text_not_numeric", path, excerpt(rows[0][0]))
		}
	}
}

// excerpt quotes the start of a text for a warning.
func excerpt(text any) string { return QuoteString(fmt.Sprintf("%.*s", maxComparedRunes, text)) }

// storedColumns lists the tables' columns whose values n passes on as they are.
func storedColumns(n *node, seen map[*field]bool) (columns []*field) {
	if n.calls("TRIM") && len(n.args) == 1 {
		n = n.args[0]
	}
	if n.field == nil || seen[n.field] || n.typ.Kind != Varchar {
		return nil
	}
	seen[n.field] = true
	if n.field.source.scan != nil {
		return []*field{n.field}
	}
	for _, body := range n.field.source.bodies() {
		columns = append(columns, storedColumns(n.field.valueIn(body), seen)...)
	}
	return columns
}

// firstUnreadable finds a text, other than a blank, that cannot be read as a type.
func firstUnreadable(table, column string, as Type) *Query {
	value := &Name{Column: column}
	where := operation(0, "AND",
		operation(0, "<>", callOf(0, "TRIM", value), textLiteral(0, "")),
		operation(0, "IS NULL", &Cast{Expr: value, Type: as}))
	body := &Select{Items: []SelectItem{{Expr: value}}, From: &TableRef{Name: table}, Where: where}
	return &Query{Body: body, OrderBy: []OrderItem{{Expr: value}}, Limit: new(int64(1))}
}
