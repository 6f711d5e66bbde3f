package sql

import (
	"strings"

	"github.com/otflash/flash/engine"
)

// Rewrite returns a copy of an expression in which each part, from the outside in, is what replace
// returns for it, or is descended into where that is nil. Subqueries and windows are left as they are.
func Rewrite(expr Expr, replace func(Expr) Expr) Expr {
	if replaced := replace(expr); replaced != nil {
		return replaced
	}
	inner := func(part Expr) Expr { return Rewrite(part, replace) }
	switch e := expr.(type) {
	case *Operation:
		changed := *e
		changed.Args = engine.Map(e.Args, inner)
		return &changed
	case *Call:
		changed := *e
		changed.Args = engine.Map(e.Args, inner)
		return &changed
	case *Cast:
		changed := *e
		changed.Expr = inner(e.Expr)
		return &changed
	case *Interval:
		changed := *e
		changed.Count = inner(e.Count)
		return &changed
	}
	return expr
}

// TryRewrite is Rewrite with a replace that may fail. It is not called again after its first error.
func TryRewrite(expr Expr, replace func(Expr) (Expr, error)) (Expr, error) {
	var failure error
	rewritten := Rewrite(expr, func(part Expr) (replaced Expr) {
		if failure == nil {
			replaced, failure = replace(part)
		}
		return replaced
	})
	return rewritten, failure
}

// IsAggregate reports whether a function of that name combines rows.
func IsAggregate(name string) bool {
	fn := functionsByName[strings.ToUpper(name)]
	return fn != nil && fn.kind == aggregate
}
