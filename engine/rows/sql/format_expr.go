package sql

import (
	"fmt"
	"strings"

	"github.com/otflash/flash/engine"
)

// FormatExpr returns the canonical text of an expression.
func FormatExpr(expr Expr) string {
	switch e := expr.(type) {
	case *Literal:
		return formatLiteral(e)
	case *Name:
		return qualified(e.Table, e.Column)
	case *Operation:
		return formatOperation(e)
	case *Call:
		return formatCall(e)
	case *Cast:
		return "CAST(" + FormatExpr(e.Expr) + " AS " + e.Type.String() + ")"
	case *Interval:
		return "INTERVAL " + formatOperand(e.Count) + " " + e.Unit
	case *Subquery:
		text := strings.TrimSpace(e.Op + " (" + e.Query.String() + ")")
		if e.Left != nil {
			return formatOperand(e.Left) + " " + text
		}
		return text
	case *Star:
		if e.Table != "" {
			return QuoteName(e.Table) + ".*"
		}
	}
	return "*"
}

func formatLiteral(literal *Literal) string {
	switch literal.Kind {
	case NullLiteral:
		return "NULL"
	case StringLiteral:
		return QuoteString(literal.Text)
	}
	return literal.Text
}

// formatOperand parenthesizes whatever precedence could otherwise tear apart.
func formatOperand(expr Expr) string {
	if hasOperator(expr) {
		return "(" + FormatExpr(expr) + ")"
	}
	return FormatExpr(expr)
}

// hasOperator reports whether an expression's text has an operator outside any parentheses or CASE … END.
func hasOperator(expr Expr) bool {
	switch e := expr.(type) {
	case *Operation:
		return e.Op != "ROW" && !strings.HasPrefix(e.Op, "CASE")
	case *Subquery:
		return e.Left != nil
	}
	return false
}

func formatOperation(e *Operation) string {
	switch e.Op {
	case "CASE":
		return "CASE" + formatWhens(engine.Map(e.Args, FormatExpr))
	case "CASE OF":
		return "CASE " + FormatExpr(e.Args[0]) + formatWhens(engine.Map(e.Args[1:], FormatExpr))
	case "ROW":
		return "(" + commas(e.Args, FormatExpr) + ")"
	case "NEGATE":
		return "-(" + FormatExpr(e.Args[0]) + ")"
	}
	args := engine.Map(e.Args, formatOperand)
	switch {
	case e.Op == "NOT":
		return "NOT " + args[0]
	case e.Op == "IN":
		return args[0] + " IN (" + strings.Join(args[1:], ", ") + ")"
	case e.Op == "BETWEEN":
		return args[0] + " BETWEEN " + args[1] + " AND " + args[2]
	case e.Op == "LIKE" && len(args) == 3:
		return args[0] + " LIKE " + args[1] + " ESCAPE " + args[2]
	case strings.HasPrefix(e.Op, "IS "):
		return args[0] + " " + e.Op
	}
	return strings.Join(args, " "+e.Op+" ")
}

// formatWhens writes the rest of a CASE from pairs of a condition and a result, and perhaps a last ELSE.
func formatWhens(args []string) string {
	var text strings.Builder
	for ; len(args) >= 2; args = args[2:] {
		text.WriteString(" WHEN " + args[0] + " THEN " + args[1])
	}
	if len(args) == 1 {
		text.WriteString(" ELSE " + args[0])
	}
	return text.String() + " END"
}

func formatCall(call *Call) string {
	text := call.Name + "("
	if call.Distinct {
		text += "DISTINCT "
	}
	text += commas(call.Args, FormatExpr)
	if len(call.OrderBy) > 0 {
		text += " " + formatOrder(call.OrderBy)
	}
	if call.Over == nil {
		return text + ")"
	}
	order := ""
	if len(call.Over.OrderBy) > 0 {
		order = formatOrder(call.Over.OrderBy)
	}
	return text + ")" + formatOver(commas(call.Over.PartitionBy, FormatExpr), order, call.Over.Frame)
}

func formatOver(partition, order string, frame *Frame) string {
	var parts []string
	if partition != "" {
		parts = append(parts, "PARTITION BY "+partition)
	}
	if order != "" {
		parts = append(parts, order)
	}
	if frame != nil {
		parts = append(parts, fmt.Sprintf("%s BETWEEN %s AND %s", frame.Unit, frame.Start, frame.End))
	}
	return " OVER (" + strings.Join(parts, " ") + ")"
}

func (b Bound) String() string {
	switch {
	case b == UnboundedPreceding:
		return "UNBOUNDED PRECEDING"
	case b == UnboundedFollowing:
		return "UNBOUNDED FOLLOWING"
	case b < 0:
		return fmt.Sprintf("%d PRECEDING", int64(-b))
	case b > 0:
		return fmt.Sprintf("%d FOLLOWING", int64(b))
	}
	return "CURRENT ROW"
}
