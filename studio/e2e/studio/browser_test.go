package studio

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/otflash/flash/engine"
	. "github.com/otflash/flash/studio/flashtest"
	"github.com/otflash/flash/studio/flashtest/browser"
)

type tab struct {
	*browser.Browser
	t   *testing.T
	url string
}

func (b tab) script(code string) string {
	b.t.Helper()
	return browser.Get(b.Browser, chromedp.Evaluate[string]("String("+code+")"))
}

func (b tab) set(selector, value string) {
	b.t.Helper()
	b.script(fmt.Sprintf("document.querySelector(%q).value = %q", selector, value))
}

func (b tab) await(selector string) {
	b.t.Helper()
	Eventually(b.t, selector+" appears", func() bool {
		return b.script(fmt.Sprintf("!!document.querySelector(%q)", selector+", #turns .bad, #turns .flash-note")) == "true"
	})
	if b.script(fmt.Sprintf("!!document.querySelector(%q)", selector)) != "true" {
		b.t.Fatalf("%s is missing from: %s", selector, b.Text())
	}
}

// see checks the page's text and its fit.
func (b tab) see(name string, parts ...string) {
	b.t.Helper()
	Contains(b.t, b.Text(), parts...)
	b.Look(name)
}

func (b tab) signIn(name string) {
	b.t.Helper()
	b.Open(b.url + "/signin")
	b.set("[name=username]", name)
	b.set("[name=password]", Password)
	b.Follow("button.primary")
}

func TestFromFirstRunToAChart(t *testing.T) {
	w := New(t)
	b := tab{Browser: browser.New(t), t: t}
	w.Run("init")
	server := w.Serve()
	b.url = server.URL
	b.Open(regexp.MustCompile(`http\S+/setup\S+`).FindString(server.Log()))
	b.set("[name=password]", Password)
	b.set("[name=again]", Password)
	b.Follow("button.primary")
	b.see("first-run", "There is no table yet", server.URL+"/mcp")

	// The dates can be read in two ways, so the first try is refused.
	const markup = "<img src=x onerror=alert(1)>"
	b.Follow("a[href='/data/upload']")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{w.Write("orders.csv", "day;shop;amount;note\n01/02/2026;North;10;a\n03/02/2026;North;5;b\n04/03/2026;"+markup+";7;c\n")}))
	b.Click("button.primary")
	b.await("#outcome .bad")
	b.Click("form details summary")
	b.set("[name=dateOrder]", "dmy")
	b.Click("button.primary")
	b.await(".imported")
	b.see("upload", "Rows: 3")
	b.Follow(".imported a")
	b.see("table", "2026-02-01", markup)
	b.set("[name=dateOrder]", "mdy")
	b.Follow("#reread button.primary")
	b.Follow(".imported a")
	Contains(t, b.Text(), "2026-01-02")

	b.Open(b.url + "/data/sql")
	b.set("[name=sql]", "SELECT shop, SUM(amount) AS total FROM orders GROUP BY shop")
	b.set("[name=chart]", "bar")
	b.Follow("form button.primary")
	b.await(".flash-chart svg text")
	b.see("sql", "North\t15", markup+"\t7")

	b.Open(b.url + "/config")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{w.Write("visits.json", `[{"page":"home","who":"secret"},{"page":"home","who":"secret"},{"page":"cart","who":"secret"}]`)}))
	b.see("samples", "data/orders.csv")
	b.Follow("form button.primary")
	b.Click("[name=field][value=who]")
	b.Click("[name=values][value=page]")
	b.Follow("[value=profile]")
	b.see("sample", "cart")
	Equal(t, strings.Contains(b.Text(), "secret"), false)
	b.Follow("[value=baseline]")
	b.set("[name=metrics]", "version: 1\nmetrics: [{id: visits_Rows, processor: visits_records, expression: nothing}]")
	b.Follow("[value=review]")
	Contains(t, b.Text(), "nothing")
	Equal(t, b.script("document.querySelector('[value=apply]')"), "null")
	b.set("[name=metrics]", "version: 1\nmetrics: [{id: visits_Rows, processor: visits_records, expression: records * 100}]")
	b.Follow("[value=review]")
	b.see("draft", "+ sources: visits", "kind: drop")
	b.Type("[name=metrics]", "\n")
	Equal(t, b.script("document.querySelector('[value=apply]')"), "null")
	b.Follow("[value=review]")
	b.Follow("[value=apply]")
	b.Follow("main button.primary")
	b.Open(b.url + "/dashboards/visits_overview")
	Contains(t, b.Text(), "300")
}

