package bench

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// A page of 50 is read over HTTP: the first of a common state, the first of a rare one, and the last of a common one;
// and the first again through a query whose condition has to be tried on each record.
func BenchmarkBusinessQuery100kRecords(b *testing.B) {
	w := flashtest.Sample(b, "en")
	var rows strings.Builder
	rows.WriteString("order_no,amount,state\n")
	for i := range 100_000 {
		state := [...]string{"requested", "paid"}[i%2]
		if i%1000 == 999 {
			state = "declined"
		}
		fmt.Fprintf(&rows, "SO%d,%d.25,%s\n", i, i, state)
	}
	w.Import("refunds.csv", rows.String(), "--ontology", "retail")
	var load samples
	load.time(func() { w.Run("system", "import", "returns", "refunds", "--append") })
	server, token := w.Serve(), w.Token("admin", "--system", "returns")
	pages := map[string]mcptest.Args{
		"first": {"state": "paid"}, "rare": {"state": "declined"}, "last": {"state": "paid", "page": 998},
		"where": {"state": "paid", "queryKey": "refunds"},
	}
	times := map[string]*samples{"first": {}, "rare": {}, "last": {}, "where": {}}
	var cold time.Duration
	for b.Loop() {
		for name, args := range pages {
			args["systemId"], args["queryKey"] = "returns", cmp.Or(args["queryKey"], any("all_refunds"))
			call := toolCall(b, server, "/mcp/business", token, "dfb_query", args)
			start := time.Now()
			expect.Equal(b, strings.Count(call(), `"state":"`+args["state"].(string)), 50)
			if name == "where" && len(*times[name]) == 0 {
				cold = time.Since(start)
			}
			for range 200 {
				times[name].time(func() { call() })
			}
		}
	}
	for name, durations := range times {
		b.ReportMetric(durations.p50(), name+"-p50-ms")
	}
	b.ReportMetric(float64(cold.Milliseconds()), "where-cold-ms")
	b.ReportMetric(load.p50(), "import-ms")
}
