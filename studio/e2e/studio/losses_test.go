package studio

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

// A hastyAdmin slips where a slip could lose data, or change what was not meant.
type hastyAdmin struct {
	*flashtest.Workspace
	server *flashtest.Server
}

func TestASlipLosesNothing(t *testing.T) {
	b := browser.New(t)
	h := hastyAdmin{Workspace: flashtest.New(t)}
	h.Run("init")
	h.server = h.Serve()
	h.Import("orders.csv", "day,amount\n2026-01-01,1\n")
	h.Import("stock.csv", "depot,units\nNorth,3\n")
	h.Import("rules.md", "Shops close at six.", "--knowledge-base", "policies")
	h.AddUser("boss", "--role", "admin")
	h.Run("user", "add", "ana")
	h.Run("allow", "ana", "--ontology", "default")
	h.Run("allow", "ana", "--ontology", "default", "--table", "stock", "--rows", "depot = 'North'")
	h.Run("policy", "default", "--publish", "auto")

	first := tab{b, t, h.server.URL}
	first.step("two tabs and a consent", h.consent)
	first.step("forms", h.forms)
	first.step("uploads", h.uploads)
	first.step("files", h.files)
	first.step("configuration", h.configure)
	first.step("view as, in Chinese", h.viewAs)
}

// inAnotherTab sends a form of the sign-in page's, as a second tab of this browser would.
func (b tab) inAnotherTab(path, fields string) {
	b.script(fmt.Sprintf(`window.posted = false, fetch("/signin")
		.then((response) => response.text())
		.then((page) => new URLSearchParams({csrf: page.match(/name="csrf" value="(\w+)"/)[1], %s}))
		.then((body) => fetch(%s, {method: "POST", body}))
		.then(() => window.posted = true)`, fields, quote(path)))
	b.Await("window.posted")
}

func (b tab) signInElsewhere(name string) {
	b.inAnotherTab("/signin", fmt.Sprintf("username: %s, password: %s", quote(name), quote(flashtest.Password)))
}

func (h hastyAdmin) consent(b tab) {
	client := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "Connected")
	}))
	defer client.Close()
	b.Open(flashtest.Register(h.server.Site, "Notes", client.URL).AuthorizeURL("redirect_uri", client.URL))
	b.signInElsewhere("boss")
	b.fill("[name=username]", "boss", "[name=password]", flashtest.Password)
	b.Follow(".primary")
	expect.Contains(b.t, b.Text(), "Notes")
	b.signInElsewhere("boss")
	b.Follow("[value=allow]")
	expect.Equal(b.t, expect.Must(url.Parse(b.Location())).Query().Has("code"), true)
}

func (h hastyAdmin) forms(b tab) {
	b.visit("/access/policy")
	b.Click("[value=HUMAN_REQUIRED]")
	b.fill("[name=vouch]", "mistyped")
	b.follow("Save")
	b.see("policy-refused", "not your password")
	b.fill("[name=vouch]", flashtest.Password)
	b.follow("Save")
	expect.Contains(b.t, h.Run("policy", "default"), "HUMAN_REQUIRED")

	b.visit("/access")
	b.follow("ana")
	b.press("Change the role")
	b.fill("[open] [name=role]", "author", "[open] [name=vouch]", "mistyped")
	b.follow("Save")
	b.fill("[open] [name=vouch]", flashtest.Password)
	b.follow("Save")
	expect.Contains(b.t, b.Text(), "Author · ")

	b.Follow(`form:has([name=table][value=""]) [value=disallow]`)
	b.see("takeaway", "Take default away from ana?", "default › stock", "depot = 'North'")
	expect.Contains(b.t, h.Run("user", "list"), "depot = 'North'")
	b.follow("Remove these rules too")
	expect.Contains(b.t, b.Text(), "None yet.")
}

// retry presses a button of the newest upload, and waits for what comes of it.
func (b tab) retry(label string) {
	b.t.Helper()
	b.script(`document.querySelector(".job").dataset.before = ""`)
	b.press(label)
	b.await(".job:first-child[data-ended]:not([data-before])")
}