// openDemo serves the sample, with a second ontology.
func openDemo(t *testing.T, settings string) (tab, *Workspace, *Server) {
	Program(t, "chromium")
	w := New(t)
	w.Write(w.In("flash.toml"), settings)
	w.Run("demo", "--once", "--lang", "en")
	server := w.Serve()
	w.Feed(Password+"\n", "user", "passwd", "admin", "--password-stdin")
	w.Import("库存.csv", "仓库,存量\n上海,3\n北京,4\n上海,5\n", "--ontology", "stock")
	return tab{browser.New(t), t, server.URL}, w, server
}

func TestATeamsDay(t *testing.T) {
	b, w, server := openDemo(t, "features.artifacts = true")
	b.signIn("admin")

	// Browse.
	b.Open(b.url + "/data?o=retail")
	b.see("data", "customers", "returns-policy")
	b.Follow("a[href^='/data/documents/']")
	b.see("document", "Return")
	b.Open(b.url + "/data/search?q=refund")
	b.see("search", "returns-policy")
	b.Open(b.url + "/data/graph")
	b.see("graph", "sales.customer_id → customers.customer_id")
	b.Open(b.url + "/dashboards")
	b.set("[name=question]", "quantity by region")
	b.Follow("form.line button")
	b.await(".flash-chart svg text")
	b.see("report", "East")
	b.Open(b.url + "/dashboards")
	b.see("dashboards", "quantity by region")
	b.Follow(".board")
	b.await(".flash-chart svg text")
	b.see("dashboard", "Revenue by month")
	b.set("[name='is.region']", "East")
	b.Follow(".filters button")
	buyers := Grid(w.Query("SELECT COUNT(DISTINCT customer_id) FROM sales WHERE region = 'East'", "--ontology", "retail"))
	Equal(t, b.script("document.querySelectorAll('.flash-kpi')[3].textContent"), buyers)
	b.Open(b.url + "/business")
	b.see("business", "refund")
	b.Follow(".tabs a:nth-child(2)")
	b.Follow("td a")
	b.see("record", "order_no", "History")

	// Restrict a user.
	b.Open(b.url + "/access")
	b.Click("#add-user summary")
	for name, value := range map[string]string{"name": "ana", "role": "author", "theirs": Password, "password": Password} {
		b.set("#add-user [name="+name+"]", value)
	}
	b.Follow("#add-user button")
	b.Follow("[data-user=ana]")
	b.Click("[data-table=sales] summary")
	b.Click("[data-table=sales] [value=customer_id]")
	b.set("[data-table=sales] [name=rows]", "region = 'East'")
	b.Follow("[data-table=sales] button.primary")
	b.Click("[data-table=sales] summary")
	b.see("user", "region = 'East'")
	b.Follow("#view-as")
	b.see("view-as", "East")
	Equal(t, regexp.MustCompile("customer|South|West|North").FindString(b.Text()), "")
	Equal(t, Grid(w.Query("SELECT DISTINCT region FROM sales", "--user", "ana")), "East")

	token := w.Token("ana", "--scope", "ontology.metadata:read,ontology.table:query,authoring.artifact:read,authoring.artifact:write")
	// Approve a plan.
	agent := server.Agent(Modern, "/mcp", token)
	type reply struct{ ContextHash, ProposalID, CandidateHash, PlanID, PlanHash, ApprovalToken, Status string }
	brief := Args{"artifactType": "VIEW_SPEC", "instruction": "Pieces sold in each category"}
	brief["contextHash"] = Call[reply](agent, "dfc_artifact_context", brief).ContextHash
	brief["clientRequestId"], brief["candidate"] = "request-1", Decode[Args](t,
		`{"id": "pieces", "chart": "bar", "query": {"table": "sales", "dimensions": [{"field": "category"}], "measures": [{"name": "pieces", "aggregate": "sum", "field": "quantity"}]}}`)
	proposal := Call[reply](agent, "dfc_artifact_submit", brief)
	plan := Call[reply](agent, "dfc_artifact_plan", Args{"proposalId": proposal.ProposalID, "candidateHash": proposal.CandidateHash, "idempotencyKey": "plan-key-1"})
	status := func() reply { return Call[reply](agent, "dfc_artifact_status", Args{"planId": plan.PlanID}) }
	b.Open(b.url)
	b.see("home", "ana, through token")
	b.Follow("main a[href^='/approvals/']")
	b.await(".flash-chart svg text")
	b.see("approval", "Pieces sold in each category", plan.PlanHash)
	b.set("[name=password]", "not my password")
	b.Follow("[value=approve]")
	Equal(t, status().Status, "PENDING_APPROVAL")
	b.set("[name=password]", Password)
	b.Follow("[value=approve]")
	Equal(t, Call[reply](agent, "dfc_artifact_apply", Args{"planId": plan.PlanID, "planHash": plan.PlanHash, "approvalToken": status().ApprovalToken}).Status, "APPLIED")
	b.Open(b.url + "/dashboards")
	b.Follow("a[href^='/answers/']")
	b.await(".flash-chart svg text")

	// Revoke a Grant.
	caller := func() int { return server.Do("GET", "/api/v1/metrics", "", "Authorization", "Bearer "+token).Status }
	Equal(t, caller(), http.StatusOK)
	b.Open(b.url + "/access")
	b.see("access", "token")
	b.Follow("#grants li:last-child button")
	Equal(t, caller(), http.StatusUnauthorized)
	b.Open(b.url + "/audit?q=ana")
	b.see("audit", "grant.revoke", "rule.allow")
}

