package metric_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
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
	return map[string]float64{
		"revenue":  sum,
		"range":    values[len(values)-1] - values[0],
		"mean":     sum / n,
		"variance": squares / (n - 1),
		"p90":      low + (high-low)*(rank-math.Floor(rank)),
	}[name]
}

func startOf(at time.Time, grain string) string {
	day := time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
	month := day.AddDate(0, 0, 1-day.Day())
	return map[string]time.Time{
		"week":    day.AddDate(0, 0, -(int(day.Weekday())+6)%7),
		"month":   month,
		"quarter": month.AddDate(0, -int(day.Month()-1)%3, 0),
		"year":    day.AddDate(0, 0, 1-day.YearDay()),
	}[grain].Format(time.DateOnly)
}

const salesProcessors = `
processors:
  - {id: daily, source: sales, group_by: [region, product], time: {column: at, grain: day}, states: STATES}
  - {id: monthly, source: sales, group_by: [region], time: {column: at, grain: month}, states: STATES}
`

const salesStates = `{
      revenue: {type: sum, column: amount}, orders: {type: count}, done: {type: count, filter: "status = 'done'"},
      low: {type: min, column: amount}, high: {type: max, column: amount}, mean: {type: mean, column: amount},
      variance: {type: variance, column: amount, sample: true}, p90: {type: quantile, column: amount, quantile: 0.9},
      prices: {type: distinct, column: amount, filter: "status = 'done'"}}`

var salesMetrics = []string{"done_share", "mean", "orders", "p90", "prices", "range", "revenue", "variance"}

// ingestSales writes random sales into three files, whose rollups are merged, and returns them all.
func ingestSales(w *enginetest.Workspace, random *rand.Rand) (all []sale) {
	for file := range 3 {
		text := "region,product,status,at,amount\n"
		for range 120 {
			s := sale{
				region:  pick(random, "East", "West", "North", ""),
				product: pick(random, "tea", "rice", "salt"),
				status:  pick(random, "done", "done", "void"),
				at:      time.Date(2024, 11, 1+random.IntN(150), random.IntN(24), random.IntN(60), 0, 0, time.UTC),
				amount:  pick(random, math.NaN(), 5, 1e6+0.25, float64(random.IntN(9000)-900)/4),
			}
			all = append(all, s)
			text += fmt.Sprintf("%s,%s,%s,%s,%.2f\n", s.region, s.product, s.status, s.at.Format(time.DateTime), s.amount)
		}
		w.Write(w.In(fmt.Sprintf("data/%d.csv", file)), strings.ReplaceAll(text, "NaN", ""))
	}
	metrics, formulas := "metrics:\n", map[string]string{"range": "high - low", "done_share": "done / orders"}
	for _, name := range salesMetrics {
		metrics += fmt.Sprintf("  - {id: %s, processor: daily, expression: %s}\n", name, cmp.Or(formulas[name], name))
	}
	w.Declare(map[string]string{
		"pipelines":  "sources: [{id: sales, reader: {kind: csv, files: data/*.csv}}]",
		"processors": strings.ReplaceAll(salesProcessors, "STATES", salesStates),
		"metrics":    metrics,
	})
	return all
}

func randomRequest(random *rand.Rand) metric.Request {
	req := metric.Request{
		Metrics: slices.Compact([]string{pick(random, salesMetrics...), "orders"}),
		Grain:   pick(random, "", "", "week", "month", "quarter", "year"),
		GroupBy: pick(random, nil, []string{"region"}, []string{"product"}, []string{"status"}),
		MaxRows: query.MaxRows,
	}
	req.Start = pick(random, "", "2024-12-01", "2025-01-15", "2025-01-15 12:00:00")
	req.End = pick(random, "", "2025-02-28", "2025-02-10")
	if region := pick[catalog.Scalar](random, "", "", "East", "West"); region != "" {
		req.Filters = []catalog.Filter{{Field: "region", Op: catalog.OpNotEqual, Value: &region}}
	}
	return req
}

// groupsOf is the reference for a request's rows: the sales in each, by its dimensions run together.
func groupsOf(req metric.Request, sales []sale) map[string][]sale {
	groups := map[string][]sale{}
	if req.Grain == "" && req.GroupBy == nil {
		groups[""] = nil
	}
	for _, s := range sales {
		inRange := s.at.Format(time.DateTime) >= req.Start && (req.End == "" || s.at.Format(time.DateOnly) <= req.End)
		passes := req.Filters == nil || s.region != "" && s.region != string(*req.Filters[0].Value)
		if !inRange || !passes {
			continue
		}
		var key string
		if req.Grain != "" {
			key = startOf(s.at, req.Grain)
		}
		for _, column := range req.GroupBy {
			key += map[string]string{"region": s.region, "product": s.product, "status": s.status}[column]
		}
		groups[key] = append(groups[key], s)
	}
	return groups
}

func checkRows(t *testing.T, req metric.Request, result engine.TableResult, groups map[string][]sale) {
	t.Helper()
	if result.RowCount != len(groups) || !result.Columns[len(result.Columns)-1].SemanticsVerified {
		t.Fatalf("%+v: %d rows with the columns %v; want %d, verified", req, result.RowCount, result.Columns, len(groups))
	}
	for _, row := range result.Rows {
		cells := engine.Map(row, func(cell any) string {
			text, _ := cell.(string)
			return text
		})
		dimensions := len(cells) - len(req.Metrics)
		key := strings.Join(cells[:dimensions], "")
		for i, name := range req.Metrics {
			got, err := strconv.ParseFloat(cells[dimensions+i], 64)
			want := reference(name, groups[key])
			if math.IsNaN(want) != (err != nil) || math.Abs(got-want) > 2e-6+1e-12*math.Abs(want) {
				t.Fatalf("%+v: %s of %q is %v, want %v", req, name, key, got, want)
			}
		}
	}
}

func TestRollupsAndRowsAgreeWithAReference(t *testing.T) {
	t.Parallel()
	w, random := enginetest.Open(t), rand.New(rand.NewPCG(9, 10))
	all := ingestSales(w, random)
	type user struct {
		engine.Caller
		lacks func(sale) bool
		// fitsRollup is set where a rollup keeps the columns of the user's filter.
		fitsRollup bool
	}
	restricted := func(name, rows string) engine.Caller {
		return w.AddUser(name, store.RoleReader, access.Permission{Table: "sales", Rows: rows})
	}
	users := []user{
		{w.Admin, func(sale) bool { return false }, true},
		{restricted("tea", "sales.product = 'tea'"), func(s sale) bool { return s.product != "tea" }, true},
		{restricted("done", "status = 'done'"), func(s sale) bool { return s.status != "done" }, false},
		{restricted("noon", "HOUR(at) >= 12"), func(s sale) bool { return s.at.Hour() < 12 }, false},
	}
	for range 70 {
		u, req := pick(random, users[0], pick(random, users...)), randomRequest(random)
		result := expect.Must(ask(w, u.Caller, req))
		checkRows(t, req, result, groupsOf(req, slices.DeleteFunc(slices.Clone(all), u.lacks)))
		fitsRollup := u.fitsRollup && !slices.Contains(req.GroupBy, "status") && len(req.Start) <= len(time.DateOnly)
		if from := result.Receipt.ServedFrom; from != "cache" && (from == "rollup") != fitsRollup {
			t.Fatalf("%+v: served from %s; a rollup fits: %t", req, from, fitsRollup)
		}
	}
}
