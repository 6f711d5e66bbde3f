package ask

import (
	"strings"
	"syscall"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func finished(a *flashtest.Agent, id string) (report analysis.Report) {
	expect.Eventually(a.T, "the report ends", func() bool {
		report = flashtest.Call[analysis.Report](a, "dfc_report_status", flashtest.Args{"reportId": id})
		return report.Status != analysis.Running && report.Status != analysis.CancelRequested
	})
	return report
}

func TestTheManualsQuestionAndGoal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ sample, language, question, sql, heading, goal, charts string }{
		{"zh", "zh-CN", "按区域分析已完成订单销售金额，并引用退货统计口径", "SELECT 区域, SUM(销售金额) FROM 电商销售数据 WHERE 订单状态 = '已完成' GROUP BY 1 ORDER BY 1", "退货统计口径", "比较区域与类别销售表现并核对口径", "kpi ,bar 区域,bar 类别"},
		{"en", "en-US", "Analyze the amount of completed orders by region, and cite how returns are counted", "SELECT region, SUM(amount) FROM sales WHERE status = 'completed' GROUP BY 1 ORDER BY 1", "How returns are counted", "Compare sales performance by region and category, and check the definitions", "kpi ,bar region,bar category"},
	} {
		agent := flashtest.Sample(t, c.sample).Stdio(flashtest.Modern)
		result := flashtest.Call[analysis.Result](agent, "dfc_analysis_ask", flashtest.Args{"question": c.question, "language": c.language})
		expect.Equal(t, result.Status, analysis.Completed)
		expect.Equal(t, expect.Grid(*result.Branches[0].Result), expect.Grid(agent.Query(c.sql)))
		expect.Equal(t, result.Branches[0].Limitations[0].Code, "MIXED_CURRENCIES")
		expect.Contains(t, result.Evidence.Passages[0].Source.Heading, c.heading)
		expect.Equal(t, result.Facts[0].ReceiptID, result.Branches[0].Result.Receipt.ID)
		expect.Equal(t, result.Facts[len(result.Facts)-len(result.Evidence.Passages)].ContentSHA256, engine.SHA256([]byte(result.Evidence.Passages[0].Content)))

		report := finished(agent, flashtest.Call[analysis.Report](agent, "dfc_report_create", flashtest.Args{"goal": c.goal, "language": c.language, "idempotencyKey": "retail-report-01"}).ID)
		expect.Equal(t, report.Status, analysis.Completed)
		charts := engine.Map(report.Findings.Visualizations, func(v analysis.Visualization) string { return v.Chart + " " + strings.Join(v.Dimensions, "+") + ";" })
		expect.Contains(t, strings.Join(charts, ""), engine.Map(strings.Split(c.charts, ","), func(chart string) string { return chart + ";" })...)
	}
}

