package bench

import (
	"bytes"
	dbsql "database/sql"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// samples are the durations of one kind of run.
type samples []time.Duration

func (s *samples) time(run func()) {
	start := time.Now()
	run()
	*s = append(*s, time.Since(start))
}

// p50 is in milliseconds.
func (s samples) p50() float64 {
	return float64(slices.Sorted(slices.Values(s))[len(s)/2]) / float64(time.Millisecond)
}

// bareDuckDB returns a function that runs SQL to its last row on an instance with default settings.
func bareDuckDB(b *testing.B) func(format string, args ...any) {
	db, err := dbsql.Open("duckdb", "")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = db.Close() })
	return func(format string, args ...any) {
		rows, err := db.Query(fmt.Sprintf(format, args...))
		if err != nil {
			b.Fatal(err)
		}
		defer rows.Close()
		for rows.Next() {
		}
	}
}

// salesRows is DuckDB SQL for rows shaped like the English sample's.
func salesRows(count int) string {
	return fmt.Sprintf(`SELECT 'SO' || i AS order_no, DATE '2024-01-01' + CAST(hash(i, 1) %% 730 AS INT) AS order_date,
		'C' || hash(i, 2) %% 5000 AS customer_id, 'Region ' || hash(i, 3) %% 4 AS region,
		'Category ' || hash(i, 4) %% 3 AS category,
		'Product ' || hash(i, 5) %% 200 AS product, CAST(1 + hash(i, 6) %% 9 AS BIGINT) AS quantity,
		CAST(hash(i, 7) %% 500000 * 0.01 AS DECIMAL(18,2)) AS amount,
		if(hash(i, 8) %% 10 = 0, 'USD', 'CNY') AS currency,
		if(hash(i, 9) %% 8 = 0, 'returned', 'completed') AS status FROM range(%d) AS t(i)`, count)
}

func callBody(tool string, args mcptest.Args) []byte {
	body, _ := engine.Canonical(mcptest.Args{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": mcptest.Args{"name": tool, "arguments": args},
	})
	return body
}

// toolCall returns a function that makes one call over HTTP, without a client library's own cost.
func toolCall(b *testing.B, server *flashtest.Server, path, token, tool string, args mcptest.Args) func() string {
	body := callBody(tool, args)
	header := http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {mcptest.Legacy},
	}
	var answer bytes.Buffer
	return func() string {
		req, _ := http.NewRequest(http.MethodPost, server.URL+path, bytes.NewReader(body))
		req.Header = header
		res, err := http.DefaultTransport.RoundTrip(req)
		if err != nil {
			b.Fatal(err)
		}
		defer res.Body.Close()
		answer.Reset()
		if _, err := answer.ReadFrom(res.Body); err != nil || res.StatusCode != http.StatusOK ||
			strings.Contains(answer.String(), `"isError":true`) {
			b.Fatalf("%v, %s: %s", err, res.Status, answer.String())
		}
		return answer.String()
	}
}

// megabytes reads a process's VmRSS (now), RssAnon (less mapped files) or VmHWM (at its peak).
func megabytes(b *testing.B, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		expect.Missing(b, "/proc, which memory is read from,")
	}
	kilobytes, _ := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	return kilobytes * 1024 / 1e6
}
