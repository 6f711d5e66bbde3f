package sql

// rowValues returns the values of a row such as (a, b), or nil for any other expression.
func rowValues(expr Expr) []Expr {
	if row, ok := expr.(*Operation); ok && row.Op == "ROW" {
		return row.Args
	}
	return nil
}

// lowerRows rewrites =, <> and IN between rows as comparisons of their values. It returns nil for anything else.
func lowerRows(e *Operation) Expr {
	if e.Op != "=" && e.Op != "<>" && e.Op != "IN" || rowValues(e.Args[0]) == nil {
		return nil
	}
	left := rowValues(e.Args[0])
	var matches []Expr
	for _, other := range e.Args[1:] {
		right := rowValues(other)
		if len(right) != len(left) {
			panic(refuse(other.position(), CodeType, "sql/row_length", len(left)))
		}
		pairs := make([]Expr, len(left))
		for i := range left {
			pairs[i] = operation(e.Pos, "=", left[i], right[i])
		}
		matches = append(matches, operation(e.Pos, "AND", pairs...))
	}
	return negateIf(e.Op == "<>", operation(e.Pos, "OR", matches...))
}

func misplacedRow(pos Pos) refusal {
	return refuse(pos, CodeUnsupported, "sql/misplaced_row")
}
