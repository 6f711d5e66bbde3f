package typed

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// A part is an aggregate that a rollup keeps. It is named by what it computes, so any aggregate can be served by the
// rollup of any processor that has the same parts.
type part struct {
	kind partKind
	// value is the canonical text of what is aggregated.
	value string
}

type partKind string

const (
	partCount  partKind = "count"
	partSum    partKind = "sum"
	partMin    partKind = "min"
	partMax    partKind = "max"
	partSpread partKind = "spread"
	// partEach keeps every value as one more dimension, since distinct counts and quantiles cannot be merged.
	partEach partKind = "each"
)

// partKinds lists what a rollup must keep for each function.
var partKinds = map[string][]partKind{
	meaning.Count:    {partCount},
	meaning.Sum:      {partSum},
	meaning.Min:      {partMin},
	meaning.Max:      {partMax},
	meaning.Average:  {partSum, partCount},
	meaning.Spread:   {partSpread, partCount, partSum},
	meaning.Quantile: {partEach, partCount},
}

// name is that of the part's column.
func (p part) name() string { return sql.PartColumn(string(p.kind), p.value) }

// partsOf lists the parts of an aggregate under a condition, which may be nil. It lists none if no rollup can keep it.
func partsOf(a *meaning.Aggregate, where sql.Expr) []part {
	kinds := partKinds[a.Function]
	if a.Distinct && a.Function == meaning.Count {
		kinds = partKinds[meaning.Quantile]
	} else if a.Distinct {
		return nil
	}
	if kinds == nil || len(a.Args) != 1 || readsLinked(a.Args[0]) || readsLinked(where) {
		return nil
	}
	value := sql.PartValue(byBareNames(a.Args[0]), byBareNames(where))
	return engine.Map(kinds, func(kind partKind) part { return part{kind, value} })
}

func readsLinked(expr sql.Expr) bool {
	return slices.ContainsFunc(meaning.LeavesOf[*meaning.Value](expr), func(v *meaning.Value) bool {
		return v.Way != nil
	})
}

// byBareNames writes an expression of one table's row for a query that reads only that table.
func byBareNames(expr sql.Expr) sql.Expr {
	return sql.Rewrite(expr, func(part sql.Expr) sql.Expr {
		if leaf, isValue := part.(*meaning.Value); isValue {
			return name("", leaf.Column.Name)
		}
		return nil
	})
}

// keptIn returns the parts of an aggregate that a rollup keeps, and the condition that is still to be applied to its
// rows. It returns no parts where the rollup is nil, or lacks one.
func keptIn(rollup *access.Table, a *meaning.Aggregate) (kept []part, left sql.Expr) {
	if rollup == nil {
		return nil, a.Where
	}
	isMissing := func(p part) bool { return rollup.Column(p.name()) == nil }
	if parts := partsOf(a, a.Where); parts != nil && !slices.ContainsFunc(parts, isMissing) {
		return parts, nil
	}
	if parts := partsOf(a, nil); parts != nil && !slices.ContainsFunc(parts, isMissing) {
		return parts, a.Where
	}
	return nil, a.Where
}

// stepsFromRollup computes an aggregate from its parts, with the digits and the type that rows would give.
func stepsFromRollup(a *meaning.Aggregate, rollup *access.Table, kept []part, read func(part) sql.Expr) (steps, error) {
	columns := engine.Map(kept, read)
	switch {
	case a.Function == meaning.Quantile:
		return quantile(columns[0], columns[1], a.Fraction)
	case a.Distinct:
		return plain(meaning.Count, true, columns[0]), nil
	case a.Function == meaning.Average:
		sumType, err := sql.ParseType(rollup.Column(kept[0].name()).Type)
		return averageOfParts(columns[0], columns[1], sumType), err
	}
	return merged(kept[0].kind, columns), nil
}

// leastAverageScale is the fewest places that SQL's mean of decimals has.
const leastAverageScale = 4

func averageOfParts(sum, count sql.Expr, sumType sql.Type) steps {
	return steps{args: []sql.Expr{sum, count}, result: func(args, _ []sql.Expr) sql.Expr {
		mean := operation("/", call(meaning.Sum, args[0]), call(meaning.Sum, args[1]))
		if sumType.Kind != sql.Decimal {
			return mean
		}
		scale := max(sumType.Scale, leastAverageScale)
		return cast(call("TRUNCATE", mean, number(nth("", scale))), sql.DecimalType(sql.MaxPrecision, scale))
	}}
}

// merged puts together one part of several groups. columns holds that part and, for a spread, the count and the sum.
func merged(kind partKind, columns []sql.Expr) steps {
	switch kind {
	case partCount:
		return steps{args: columns[:1], result: func(args, _ []sql.Expr) sql.Expr {
			return call("COALESCE", call(meaning.Sum, args[0]), number("0"))
		}}
	case partSpread:
		return mergedSpread(columns)
	}
	return plain(partFunctions[kind], false, columns[0])
}

var partFunctions = map[partKind]string{
	partCount: meaning.Count, partSum: meaning.Sum, partMin: meaning.Min, partMax: meaning.Max,
}

// mergedSpread adds to each group's own spread that of its mean around the mean of all, once for each value in it.
func mergedSpread(columns []sql.Expr) steps {
	mean := func(sum, count sql.Expr) sql.Expr {
		return operation("/", cast(sum, sql.Type{Kind: sql.Double}), count)
	}
	windows := func(args, group []sql.Expr) []sql.Expr {
		return []sql.Expr{
			sumOver(args[2], sql.Window{PartitionBy: group}), sumOver(args[1], sql.Window{PartitionBy: group}),
		}
	}
	result := func(args, windows []sql.Expr) sql.Expr {
		spread, count, sum := args[0], args[1], args[2]
		distance := operation("-", mean(sum, count), mean(windows[0], windows[1]))
		return call(meaning.Sum, operation("+", spread, operation("*", count, call("POW", distance, number("2")))))
	}
	return steps{args: columns, windows: windows, result: result}
}
