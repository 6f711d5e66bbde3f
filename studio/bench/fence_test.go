package bench

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A reader may see one region. Every other region's name starts with the guess that is right.
func BenchmarkFence(b *testing.B) {
	w := flashtest.New(b)
	file := filepath.Join(w.Outside, "sales.parquet")
	bareDuckDB(b)("COPY (SELECT * REPLACE (if(region = 'Region 0', 'Own', region) AS region) FROM (%s)) TO '%s'",
		salesRows(1_000_000), file)
	w.Write(w.In("flash.toml"), `query.cache_size = "0"`)
	w.Run("import", file)
	w.AddUser("reader")
	w.Run("allow", "reader", "--ontology", "default", "--table", "sales", "--rows", "region = 'Own'")
	server := w.Serve()
	countAs := func(user, where string) func() {
		query := mcptest.SQL("SELECT COUNT(*) FROM sales WHERE " + where)
		call := toolCall(b, server, "/mcp", w.Token(user), "dfc_table", query)
		return func() { call() }
	}
	guessing := func(guess string) func() {
		slow := strings.Repeat("MD5(", 20) + "order_no" + strings.Repeat(")", 20)
		return countAs("reader", "IF(STARTS_WITH(region, '"+guess+"'), "+slow+", '') <> 'x'")
	}
	const cheap, costly = "order_date >= '2025-06-01' AND quantity > 5", "LOWER(product) LIKE '%uct 1%'"
	pairs := map[string][2]func(){
		"right-to-wrong-guess": {guessing("Region"), guessing("Nobody")},
		"cheap-to-no-rule":     {countAs("reader", cheap), countAs("admin", "region = 'Own' AND "+cheap)},
		"fenced-to-no-rule":    {countAs("reader", costly), countAs("admin", "region = 'Own' AND "+costly)},
	}
	for name, pair := range pairs {
		b.Run(name, func(b *testing.B) {
			var first, second samples
			for b.Loop() {
				first.time(pair[0])
				second.time(pair[1])
			}
			b.ReportMetric(first.p50()/second.p50(), "ratio")
		})
	}
}
