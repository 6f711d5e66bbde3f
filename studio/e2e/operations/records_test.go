package operations

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestMetricsAndLogsCountCallsWithoutTheirContent(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "log.format = 'json'\nlog.level = 'debug'")
	w.Import("t.csv", "name\nconfidential\n")
	server, admin := w.Serve(), w.Token("admin")
	w.Run("user", "add", "ana")
	agent := server.Agent(mcptest.Modern, "/mcp", admin)
	agent.Query("SELECT name FROM t WHERE name = 'confidential'")
	agent.Refused("SQL_UNKNOWN_COLUMN", "dfc_table", mcptest.SQL("SELECT confidential FROM t"))

	expect.Contains(t, server.Do("GET", "/metrics", "", "Authorization", "Bearer "+admin).Body,
		`flash_tool_calls_total{code="OK",tool="dfc_table"} 1`,
		`flash_tool_calls_total{code="SQL_UNKNOWN_COLUMN",tool="dfc_table"} 1`,
		"go_goroutines")
	expect.Equal(t, server.Do("GET", "/metrics", "").Status, 401)
	expect.Equal(t, server.Do("GET", "/metrics", "", "Authorization", "Bearer "+w.Token("ana")).Status, 403)
	expect.Contains(t, server.Log(), `"msg":"tool call","tool":"dfc_table","code":"OK"`)
	expect.Equal(t, strings.Contains(server.Log(), "confidential") || strings.Contains(server.Log(), admin), false)
}

func TestTheCheckOfAPrunedLogNamesItsCheckpoint(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	w.Serve().Stop()
	db := expect.Must(store.Open(w.In(store.StateFile)))
	later := time.Date(2999, time.January, 1, 0, 0, 0, 0, time.UTC)
	core := expect.Must(trust.NewCore(w.Dir, db, func() time.Time { return later }))
	expect.OK(t, errors.Join(core.Audit.Prune(t.Context(), later), db.Close()))

	w.Run("user", "add", "ana")
	expect.Contains(t, w.Run("audit", "--verify"), "signed checkpoint")
}
