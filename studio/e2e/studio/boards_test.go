package studio

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

// A manager has orders of this year and the last in two currencies, stock that is linked to nothing, and no settings.
type manager struct{ *flashtest.Workspace }

func TestAManagerAsksKeepsAndBuildsADashboard(t *testing.T) {
	chromium := browser.New(t)
	m := manager{flashtest.New(t)}
	var orders strings.Builder
	orders.WriteString("day,region,buyer,amount,quantity,currency\n")
	for i := range 300 {
		fmt.Fprintf(&orders, "%d-%02d-15,%s,Buyer %03d,%d.50,%d,%s\n", time.Now().Year()-i%2, 1+i%11,
			[]string{"East", "West", "North"}[i%3], i%250, i, 3-i%3+i%7, []string{"EUR", "USD"}[i%5/4])
	}
	m.Import("orders.csv", orders.String())
	m.Import("stock.csv", "warehouse,pallets\nOslo,5\nRome,7\n")
	b := tab{chromium, t, m.Serve().URL}
	m.AddUser("lin", "--role", "admin")
	b.signIn("lin")
	b.step("chips, Back and saving", m.converse)
	b.step("a report is asked about first", m.report)
	b.step("pinning and arranging", m.build)
	b.step("filters", m.filter)
	b.step("in Chinese", m.inChinese)
}

const thisYear = "YEAR(day) = YEAR(CURRENT_DATE)"

// shows waits until the cells of the first table within a selector are those of a query, separators apart.
func (m manager) shows(b tab, within, sql string) {
	b.t.Helper()
	want := strings.NewReplacer("; ", "|").Replace(expect.Grid(m.Query(sql)))
	b.Await(fmt.Sprintf(`[...document.querySelector(%s)?.querySelectorAll("tbody :is(td, th)") ?? []]
		.map((cell) => cell.textContent.trim().replaceAll(",", "")).join("|") === %s`,
		quote(within+" table"), quote(want)))
}

func (b tab) approveAsAdmin() {
	b.t.Helper()
	b.fill("[name=vouch]", flashtest.Password)
	b.Follow("[value=approve]")
}

// askAfresh asks in a new conversation.
func (b tab) askAfresh(question string) {
	b.t.Helper()
	b.Follow(`nav a[href$="/ask"]`)
	b.await("#composer:not([hidden])")
	b.script(`restart.click()`)
	b.Type("#question", question+"\r")
	b.await(".turn[data-ended]")
}

func (m manager) converse(b tab) {
	b.follow("Ask")
	b.await("#examples button")
	b.see("ask-starters", "Show amount by region")
	b.Type("#question", "amount by region this year\r")
	m.shows(b, ".turn", "SELECT region, SUM(amount) FROM orders WHERE "+thisYear+" GROUP BY 1 ORDER BY 1")
	b.press("+ Filter")
	b.press("region")
	b.Click(".picker[open] [value=East]")
	b.see("ask-chips", "total amount", "by region", "day is in this year")
	b.press("Apply")
	const east = "SELECT region, SUM(amount) FROM orders WHERE region = 'East' AND " + thisYear + " GROUP BY 1"
	m.shows(b, ".turn", east)

	b.follow("Save the answer")
	const title = "Amount by region, where day is in this year and region is East"
	b.see("answer-narrowed", title, "several currencies")
	m.shows(b, "figure", east)
	b.script("history.back()")
	m.shows(b, ".turn", east)
	b.Click("[data-kind=filter] .clear")
	const allYears = "SELECT region, SUM(amount) FROM orders WHERE region = 'East' GROUP BY 1"
	m.shows(b, ".turn", allYears)

	// As after half an hour, the server no longer has the session.
	b.script(`Object.keys(sessionStorage).forEach((key) =>
		sessionStorage.setItem(key, sessionStorage.getItem(key).replaceAll("analysis_", "gone_")))`)
	b.Open(b.Location())
	b.await(".turn[data-ended]")
	b.press("Ask again")
	m.shows(b, ".turn", allYears)

	b.fill("[data-answer] [name=name]", title)
	b.press("Save the answer")
	b.await("[data-outcome] button")
	b.see("ask-name-taken", "You already have a saved answer named")
	b.follow("Replace it")
	m.shows(b, "figure", allYears)
}

func (m manager) report(b tab) {
	b.follow("Dashboards")
	b.await("[name=goal][placeholder]")
	b.fill("[name=goal]", "Which region sold the most?")
	b.follow("Write a report")
	b.see("report-unclear", "Nothing is stored yet.")
	lacks(b.t, m.Run("saved", "list", "--user", "lin"), "report_")
	b.follow("Region with the highest quantity")
	m.shows(b, "[data-report]", "SELECT region, SUM(quantity) FROM orders GROUP BY 1 ORDER BY 2 DESC LIMIT 1")

	b.follow("Dashboards")
	b.await("[name=goal][placeholder]")
	b.fill("[name=goal]", b.script(`document.querySelector("[name=goal]").placeholder`))
	b.follow("Write a report")
	m.shows(b, "[data-report]", "SELECT region, SUM(amount) FROM orders GROUP BY 1 ORDER BY 1")
}

