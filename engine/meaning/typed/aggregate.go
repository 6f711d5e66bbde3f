package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store/catalog"
)

// An Aggregate is SQL in three steps: values of each row, windows over those, and one value for
// the group. The later steps call the earlier ones {a0}, {w0} and so on, and the group {group}.
type Aggregate struct {
	Args, Windows []string
	SQL           string
	// Counts marks an aggregate that is 0, not NULL, where there are no rows.
	Counts bool
}

var plainAggregates = map[string]string{
	"sum": "SUM({a0})", "avg": "AVG({a0})", "min": "MIN({a0})", "max": "MAX({a0})",
	"count": "COUNT({a0})", "distinct": "COUNT(DISTINCT {a0})",
	"median": "MEDIAN({a0})", "stddev": "STDDEV({a0})", "variance": "VARIANCE({a0})",
}

// Plain is an aggregate that SQL has a function for, by its name in a Measure.
func Plain(name, value string) Aggregate {
	return Aggregate{Args: []string{value}, SQL: plainAggregates[name], Counts: name == "count" || name == "distinct"}
}

// Quantile interpolates exactly between the values around a rank. Each row stands for weight rows.
func Quantile(value, weight string, fraction catalog.Scalar) (Aggregate, error) {
	p, err := strconv.ParseFloat(string(cmp.Or(fraction, "0.5")), 64)
	if err != nil || !(p >= 0 && p <= 1) {
		return Aggregate{}, invalid("typed/quantile_range", fraction)
	}
	text := strconv.FormatFloat(p, 'f', -1, 64)
	_, decimals, _ := strings.Cut(text, ".")
	rank := "(({w1} - 1) * " + text + ")"
	low, high := "MIN(IF({w0} > FLOOR("+rank+"), {a0}, NULL))", "MIN(IF({w0} > CEIL("+rank+"), {a0}, NULL))"
	between := fmt.Sprintf("CAST(MAX(%s - FLOOR(%[1]s)) AS DECIMAL(%d,%d))", rank, len(decimals)+1, len(decimals))
	return Aggregate{
		Args: []string{value, "IF(" + value + " IS NULL, 0, " + weight + ")"},
		Windows: []string{
			"SUM({a1}) OVER ({group} ORDER BY {a0} ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)",
			"SUM({a1}) OVER ({group})",
		},
		SQL: low + " + (" + high + " - " + low + ") * " + between,
	}, nil
}

// A Branch aggregates the rows of one table.
type Branch struct {
	From  string
	Where []string
	// Dimensions holds the SQL of each of the query's dimensions,
	// and Aggregates that of some of its measures, by their places.
	Dimensions []string
	Aggregates map[int]Aggregate
}

func dimensionName(i int) string { return "d" + strconv.Itoa(i) }
func measureName(i int) string   { return "m" + strconv.Itoa(i) }

func list(items ...[]string) string { return strings.Join(slices.Concat(items...), ", ") }

// clause writes a keyword and its items, or nothing if there are none.
func clause(keyword string, items []string, separator string) string {
	if len(items) == 0 {
		return ""
	}
	return " " + keyword + " " + strings.Join(items, separator)
}

// text selects the dimensions at the given places, and then each of the measures, NULL where it is another branch's.
func (b Branch) text(dimensions, measures []int) string {
	keys := engine.Map(dimensions, dimensionName)
	values := engine.Map(dimensions, func(i int) string { return b.Dimensions[i] + " AS " + dimensionName(i) })
	var carried, windows, outputs []string
	for _, m := range measures {
		agg, own := b.Aggregates[m]
		if !own {
			outputs = append(outputs, "NULL AS "+measureName(m))
			continue
		}
		names := []string{"{group}", clause("PARTITION BY", keys, ", ")}
		for i, arg := range agg.Args {
			name := fmt.Sprintf("a%d_%d", m, i)
			values = append(values, arg+" AS "+name)
			carried = append(carried, name)
			names = append(names, fmt.Sprintf("{a%d}", i), name)
		}
		for i, window := range agg.Windows {
			name := fmt.Sprintf("w%d_%d", m, i)
			windows = append(windows, strings.NewReplacer(names...).Replace(window)+" AS "+name)
			names = append(names, fmt.Sprintf("{w%d}", i), name)
		}
		outputs = append(outputs, strings.NewReplacer(names...).Replace(agg.SQL)+" AS "+measureName(m))
	}
	rows := "SELECT " + list(values) + " FROM " + b.From + clause("WHERE", b.Where, " AND ")
	if len(windows) > 0 {
		rows = "SELECT " + list(keys, carried, windows) + " FROM (" + rows + ") AS picked"
	}
	return "SELECT " + list(keys, outputs) + " FROM (" + rows + ") AS grouped" + clause("GROUP BY", keys, ", ")
}

// Combine puts the branches' measures side by side.
// It stacks them and groups again, since a join would lose NULL groups.
func Combine(branches []Branch, dimensions []int) string {
	var measures []int
	counts := map[int]bool{}
	for _, b := range branches {
		for m, agg := range b.Aggregates {
			measures, counts[m] = append(measures, m), agg.Counts
		}
	}
	slices.Sort(measures)
	selects := engine.Map(branches, func(b Branch) string { return b.text(dimensions, measures) })
	stacked := strings.Join(selects, " UNION ALL ")
	if len(branches) == 1 {
		return stacked
	}
	keys := engine.Map(dimensions, dimensionName)
	return "SELECT " + list(keys, engine.Map(measures, func(m int) string {
		if counts[m] {
			return fmt.Sprintf("COALESCE(MAX(%s), 0) AS %[1]s", measureName(m))
		}
		return fmt.Sprintf("MAX(%s) AS %[1]s", measureName(m))
	})) + " FROM (" + stacked + ") AS stacked" + clause("GROUP BY", keys, ", ")
}