func (h hastyAdmin) uploads(b tab) {
	b.follow("Upload")
	b.upload(h.Write("orders.csv", "day,amount\n01/02/2026,5\n"))
	b.retry("Replace it")
	b.fill(".job [name=name]", "stock", ".job [name=date_order]", "dmy")
	b.retry("Try again")
	expect.Contains(b.t, b.Text(), `"stock" already exists`)
	b.fill(".job [name=name]", "orders")
	b.retry("Replace it")
	expect.Contains(b.t, b.Text(), `"orders" already exists`)
	expect.Contains(b.t, h.Run("query", "SELECT depot FROM stock"), "North")

	b.inAnotherTab("/signout", "")
	b.retry("Append the rows")
	b.await("dialog[open]")
	b.signInElsewhere("boss")
	b.Click("dialog button")
	// The click has queued the file by the time that it returns.
	const isLeavingAsked = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`
	expect.Equal(b.t, b.script(`(document.querySelector(".job form button").click(), `+isLeavingAsked+")"), "true")
	b.await(".job[data-ended] .outcome")
	expect.Contains(b.t, b.Text(), "Rows: 2")
	expect.Equal(b.t, b.script(isLeavingAsked), "false")

	b.visit("/upload")
	b.upload(h.Write("rules.md", "Shops close at nine."))
	b.see("upload-namesake", `"policies" has a document "rules"`)
	lacks(b.t, b.Text(), "Append")
	b.retry("Make this its new version")
	expect.Contains(b.t, b.Text(), "default / policies")

	b.fill("[name=ontology]", "", "[name=new_ontology]", "retial")
	b.upload(h.Write("typo.csv", "n\n1\n"))
	b.see("upload-new-ontology", "retial")
	h.Run("remove", "typo")
	b.visit("/upload")
	b.see("upload-empty-ontology", "Empty ontologies")
	b.follow("Remove")
	lacks(b.t, b.Text(), "retial")
}

func (h hastyAdmin) files(b tab) {
	b.follow("Data")
	b.visit(b.script(`location.pathname.replace(/data$/, "reading?table=orders")`))
	b.Click("#table-files li:last-child summary")
	b.see("files", "Rows: 1", "Date order: Day, month, year", "Take the rows of")
	b.follow("Take its rows out")
	lacks(b.t, h.Run("query", "SELECT day FROM orders"), "2026-02-01")
	b.press("Undo the last change")
	b.see("files-undo", "Rows: 2. Files: 2.")
	b.follow("Go back to it")
	expect.Contains(b.t, h.Run("query", "SELECT day FROM orders"), "2026-02-01")
}

func (h hastyAdmin) configure(b tab) {
	h.Write(h.In("data/till.csv"), "shop,status,amount\nNorth,paid,10\nSouth,paid,20\nSouth,open,40\n")
	b.visit("/configure/fields?sample=data/till.csv")
	b.see("fields-rows", "Keep the rows")
	b.follow("Make the baseline")
	b.fill("[name=name]", "takings", "[name=type]", "sum", "[name=filter]", "status = 'Paid'")
	b.Click("[name=by][value=shop]")
	b.follow("Review the changes")
	expect.Contains(b.t, b.Text(), "Choose the “Column”")
	b.fill("[name=column]", "amount")
	b.follow("Review the changes")
	b.see("review-warned", "+ takings", "status holds 'paid', which does not match 'Paid'", "retain: rows")
	b.follow("Apply")
	b.follow("Ingest what changed")
	b.follow("Dashboards")
	b.follow("till overview")
	b.Open(b.Location() + "?f.shop=South")
	expect.Equal(b.t, b.firstFigure(), "2")
	expect.Equal(b.t, b.script(`document.querySelectorAll("main .notice.bad").length`), "0")
	expect.Contains(b.t, h.Try("validate").Stderr, "Warning: catalog/processors.yaml:", "status holds 'paid'")
}

func (h hastyAdmin) viewAs(b tab) {
	h.Run("system", "publish", expect.Path("testdata/top3/en/systems/returns.yaml"))
	h.Import("refunds.csv", "order_no,state,requested_by\nO-own,paid,ana\nO-other,paid,boss\n")
	h.Run("system", "import", "returns", "refunds")
	h.Run("allow", "ana", "--system", "returns", "--role", "clerk")
	h.Run("allow", "ana", "--ontology", "default")
	b.visit("/language?to=zh&next=/access")
	b.follow("ana")
	b.Follow(`[href$="/view"]`)
	b.see("zh-viewas", "takings", "till_overview", "rules")
	b.follow("Returns desk")
	b.see("zh-viewas-records", "1 条记录", "O-own")
	lacks(b.t, b.Text(), "O-other")
}
