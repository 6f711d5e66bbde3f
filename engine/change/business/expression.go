package business

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// beforePrefix qualifies a field to mean its stored value.
const beforePrefix = "before"

// operands are the values that an expression can name. One that is absent is NULL.
type operands struct {
	object      Object
	now, before Fields
	hasBefore   bool
}

// resolve makes a statement that selects the expression from one row of constants.
func (o operands) resolve(expr sql.Expr, clock time.Time) (*sql.Statement, error) {
	var refusal error
	bound := sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		refusal = cmp.Or(refusal, o.check(part))
		if name, isName := part.(*sql.Name); isName && strings.EqualFold(name.Table, beforePrefix) {
			return &sql.Name{Column: beforePrefix + "." + name.Column}
		}
		return nil
	})
	if refusal != nil {
		return nil, refusal
	}
	row := &sql.Select{}
	for _, field := range o.object.Fields {
		if row.Items = append(row.Items, constant(field.Name, o.now[field.Name], field.sqlType())); o.hasBefore {
			row.Items = append(row.Items, constant(beforePrefix+"."+field.Name, o.before[field.Name], field.sqlType()))
		}
	}
	selection := &sql.Select{Items: []sql.SelectItem{{Expr: bound, Alias: "result"}}, From: &sql.Derived{Query: &sql.Query{Body: row}, Alias: o.object.Key}}
	return sql.Resolve(&sql.Query{Body: selection}, &access.View{}, clock)
}

// check refuses a part of an expression that has no place in a rule.
func (o operands) check(part sql.Expr) error {
	switch part := part.(type) {
	case *sql.Subquery:
		return notOneRecord()
	case *sql.Call:
		if part.Over != nil || sql.IsAggregate(part.Name) {
			return notOneRecord()
		}
	case *sql.Operation:
		if isOrdering(part) && slices.ContainsFunc(part.Args, isOrdering) {
			return engine.Errorf(sql.CodeType, "SQL reads a < b < c as comparing true or false with c.").Remedy("Write a < b AND b < c.")
		}
	case *sql.Name:
		names := o.object.fieldNames()
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, part.Column) }) {
			return engine.Errorf(sql.CodeType, "%s has no field %.80q.%s", o.object.Key, part.Column, engine.Suggest(part.Column, names)).Remedy("Text takes single quotes, inside YAML's double ones.")
		}
		if strings.EqualFold(part.Table, beforePrefix) && !o.hasBefore {
			return engine.Errorf(sql.CodeType, "A new record has no earlier values.").Remedy("Leave out %s.", beforePrefix)
		}
	}
	return nil
}

func notOneRecord() error {
	return engine.Errorf(sql.CodeUnsupported, "An expression reads one record.").Remedy("Leave out subqueries, aggregates and windows.")
}

func isOrdering(expr sql.Expr) bool {
	operation, is := expr.(*sql.Operation)
	return is && slices.Contains([]string{"<", "<=", ">", ">="}, operation.Op)
}

func constant(name string, value any, typ sql.Type) sql.SelectItem {
	literal := &sql.Literal{Kind: sql.StringLiteral, Text: fmt.Sprint(value)}
	switch {
	case value == nil:
		literal = &sql.Literal{Kind: sql.NullLiteral}
	case typ.Kind == sql.Boolean:
		literal.Kind = sql.BoolLiteral
	case typ.IsNumeric():
		literal.Kind = sql.NumberLiteral
	}
	return sql.SelectItem{Expr: &sql.Cast{Expr: literal, Type: typ}, Alias: name}
}

// checkExpression returns the canonical text of an expression whose values a type can hold. No text means NULL.
func checkExpression(text Expression, over operands, want sql.Type) (Expression, error) {
	expr, err := sql.ParseExpr(cmp.Or(string(text), "NULL"))
	if err != nil {
		return text, err
	}
	stmt, err := over.resolve(expr, time.Unix(0, 0))
	if err != nil {
		return text, err
	}
	got := stmt.Columns[0].Type
	switch literal, isLiteral := expr.(*sql.Literal); {
	case isLiteral && literal.Kind == sql.NullLiteral:
	case familyOf(got) != familyOf(want):
		return text, engine.Errorf(sql.CodeType, "The expression gives %s, where %s is needed.", got, want).Remedy("Write a comparison for a condition, and CAST a value.")
	case got.Kind == sql.Decimal && got.Scale > want.Scale:
		return text, engine.Errorf(sql.CodeType, "The expression gives %d decimal places, and the field holds %d.", got.Scale, want.Scale).Remedy("Say how to round, with ROUND(…, %d).", want.Scale)
	}
	canonical := sql.FormatExpr(expr)
	_, err = sql.ParseExpr(canonical) // its quotes and parentheses can take it past a limit
	return Expression(canonical), err
}

// evaluate gives an expression's value, as a query would.
func (s *Service) evaluate(ctx context.Context, text Expression, over operands, clock time.Time) (value any, err error) {
	expr, err := sql.ParseExpr(string(text))
	if err != nil {
		return nil, err
	}
	stmt, err := over.resolve(expr, clock)
	if err != nil {
		return nil, err
	}
	emitted, err := s.backend.Emit(stmt, 1)
	if err != nil {
		return nil, err
	}
	err = s.backend.Query(ctx, emitted, stmt.Columns, func(row engine.Row) error {
		value = row[0]
		return nil
	})
	return value, err
}
