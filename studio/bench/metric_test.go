package bench

import (
	"fmt"
	"testing"

	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// rolledUp serves a workspace whose one rollup has 5,000 groups, from files of 2M rows each.
func rolledUp(b *testing.B, files int) (*flashtest.Workspace, func() string) {
	w, duck := flashtest.New(b), bareDuckDB(b)
	w.Write(w.In("flash.toml"), `query.cache_size = "0"`)
	w.Write(w.In("data/.keep"), "")
	for i := range files {
		duck("COPY (SELECT 'C' || i %% 5000 AS customer, CAST(hash(i, %d) %% 50000 * 0.01 AS DECIMAL(18,2)) "+
			"AS amount FROM range(2000000) AS t(i)) TO '%s'", i, w.In(fmt.Sprintf("data/%d.parquet", i)))
	}
	for stem, content := range map[string]string{
		"pipelines": "sources: [{id: sales, retain: aggregates, reader: {kind: parquet, files: data/*.parquet}}]",
		"processors": "processors: [{id: p, source: sales, group_by: " +
			"[customer], states: {revenue: {type: sum, column: amount}}}]",
		"metrics": "metrics: [{id: revenue, processor: p, expression: revenue}]", "dashboards": "",
	} {
		w.Write(w.In("catalog/"+stem+".yaml"), "version: 1\n"+content)
	}
	server := w.Serve()
	w.Run("run")
	return w, toolCall(b, server, "/mcp", w.Token("admin"),
		"metric_query", mcptest.Args{"metrics": []string{"revenue"}})
}

func BenchmarkRollup(b *testing.B) {
	_, askSmall := rolledUp(b, 1)
	w, askLarge := rolledUp(b, 10)
	var small, large, unchanged samples
	for b.Loop() {
		small.time(func() { askSmall() })
		large.time(func() { askLarge() })
	}
	for range 9 {
		unchanged.time(func() { w.Run("run") })
	}
	b.ReportMetric(small.p50(), "2M-ms")
	b.ReportMetric(large.p50(), "20M-ms")
	b.ReportMetric(unchanged.p50(), "unchanged-run-ms")
}
