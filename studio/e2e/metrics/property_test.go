package metrics

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

type sale struct {
	region, product, status string
	at                      time.Time
	// amount is NaN where it is missing.
	amount float64
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func amounts(sales []sale) (values []float64, sum float64) {
	for _, s := range sales {
		if !math.IsNaN(s.amount) {
			values, sum = append(values, s.amount), sum+s.amount
		}
	}
	slices.Sort(values)
	return values, sum
}

// reference computes a metric from its definition; NaN is NULL.
func reference(name string, sales []sale) float64 {
	done := slices.DeleteFunc(slices.Clone(sales), func(s sale) bool { return s.status != "done" })
	values, sum := amounts(sales)
	n := float64(len(values))
	switch name {
	case "orders":
		return float64(len(sales))
	case "done_share":
		return float64(len(done)) / float64(len(sales))
	case "prices":
		values, _ = amounts(done)
		return float64(len(slices.Compact(values)))
	}
	if n == 0 {
		return math.NaN()
	}
	rank, squares := 0.9*(n-1), 0.0
	low, high := values[int(math.Floor(rank))], values[int(math.Ceil(rank))]
	for _, v := range values {
		squares += (v - sum/n) * (v - sum/n)
	}
	return map[string]float64{"revenue": sum, "range": values[len(values)-1] - values[0], "mean": sum / n, "variance": squares / (n - 1), "p90": low + (high-low)*(rank-math.Floor(rank))}[name]
}

func startOf(at time.Time, grain string) string {
	day := time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
	return map[string]time.Time{
		"day": day, "week": day.AddDate(0, 0, -(int(day.Weekday())+6)%7), "month": day.AddDate(0, 0, 1-day.Day()),
		"quarter": day.AddDate(0, 0, 1-day.Day()).AddDate(0, -int(day.Month()-1)%3, 0), "year": day.AddDate(0, 0, 1-day.YearDay()),
	}[grain].Format(time.DateOnly)
}

func TestRollupsAndRowsAgreeWithAReference(t *testing.T) {
	t.Parallel()
	w, random := flashtest.New(t), rand.New(rand.NewPCG(9, 10))
	var all []sale
	for file := range 3 {
		text := "region,product,status,at,amount\n"
		for range 120 {
			s := sale{pick(random, "East", "West", "North", ""), pick(random, "tea", "rice", "salt"), pick(random, "done", "done", "void"),
				time.Date(2024, 11, 1+random.IntN(150), random.IntN(24), random.IntN(60), 0, 0, time.UTC), pick(random, math.NaN(), 5, 1e6+0.25, float64(random.IntN(9000)-900)/4)}
			all, text = append(all, s), text+strings.ReplaceAll(fmt.Sprintf("%s,%s,%s,%s,%.2f\n", s.region, s.product, s.status, s.at.Format(time.DateTime), s.amount), "NaN", "")
		}
		w.Write(w.In(fmt.Sprintf("data/%d.csv", file)), text)
	}
	const states = `states: {revenue: {type: sum, column: amount}, orders: {type: count}, done: {type: count, filter: "status = 'done'"}, low: {type: min, column: amount},
      high: {type: max, column: amount}, mean: {type: mean, column: amount}, variance: {type: variance, column: amount, sample: true},
      p90: {type: quantile, column: amount, quantile: 0.9}, prices: {type: distinct, column: amount, filter: "status = 'done'"}}`
	expressions := map[string]string{"revenue": "", "orders": "", "mean": "", "variance": "", "p90": "", "prices": "", "range": "high - low", "done_share": "done / orders"}
	names, metrics := slices.Sorted(maps.Keys(expressions)), ""
	for _, name := range names {
		metrics += fmt.Sprintf("\n  - {id: %s, processor: daily, expression: %s}", name, cmp.Or(expressions[name], name))
	}
	declare(w, " [{id: sales, reader: {kind: csv, files: data/*.csv}}]",
		"\n  - {id: daily, source: sales, group_by: [region, product], time: {column: at, grain: day}, "+states+"}"+
			"\n  - {id: monthly, source: sales, group_by: [region], time: {column: at, grain: month}, "+states+"}", metrics, " []")
	w.Run("run")

	type user struct {
		*flashtest.Agent
		sees func(sale) bool
		// fitsRollup is set where a rollup keeps the columns of the user's filter.
		fitsRollup bool
	}
	restricted := func(name, rows string) *flashtest.Agent {
		w.Run("user", "add", name)
		w.Run("allow", name, "--ontology", "default", "--table", "sales", "--rows", rows)
		return w.Stdio(flashtest.Modern, "--user", name)
	}
	users := []user{
		{w.Stdio(flashtest.Modern), func(sale) bool { return true }, true},
		{restricted("tea", "sales.product = 'tea'"), func(s sale) bool { return s.product == "tea" }, true},
		{restricted("done", "status = 'done'"), func(s sale) bool { return s.status == "done" }, false},
		{restricted("noon", "HOUR(at) >= 12"), func(s sale) bool { return s.at.Hour() >= 12 }, false},
	}
	for range 70 {
		u, asked := pick(random, users[0], pick(random, users...)), []string{pick(random, names...), "orders"}
		asked = slices.Compact(asked)
		grain, by := pick(random, "", "", "week", "month", "quarter", "year"), pick(random, nil, []string{"region"}, []string{"product"}, []string{"status"})
		start, end := pick(random, "", "2024-12-01", "2025-01-15", "2025-01-15 12:00:00"), pick(random, "", "2025-02-28", "2025-02-10")
		region := pick(random, "", "", "East", "West")
		args := with(of(asked...), "groupBy", by, "maxRows", 200, "start", start, "end", end)
		if grain != "" {
			args["grain"] = grain
		}
		if region != "" {
			args["filters"] = []flashtest.Args{{"field": "region", "op": "!=", "value": region}}
		}
		groups := map[string][]sale{}
		if grain == "" && by == nil {
			groups[""] = nil
		}
		for _, s := range all {
			if !u.sees(s) || s.at.Format(time.DateTime) < start || end != "" && s.at.Format(time.DateOnly) > end || region != "" && (s.region == region || s.region == "") {
				continue
			}
			key := ""
			if grain != "" {
				key = startOf(s.at, grain)
			}
			key += map[string]string{"region": s.region, "product": s.product, "status": s.status}[strings.Join(by, "")]
			groups[key] = append(groups[key], s)
		}

		result := ask(u.Agent, args)
		fromRollup := u.fitsRollup && !slices.Contains(by, "status") && len(start) <= len(time.DateOnly)
		if result.RowCount != len(groups) || result.Receipt.ServedFrom != "cache" && (result.Receipt.ServedFrom == "rollup") != fromRollup || !result.Columns[len(result.Columns)-1].SemanticsVerified {
			t.Fatalf("%v: %d rows from %s; want %d, and from a rollup: %t", args, result.RowCount, result.Receipt.ServedFrom, len(groups), fromRollup)
		}
		for _, row := range result.Rows {
			cells := engine.Map(row, func(cell any) string { text, _ := cell.(string); return text })
			key := strings.Join(cells[:len(cells)-len(asked)], "")
			for i, name := range asked {
				got, err := strconv.ParseFloat(cells[len(cells)-len(asked)+i], 64)
				if want := reference(name, groups[key]); math.IsNaN(want) != (err != nil) || math.Abs(got-want) > 2e-6+1e-12*math.Abs(want) {
					t.Fatalf("%v: %s of %q is %v, want %v", args, name, key, got, want)
				}
			}
		}
	}
}
