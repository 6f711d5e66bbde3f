package metric_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func ask(w *enginetest.Workspace, caller engine.Caller, req metric.Request) (engine.TableResult, error) {
	return w.Metrics.Query(w.T.Context(), caller, enginetest.Only, req)
}

func between(start, end string) metric.Selection { return metric.Selection{Start: start, End: end} }

func where(field string, values ...catalog.Scalar) metric.Selection {
	return metric.Selection{Filters: []catalog.Filter{{Field: field, Values: values}}}
}

var (
	revenue = []string{"revenue"}
	orders  = []string{"orders"}
	region  = []string{"region"}
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	over50 := []catalog.Filter{{Field: "revenue", Op: catalog.OpGreater, Value: new(catalog.Scalar("50"))}}
	for _, c := range []struct {
		name, want string
		req        metric.Request
	}{
		{"a month against the year before", "2025-02-01|25.00|40.00|-15.00|-0.375000 from rollup", metric.Request{
			Metrics: revenue, Grain: "month", Selection: between("2025-02", "2025-02"), Compare: "previous_year",
		}},
		{"a month against the one before", "2|1|1|1 from rollup", metric.Request{
			Metrics: orders, Selection: between("2025-02-01", "2025-02-28"), Compare: "previous_period",
		}},
		{"a day against the one before", "20.00|10.00|10.00|1.000000 from rollup", metric.Request{
			Metrics: revenue, Selection: between("2025-02-01", "2025-02-01"), Compare: "previous_period",
		}},
		{"having, by a column in another letter case", "East|70.00 from rollup", metric.Request{
			Metrics: revenue, GroupBy: []string{"REGION"}, Having: over50,
		}},
		{"in order", "West|50.00; East|70.00 from rollup", metric.Request{
			Metrics: revenue, GroupBy: region, OrderBy: []catalog.Order{{Field: "revenue"}},
		}},
		{"the top of each group", "East|b|40.00; West|c|45.00 from table", metric.Request{
			Metrics: revenue, GroupBy: []string{"region", "customer"}, Top: &catalog.Top{N: 1, Per: region},
		}},
		{"a filter that the rollup lacks", "East|20.00; West|45.00 from table", metric.Request{
			Metrics: revenue, GroupBy: region, Selection: where("id", "2", "4"),
		}},
		{"a filter that it has", "3 from rollup", metric.Request{Metrics: orders, Selection: where("region", "East")}},
		{"metrics of two sources", "5|3 from rollup", metric.Request{Metrics: []string{"orders", "customers"}}},
		{"values stay text", "NULL|0 from rollup", metric.Request{
			Metrics: []string{"revenue", "orders"}, Selection: where("region", "x' OR 1=1 --", `\`),
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := ask(w, w.Admin, c.req)
			expect.OK(t, err)
			expect.Equal(t, expect.Grid(result)+" from "+result.Receipt.ServedFrom, c.want)
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	const hour = "2025-02-01 10:00:00"
	for want, req := range map[string]metric.Request{
		"INVALID_ARGUMENT: A query has from 1 to 20 metrics": {},
		`METRIC_NOT_FOUND: There is no metric "revenu" in this ontology. Did you mean "revenue"?`: {
			Metrics: []string{"revenu"},
		},
		"INVALID_ARGUMENT: start, 2025-03, is after end": {Metrics: revenue, Selection: between("2025-03", "2025-02")},
		`INVALID_ARGUMENT: "ten" is no value`:            {Metrics: revenue, Selection: where("amount", "ten")},
		"INVALID_ARGUMENT: compare is previous_period":   {Metrics: revenue, Compare: "previous_year"},
		"INVALID_ARGUMENT: previous_period needs start and end to be whole days": {
			Metrics: revenue, Selection: between(hour, hour), Compare: "previous_period",
		},
		`METRIC_HAS_NO_TIME: Metric "customers"`: {Metrics: []string{"revenue", "customers"}, Grain: "month"},
	} {
		t.Run(want, func(t *testing.T) {
			result, err := ask(w, w.Admin, req)
			expect.Contains(t, expect.Answer(t, result, err), want)
		})
	}
}

func list(w *enginetest.Workspace, caller engine.Caller, search string) []metric.Info {
	return expect.Must(w.Metrics.List(caller, enginetest.Only, search, engine.Paging{})).Items
}

func ids(metrics []metric.Info) []string {
	return engine.Map(metrics, func(m metric.Info) string { return m.ID })
}

func TestAMetricIsListedWithWhatItCanBeAskedBy(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	found := list(w, w.Admin, "eur REV")
	expect.Equal(t, ids(found), revenue)
	expect.Equal(t, found[0].Dimensions, region)
	expect.Equal(t, found[0].OtherDimensions, []string{"id", "customer", "amount"})
	expect.Equal(t, found[0].Grains, []string{"day", "week", "month", "quarter", "year"})
}

func TestAMetricNeedsEveryColumnThatItReads(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	rule := access.Permission{Table: "orders", Columns: []string{"id", "region"}, Rows: "region = 'West'"}
	ana := w.AddUser("ana", store.RoleReader, rule)
	expect.Equal(t, ids(list(w, ana, "")), orders)
	expect.Equal(t, expect.Grid(expect.Must(ask(w, ana, metric.Request{Metrics: orders}))), "2")
	hidden := expect.Refused(t, meaning.CodeMetricNotFound,
		expect.Failure(ask(w, ana, metric.Request{Metrics: revenue})))
	expect.Equal(t, hidden.Message, `There is no metric "revenue" in this ontology. Available: "orders".`)
	// A hidden time column is as none.
	expect.Refused(t, meaning.CodeNoTime, expect.Failure(ask(w, ana, metric.Request{Metrics: orders, Grain: "year"})))
}

func TestAnAnswerFromAChangedFileSaysSoOnce(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	both := metric.Request{Metrics: []string{"revenue", "orders"}}
	state := func() string {
		return expect.Must(w.Metrics.Freshness(w.Admin, enginetest.Only, engine.Paging{})).Items[0].State
	}
	expect.Equal(t, state(), "fresh")
	w.Write(w.In("data/orders.csv"), "id,day,region,customer,amount\n1,2025-01-31,East,a,7.00\n")
	old := expect.Must(ask(w, w.Admin, both))
	expect.Equal(t, []any{expect.Grid(old), len(old.Warnings), state()}, []any{"120.00|5", 1, "stale"})
	expect.Equal(t, old.Warnings[0].Code, query.WarnStale)
	w.Run()
	expect.Equal(t, expect.Answer(t, expect.Must(ask(w, w.Admin, both)), nil), "7.00|1")
}

func TestASourceWithoutRowsSaysWhatItsRollupLacks(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Write(w.In("data/t.csv"), "day,region,shop,amount\n2025-01-31,East,a,10\n")
	w.Declare(map[string]string{
		"pipelines": "sources: [{id: t, retain: aggregates, reader: {kind: csv, files: data/t.csv}}]",
		"processors": `
processors:
  - {id: p, source: t, group_by: [region], time: {column: day, grain: month}, states: {n: {type: count}}}
`,
		"metrics": "metrics: [{id: orders, processor: p, expression: n}]",
	})
	expect.Equal(t, list(w, w.Admin, "")[0].Grains, []string{"month", "quarter", "year"})
	for want, req := range map[string]metric.Request{
		`groups by "shop".`:                   {Metrics: orders, GroupBy: []string{"shop"}},
		`groups by "day" at the grain week.`:  {Metrics: orders, Grain: "week"},
		`groups by "shop", which is filtered`: {Metrics: orders, Selection: where("shop", "a")},
		`has periods of "day" that start`:     {Metrics: orders, Selection: between("2025-01-15", "")},
	} {
		expect.Contains(t, expect.Refused(t, typed.CodeNoRollup, expect.Failure(ask(w, w.Admin, req))).Message, want)
	}
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Rows: "shop = 'a'"})
	refusal := expect.Refused(t, typed.CodeNoRollup, expect.Failure(ask(w, ana, metric.Request{Metrics: orders})))
	expect.Contains(t, refusal.Message, "every column that your access rule filters")
}
