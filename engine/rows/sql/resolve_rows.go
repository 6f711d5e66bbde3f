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
			panic(refuse(other.position(), CodeType, "Give every row the same number of values.", "Expected a row of %d values here.", len(left)))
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
	return refuse(pos, CodeUnsupported, "Compare the columns one by one, or write EXISTS (SELECT 1 FROM (…) s WHERE s.a = t.a AND s.b = t.b).",
		"A row of several values works only with =, <> and IN a list of rows.")
}
