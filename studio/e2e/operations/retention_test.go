package operations

import (
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/trust/audit"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestOldEntriesAndVersionsGoAndTheChainStillHolds(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "n\n1\n")
	saved := w.Write("saved.json", w.Run("query", "--json", "SELECT n FROM t"))
	w.Import("t.csv", "n\n2\n")
	w.Write(w.In("flash.toml"), "query.timeout = '1s'\nretention.table_versions = '1s'\nretention.audit = '1s'")
	server := w.Serve()
	expect.Eventually(t, "the old version and entries are gone", func() bool {
		files, _ := os.ReadDir(w.In("state/tables"))
		return len(files) == 1 && expect.Decode[audit.Check](t, w.Run("audit", "--verify", "--json")).Entries == 0
	})
	w.Run("verify", saved)
	w.Refused("REPLAY_UNAVAILABLE", "verify", "--replay", saved)
	w.Run("user", "add", "ana")
	expect.Contains(t, w.Run("audit", "--verify"), "signed checkpoint")

	server.Stop()
	edit(w, "audit_checkpoint", "head", func(record string) string { return strings.Replace(record, `"prunedAt":"2`, `"prunedAt":"1`, 1) })
	w.Refused(audit.CodeBroken, "audit", "--verify")
}

func TestMetricsAndLogsCountCallsWithoutTheirContent(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "log.format = 'json'\nlog.level = 'debug'")
	w.Import("t.csv", "name\nconfidential\n")
	server, admin := w.Serve(), w.Token("admin")
	w.Run("user", "add", "ana")
	agent := server.Agent(flashtest.Modern, "/mcp", admin)
	agent.Query("SELECT name FROM t WHERE name = 'confidential'")
	agent.Refused("SQL_UNKNOWN_COLUMN", "dfc_table", flashtest.SQL("SELECT confidential FROM t"))

	expect.Contains(t, server.Do("GET", "/metrics", "", "Authorization", "Bearer "+admin).Body,
		`flash_tool_calls_total{code="OK",tool="dfc_table"} 1`, `flash_tool_calls_total{code="SQL_UNKNOWN_COLUMN",tool="dfc_table"} 1`, "go_goroutines")
	expect.Equal(t, []int{server.Do("GET", "/metrics", "").Status, server.Do("GET", "/metrics", "", "Authorization", "Bearer "+w.Token("ana")).Status}, []int{401, 403})
	expect.Contains(t, server.Log(), `"msg":"tool call","tool":"dfc_table","code":"OK"`)
	expect.Equal(t, strings.Contains(server.Log(), "confidential") || strings.Contains(server.Log(), admin), false)
}

func TestOldPlansGoButAnAppliedKeyIsRemembered(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("flash.toml"), "plans.ttl = '5s'\nretention.plans = '1s'")
	w.Run("init")
	agent, refund := connectClerk(w)
	plan := func(key string) flashtest.Args {
		return flashtest.Args{"planId": flashtest.Call[flashtest.Args](agent, "dfb_action_plan", refund(key))["planId"]}
	}
	applied := plan("applied")
	receipt, left := flashtest.Call[flashtest.Args](agent, "dfb_action_execute", applied)["receipt"], plan("left")
	expect.Eventually(t, "the plan that was left is gone", func() bool {
		text, _ := agent.Try("dfb_action_status", left)
		return strings.Contains(text, "PLAN_NOT_FOUND")
	})
	expect.Equal(t, plan("applied"), applied)
	expect.Equal(t, flashtest.Call[flashtest.Args](agent, "dfb_action_execute", applied)["receipt"], receipt)
}
