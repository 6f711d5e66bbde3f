package business

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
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
	// who is the user that CURRENT_USER() and HAS_ATTR read.
	who access.Identity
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
	bound, err := sql.BindUser(bound, o.who)
	if err != nil {
		return nil, err
	}
	row := &sql.Select{}
	for _, field := range o.object.Fields {
		row.Items = append(row.Items, constant(field.Name, o.now[field.Name], field.sqlType()))
		if o.hasBefore {
			row.Items = append(row.Items, constant(beforePrefix+"."+field.Name, o.before[field.Name], field.sqlType()))
		}
	}
	selection := &sql.Select{
		Items: []sql.SelectItem{{Expr: bound, Alias: "result"}},
		From:  &sql.Derived{Query: &sql.Query{Body: row}, Alias: o.object.Key},
	}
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
			return message.Error(sql.CodeType, "business/chained_comparison")
		}
	case *sql.Name:
		names := o.object.fieldNames()
		if engine.IndexFold(names, part.Column) < 0 {
			return message.Error(sql.CodeType, "business/no_field",
				o.object.Key, part.Column, message.Suggest(part.Column, names))
		}
		if strings.EqualFold(part.Table, beforePrefix) && !o.hasBefore {
			return message.Error(sql.CodeType, "business/no_earlier_values", beforePrefix)
		}
	}
	return nil
}

func notOneRecord() error {
	return message.Error(sql.CodeUnsupported, "business/not_one_record")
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
	literal, isLiteral := expr.(*sql.Literal)
	switch {
	case isLiteral && literal.Kind == sql.NullLiteral:
	case familyOf(got) != familyOf(want):
		return text, message.Error(sql.CodeType, "business/expression_type", got, want)
	case got.Kind == sql.Decimal && got.Scale > want.Scale:
		return text, message.Error(sql.CodeType, "business/expression_scale", got.Scale, want.Scale)
	}
	canonical := sql.FormatExpr(expr)
	_, err = sql.ParseExpr(canonical) // its quotes and parentheses can take it past a limit
	return Expression(canonical), err
}

// evaluate gives an expression's value, as a query would.
func (s *Service) evaluate(
	ctx context.Context, text Expression, over operands, clock time.Time,
) (value any, err error) {
	expr, err := sql.ParseExpr(string(text))
	if err != nil {
		return nil, err
	}
	stmt, err := over.resolve(expr, clock)
	if err != nil {
		return nil, err
	}
	rows, err := s.run(ctx, stmt, 1)
	if err != nil {
		return nil, err
	}
	return rows[0][0], nil
}

// run answers a statement that holds all that it reads. Short answers are kept, since every read of an open plan
// asks the same again.
func (s *Service) run(ctx context.Context, stmt *sql.Statement, limit int) (rows []engine.Row, err error) {
	emitted, err := stmt.DuckDBOverCells(int64(limit))
	if err != nil {
		return nil, err
	}
	key := engine.SHA256([]byte(emitted))
	if known, found := s.answers.Get(key); found {
		return known, nil
	}
	err = s.duckDB.Query(ctx, emitted, stmt, func(row engine.Row) error {
		rows = append(rows, slices.Clone(row))
		return nil
	})
	if err == nil && len(rows) <= keptAnswerRows {
		s.answers.Add(key, rows)
	}
	return rows, err
}