func TestAnalysesAndReports(t *testing.T) {
	t.Parallel()
	w := shop(t)
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default")
	agent := w.Stdio(flashtest.Modern, "--user", "ana")
	ask := func(question string) analysis.Result {
		return flashtest.Call[analysis.Result](agent, "dfc_analysis_ask", flashtest.Args{"question": question})
	}
	for question, status := range map[string]analysis.Status{
		"sales by region in Narnia": analysis.Partial, "sales by region never done": analysis.Partial, "sales by region last fortnight": analysis.Failed, "sales by region, void is left out under the policy": analysis.Partial,
		"sales by region, does not include void": analysis.Partial, "regions with sales over 100": analysis.NeedsClarification, "percentage of void orders by region": analysis.NeedsClarification,
		"sales in York": analysis.NeedsClarification, "按region分析sales": analysis.Completed, "What is the definition of a void order?": analysis.Completed,
	} {
		expect.Equal(t, question+string(ask(question).Status), question+string(status))
	}
	expect.Equal(t, expect.Grid(*ask("count of product").Branches[0].Result), expect.Grid(agent.Query("SELECT COUNT(product), COUNT(DISTINCT product) FROM t")))
	expect.Equal(t, ask("按region看sales和那个").UnusedWords, []string{"那"})
	expect.Equal(t, ask("orders in East").Branches[0].Result.Rows[0][0], agent.Query("SELECT COUNT(*) FROM t WHERE region = 'East'").Rows[0][0])
	expect.Equal(t, ask("哪个region的order最多").Branches[0].Result.Rows[0][1], agent.Query("SELECT COUNT(*) FROM t GROUP BY region ORDER BY 1 DESC").Rows[0][0])
	first := ask("What were done sales by region? Cite the definition of void.")
	expect.Equal(t, []any{first.Status, expect.Grid(*first.Branches[0].Result), first.Evidence.Passages[0].Source.DocumentName},
		[]any{analysis.Completed, expect.Grid(agent.Query("SELECT region, SUM(sales) FROM t WHERE status = 'done' GROUP BY 1 ORDER BY 1")), "terms"})

	offer := first.Branches[0].Filters[2]
	patch := flashtest.Args{"branchId": "b1", "fieldRef": offer.FieldRef, "valueRef": offer.Values[1].ValueRef, "operator": "EQ"}
	refine := flashtest.Args{"sessionId": first.SessionID, "expectedRevision": 1, "idempotencyKey": "refine-01", "filter_patch": patch}
	second := flashtest.Call[analysis.Result](agent, "dfc_analysis_refine", refine)
	expect.Equal(t, expect.Grid(*second.Branches[0].Result), expect.Grid(agent.Query("SELECT region, SUM(sales) FROM t WHERE status = 'open' GROUP BY 1 ORDER BY 1")))
	expect.Equal(t, flashtest.Call[analysis.Result](agent, "dfc_analysis_refine", refine).ResultID, second.ResultID)
	patch["valueRef"] = "void"
	agent.Refused(job.CodeKeyReused, "dfc_analysis_refine", refine)
	refine["idempotencyKey"] = "refine-02"
	agent.Refused(engine.CodeRevisionConflict, "dfc_analysis_refine", refine)
	refine["expectedRevision"] = 2
	agent.Refused(engine.CodeInvalidArgument, "dfc_analysis_refine", refine)

	long := ask("daily sales")
	expect.Equal(t, long.Status, analysis.Partial)
	page := flashtest.Call[analysis.Page](agent, "dfc_analysis_page", flashtest.Args{"sessionId": long.SessionID, "pageNo": 4, "pageSize": 100})
	expect.Equal(t, []any{expect.Grid(page.Result), page.HasMore}, []any{expect.Grid(agent.Query("SELECT day, SUM(sales) FROM t GROUP BY 1 ORDER BY 1 LIMIT 100 OFFSET 300")), true})
	expect.Equal(t, flashtest.Call[analysis.State](agent, "dfc_analysis_cancel", flashtest.Args{"sessionId": long.SessionID}).Status, analysis.Partial)
	flashtest.Call[analysis.State](agent, "dfc_analysis_close", flashtest.Args{"sessionId": long.SessionID})
	agent.Refused(analysis.CodeNotFound, "dfc_analysis_result_get", flashtest.Args{"sessionId": long.SessionID})

	create := flashtest.Args{"goal": "sales and units by region, product and status", "idempotencyKey": "report-01"}
	id := flashtest.Call[analysis.Report](agent, "dfc_report_create", create).ID
	w.StopOwner(syscall.SIGKILL)
	agent = w.Stdio(flashtest.Modern, "--user", "ana")
	expect.Equal(t, finished(agent, id).Status, analysis.Completed)
	expect.Equal(t, flashtest.Call[analysis.Report](agent, "dfc_report_create", create).ID, id)
	create["title"] = "Another"
	agent.Refused(job.CodeKeyReused, "dfc_report_create", create)
	create["idempotencyKey"] = "report-02"
	other := flashtest.Call[analysis.Report](agent, "dfc_report_create", create).ID
	answered := flashtest.Call[analysis.State](agent, "dfc_report_cancel", flashtest.Args{"reportId": other}).Status
	expect.Equal(t, finished(agent, other).Status, map[analysis.Status]analysis.Status{analysis.CancelRequested: analysis.Cancelled, analysis.Completed: analysis.Completed}[answered])

	w.Stdio(flashtest.Modern).Refused(analysis.CodeReportNotFound, "dfc_report_status", flashtest.Args{"reportId": id})
	earlier := ask("sales")
	w.Run("allow", "ana", "--ontology", "default", "--table", "t", "--rows", "region = 'East'")
	agent.Refused(engine.CodePermissionsChanged, "dfc_report_status", flashtest.Args{"reportId": id})
	agent.Refused(engine.CodePermissionsChanged, "dfc_analysis_result_get", flashtest.Args{"sessionId": earlier.SessionID})
	expect.Contains(t, w.Run("ask", "sales by region", "--user", "ana"), "East", "COMPLETED")

	server := w.Serve()
	token := w.Token("admin")
	id = flashtest.Call[analysis.Report](server.Agent(flashtest.Modern, "/mcp", token), "dfc_report_create", create).ID
	read := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"dfc_report_status","arguments":{"reportId":"` + id + `"}}}`
	expect.Contains(t, server.Do("POST", "/mcp", read, "Authorization", "Bearer "+token, "Origin", server.URL).Body, string(analysis.CodeReportNotFound))
}
