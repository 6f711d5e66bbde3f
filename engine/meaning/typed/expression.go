package typed

import (
	"time"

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
	expr, err = sql.TryRewrite(expr, func(part sql.Expr) (sql.Expr, error) {
		if readsOtherRows(part) {
			return nil, invalid("typed/expression_not_plain")
		}
		name, isName := part.(*sql.Name)
		if !isName {
			return nil, nil
		}
		renamed, err := rename(name.Column)
		if err != nil {
			return nil, err
		}
		return sql.ParseExpr(renamed)
	})
	if err != nil {
		return "", err
	}
	return "(" + sql.FormatExpr(expr) + ")", nil
}

func readsOtherRows(part sql.Expr) bool {
	switch part := part.(type) {
	case *sql.Subquery:
		return true
	case *sql.Call:
		return part.Over != nil || sql.IsAggregate(part.Name)
	}
	return false
}

// ResolveFixed resolves SQL that the catalog composed, which must give the same rows at any time.
func ResolveFixed(text string, view *access.View) (*sql.Statement, error) {
	tree, err := sql.ParseCanonical(text)
	if err != nil {
		return nil, message.WithoutPosition(err)
	}
	stmt, err := sql.Resolve(tree, view, time.Unix(0, 0).UTC()) // any time will do, as none may be read
	if err != nil {
		return nil, message.WithoutPosition(err)
	}
	if stmt.ReadsClock {
		return nil, invalid("typed/expression_reads_clock")
	}
	return stmt, nil
}
