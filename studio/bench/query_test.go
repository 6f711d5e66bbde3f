package bench

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func top3(w *flashtest.Workspace) string { return w.ReadFile(expect.Path("examples/top3.en.sql")) }

func BenchmarkUncachedTop3(b *testing.B) {
	w, duck := flashtest.New(b), bareDuckDB(b)
	file := filepath.Join(w.Outside, "sales.parquet")
	duck("COPY (%s) TO '%s'", salesRows(5_000_000), file)
	w.Write(w.In("flash.toml"), `query.cache_size = "0"`)
	w.Run("import", file)
	stored, _ := filepath.Glob(w.In("state/tables/*.parquet"))
	duck("CREATE VIEW sales(order_no, order_date, customer_id, region, category, "+
		"product, quantity, amount, currency, status) AS FROM '%s'", stored[0])
	call := toolCall(b, w.Serve(), "/mcp", w.Token("admin"), "dfc_table", mcptest.SQL(top3(w)))

	var flash, bare samples
	for b.Loop() {
		flash.time(func() { call() })
		bare.time(func() { duck("%s", top3(w)) })
	}
	b.ReportMetric(flash.p50(), "flash-ms")
	b.ReportMetric(bare.p50(), "duckdb-ms")
	b.ReportMetric(flash.p50()/bare.p50(), "ratio")
}

func BenchmarkCachedTop3(b *testing.B) {
	w := flashtest.Sample(b, "en")
	call := toolCall(b, w.Serve(), "/mcp", w.Token("admin"), "dfc_table", mcptest.SQL(top3(w)))
	call()
	expect.Contains(b, call(), `"servedFrom":"cache"`)
	var cached samples
	for b.Loop() {
		cached.time(func() { call() })
	}
	b.ReportMetric(cached.p50(), "p50-ms")
}

func BenchmarkFirstAnswer(b *testing.B) {
	w := flashtest.Sample(b, "en")
	var first samples
	for b.Loop() {
		w.StopOwner(syscall.SIGTERM)
		var agent *mcptest.Agent
		first.time(func() {
			agent = w.Stdio(mcptest.Modern)
			agent.Query(top3(w))
		})
		_ = agent.Close()
	}
	b.ReportMetric(first.p50(), "p50-ms")
	server := w.Serve()
	toolCall(b, server, "/mcp", w.Token("admin"), "dfc_table", mcptest.SQL(top3(w)))()
	b.ReportMetric(megabytes(b, server.PID, "VmRSS"), "idle-MB")
	b.ReportMetric(megabytes(b, server.PID, "RssAnon"), "idle-heap-MB")
}
