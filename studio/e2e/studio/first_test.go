package studio

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

const proposal = "Here you are:\n```json\n" + `{"operations": [
	{"op": "set", "kind": "processors", "value": {"id": "stays", "source": "visits", "group_by": ["page"],
		"states": {"longest": {"type": "max", "column": "seconds"}}}},
	{"op": "set", "kind": "metrics",
		"value": {"id": "longest_stay", "processor": "stays", "expression": "longest"}}]}` + "\n```"

// A newcomer has run `flash serve` on an empty folder, and does the rest in the browser.
type newcomer struct {
	*flashtest.Workspace
	server *flashtest.Server
	// sent holds the requests that the language model got.
	sent chan string
}

func TestANewWorkspace(t *testing.T) {
	b := browser.New(t)
	n := newcomer{Workspace: flashtest.New(t), sent: make(chan string, 8)}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		n.sent <- string(request)
		reply := proposal
		if strings.Contains(string(request), `"tools"`) {
			reply = "Two tables " + markup
		}
		_ = json.NewEncoder(w).Encode(mcptest.Args{
			"choices": []mcptest.Args{{"message": mcptest.Args{"content": reply}, "finish_reason": "stop"}},
		})
	}))
	t.Cleanup(model.Close)
	n.Write(n.In("flash.toml"), fmt.Sprintf("model.base_url = %q\nmodel.name = 'scripted'\n", model.URL))
	n.server = n.Serve()
	first := tab{b, t, n.server.URL}
	first.step("first run", n.firstRun)
	first.step("upload to chart", n.uploadToChart)
	first.step("charts that would mislead", n.chartHonestly)
	first.step("a lapsed session", n.lapse)
	first.step("configuration", n.configure)
	first.step("the model", n.delegate)
}

func (n newcomer) firstRun(b tab) {
	b.Open(regexp.MustCompile(`http\S+/setup\S+`).FindString(n.server.Log()))
	if _, err := os.Stat(n.In("state")); err == nil {
		b.t.Error("the workspace was made before anyone asked")
	}
	b.fill("[name=password]", flashtest.Password, "[name=again]", flashtest.Password)
	b.Follow(".primary")
	b.see("first-run", "Hello, admin", "Upload files", "There is no table yet.", b.url+"/mcp")
	expect.Contains(b.t, n.ReadFile(n.In("catalog/ontologies.yaml")), "default")
}

func (n newcomer) uploadToChart(b tab) {
	const orders = "day;shop;amount;code\n01/02/2026;North;10;1\n03/02/2026;North;5;2\n04/03/2026;" + markup + ";7;3\n"
	b.follow("Upload")
	b.upload(n.Write("orders.csv", orders))
	b.see("upload-refused", "“Date order”")
	b.fill(".job [name=date_order]", "dmy")
	b.press("Try again")
	b.await(".job[data-ended] .outcome")
	expect.Equal(b.t, b.script(`document.querySelector("[name=date_order]").value`), "")
	b.upload(n.Write("orders.csv", "day;shop\n2026-03-05;South\n"))
	b.see("upload-taken", "If you replace it", "drops the rows of data/orders.csv: 3 in all", "amount, code")
	b.upload(n.Write("rules.md", "# Opening hours\n\nThe shops of the orders close at six. "+markup))
	b.upload(n.Write("orders.csv", "day;shop;amount;code\n05/03/2026;South;1;4\n"))
	b.see("upload", "Rows: 3", "Passages: 1", "already exists")
	b.press("Append the rows")
	b.Await(`document.body.innerText.includes("Rows: 4")`)

	b.follow("Correct the reading")
	expect.Contains(b.t, b.Text(), "2026-02-01")
	b.fill(`[name="type.shop"]`, "BIGINT")
	b.follow("Read again")
	b.await(".notice.bad")
	lacks(b.t, n.ReadFile(n.In("catalog/pipelines.yaml")), "BIGINT")
	b.fill(`[name="type.shop"]`, "", `[name="type.code"]`, "VARCHAR", "[name=date_order]", "mdy")
	b.follow("Read again")
	b.see("reading", "2026-01-02", "2026-05-03", "code VARCHAR")
	b.follow("data/imports/2/orders.csv")
	b.fill("[name=date_order]", "dmy")
	b.follow("Read again")
	b.see("reading-one-file", "2026-01-02", "2026-03-05", "Date order: Day, month, year")

	b.follow("Open the table")
	b.follow("Query")
	b.fill(
		"[name=sql]",
		"SELECT shop, SUM(amount) AS total FROM orders GROUP BY shop ORDER BY total DESC",
		"[name=chart]",
		"bar",
	)
	b.follow("Run")
	b.await(".flash-chart svg text")
	b.press("Rows and receipt")
	b.see("sql", "North\t15", markup+"\t7", "South\t1")
	expect.Contains(b.t, b.script(`document.querySelector(".flash-chart").textContent`), "North", "<img")

	saved := b.script(`document.querySelector("[data-result]").dataset.result`)
	// A percentage does not share the axis of an amount.
	expect.Equal(b.t, b.script(`(() => {
		const result = JSON.parse(document.querySelector("[data-result]").dataset.result);
		result.resultColumnContracts.push({name: "growth", sqlDataType: "DOUBLE", format: "percent"});
		result.evidenceRows.forEach((row) => row.push("0.5"));
		Flash.drawResult(document.querySelector("main").appendChild(document.createElement("aside")), result, {chart: "bar"});
		return document.querySelectorAll("main > aside .flash-chart").length;
	})()`), "2")
	b.await("main > aside .flash-chart:nth-child(2) svg text")
	expect.Contains(b.t, b.script(`document.querySelector("main > aside").children[1].textContent`), "growth", "50%")
	b.visit("/audit/checks")
	b.fill("#saved", strings.Replace(saved, `"15"`, `"51"`, 1))
	b.Follow("[value=receipt]")
	expect.Contains(b.t, b.Text(), "was changed after it was issued")
	b.fill("#saved", saved)
	b.Click("[name=replay]")
	b.Follow("[value=receipt]")
	b.see("checks", "as Flash issued it", "gave the same rows")
	b.follow("Find it in the log")
	expect.Equal(b.t, b.script(`document.querySelectorAll(".log tbody tr").length`), "1")
}

