package ask

import (
	"syscall"
	"testing"

	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestAQuestionAndAReportThroughTheBinary(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "en")
	agent := w.Stdio(mcptest.Modern)
	const question = "Analyze the amount of completed orders by region, and cite how returns are counted"
	want := agent.Query("SELECT region, SUM(amount) FROM sales WHERE status = 'completed' GROUP BY 1 ORDER BY 1")
	result := mcptest.Call[analysis.Result](agent, "dfc_analysis_ask", mcptest.Args{"question": question})
	expect.Equal(t, expect.Grid(*result.Branches[0].Result), expect.Grid(want))
	expect.Contains(t, w.Run("ask", question), "COMPLETED", want.Rows[0][1].(string), "How returns are counted")

	create := mcptest.Args{"goal": "Compare sales performance by region and category", "idempotencyKey": "report-01"}
	report := mcptest.Call[analysis.Report](agent, "dfc_report_create", create)
	expect.Eventually(t, "the report ends", func() bool {
		report = mcptest.Call[analysis.Report](agent, "dfc_report_status", mcptest.Args{"reportId": report.ID})
		return report.Status != analysis.Running
	})
	expect.Equal(t, report.Status, analysis.Completed)

	w.StopOwner(syscall.SIGKILL)
	again := mcptest.Call[analysis.Report](w.Stdio(mcptest.Modern), "dfc_report_create", create)
	expect.Equal(t, []any{again.ID, again.Status}, []any{report.ID, analysis.Completed})
}
