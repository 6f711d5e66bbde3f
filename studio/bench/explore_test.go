package bench

import (
	"flag"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

var exploredRows = flag.Int("explored-rows", 5_000_000, "how many rows BenchmarkExploreClick explores")

// clickToRedraw clicks the first region, and gives the milliseconds until the new page's charts are painted.
const clickToRedraw = `new Promise((done) => {
	const link = document.querySelector('[data-field="sales.region"] td a');
	const start = performance.now();
	link.click();
	(function look() {
		const charts = [...document.querySelectorAll("[data-plot]")];
		const isDrawn = !link.isConnected && charts.length && charts.every((chart) => chart.querySelector("path"));
		isDrawn ? done(performance.now() - start) : requestAnimationFrame(look);
	})();
})`

// BenchmarkExploreClick times a click in Chromium, on a table without a catalog or a rollup. The cache is on, as it is
// for users, but no click repeats: each is on a period that has not been asked before.
func BenchmarkExploreClick(b *testing.B) {
	tab, w := browser.New(b), flashtest.New(b)
	file := w.Write("sales.parquet", "")
	bareDuckDB(b)("COPY (%s) TO '%s'", salesRows(*exploredRows), file)
	w.Run("import", file)
	server := w.Serve()
	w.Feed(flashtest.Password+"\n", "user", "passwd", "admin", "--password-stdin")
	tab.Open(server.URL + "/signin")
	tab.Type("[name=username]", "admin")
	tab.Type("[name=password]", flashtest.Password)
	tab.Follow(".primary")
	tab.Follow(`nav a[href$="/explore"]`)
	page := tab.Location()

	var clicks samples
	for b.Loop() {
		end := time.Date(2025, time.December, 30-len(clicks), 0, 0, 0, 0, time.UTC)
		state := url.Values{
			"f.sales.currency": {"CNY"}, "by": {"sales.amount"}, "grain": {"month"}, "compare": {"previous_year"},
			"start": {"2025-01-01"}, "end": {end.Format(time.DateOnly)},
		}
		tab.Open(page + "?" + state.Encode())
		milliseconds := browser.Get(tab, chromedp.Evaluate[float64](clickToRedraw, chromedp.EvalAwaitPromise))
		clicks = append(clicks, time.Duration(milliseconds*float64(time.Millisecond)))
		expect.Contains(b, tab.Location(), "f.sales.region=")
	}
	count := func(selector string) float64 {
		script := fmt.Sprintf("document.querySelectorAll(%q).length", selector)
		return browser.Get(tab, chromedp.Evaluate[float64](script))
	}
	b.ReportMetric(clicks.p50(), "click-ms")
	b.ReportMetric(count("[data-plot]"), "charts")
	b.ReportMetric(count(".ranking td:first-child"), "ranked-values")
}