func (m manager) build(b tab) {
	b.askAfresh("quantity by region")
	b.follow("Pin to a dashboard")
	b.fill("[name=name]", markup)
	b.see("pin", "A new dashboard")
	b.Follow("[value=pin]")
	b.approveAsAdmin()
	expect.Contains(b.t, b.Text(), markup, "Quantity by region")

	m.Run("policy", "default", "--publish", "auto")
	for _, question := range []string{"number of orders", "pallets by warehouse", "quantity by month"} {
		b.askAfresh(question)
		b.follow("Pin to a dashboard")
		b.Follow("[value=pin]")
	}
	b.follow("Edit")
	b.Click("[data-tile=tile_3] [data-move=earlier]")
	b.script(`[["[data-tile=tile_2] .grip", "dragstart"], ["[data-tile=tile]", "drop"]]
		.map(([place, type]) => document.querySelector(place).dispatchEvent(new DragEvent(type, {bubbles: true})))`)
	b.Click("[data-tile=tile_4] [name=without]")
	b.fill("[name=name]", "Sales", "[name='title.tile_2']", "Orders", "[name='width.tile_3']", "quarter")
	b.see("arrange")
	b.follow("Save the dashboard")
	expect.Equal(b.t, b.script(`[...document.querySelectorAll("h1, figcaption")].map((e) => e.innerText.trim())`),
		"Sales,Orders,Quantity by region,Pallets by warehouse")
	b.await(".flash-chart svg text")
	b.see("board")
	m.shows(b, ".tile:nth-child(3)", "SELECT warehouse, SUM(pallets) FROM stock GROUP BY 1 ORDER BY 1")
}

func (m manager) filter(b tab) {
	showsWhere := func(condition string) {
		b.t.Helper()
		m.shows(b, ".tile:nth-child(1)", "SELECT COUNT(*) FROM orders WHERE "+condition)
		m.shows(b, ".tile:nth-child(2)",
			"SELECT region, SUM(quantity) FROM orders WHERE "+condition+" GROUP BY 1 ORDER BY 1")
	}
	b.press("region")
	b.Click("[value=East]")
	b.Click("[value=West]")
	b.follow("Apply")
	const regions = "region IN ('East', 'West')"
	showsWhere(regions)
	b.press("Dates")
	b.see("board-dates", `The filter on “region” does not apply to this tile`)
	expect.Equal(b.t, b.script(`document.querySelectorAll(".notice.bad").length`), "0")
	b.follow("This year")
	showsWhere(regions + " AND " + thisYear)
	expect.Contains(b.t, b.Location(), "period=this+year")

	// The list holds the first 200 buyers, so this one is found by the server.
	b.press("+ Filter")
	b.follow("orders.buyer")
	b.Type(".picker[open] [type=search]", "r 24")
	b.Click("[value='Buyer 240']")
	b.see("board-search", "Buyer 249")
	b.follow("Apply")
	showsWhere(regions + " AND " + thisYear + " AND buyer = 'Buyer 240'")

	b.follow("Clear all")
	b.press("Dates")
	from := fmt.Sprint(time.Now().Year(), "-03-15")
	b.fill("[name=start]", from)
	b.follow("Apply")
	showsWhere("day >= '" + from + "'")
}

// inChinese reads what was made in English. Only the data's names, and those that the user gave, may be English.
func (m manager) inChinese(b tab) {
	b.visit("/language?to=zh&next=" + strings.TrimPrefix(strings.Split(b.Location(), "?")[0], b.url))
	b.press("日期")
	b.see("zh-board", "最近 30 天")
	b.follow("编辑")
	b.see("zh-arrange", "保存看板")
	b.follow("看板")
	b.follow("Amount by region")
	b.readsInChinese("zh-answer", "main header p", "East")
	b.follow("提问")
	b.await(".turn[data-ended] .reading")
	b.readsInChinese("zh-ask-restored", ".turn > .stack", "quantity")
	b.press("新对话")
	b.await("#examples button")
	b.readsInChinese("zh-starters", "#examples", "region")
	b.Type("#question", "今年各region的平均quantity和订单数量\r")
	b.await(".turn[data-ended]")
	b.script(`document.querySelector(".flash-receipt").open = true`)
	b.readsInChinese("zh-ask", ".turn > .stack", "quantity的平均值")
}
