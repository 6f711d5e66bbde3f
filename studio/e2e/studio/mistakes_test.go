package studio

import (
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func (newcomer) chartHonestly(b tab) {
	b.follow("Data")
	b.follow("SQL")
	draw := func(chart, sql string) string {
		b.fill("[name=sql]", sql, "[name=chart]", chart)
		b.follow("Run")
		b.await(".chart svg text, .chart table")
		return b.script(`document.querySelector(".chart").textContent`)
	}
	expect.Contains(b.t, draw("bar", "SELECT shop, amount FROM orders"), "share one mark", "North10", "North5")
	expect.Contains(b.t, draw("pie", "SELECT shop, SUM(amount) - 5 AS n FROM orders GROUP BY shop"), "these are bars")
	expect.Contains(
		b.t,
		draw("line", "SELECT DATE_TRUNC(day, 'month') AS m, SUM(amount) AS n FROM orders GROUP BY 1 ORDER BY 2"),
		"Jan 2026Feb 2026Mar 2026",
	)
}

func (n newcomer) lapse(b tab) {
	const sql = "SELECT SUM(amount) * 100 AS n FROM orders"
	b.fill("[name=sql]", sql, "[name=chart]", "table")
	b.inAnotherTab("/signout", "")
	b.press("Run")
	b.await("dialog[open]")
	b.see("held", "no longer signed in as admin")
	b.signInElsewhere("admin")
	b.Click("dialog button")
	b.follow("Run")
	expect.Contains(b.t, b.Text(), "2,300")

	b.follow("Home")
	b.script("history.back()")
	b.Await(`document.querySelector("[name=sql]")?.value === ` + quote(sql))
}
