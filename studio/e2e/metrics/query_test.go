package metrics

import (
	"net/url"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// The tiles' typed queries, and their answers worked out from the three files.
var typedQueries = [][2]string{
	{"{table: orders, dimensions: [{table: customers, field: tier}], measures: [{aggregate: sum, field: amount}, {aggregate: sum, table: customers, field: credit}]}",
		"NULL|5.00|NULL; gold|70.00|300; plain|45.00|50"},
	{"{table: orders, dimensions: [{table: lines, field: item}], measures: [{aggregate: sum, field: amount}, {aggregate: sum, table: lines, field: qty}], filters: [{table: lines, field: qty, op: '>', value: 0}]}",
		"rice|10.00|1; tea|30.00|9"},
	{"{table: customers, measures: [{aggregate: sum, field: credit}, {aggregate: count}], filters: [{table: lines, field: item, value: tea}]}", "100|1"},
	{"{table: orders, dimensions: [{field: region}], measures: [{name: a, aggregate: sum, field: amount, hidden: true}, {show: share, of: a}, {aggregate: count, filters: [{table: customers, field: tier, value: gold}]}]}",
		"East|0.583333|3; West|0.416666|0"},
	{"{table: orders, dimensions: [{field: day, grain: month}], measures: [{name: a, aggregate: sum, field: amount}, {show: growth, of: a}], filters: [{field: day, op: between, values: [2025-02, 2025-Q2]}]}",
		"2025-02-01|25.00|1.500000; 2025-04-01|45.00|NULL"},
	{"{table: orders, dimensions: [{field: region}, {field: id}], measures: [{aggregate: max, expression: amount * 2}], top: {n: 1, per: [region], bottom: true}}", "East|1|20.00; West|5|10.00"},
}

func shop(t *testing.T) *flashtest.Workspace {
	w := flashtest.New(t)
	w.Write(w.In("data/orders.csv"), "id,day,region,customer,amount\n1,2025-01-31,East,a,10.00\n2,2025-02-01,East,a,20.00\n3,2024-02-29,East,b,40.00\n4,2025-04-30,West,c,45.00\n5,2025-02-28,West,z,5.00\n")
	w.Write(w.In("data/customers.csv"), "id,tier,credit\na,gold,100\nb,gold,200\nc,plain,50\n")
	w.Write(w.In("data/lines.csv"), "order,item,qty\n1,tea,2\n1,tea,3\n1,rice,1\n2,tea,4\n")
	w.Write(w.In("catalog/ontologies.yaml"), "version: 1\nontologies:\n  - id: default\n    links:\n      - {from: orders.customer, to: customers.id, cardinality: many_to_one}\n      - {from: lines.order, to: orders.id, cardinality: many_to_one}\n")
	sources, tiles := "", ""
	for _, name := range []string{"orders", "customers", "lines"} {
		sources += "\n  - {id: " + name + ", reader: {kind: csv, files: data/" + name + ".csv}}"
	}
	for i, q := range typedQueries {
		tiles += "\n          - {id: t" + strings.Repeat("x", i) + ", chart: table, query: " + q[0] + "}"
	}
	declare(w, sources,
		" [{id: p, source: orders, group_by: [region], time: {column: day}, states: {s: {type: sum, column: amount}, n: {type: count}}}, {id: c, source: customers, group_by: [], states: {n: {type: count}}}]",
		" [{id: revenue, processor: p, expression: s, unit: EUR}, {id: orders, processor: p, expression: n}, {id: customers, processor: c, expression: n}]",
		"\n  - id: board\n    pages:\n      - {id: main, tiles: [{id: r, chart: bar, metric: revenue, x: region}, {id: c, chart: kpi, metric: customers}]}\n      - id: typed\n        tiles:"+tiles)
	w.Run("run")
	return w
}

func TestQueriesAndDashboards(t *testing.T) {
	t.Parallel()
	w := shop(t)
	agent := w.Stdio(flashtest.Legacy)
	for i, tile := range flashtest.Call[dashboard.PageResult](agent, "dashboard_get", flashtest.Args{"pageId": "typed"}).Tiles {
		if tile.Error != nil {
			t.Fatalf("%s: %v", typedQueries[i][0], tile.Error)
		}
		expect.Equal(t, expect.Grid(*tile.Result), typedQueries[i][1])
		// Order 1 has both tea and rice.
		expect.Equal(t, len(tile.Result.Warnings) == 1 && tile.Result.Warnings[0].Code == "GROUPS_OVERLAP", i == 1)
	}
	for want, args := range map[string]flashtest.Args{
		"2025-02-01|25.00|40.00|-15.00|-0.375000": with(of("revenue"), "grain", "month", "start", "2025-02", "end", "2025-02", "compare", "previous_year"),
		"2|1|1|1":                    with(of("orders"), "start", "2025-02-01", "end", "2025-02-28", "compare", "previous_period"),
		"East|70.00":                 with(of("revenue"), "groupBy", []string{"REGION"}, "having", []flashtest.Args{{"field": "revenue", "op": ">", "value": 50}}),
		"West|50.00; East|70.00":     with(of("revenue"), "groupBy", []string{"region"}, "orderBy", []flashtest.Args{{"field": "revenue"}}),
		"East|b|40.00; West|c|45.00": with(of("revenue"), "groupBy", []string{"region", "customer"}, "topN", 1, "topNPer", []string{"region"}),
		"West|45.00; East|20.00":     with(of("revenue"), "groupBy", []string{"region"}, "filters", flashtest.Args{"id": []int{2, 4}}, "orderBy", []string{"revenue DESC"}),
		"3":                          with(of("orders"), "filters", []flashtest.Args{{"column": "region", "op": "in", "value": []string{"East"}}}),
		"5|3":                        of("orders", "customers"),
		"NULL|0":                     with(of("revenue", "orders"), "filters", []flashtest.Args{{"field": "region", "values": []string{"x' OR 1=1 --", `\`}}}),
	} {
		expect.Equal(t, expect.Grid(ask(agent, args)), want)
	}
	agent.Refused(engine.CodeInvalidArgument, "metric_query", with(of("revenue"), "start", "2025-03", "end", "2025-02"))
	agent.Refused(engine.CodeInvalidArgument, "metric_query", with(of("revenue"), "filters", []flashtest.Args{{"field": "amount", "value": "ten"}}))
	expect.Contains(t, agent.Refused(metric.CodeNotFound, "metric_query", of("revenu")).Message, `"revenue"`)

	// A tile that cannot take a filter says so, rather than showing unfiltered data.
	page := flashtest.Call[dashboard.PageResult](agent, "dashboard_get", flashtest.Args{"dashboardId": "board", "start": "2025"})
	expect.Equal(t, []any{expect.Grid(*page.Tiles[0].Result), page.Tiles[0].Unit, page.Tiles[1].Error.Code}, []any{"East|30.00; West|50.00", "EUR", metric.CodeNoTime})
	graph, _ := agent.Try("dfc_ontology_graph", flashtest.Args{"action": "neighbors", "nodeId": "metric:revenue"})
	expect.Contains(t, graph, `"measures"`, `"region"`)
}

func TestRESTHasTheSameTokensAndPermissions(t *testing.T) {
	t.Parallel()
	w := shop(t)
	server := w.Serve()
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "orders", "--columns", "id,region", "--rows", "region = 'West'")
	ana, admin, metadata := "Bearer "+w.Token("ana"), "Bearer "+w.Token("admin"), "Bearer "+w.Token("admin", "--scope", string(engine.ScopeMetadata))
	for _, c := range []struct {
		token, request string
		status         int
		want           string
	}{
		{admin, "GET /metrics/revenue?groupBy=region&metric=orders&filters=" + url.QueryEscape(`[{"field":"region","value":"East"}]`), 200, `[["East","70.00","3"]]`},
		{admin, "GET /metrics?search=eur", 200, `"dimensions":["region"]`},
		{admin, "GET /dashboards", 200, `"name":"board"`},
		{admin, "GET /dashboards/board?pageId=main", 200, `[["3"]]`},
		{admin, "GET /freshness", 200, `"state":"fresh"`},
		{admin, "GET /metrics/revenue?group=region", 400, "group"},
		{admin, "POST /metrics", 405, ""},
		{ana, "GET /metrics", 200, `"total":1`},
		{ana, "GET /metrics/orders", 200, `[["2"]]`},
		{ana, "GET /metrics/orders?start=2025", 400, "METRIC_HAS_NO_TIME"},
		{ana, "GET /metrics/revenue", 404, "METRIC_NOT_FOUND"},
		{ana, "GET /dashboards/board", 404, "DASHBOARD_NOT_FOUND"},
		{metadata, "GET /metrics/orders", 403, "INSUFFICIENT_SCOPE"},
		{"", "GET /freshness", 401, ""},
		{"", "GET /openapi.json", 200, `"/api/v1/freshness"`},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		if res := server.Do(method, "/api/v1"+path, "", "Authorization", c.token); res.Status != c.status || !strings.Contains(res.Body, c.want) {
			t.Errorf("%s: want %d with %s, got %d %s", c.request, c.status, c.want, res.Status, res.Body)
		}
	}
}
