package rest

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store"
)

func shopWithDashboard(t *testing.T) *enginetest.Workspace {
	t.Parallel()
	w := enginetest.Shop(t)
	w.Declare(map[string]string{"dashboards": `
dashboards:
  - id: board
    pages:
      - {id: main, tiles: [{id: total, chart: kpi, metric: revenue}]}
      - {id: regions, tiles: [{id: each, chart: bar, metric: revenue, x: region}]}
`})
	return w
}

// servedTo serves the API as if every request held a token of caller.
func servedTo(t *testing.T, w *enginetest.Workspace, caller engine.Caller) mcptest.Site {
	mux := http.NewServeMux()
	Route(mux, w.Workspace, func(serve func(http.ResponseWriter, *http.Request, engine.Caller)) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, caller) })
	})
	return mcptest.InProcess(t, mux)
}

type scenario struct {
	path   string
	status int
	want   string
}

func play(t *testing.T, site mcptest.Site, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		res := site.Do("GET", "/api/v1"+s.path, "")
		if res.Status != s.status || !strings.Contains(res.Body, s.want) {
			t.Errorf("%s: want %d with %s, got %d %s", s.path, s.status, s.want, res.Status, res.Body)
		}
		expect.Worded(t, res.Body)
	}
}

func TestEachParameterShapesTheAnswer(t *testing.T) {
	w := shopWithDashboard(t)
	east := url.QueryEscape(`[{"field":"region","value":"East"}]`)
	above50 := url.QueryEscape(`[{"field":"revenue","op":">","value":50}]`)
	rising := url.QueryEscape(`[{"field":"revenue"}]`)
	play(t, servedTo(t, w, w.Admin), []scenario{
		{"/metrics?search=eur", 200, `"total":1`},
		{"/metrics?pageSize=2", 200, `"hasMore":true`},
		{"/metrics?pageSize=2&page=2", 200, `"hasMore":false`},
		{"/metrics/revenue?ontology=default", 200, `[["120.00"]]`},
		{"/metrics/revenue?ontologyId=default", 200, `[["120.00"]]`},
		{"/metrics/revenue?groupBy=region&metric=orders&filters=" + east, 200, `[["East","70.00","3"]]`},
		{"/metrics/revenue?groupBy=region&having=" + above50, 200, `[["East","70.00"]]`},
		{"/metrics/revenue?groupBy=region&orderBy=" + rising, 200, `[["West","50.00"],["East","70.00"]]`},
		{"/metrics/revenue?groupBy=region&groupBy=customer&topN=1&topNPer=region", 200,
			`[["East","b","40.00"],["West","c","45.00"]]`},
		{"/metrics/revenue?grain=month&start=2025-02&end=2025-02&compare=previous_year", 200,
			`[["2025-02-01","25.00","40.00","-15.00","-0.375000"]]`},
		{"/metrics/revenue?groupBy=region&maxRows=1", 200, `"truncated":true`},
		{"/dashboards", 200, `"name":"board"`},
		{"/dashboards/board?pageId=regions&start=2025", 200, `[["East","30.00"],["West","50.00"]]`},
		{"/freshness", 200, `"state":"fresh"`},
		{"/openapi.json", 200, `"/api/v1/freshness"`},
	})
}

func TestAParameterThatCannotBeUsedIsRefusedByName(t *testing.T) {
	w := shopWithDashboard(t)
	play(t, servedTo(t, w, w.Admin), []scenario{
		{"/metrics/revenue?group=region", 400, `\"group\" is not a parameter`},
		{"/metrics/revenue?start=2024&start=2025", 400, `\"start\" is repeated`},
		{"/metrics/revenue?topN=0", 400, `\"topN\" is not a whole number`},
		{"/metrics/revenue?filters=East", 400, `\"filters\" is not a JSON list`},
		{"/metrics?pageSize=101", 400, `\"pageSize\" is above 100`},
		{"/metrics?ontology=other", 404, "ONTOLOGY_NOT_FOUND"},
	})
}

func TestAReaderGetsOnlyWhatTheRulesAndScopesGive(t *testing.T) {
	w := shopWithDashboard(t)
	rule := access.Permission{Table: "orders", Columns: []string{"id", "region"}, Rows: "region = 'West'"}
	play(t, servedTo(t, w, w.AddUser("ana", store.RoleReader, rule)), []scenario{
		{"/metrics", 200, `"total":1`},
		{"/metrics/orders", 200, `[["2"]]`},
		{"/metrics/orders?start=2025", 400, "METRIC_HAS_NO_TIME"},
		{"/metrics/revenue", 404, "METRIC_NOT_FOUND"},
		{"/dashboards", 200, `"total":0`},
		{"/dashboards/board", 404, "DASHBOARD_NOT_FOUND"},
	})
	play(t, servedTo(t, w, w.As("admin", engine.ScopeMetadata)), []scenario{
		{"/metrics/orders", 403, "INSUFFICIENT_SCOPE"},
		{"/dashboards", 403, "INSUFFICIENT_SCOPE"},
	})
}

func TestAWebPagesOriginalIsSentToBeSaved(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	const page = "<p>Fees<script>alert(1)</script>"
	path := "/documents/" + w.Import("fees.html", page).Documents[0].ID.String() + "/original"
	site := servedTo(t, w, w.Admin)
	res := site.Do("GET", "/api/v1"+path, "")
	expect.Equal(t, res.Body, page)
	expect.Equal(t, res.Header.Get("Content-Type"), "application/octet-stream")
	expect.Equal(t, res.Header.Get("Content-Disposition"), "attachment; filename=fees.html")
	play(t, site, []scenario{
		{path + "?version=2", 400, "EVIDENCE_STALE"},
		{"/documents/fees/original", 404, "DOCUMENT_NOT_FOUND"},
	})
}
