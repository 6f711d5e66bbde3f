package typed

import (
	"errors"
	"regexp"
	"time"

	"github.com/otflash/flash/engine"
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
			err = invalid("An expression here cannot hold an aggregate, a window or a subquery.").Remedy("Declare each aggregate by itself, and refer to it by name.")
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
		return nil, WithoutPosition(err)
	}
	stmt, err := sql.Resolve(tree, view, time.Now())
	if err != nil {
		return nil, WithoutPosition(err)
	}
	if stmt.ReadsClock {
		return nil, invalid("An expression in the catalog cannot read the clock.").Remedy("Write a fixed date, and choose the period when you query.")
	}
	return stmt, nil
}

var positionPrefix = regexp.MustCompile(`^Line \d+, column \d+: `)

// WithoutPosition drops an error's place in SQL that its reader never saw.
func WithoutPosition(err error) error {
	if known, ok := errors.AsType[*engine.Error](err); ok && known.Position != nil {
		known.Position, known.Message = nil, positionPrefix.ReplaceAllString(known.Message, "")
	}
	return err
}

func invalid(format string, args ...any) *engine.Error {
	return engine.Errorf(engine.CodeInvalidArgument, format, args...)
}