func TestAskingAndEmbedding(t *testing.T) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<iframe src="%s/10001/#/embed/ontology-agent/all" onload="document.title = 'loaded'"></iframe>`, r.FormValue("flash"))
	}))
	t.Cleanup(host.Close)
	b, w, _ := openDemo(t, fmt.Sprintf("http.frame_ancestors = [%q]", host.URL))
	b.Open(b.url + "/10001/#/embed/ontology-agent/all")
	b.await("#signed-out:not([hidden])")
	b.signIn("admin")

	b.Open(b.url + "/ask?o=retail")
	b.await("#suggestions button")
	b.Type("[name=question]", "quantity by category\r")
	b.await(".flash-chart svg text")
	b.see("ask", "Food")
	b.Open(b.url + "/language?to=zh")
	b.Open(b.url + "/10001/#/embed/ontology-agent/all")
	b.await("#suggestions button")
	b.Type("[name=question]", "@stock 按仓库统计存量\r")
	b.await(".flash-chart svg text")
	b.see("embedded", "上海\t8", "北京\t4")
	stock := Decode[struct{ Ontologies []engine.Resource }](t, w.Run("status", "--json")).Ontologies[1]
	b.Open(b.url + "/1/#/embed/ontology-agent/" + stock.ID.String())
	b.await("#suggestions button")
	Equal(t, b.script("chosen.textContent"), "@"+stock.Name)
	// A refused frame is a breach of the policy, which fails the test.
	b.Open(host.URL + "?flash=" + b.url)
	Equal(t, b.script("document.title"), "loaded")
}
