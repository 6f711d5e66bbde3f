package studio

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

// A team shares the sample, and a second ontology.
type team struct {
	*flashtest.Workspace
	server *flashtest.Server
	// host is a site that may embed the conversation.
	host string
	// token is that of the admin's agent.
	token  string
	retail string
}

func TestATeam(t *testing.T) {
	b := browser.New(t)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<iframe src="%s/10001/#/embed/ontology-agent/all"></iframe>`, r.FormValue("flash"))
	}))
	t.Cleanup(host.Close)
	m := &team{Workspace: flashtest.New(t), host: host.URL}
	m.Write(m.In("flash.toml"), fmt.Sprintf("features.artifacts = true\nstudio.frame_ancestors = [%q]\n", host.URL))
	m.Run("demo", "--once", "--lang", "en")
	m.server = m.Serve()
	m.Feed(flashtest.Password+"\n", "user", "passwd", "admin", "--password-stdin")
	m.Import("库存.csv", "仓库,存量\n上海,3\n北京,4\n上海,5\n", "--ontology", "stock")
	scopes := append(engine.DefaultScopes(engine.EndpointOntology), engine.ScopeArtifactRead, engine.ScopeArtifactWrite)
	m.token = m.Token("admin", "--ontology", "retail", "--scope", strings.Join(engine.ScopeNames(scopes), ","))
	m.retail = mcptest.Call[engine.List[engine.Resource]](m.agent(), "dfc_ontologies", nil).Items[0].ID.String()

	first := tab{b, t, m.server.URL}
	first.signIn("admin")
	first.visit("/o/" + m.retail + "/data")
	first.step("read", m.read)
	first.step("ask", m.ask)
	first.step("approve a plan", m.approve)
	first.step("confirm knowledge", m.confirm)
	first.step("business", m.business)
	first.step("restrict a user", m.restrict)
	first.step("share", m.share)
	first.step("retire", m.retire)
	first.step("fail to publish", m.failToPublish)
	first.step("groups and the log", m.groups)
	first.step("revoke a Grant", m.revoke)
	first.step("the embedded page", m.embed)
	first.step("Chinese", m.chinese)
}

func (m *team) agent() *mcptest.Agent { return m.server.Agent(mcptest.Modern, "/mcp", m.token) }

// revenue adds up the sample's file, in one region or in all.
func (m *team) revenue(t *testing.T, region string) string {
	rows, err := csv.NewReader(strings.NewReader(m.ReadFile(m.In("data/sales.csv")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	sum := new(big.Rat)
	for _, row := range rows[1:] {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		amount, ok := new(big.Rat).SetString(cell("amount"))
		counts := ok && cell("status") == "completed" && cell("currency") == "CNY"
		if counts && (region == "" || cell("region") == region) {
			sum.Add(sum, amount)
		}
	}
	return sum.FloatString(2)
}

func (b tab) firstFigure() string {
	return strings.ReplaceAll(strings.Fields(b.script(`document.querySelector(".kpi").innerText`))[0], ",", "")
}

func (m *team) read(b tab) {
	b.see("data", "sales", "customers", "returns-policy")
	b.follow("Graph")
	b.see("graph", "sales.customer_id", "revenue", "Sales overview")
	b.follow("Search")
	b.Type("[name=q]", "refund")
	b.Follow("[role=search] button")
	b.see("search", "returns-policy")
	b.follow("returns-policy")
	b.see("document", "SHA-256")
	b.follow("Data")
	b.follow("sales")
	b.see("table", "Only the first 100")

	b.follow("Dashboards")
	b.fill("[name=goal]", "amount by region", "[name=title]", markup)
	b.follow("Write a report")
	b.await(".flash-chart svg text")
	b.see("report", markup, "Receipts")
	b.follow("Dashboards")
	b.see("dashboards", markup)
	b.follow("revenue")
	b.fill("[name=by]", "region", "[name=grain]", "month")
	b.follow("Apply")
	b.await(".flash-chart svg text")
	b.see("metric")
	b.follow("Dashboards")
	b.follow("Sales overview")
	b.await(".flash-chart svg text")
	b.see("dashboard", "Revenue by month")
	expect.Equal(b.t, b.firstFigure(), m.revenue(b.t, ""))
	b.press("region")
	b.Click("[name='f.region'][value=East]")
	b.follow("Apply")
	expect.Equal(b.t, b.firstFigure(), m.revenue(b.t, "East"))
	b.Open(b.Location() + "&start=whenever")
	b.see("dashboard-refused", "whenever")
	expect.Equal(b.t, b.script(`document.querySelectorAll("[role=alert]").length`), "1")
}

func (m *team) ask(b tab) {
	b.follow("Ask")
	b.await("#examples button")
	b.see("ask-empty")
	b.Type("#question", "quantity by cate")
	b.Await(`document.querySelector("#completions li")?.innerText.startsWith("category")`)
	b.Type("#question", kb.ArrowDown+kb.Tab)
	expect.Equal(b.t, b.script("question.value"), "quantity by category ")
	b.Type("#question", "\r")
	b.await(".turn[data-ended] .flash-chart svg text")
	b.see("ask", "Food", "Receipts")
	b.fill("[data-answer] [name=name]", "Pieces sold")
	b.follow("Publish for everyone")
	b.fill("[name=vouch]", flashtest.Password)
	b.Follow("[value=approve]")
	expect.Contains(b.t, b.Text(), "Applied")
	b.follow("Dashboards")
	b.follow("Pieces sold")
	b.await(".flash-chart svg text")
	b.see("answer", "quantity by category")
}

func (m *team) restrict(b tab) {
	b.follow("Access")
	b.fill("[name=name]", "ana", "[name=password]", flashtest.Password, "[name=vouch]", flashtest.Password)
	b.see("users", "Sees everything")
	b.follow("Add a user")
	const rule = "[data-table=sales] "
	b.Click(rule + "summary")
	b.Click(rule + "[value=some]")
	for _, column := range []string{"region", "product", "quantity"} {
		b.Click(rule + "[value=" + column + "]")
	}
	b.fill(rule+"[name=rows]", "regoin = 'East'")
	b.Follow(rule + "[value=allow]")
	b.see("user-refused", "regoin")
	b.fill(rule+"[name=rows]", "region = 'East'")
	b.Follow(rule + "[value=allow]")
	b.see("user", "retail › sales", "region, product, quantity")
	b.follow("View as ana")
	b.see("viewas", "region\tproduct\tquantity\n", "East")
	preview := b.script(`document.querySelector("table").innerText`)
	lacks(b.t, b.Text(), "North", "amount", "customers")

	b.signIn("ana")
	b.see("home-reader", "Hello, ana")
	hidden := []string{
		"amount", "customer_id", ">customers", "revenue", "stock", "returns-policy", "Sales overview", "North",
	}
	lacks(b.t, b.script("document.documentElement.outerHTML"), hidden...)
	for _, page := range []string{"data", "graph", "sql", "dashboards", "search?q=refund", "ask"} {
		b.visit("/o/" + m.retail + "/" + page)
		lacks(b.t, b.script("document.documentElement.outerHTML"), hidden...)
	}
	b.follow("Data")
	b.follow("sales")
	expect.Equal(b.t, b.script(`document.querySelector("table").innerText`), preview)
	b.follow("Query")
	b.follow("Run")
	expect.Contains(b.t, b.Text(), "Of the rows that you may see")
	b.follow("Ask")
	b.await("#examples button")
	b.Type("#question", "quantity by product\r")
	b.await(".turn[data-ended]")
	expect.Contains(b.t, b.Text(), "Of the rows that you may see")
	b.visit("/audit")
	b.see("forbidden", "This is for admins.")

	b.signIn("admin")
	b.visit("/audit?q=admin+ana")
	b.see("audit-search", "user.add", "rule.allow", "access.view_as")
	b.visit("/audit")
	b.see("audit", "Older entries")
}

func (m *team) revoke(b tab) {
	b.visit("/access/policy")
	b.Click("[value=POLICY_AUTO]")
	b.fill("[name=vouch]", flashtest.Password)
	b.follow("Save")
	b.see("policy", "Saved.")
	expect.Contains(b.t, m.Run("policy", "retail"), "POLICY_AUTO")

	b.follow("Grants")
	b.fill("[name=user]", "ana", "[name=vouch]", flashtest.Password)
	b.follow("Create a token")
	b.see("grants", "shown only once")
	token := b.script(`document.querySelector("pre").innerText`)
	status := func() int { return m.server.Do("GET", "/api/v1/metrics", "", "Authorization", "Bearer "+token).Status }
	expect.Equal(b.t, status(), http.StatusOK)
	b.Follow(".rows li:last-child button")
	expect.Contains(b.t, b.Text(), "The client was disconnected")
	expect.Equal(b.t, status(), http.StatusUnauthorized)
	b.visit("/audit?q=grant.revoke")
	expect.Contains(b.t, b.Text(), "token of ana: by admin")
}

func (m *team) embed(b tab) {
	b.Open(m.host + "?flash=" + b.url)
	expect.Eventually(b.t, "the frame offers the ontologies", func() bool {
		return strings.Contains(b.inFrame("document.body?.innerText"), "@stock")
	})
	b.inFrame(
		`document.querySelector("#question").value = "@stock 存量"; document.querySelector("#composer button").click()`,
	)
	expect.Eventually(b.t, "the frame has the answer", func() bool {
		return b.inFrame(`document.querySelector(".flash-kpi")?.innerText`) == `"12"`
	})

	// Another address has a conversation of its own.
	b.visit("/10002/#/embed/ontology-agent/all")
	b.await("#examples button")
	b.Type("#question", "@st")
	b.await("#completions li")
	b.see("embed-choose", "Type @")
	b.Click("#completions li")
	b.Type("#question", "存量 by 仓库\r")
	b.await(".turn[data-ended] .flash-chart svg text")
	b.see("embed", "上海\t8", "北京\t4")

	b.visit("/1/#/embed/ontology-agent/" + m.retail)
	b.await("#examples button")
	lacks(b.t, b.Text(), "@")
	b.visit("/2/#/embed/ontology-agent/999999")
	b.Await(`hint.innerText.includes("no such ontology")`)

	b.visit("/")
	b.Follow("[form=signout]")
	b.visit("/1/?access_token=" + m.token + "#/embed/ontology-agent/all?token=" + m.token)
	b.await("#signed-out:not([hidden])")
	b.see("embed-signed-out", "Sign in to ask")
	b.signIn("admin")
}

// chinese opens every page of the navigation.
func (m *team) chinese(b tab) {
	b.visit("/language?to=zh&next=/o/" + m.retail + "/data")
	paths := strings.Fields(
		b.script(`[...document.querySelectorAll("aside nav a, .tabs a, .person")].map((a) => a.pathname).join(" ")`),
	)
	for _, path := range paths {
		b.visit(path)
		b.see("zh"+strings.ReplaceAll(strings.TrimPrefix(path, "/o/"+m.retail), "/", "-"), "审计日志")
	}
	b.Follow("[href^='/theme']")
	expect.Equal(b.t, b.script("getComputedStyle(document.documentElement).colorScheme"), "dark")
}
