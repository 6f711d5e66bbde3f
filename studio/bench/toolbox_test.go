package bench

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// startToolbox serves an empty SQLite database through Google's MCP Toolbox.
func startToolbox(b *testing.B) *flashtest.Server {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	expect.Equal(b, err, nil)
	address := free.Addr().(*net.TCPAddr)
	expect.Equal(b, free.Close(), nil)
	cmd := exec.Command(expect.Program(b, "toolbox"), "--prebuilt", "sqlite", "--address",
		"127.0.0.1", "--port", strconv.Itoa(address.Port), "--disable-version-check")
	cmd.Env = append(os.Environ(), "SQLITE_DATABASE="+filepath.Join(b.TempDir(), "bench.db"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // npm's launcher starts the program as a child
	expect.Equal(b, cmd.Start(), nil)
	b.Cleanup(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() })
	expect.Eventually(b, "Toolbox listens", func() bool {
		conn, err := net.Dial("tcp", address.String())
		return err == nil && conn.Close() == nil
	})
	return &flashtest.Server{
		Site: mcptest.Site{T: b, URL: "http://" + address.String(), Transport: http.DefaultTransport},
	}
}

// callRate is the calls a second that wrk gets over 16 connections.
func callRate(b *testing.B, server *flashtest.Server, token, tool string, args mcptest.Args) float64 {
	toolCall(b, server, "/mcp", token, tool, args)()
	script := filepath.Join(b.TempDir(), "call.lua")
	expect.Equal(b,
		os.WriteFile(script,
			fmt.Appendf(nil, "wrk.method = 'POST'\nwrk.body = [==[%s]==]\n", callBody(tool, args)), 0o600), nil)
	output, err := exec.Command(expect.Program(b, "wrk"), "-t1", "-c16", "-d5s", "-s",
		script, "-H", "Authorization: Bearer "+token, "-H", "Content-Type: application/json",
		"-H", "Accept: application/json, text/event-stream", "-H",
		"Mcp-Protocol-Version: "+mcptest.Legacy, server.URL+"/mcp").CombinedOutput()
	found := regexp.MustCompile(`Requests/sec:\s*([\d.]+)`).FindSubmatch(output)
	if err != nil || found == nil || regexp.MustCompile("Non-2xx|Socket errors").Match(output) {
		b.Fatalf("%v\n%s", err, output)
	}
	rate, _ := strconv.ParseFloat(string(found[1]), 64)
	return rate
}

func BenchmarkCallRateAgainstToolbox(b *testing.B) {
	toolbox, w := startToolbox(b), flashtest.Sample(b, "en")
	flash, token := w.Serve(), w.Token("admin")
	var theirs, sum, ranking float64
	for b.Loop() {
		theirs += callRate(b, toolbox, "", "execute_sql", mcptest.Args{"sql": "SELECT 1"})
		sum += callRate(b, flash, token, "dfc_table",
			mcptest.SQL("SELECT SUM(amount) FROM sales WHERE currency = 'CNY'"))
		ranking += callRate(b, flash, token, "dfc_table", mcptest.SQL(top3(w)))
	}
	b.ReportMetric(theirs/float64(b.N), "toolbox-calls/s")
	b.ReportMetric(sum/theirs, "sum-ratio")
	b.ReportMetric(ranking/theirs, "top3-ratio")
}

func BenchmarkUncachedTop3AgainstToolbox(b *testing.B) {
	toolbox, w, duck := startToolbox(b), flashtest.New(b), bareDuckDB(b)
	// Both engines make the same million rows from this.
	const rows = `SELECT 'Region ' || (i * 7 % 4) AS region, 'Category ' || (i * 11 % 3) AS category,
		'Product ' || (i * 7919 % 199) AS product,
		i * 104729 % 500009 * 0.01 AS amount, CASE WHEN i % 11 = 0 THEN 'USD' ELSE 'CNY' END AS currency,
		CASE WHEN i % 7 = 0 THEN 'returned' ELSE 'completed' END AS status FROM numbers`
	const numbers = "WITH RECURSIVE numbers(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM numbers WHERE i < 1000000) "
	toolCall(b, toolbox, "/mcp", "", "execute_sql", mcptest.Args{"sql": "CREATE TABLE sales AS " + numbers + rows})()
	file := filepath.Join(w.Outside, "sales.parquet")
	duck("COPY (SELECT * REPLACE (CAST(amount AS DECIMAL(18,2)) AS amount) FROM "+
		"(WITH numbers(i) AS (FROM range(1, 1000001)) %s)) TO '%s'", rows, file)
	w.Write(w.In("flash.toml"), `query.cache_size = "0"`)
	w.Run("import", file)
	askToolbox := toolCall(b, toolbox, "/mcp", "", "execute_sql", mcptest.Args{"sql": top3(w)})
	askFlash := toolCall(b, w.Serve(), "/mcp", w.Token("admin"), "dfc_table", mcptest.SQL(top3(w)))

	var theirs, ours samples
	for b.Loop() {
		theirs.time(func() { expect.Contains(b, askToolbox(), "Product") })
		for range 5 {
			ours.time(func() { expect.Contains(b, askFlash(), `"rowCount":36`) })
		}
	}
	b.ReportMetric(ours.p50(), "flash-ms")
	b.ReportMetric(theirs.p50(), "toolbox-ms")
	b.ReportMetric(theirs.p50()/ours.p50(), "times-faster")
}
