package sql

import (
	"slices"
	"strings"
)

var aggregateFunctions = []*Function{
	{
		Name: "COUNT", Signature: "COUNT(*), COUNT([DISTINCT] x)", Help: "Counts rows, or values that are not NULL.",
		countsRows: true, bind: takesFrom(0, returns(BigInt), asAny), duckdb: emitCount,
	},
	{
		Name: "SUM", Signature: "SUM([DISTINCT] x)", Help: "Adds up numbers, exactly unless they are FLOAT or DOUBLE.",
		countsRows: true, bind: takes(sumType, asNumber), duckdb: aggregated("sum"),
	},
	{
		Name: "AVG", Signature: "AVG([DISTINCT] x)", Help: "The mean: of decimals, truncated to at least four places; of other numbers, a DOUBLE.",
		countsRows: true, bind: takes(averageType, asNumber), duckdb: emitAverage,
	},
	{Name: "MIN", Signature: "MIN(x)", Help: "The least value.", bind: takes(likeFirst, asAny), duckdb: aggregated("min")},
	{Name: "MAX", Signature: "MAX(x)", Help: "The greatest value.", bind: takes(likeFirst, asAny), duckdb: aggregated("max")},
	{Name: "ANY_VALUE", Signature: "ANY_VALUE(x)", Help: "One of the group's values.", bind: takes(likeFirst, asAny), duckdb: aggregated("any_value")},
}

var groupingFunctions = []*Function{
	{
		Name: "GROUPING", Aliases: []string{"GROUPING_ID"}, Signature: "GROUPING(key, …)", Help: "One bit for each key, set in the rows that total over it.",
		bind: takesMany(1, returns(BigInt), asAny), duckdb: renamed("grouping"),
	},
}

var windowFunctions = []*Function{
	{Name: "ROW_NUMBER", Signature: "ROW_NUMBER() OVER (…)", Help: "Numbers the rows from 1.", bind: takes(returns(BigInt)), duckdb: aggregated("row_number")},
	{Name: "RANK", Signature: "RANK() OVER (…)", Help: "The rank, with gaps after ties.", bind: takes(returns(BigInt)), duckdb: aggregated("rank")},
	{Name: "DENSE_RANK", Signature: "DENSE_RANK() OVER (…)", Help: "The rank, without gaps.", bind: takes(returns(BigInt)), duckdb: aggregated("dense_rank")},
	{Name: "NTILE", Signature: "NTILE(n) OVER (…)", Help: "The row's bucket, of n equal ones.", bind: takes(returns(BigInt), asInteger), duckdb: aggregated("ntile")},
	{Name: "LAG", Signature: "LAG(x[, offset[, default]]) OVER (…)", Help: "The value so many rows back.", bind: bindNeighbour, duckdb: aggregated("lag")},
	{Name: "LEAD", Signature: "LEAD(x[, offset[, default]]) OVER (…)", Help: "The value so many rows ahead.", bind: bindNeighbour, duckdb: aggregated("lead")},
	{Name: "FIRST_VALUE", Signature: "FIRST_VALUE(x) OVER (…)", Help: "The value in the frame's first row.", bind: takes(likeFirst, asAny), duckdb: aggregated("first_value")},
	{Name: "LAST_VALUE", Signature: "LAST_VALUE(x) OVER (…)", Help: "The value in the frame's last row.", bind: takes(likeFirst, asAny), duckdb: aggregated("last_value")},
}

// checkGroupingCall refuses GROUPING of anything but the selection's keys. It matches nothing, so find visits every node.
func (s *selection) checkGroupingCall(n *node) bool {
	if n.fn == nil || !slices.Contains(groupingFunctions, n.fn) {
		return false
	}
	for _, arg := range n.args {
		if !slices.ContainsFunc(s.keys, arg.equal) {
			panic(refuse(n.pos, CodeGrouping, "Pass it keys of the GROUP BY clause.", "GROUPING is given something that is not grouped."))
		}
	}
	return false
}

func sumType(args []*node) Type {
	switch typ := args[0].typ; {
	case typ.Kind == Decimal:
		return DecimalType(MaxPrecision, typ.Scale)
	case typ.isFloating():
		return Type{Kind: Double}
	default:
		return Type{Kind: max(typ.Kind, BigInt)}
	}
}

func averageType(args []*node) Type {
	if typ := args[0].typ; typ.Kind == Decimal {
		return DecimalType(MaxPrecision, max(typ.Scale, divisionScale))
	}
	return Type{Kind: Double}
}

func bindNeighbour(b binding) *node {
	takesFrom(1, likeFirst, asAny, asInteger, asAny)(b)
	if len(b.args) == 3 {
		b.convertAt([]int{0, 2}, func(nodes []*node) { b.typ = unify(nodes) })
	}
	return b.node
}

// aggregated emits an aggregate or window function with the call's DISTINCT, ORDER BY and OVER.
func aggregated(name string) emission {
	return func(c emitted) string {
		distinct := ""
		if c.distinct {
			distinct = "DISTINCT "
		}
		return name + "(" + distinct + strings.Join(c.args, ", ") + c.order + ")" + c.over
	}
}

func emitCount(c emitted) string {
	if len(c.args) == 0 {
		return "count(*)" + c.over
	}
	return aggregated("count")(c)
}

func emitAverage(c emitted) string {
	if c.typ.Kind != Decimal {
		return aggregated("avg")(c)
	}
	return truncatedQuotient(aggregated("sum")(c), sumType(c.node.args), aggregated("count")(c), DecimalType(20, 0), c.typ.Scale)
}
