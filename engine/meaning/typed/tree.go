package typed

import (
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
)

// The planner writes SQL trees with these. Every table and every column of a subquery gets a generated name.

var null sql.Expr = &sql.Literal{Kind: sql.NullLiteral}

func name(table, column string) sql.Expr { return &sql.Name{Table: table, Column: column} }

func number(digits string) sql.Expr { return &sql.Literal{Kind: sql.NumberLiteral, Text: digits} }

func text(value string) sql.Expr { return &sql.Literal{Kind: sql.StringLiteral, Text: value} }

func call(function string, args ...sql.Expr) *sql.Call { return &sql.Call{Name: function, Args: args} }

func operation(op string, args ...sql.Expr) sql.Expr { return &sql.Operation{Op: op, Args: args} }

func cast(value sql.Expr, to sql.Type) sql.Expr { return &sql.Cast{Expr: value, Type: to} }

func not(test sql.Expr) sql.Expr { return operation("NOT", test) }

func isNull(value sql.Expr) sql.Expr { return operation("IS NULL", value) }

func isPresent(value sql.Expr) sql.Expr { return not(isNull(value)) }

// onlyIf is the value where the test, which may be nil, holds, and else NULL.
func onlyIf(test, value sql.Expr) sql.Expr {
	if test == nil {
		return value
	}
	return call("IF", test, value, null)
}

// junction joins tests with AND or OR. No tests give nil.
func junction(op string, tests ...sql.Expr) sql.Expr {
	switch len(tests) {
	case 0:
		return nil
	case 1:
		return tests[0]
	}
	return operation(op, tests...)
}

func and(tests ...sql.Expr) sql.Expr { return junction("AND", tests...) }

func groupedBy(keys ...sql.Expr) []sql.GroupItem {
	return engine.Map(keys, func(key sql.Expr) sql.GroupItem { return sql.GroupItem{Lists: [][]sql.Expr{{key}}} })
}

func derived(body sql.Body, alias string) *sql.Derived {
	return &sql.Derived{Query: &sql.Query{Body: body}, Alias: alias}
}

// The letters that start the names of dimensions and of measures in a subquery.
const (
	dimensionPrefix = "d"
	measurePrefix   = "m"
)

func nth(prefix string, i int) string { return prefix + strconv.Itoa(i) }

// numbered selects values under the names prefix0, prefix1 and so on.
func numbered(prefix string, values []sql.Expr) []sql.SelectItem {
	items := make([]sql.SelectItem, len(values))
	for i, value := range values {
		items[i] = sql.SelectItem{Expr: value, Alias: nth(prefix, i)}
	}
	return items
}

// namesOf refers to the outputs of a subquery.
func namesOf(alias string, items []sql.SelectItem) []sql.Expr {
	return engine.Map(items, func(item sql.SelectItem) sql.Expr { return name(alias, item.Alias) })
}

// passedOn selects the outputs of a subquery again, under the same names.
func passedOn(items []sql.SelectItem) []sql.SelectItem {
	return engine.Map(items, func(item sql.SelectItem) sql.SelectItem {
		return sql.SelectItem{Expr: name("", item.Alias), Alias: item.Alias}
	})
}
