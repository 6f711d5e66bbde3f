package metrics

import (
	"net/url"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var shopFiles = map[string]string{
	"data/orders.csv": `id,day,region,customer,amount
1,2025-01-31,East,a,10.00
2,2025-02-01,East,a,20.00
3,2024-02-29,East,b,40.00
4,2025-04-30,West,c,45.00
5,2025-02-28,West,z,5.00
`,
	"catalog/pipelines.yaml": `version: 1
sources: [{id: orders, reader: {kind: csv, files: data/orders.csv}}]
`,
	"catalog/processors.yaml": `version: 1
processors:
  - id: daily
    source: orders
    group_by: [region]
    time: {column: day}
    states: {total: {type: sum, column: amount}, n: {type: count}}
`,
	"catalog/metrics.yaml": `version: 1
metrics:
  - {id: revenue, processor: daily, expression: total, unit: EUR}
  - {id: orders, processor: daily, expression: n}
`,
	"catalog/dashboards.yaml": `version: 1
dashboards:
  - id: board
    pages:
      - {id: main, tiles: [{id: total, chart: kpi, metric: revenue}]}
      - {id: regions, tiles: [{id: each, chart: bar, metric: revenue, x: region}]}
`,
}

func shop(t *testing.T) *flashtest.Workspace {
	w := flashtest.New(t)
	for path, content := range shopFiles {
		w.Write(w.In(path), content)
	}
	w.Run("run")
	return w
}

// The rules are tested in engine/meaning. This is about the spellings of arguments that agents send.
func TestAnAgentAsksForMetricsAndDashboards(t *testing.T) {
	t.Parallel()
	agent := shop(t).Stdio(mcptest.Legacy)
	const februaries = "2025-02-01|25.00|40.00|-15.00|-0.375000"
	for arguments, want := range map[string]string{
		`"grain": "month", "start": "2025-02", "end": "2025-02", "compare": "previous_year"`: februaries,

		`"groupBy": ["REGION"], "having": [{"field": "revenue", "op": ">", "value": 50}]`: "East|70.00",
		`"groupBy": ["region"], "orderBy": [{"field": "revenue"}]`:                        "West|50.00; East|70.00",
		`"groupBy": ["region", "customer"], "topN": 1, "topNPer": ["region"]`:             "East|b|40.00; West|c|45.00",
		`"groupBy": ["region"], "filters": {"id": [2, 4]}, "orderBy": ["revenue DESC"]`:   "West|45.00; East|20.00",
		`"filters": [{"column": "region", "op": "in", "value": ["East"]}]`:                "70.00",
	} {
		args := expect.Decode[mcptest.Args](t, `{"metrics": ["revenue"], `+arguments+`}`)
		expect.Equal(t, expect.Grid(mcptest.Call[engine.TableResult](agent, "metric_query", args)), want)
	}
	misspelt := agent.Refused(meaning.CodeMetricNotFound, "metric_query", mcptest.Args{"metrics": []string{"revenu"}})
	expect.Contains(t, misspelt.Message+misspelt.Remediation, `"revenue"`, "metric_list")

	since2025 := mcptest.Args{"dashboardId": "board", "pageId": "regions", "start": "2025"}
	tile := mcptest.Call[dashboard.PageResult](agent, "dashboard_get", since2025).Tiles[0]
	expect.Equal(t, []string{expect.Grid(*tile.Result), tile.Unit}, []string{"East|30.00; West|50.00", "EUR"})
	graph, _ := agent.Try("dfc_ontology_graph", mcptest.Args{"action": "neighbors", "nodeId": "metric:revenue"})
	expect.Contains(t, graph, `"measures"`, `"region"`)
}

func TestRESTHasTheSameTokensAndPermissions(t *testing.T) {
	t.Parallel()
	w := shop(t)
	server := w.Serve()
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "orders",
		"--columns", "id,region", "--rows", "region = 'West'")
	ana, admin := "Bearer "+w.Token("ana"), "Bearer "+w.Token("admin")
	metadata := "Bearer " + w.Token("admin", "--scope", string(engine.ScopeMetadata))
	east := url.QueryEscape(`[{"field":"region","value":"East"}]`)
	for _, c := range []struct {
		token, request string
		status         int
		want           string
	}{
		{admin, "GET /metrics/revenue?groupBy=region&metric=orders&filters=" + east, 200, `[["East","70.00","3"]]`},
		{admin, "GET /dashboards/board?pageId=main", 200, `[["120.00"]]`},
		{admin, "POST /metrics", 405, ""},
		{ana, "GET /metrics/orders", 200, `[["2"]]`},
		{ana, "GET /metrics/revenue", 404, "METRIC_NOT_FOUND"},
		{metadata, "GET /metrics/orders", 403, "INSUFFICIENT_SCOPE"},
		{"", "GET /freshness", 401, ""},
		{"", "GET /openapi.json", 200, `"/api/v1/freshness"`},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		res := server.Do(method, "/api/v1"+path, "", "Authorization", c.token)
		if res.Status != c.status || !strings.Contains(res.Body, c.want) {
			t.Errorf("%s: want %d with %s, got %d %s", c.request, c.status, c.want, res.Status, res.Body)
		}
	}
}
