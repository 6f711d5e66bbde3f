package sql

import (
	"slices"
	"strconv"
	"strings"
)

const sameType = "that of x"

var aggregateFunctions = []*Function{
	counting(define("COUNT(*), COUNT([DISTINCT] x), COUNT(DISTINCT x, y)", "BIGINT",
		"Counts rows, or values that are not NULL.", bindCount, emitCount)).onDorisBy(dorisCount),
	counting(define("COUNT_IF(condition)", "BIGINT", "Counts the rows where the condition holds.",
		takes(returns(BigInt), asBoolean), emitCountIf)).onDoris("COUNT(IF({0}, 1, NULL))"),
	counting(define("SUM([DISTINCT] x)", "BIGINT, LARGEINT, DECIMAL(38,s) or DOUBLE",
		"Adds up numbers, exactly unless they are FLOAT or DOUBLE.", takes(sumType, asNumber), aggregated("sum"))).
		onDorisBy(unwrapping(aggregated("SUM"))),
	counting(define("AVG([DISTINCT] x)", "DECIMAL(38,s) or DOUBLE",
		"The mean: of decimals, truncated to at least four places; of other numbers, a DOUBLE.",
		takes(averageType, asNumber), emitAverage)),
	counting(define("AVG_WEIGHTED(x, weight)", "DOUBLE", "The weighted mean.",
		takes(returns(Double), asDouble, asDouble), emitWeightedAverage)),
	define("MIN(x)", sameType, "The least value.", takes(likeFirst, asAny), aggregated("min")),
	define("MAX(x)", sameType, "The greatest value.", takes(likeFirst, asAny), aggregated("max")),
	define("MIN_BY(x, key)", sameType, "x in the row with the least key.", takes(likeFirst, asAny, asAny),
		aggregated("arg_min_null")),
	define("MAX_BY(x, key)", sameType, "x in the row with the greatest key.", takes(likeFirst, asAny, asAny),
		aggregated("arg_max_null")),
	define("ANY_VALUE(x)", sameType, "One of the group's values.", takes(likeFirst, asAny), aggregated("any_value")),
	define("APPROX_COUNT_DISTINCT(x)", "BIGINT", "Counts distinct values; here, exactly.",
		takes(returns(BigInt), asAny), emitCountDistinct).alias("NDV").onDoris("COUNT(DISTINCT {0})"),
	{
		Name: "GROUP_CONCAT", Signature: "GROUP_CONCAT([DISTINCT] s[, separator] [ORDER BY …])",
		Returns: "VARCHAR", Doris: "GROUP_CONCAT({args})",
		Help:    "Joins the texts that are not NULL, by default with a comma and a space. SEPARATOR works too.",
		ordered: true, countsRows: true, bind: bindGroupConcat, duckdb: aggregated("string_agg"),
	},
	statistic("STDDEV(x)", "The population standard deviation.", "stddev_pop").alias("STDDEV_POP", "STD"),
	statistic("STDDEV_SAMP(x)", "The sample standard deviation.", "stddev_samp"),
	statistic("VARIANCE(x)", "The population variance.", "var_pop").alias("VAR_POP", "VARIANCE_POP"),
	statistic("VAR_SAMP(x)", "The sample variance.", "var_samp").alias("VARIANCE_SAMP"),
	statistic("MEDIAN(x)", "The middle value, interpolated.", "median").onDoris("PERCENTILE({0}, 0.5)"),
	counting(define("PERCENTILE(x, p)", "DOUBLE", "The exact percentile, interpolated; p is a constant from 0 to 1.",
		takes(returns(Double), asDouble, asFraction), aggregated("quantile_cont"))).alias("PERCENTILE_APPROX"),
	statistic("COVAR(x, y)", "The population covariance.", "covar_pop").alias("COVAR_POP"),
	statistic("COVAR_SAMP(x, y)", "The sample covariance.", "covar_samp"),
	counting(define("CORR(x, y)", "DOUBLE", "Pearson's correlation; 0 if either does not vary.",
		takes(returns(Double), asDouble, asDouble), withoutNaN("corr", "0"))),
	counting(define("REGR_SLOPE(y, x)", "DOUBLE", "The slope of the least-squares line.",
		takes(returns(Double), asDouble, asDouble), withoutNaN("regr_slope", "NULL"))),
	counting(define("REGR_INTERCEPT(y, x)", "DOUBLE", "Where the least-squares line meets x = 0.",
		takes(returns(Double), asDouble, asDouble), withoutNaN("regr_intercept", "NULL"))),
	define("BOOL_AND(condition)", "BOOLEAN", "Whether it holds in every row.", takes(returns(Boolean), asBoolean),
		aggregated("bool_and")).onDoris("MIN({0})"),
	define("BOOL_OR(condition)", "BOOLEAN", "Whether it holds in any row.", takes(returns(Boolean), asBoolean),
		aggregated("bool_or")).onDoris("MAX({0})"),
	define("GROUP_BIT_AND(x)", sameType, "The bits set in every value.", takes(likeFirst, asInteger),
		aggregated("bit_and")),
	define("GROUP_BIT_OR(x)", sameType, "The bits set in any value.", takes(likeFirst, asInteger),
		aggregated("bit_or")),
	counting(define("GROUP_BIT_XOR(x)", sameType, "The bits set in an odd number of values.",
		takes(likeFirst, asInteger), aggregated("bit_xor"))),
}

var groupingFunctions = []*Function{
	define("GROUPING(key, …)", "BIGINT", "One bit for each key, set in the rows that total over it.",
		takesMany(1, returns(BigInt), asAny), renamed("grouping")).
		alias("GROUPING_ID").onDoris("GROUPING_ID({args})"),
}

