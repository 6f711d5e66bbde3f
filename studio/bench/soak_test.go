package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long the mixed load lasts")

// Sixty-four clients of two users mix every kind of read while tables and documents are imported. Any error fails it.
func BenchmarkMixedLoad(b *testing.B) {
	w := flashtest.Sample(b, "en")
	// A small cache is full early, so that its filling is not taken for growth.
	w.Write(w.In("flash.toml"), `query.cache_size = "4 MiB"`)
	server, admin := w.Serve(), w.Token("admin")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "retail")
	w.Run("allow", "ana", "--ontology", "retail", "--table", "sales", "--rows", "region = 'East'")
	tokens, ranking := []string{admin, w.Token("ana")}, top3(w)
	gauge := func(name string) float64 {
		value, _ := strconv.ParseFloat(
			regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(server.Do("GET",
				"/metrics", "", "Authorization", "Bearer "+admin).Body)[1], 64)
		return value
	}
	agents := make([]*mcptest.Agent, 64)
	for i := range agents {
		agents[i] = server.Agent([]string{mcptest.Modern, mcptest.Legacy}[i/2%2], "/mcp", tokens[i%2])
	}
	var calls atomic.Int64
	load := func(duration time.Duration) {
		end := time.Now().Add(duration)
		var clients sync.WaitGroup
		for _, agent := range agents {
			clients.Go(func() {
				for time.Now().Before(end) && !b.Failed() {
					mixedCall(agent, ranking)
					calls.Add(1)
				}
			})
		}
		for n := 0; time.Now().Before(end); n++ {
			w.Import("extra.csv", fmt.Sprintf("n\n%d\n", n), "--ontology", "retail")
			w.Import("extra.md", fmt.Sprintf("# Returns\nEdition %d", n), "--ontology", "retail")
			time.Sleep(2 * time.Second)
		}
		clients.Wait()
	}
	for b.Loop() {
		for i, part := range []string{"first", "second", "third", "fourth", "last"} {
			load(*soak / 5)
			b.Logf("%s fifth: %.0f MB, %.0f goroutines", part,
				megabytes(b, server.PID, "RssAnon"), gauge("go_goroutines"))
			if i == 0 || i == 4 {
				b.ReportMetric(megabytes(b, server.PID, "RssAnon"), part+"-MB")
				b.ReportMetric(gauge("go_goroutines"), part+"-goroutines")
			}
		}
	}
	b.ReportMetric(float64(calls.Load()), "calls")
}

func mixedCall(agent *mcptest.Agent, ranking string) {
	switch rand.IntN(8) {
	case 0:
		agent.Query(fmt.Sprintf("SELECT region, SUM(amount) FROM sales WHERE amount > %d GROUP BY region",
			rand.IntN(100_000)))
	case 1:
		mcptest.Call[any](agent, "dfc_knowledge_search", mcptest.Args{"query": "returns policy"})
	case 2:
		mcptest.Call[any](agent, "metric_query", mcptest.Args{"metrics": []string{"revenue"}, "grain": "month"})
	case 3:
		mcptest.Call[any](agent, "dfc_ontology_resources", nil)
	case 4:
		mcptest.Call[any](agent, "dfc_ontology_graph", mcptest.Args{"action": "search", "query": "amount"})
	case 5:
		agent.Refused(engine.Code("SQL_UNKNOWN_COLUMN"), "dfc_table", mcptest.SQL("SELECT nothing FROM sales"))
	default:
		agent.Query(ranking)
	}
}
