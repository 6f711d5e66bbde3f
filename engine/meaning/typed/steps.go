package typed

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// steps compute an aggregate in three: values of each row, windows over those, and one value for the group.
type steps struct {
	args []sql.Expr
	// windows may be nil. group is the keys that a window is partitioned by.
	windows func(args, group []sql.Expr) []sql.Expr
	result  func(args, windows []sql.Expr) sql.Expr
}

// stepsOf computes an aggregate from rows, whose values for its arguments are args.
func stepsOf(a *meaning.Aggregate, args []sql.Expr) (steps, error) {
	switch a.Function {
	case meaning.Quantile:
		return quantile(args[0], number("1"), a.Fraction)
	case meaning.Spread:
		return spreadOfRows(args[0]), nil
	}
	return plain(a.Function, a.Distinct, args...), nil
}

// plain is an aggregate that SQL has a function for. Constants at its end, such as a percentile's, stay in the call.
func plain(function string, distinct bool, args ...sql.Expr) steps {
	values := len(args)
	for values > 1 && isLiteral(args[values-1]) {
		values--
	}
	return steps{args: args[:values], result: func(named, _ []sql.Expr) sql.Expr {
		return &sql.Call{Name: function, Distinct: distinct, Args: slices.Concat(named, args[values:])}
	}}
}

// meanOf divides a sum by a count, which keeps four more decimals than AVG cuts its result to.
func meanOf(value sql.Expr) steps {
	return steps{args: []sql.Expr{value}, result: func(args, _ []sql.Expr) sql.Expr {
		return operation("/", call(meaning.Sum, args[0]), call(meaning.Count, args[0]))
	}}
}

func isLiteral(expr sql.Expr) bool {
	_, is := expr.(*sql.Literal)
	return is
}

func spreadOfRows(value sql.Expr) steps {
	return steps{args: []sql.Expr{value}, result: func(args, _ []sql.Expr) sql.Expr {
		return operation("*", call("VARIANCE", args[0]), call(meaning.Count, args[0]))
	}}
}

func sumOver(value sql.Expr, window sql.Window) sql.Expr {
	return &sql.Call{Name: meaning.Sum, Args: []sql.Expr{value}, Over: &window}
}

// quantile interpolates exactly between the values around a rank. Each row stands for weight rows.
func quantile(value, weight sql.Expr, fraction catalog.Scalar) (steps, error) {
	p, err := strconv.ParseFloat(string(cmp.Or(fraction, "0.5")), 64)
	if err != nil || !(p >= 0 && p <= 1) {
		return steps{}, invalid("typed/quantile_range", fraction)
	}
	digits := strconv.FormatFloat(p, 'f', -1, 64)
	_, decimals, _ := strings.Cut(digits, ".")
	windows := func(args, group []sql.Expr) []sql.Expr {
		soFar := &sql.Frame{Unit: "ROWS", Start: sql.UnboundedPreceding, End: sql.CurrentRow}
		return []sql.Expr{
			sumOver(args[1], sql.Window{PartitionBy: group, OrderBy: []sql.OrderItem{{Expr: args[0]}}, Frame: soFar}),
			sumOver(args[1], sql.Window{PartitionBy: group}),
		}
	}
	result := func(args, windows []sql.Expr) sql.Expr {
		soFar, all := windows[0], windows[1]
		rank := operation("*", operation("-", all, number("1")), number(digits))
		valueAt := func(rounding string) sql.Expr {
			return call(meaning.Min, onlyIf(operation(">", soFar, call(rounding, rank)), args[0]))
		}
		low, high := valueAt("FLOOR"), valueAt("CEIL")
		between := call(meaning.Max, operation("-", rank, call("FLOOR", rank)))
		exactly := sql.DecimalType(len(decimals)+1, len(decimals))
		return operation("+", low, operation("*", operation("-", high, low), cast(between, exactly)))
	}
	counted := call("IF", isNull(value), number("0"), weight)
	return steps{args: []sql.Expr{value, counted}, windows: windows, result: result}, nil
}