var windowFunctions = []*Function{
	define("ROW_NUMBER() OVER (…)", "BIGINT", "Numbers the rows from 1.", takes(returns(BigInt)),
		aggregated("row_number")),
	define("RANK() OVER (…)", "BIGINT", "The rank, with gaps after ties.", takes(returns(BigInt)), aggregated("rank")),
	define("DENSE_RANK() OVER (…)", "BIGINT", "The rank, without gaps.", takes(returns(BigInt)),
		aggregated("dense_rank")),
	define("PERCENT_RANK() OVER (…)", "DOUBLE", "The rank, scaled from 0 to 1.", takes(returns(Double)),
		aggregated("percent_rank")),
	define("CUME_DIST() OVER (…)", "DOUBLE", "The share of rows up to this one and its ties.", takes(returns(Double)),
		aggregated("cume_dist")),
	define("NTILE(n) OVER (…)", "BIGINT", "The row's bucket, of n equal ones.", takes(returns(BigInt), asBigInt),
		aggregated("ntile")),
	define("LAG(x[, offset[, default]]) OVER (…)", sameType, "The value so many rows back.", bindNeighbour,
		aggregated("lag")).onDorisBy(dorisNeighbour),
	define("LEAD(x[, offset[, default]]) OVER (…)", sameType, "The value so many rows ahead.", bindNeighbour,
		aggregated("lead")).onDorisBy(dorisNeighbour),
	define("FIRST_VALUE(x[, skip_nulls]) OVER (…)", sameType, "The value in the frame's first row.",
		takesFrom(1, likeFirst, asAny, asFlag), frameEnd("first_value")),
	define("LAST_VALUE(x[, skip_nulls]) OVER (…)", sameType,
		"The value in the frame's last row, by default the current one.", takesFrom(1, likeFirst, asAny, asFlag),
		frameEnd("last_value")),
	define("NTH_VALUE(x, n) OVER (…)", sameType, "The value in the frame's nth row.", takes(likeFirst, asAny, asBigInt),
		aggregated("nth_value")),
}

// counting marks an aggregate whose result changes when a row is repeated.
func counting(fn *Function) *Function {
	fn.countsRows = true
	return fn
}

// statistic makes an aggregate of as many DOUBLEs as its signature names.
func statistic(signature, help, duckdb string) *Function {
	params := slices.Repeat([]param{asDouble}, 1+strings.Count(signature, ","))
	return counting(define(signature, "DOUBLE", help, takes(returns(Double), params...), aggregated(duckdb)))
}

func withoutNaN(name, instead string) emission {
	return func(c emitted) string {
		return fill("CASE WHEN isnan({0}) THEN "+instead+" ELSE {0} END", aggregated(name)(c))
	}
}

func frameEnd(name string) emission {
	return func(c emitted) string {
		if len(c.args) == 2 && c.node.args[1].text == "true" {
			return name + "(" + c.args[0] + " IGNORE NULLS)" + c.over
		}
		return name + "(" + c.args[0] + ")" + c.over
	}
}

func asFlag(n *node) *node {
	if !n.isConstant() || n.isNull || n.typ.Kind != Boolean {
		panic(refuse(n.pos, CodeType, "sql/needs_constant_truth"))
	}
	return n
}

func asFraction(n *node) *node {
	if value, err := strconv.ParseFloat(asNumber(n).text, 64); err != nil || value < 0 || value > 1 {
		panic(refuse(n.pos, CodeType, "sql/needs_constant_fraction"))
	}
	return asDouble(n)
}

func bindCount(b binding) *node {
	if b.distinct {
		return takesMany(1, returns(BigInt), asAny)(b)
	}
	return takesFrom(0, returns(BigInt), asAny)(b)
}

func bindGroupConcat(b binding) *node {
	if len(b.args) == 1 {
		b.args = append(b.args, text(b.pos, ", "))
	}
	for i, key := range b.order {
		if position, known := key.value.integer(); known && position == 1 {
			b.order[i].value = b.args[0]
		}
		if b.distinct && !b.order[i].value.equal(b.args[0]) {
			panic(refuse(key.value.pos, CodeGrouping, "sql/group_concat_order"))
		}
	}
	if b.distinct && b.order != nil {
		// DuckDB wants the sort key itself as the argument.
		return takes(returns(Varchar), asAny, asConstantText)(b)
	}
	return takes(returns(Varchar), asText, asConstantText)(b)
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
	if len(c.args) > 1 {
		allPresent := strings.Join(c.args, " IS NOT NULL AND ") + " IS NOT NULL"
		c.args = []string{"CASE WHEN " + allPresent + " THEN row(" + strings.Join(c.args, ", ") + ") END"}
	}
	return aggregated("count")(c)
}

func emitCountIf(c emitted) string { return "count(CASE WHEN " + c.args[0] + " THEN 1 END)" + c.over }

func emitCountDistinct(c emitted) string { return "count(DISTINCT " + c.args[0] + ")" + c.over }

func emitAverage(c emitted) string {
	if c.typ.Kind != Decimal {
		return aggregated("avg")(c)
	}
	sum, count := aggregated("sum")(c), aggregated("count")(c)
	return truncatedQuotient(sum, sumType(c.node.args), count, DecimalType(20, 0), c.typ.Scale)
}

func emitWeightedAverage(c emitted) string {
	const pattern = "sum({0} * {1}){2} / NULLIF(sum(CASE WHEN {0} IS NOT NULL THEN {1} END){2}, 0)"
	return substitute(pattern, append(c.args, c.over))
}
