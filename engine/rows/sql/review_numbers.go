package sql

import "fmt"

// checkTextAsNumbers warns where a text column is computed with and holds a value that is no number,
// which then counts as NULL.
func (r *reviewer) checkTextAsNumbers(sel *selection) {
	for _, expr := range sel.expressions() {
		expr.each(func(n *node) {
			if n.fn == numberFunction {
				r.checkTextAsNumber(n)
			}
		})
	}
}

func (r *reviewer) checkTextAsNumber(conversion *node) {
	for _, column := range storedColumns(conversion.args[0], map[*field]bool{}) {
		table := column.source.scan.table.Name
		rows, answered := r.askTree(firstNonNumber(table, column.name))
		if !answered || len(rows) > 0 {
			r.sound[conversion] = false
		}
		if len(rows) > 0 {
			example := QuoteString(fmt.Sprintf("%.*s", maxComparedRunes, rows[0][0]))
			r.warn(WarnTextNotNumeric, "sql/text_not_numeric", qualified(table, column.name), example)
		}
	}
}

// storedColumns lists the tables' columns whose values n passes on as they are.
func storedColumns(n *node, seen map[*field]bool) (columns []*field) {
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

func firstNonNumber(table, column string) *Query {
	value := &Name{Column: column}
	where := operation(0, "AND",
		operation(0, "<>", callOf(0, "TRIM", value), textLiteral(0, "")),
		operation(0, "IS NULL", &Cast{Expr: value, Type: Type{Kind: Double}}))
	body := &Select{Items: []SelectItem{{Expr: value}}, From: &TableRef{Name: table}, Where: where}
	return &Query{Body: body, OrderBy: []OrderItem{{Expr: value}}, Limit: new(int64(1))}
}
