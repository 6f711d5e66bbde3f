package typed

import (
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// Bind parses an expression that stands by itself and writes it again, in parentheses, with
// each name replaced by the SQL that rename gives.
func Bind(text string, rename func(name string) (string, error)) (string, error) {
	expr, err := sql.ParseExpr(text)
	if err != nil {
		return "", err
	}
	expr = sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		call, isCall := part.(*sql.Call)
		if _, isSubquery := part.(*sql.Subquery); err == nil && (isSubquery || isCall && (call.Over != nil || sql.IsAggregate(call.Name))) {
			err = message.Error(engine.CodeInvalidArgument, "typed/expression_here_cannot")
		}
		name, isName := part.(*sql.Name)
		if !isName || err != nil {
			return nil
		}
		var renamed string
		var replacement sql.Expr
		if renamed, err = rename(name.Column); err == nil {
			replacement, err = sql.ParseExpr(renamed)
		}
		return replacement
	})
	if err != nil {
		return "", err
	}
	return "(" + sql.FormatExpr(expr) + ")", nil
}

// ResolveFixed resolves SQL that the catalog composed, which must give the same rows at any time.
func ResolveFixed(text string, view *access.View) (*sql.Statement, error) {
	tree, err := sql.ParseCanonical(text)
	if err != nil {
		return nil, message.WithoutPosition(err)
	}
	stmt, err := sql.Resolve(tree, view, time.Now())
	if err != nil {
		return nil, message.WithoutPosition(err)
	}
	if stmt.ReadsClock {
		return nil, message.Error(engine.CodeInvalidArgument, "typed/expression_catalog_cannot")
	}
	return stmt, nil
}
