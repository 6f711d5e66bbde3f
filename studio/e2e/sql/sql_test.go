package sql

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestAnAgentIsRefusedWarnedAndAnswered(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("import", w.Write("orders.csv", "id,total\n1,30.00\n2,5.00\n"), w.Write("lines.csv", "order_id\n1\n1\n2\n"))
	agent := w.Stdio(mcptest.Modern)

	refusal := agent.Refused(sql.CodeUnknownColumn, "dfc_table", mcptest.SQL("SELECT id,\n  totl FROM orders"))
	expect.Equal(t, refusal.Position, &engine.Position{Line: 2, Column: 3})
	expect.Contains(t, refusal.Message+refusal.Remediation, `Did you mean "total"?`, "dfc_table detail")

	repeated := agent.Query("SELECT SUM(total) FROM orders JOIN lines ON order_id = id")
	expect.Equal(t, []any{expect.Grid(repeated), repeated.Columns[0].SemanticsVerified}, []any{"65.00", false})
	expect.Equal(t, repeated.Warnings[0].Code, sql.WarnJoinFanout)

	right := agent.Query("SELECT SUM(total) FROM orders WHERE id IN (SELECT order_id FROM lines)")
	expect.Equal(t, []any{expect.Grid(right), right.Columns[0].SemanticsVerified}, []any{"35.00", true})

	first := mcptest.SQL("SELECT id FROM orders ORDER BY id")
	first["maxRows"] = 1
	cut := mcptest.Call[engine.TableResult](agent, "dfc_table", first)
	expect.Equal(t, []any{expect.Grid(cut), cut.Truncated}, []any{"1", true})
}

func TestAnExportWarnsOnTheTerminal(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("t.csv", "shop,amount\na,5\nb,about 7\n")
	summed := w.Try("query", "SELECT SUM(amount) FROM t", "-o", "out.csv")
	expect.Contains(t, summed.Stderr, "TEXT_NOT_NUMERIC", "'about 7'", "Wrote 1 row")
	empty := w.Try("query", "SELECT shop FROM t WHERE shop = 'c'", "-o", "out.parquet")
	expect.Contains(t, empty.Stderr, "FILTER_VALUE_NOT_FOUND")
}