func (n newcomer) configure(b tab) {
	b.follow("Configuration")
	b.follow("Upload a sample")
	b.upload(n.Write("visits.json", `[{"page": "home", "seconds": 100, "email": "a@private", "team": "hush"},
		{"page": "home", "seconds": 1200, "email": "b@private", "team": "hush"},
		{"page": "cart", "seconds": 30, "email": "c@private", "team": "hush"}]`))
	b.follow("Choose fields")
	lacks(b.t, b.Text(), "cart", "private")
	b.Click("[name=field][value=email]")
	b.Click("[name=shown][value=page]")
	b.follow("Update the preview")
	b.see("fields", "home, cart")
	lacks(b.t, b.Text(), "private", "hush")
	b.follow("Make the baseline")

	b.follow("Add it")
	expect.Contains(b.t, b.Text(), "Fill in the metric's “Name”.")
	b.fill("[name=name]", "time spent", "[name=type]", "sum", "[name=column]", "team")
	b.Click("[name=by][value=page]")
	b.follow("Add it")
	expect.Contains(b.t, b.Text(), "The metric was not added", "has no sum")
	b.fill("[name=column]", "seconds")
	b.follow("Add it")
	b.see("draft", "The draft is valid", "time spent")

	b.fill("[name=goals]", "How long do people stay?")
	b.follow("See what would be sent")
	b.see("propose", "How long do people stay?", `"cart"`)
	expect.Equal(b.t, len(n.sent), 0)
	shown := b.script(`document.querySelector("pre").textContent`)
	b.Click("[name=consent]")
	b.follow("Send it")
	expect.Contains(b.t, b.Text(), "longest_stay", "The draft is valid")
	sent := expect.Decode[struct{ Messages []struct{ Content string } }](b.t, <-n.sent).Messages
	expect.Equal(b.t, sent, []struct{ Content string }{{shown}})
	lacks(b.t, shown, "email", "private", "hush")

	b.follow("Review the changes")
	b.see("review", "+ time spent", "catalog/metrics.yaml")
	token := b.script(`document.querySelector("[name=token]").value`)
	b.follow("Go on editing")
	expect.Contains(b.t, b.Text(), "Reviewed")
	metrics := b.script(`document.querySelector("[name='file.metrics']").value`)
	b.fill("[name='file.metrics']", strings.Replace(metrics, "expression: longest", "expression: longer", 1))
	b.follow("Save and validate")
	b.see("draft-invalid", "Not reviewed", "cannot be applied yet", "longer")
	b.Follow("[name=remove][value=longest_stay]")
	b.follow("Review the changes")
	b.fill("[name=token]", token)
	b.follow("Apply")
	expect.Contains(b.t, b.Text(), "not the review of revision")
	b.follow("Apply")
	b.see("applied", "The catalog was changed")
	b.follow("Ingest what changed")
	b.see("run", "The data is up to date")
	b.follow("Dashboards")
	b.follow("visits overview")
	b.await(".flash-chart svg text")
	b.see("own-dashboard", "1,330")

	b.follow("Configuration")
	b.see("samples", "data/orders.csv")
	// A table of two files keeps both.
	b.Follow(`[href$="orders.csv"]`)
	b.follow("Make the baseline")
	b.follow("Review the changes")
	expect.Contains(b.t, b.Text(), "+ orders_Rows")
	lacks(b.t, b.Text(), "pipelines.yaml")
	b.follow("Apply")
	b.follow("Home")
	expect.Contains(b.t, b.Text(), "Needs a run", "Ingest what changed")

	b.follow("Configuration")
	b.Follow(`[href$="visits.json"]`)
	b.follow("Make the baseline")
	b.Follow("[name=remove][value='time spent']")
	b.follow("Review the changes")
	b.script(`document.querySelector("[name=removals]").required = false`)
	b.follow("Apply")
	expect.Contains(b.t, b.Text(), "The draft removes")
	expect.Contains(b.t, n.ReadFile(n.In("catalog/metrics.yaml")), "time spent")
	b.Click("[name=removals]")
	b.follow("Apply")
	lacks(b.t, n.ReadFile(n.In("catalog/metrics.yaml")), "time spent")
}

func (n newcomer) delegate(b tab) {
	b.follow("Ask")
	b.await("#composer:not([hidden])")
	b.fill("#mode", "tasks")
	b.Type("#question", "What is there?\r")
	b.await(".turn[data-ended]")
	b.Type("#question", "And then?\r")
	b.await(".turn:nth-child(2)[data-ended]")
	b.see("ask-model", "Two tables "+markup, "A language model wrote this")
	<-n.sent
	expect.Contains(b.t, <-n.sent, "Q: What is there?", "Now: And then?")
}
