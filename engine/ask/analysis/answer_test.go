package analysis_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestOnlyAWholeReadingIsCompleted(t *testing.T) {
	s := openShop(t)
	for question, want := range map[string]analysis.Status{
		"sales by region in Narnia":    analysis.Partial,
		"sales by region, rarely done": analysis.Partial,

		"sales by region, void is left out under the policy": analysis.Partial,
		"sales by region last fortnight":                     analysis.Partial,
		"sales by region in March":                           analysis.Failed,
		"Umsatz nach region":                                 analysis.Partial,
		"sales nach region":                                  analysis.Completed,

		"sales in York":                           analysis.NeedsClarification,
		"按region分析sales":                          analysis.Completed,
		"What is the definition of a void order?": analysis.Completed,
	} {
		t.Run(question, func(t *testing.T) { expect.Equal(t, s.ask(question).Status, want) })
	}
	expect.Equal(t, s.ask("按region看sales和天气").UnusedWords, []string{"气"})
}

func TestFigures(t *testing.T) {
	s := openShop(t)
	for question, want := range map[string]string{
		"count of product":                "6|3",
		"orders in East":                  "3|350.00|9",
		"哪个region的order最多":                "East|3",
		"What were done sales by region?": "East|330.00; West|40.00",
	} {
		t.Run(question, func(t *testing.T) { expect.Equal(t, firstRows(s.ask(question).Findings), want) })
	}
}

func TestAChartFitsItsRows(t *testing.T) {
	s := openShop(t)
	for question, want := range map[string]string{
		"sales":                               "kpi",
		"sales by region":                     "bar region; table region",
		"monthly sales":                       "line month; table month",
		"sales by region monthly":             "line month+region; table region+month",
		"share of sales by region":            "bar region; pie region; table region",
		"sales by region, product and status": "table region+product+status",
	} {
		t.Run(question, func(t *testing.T) { expect.Equal(t, charts(s.ask(question).Findings), want) })
	}
}

func TestTheSummarySaysOnlyWhatTheLedgerHolds(t *testing.T) {
	s := openShop(t)
	found := s.ask("Sales by region. Cite the definition of void.")
	figures := engine.Map(found.Facts, func(f analysis.Fact) string { return f.Label + "=" + f.Value })
	expect.Equal(t, figures[:3], []string{"sales · East=350.00", "sales · West=120.00", "sales · York=160.00"})
	expect.Equal(t, found.Facts[0].ReceiptID, found.Branches[0].Result.Receipt.ID)
	expect.Equal(t, found.Facts[3].ContentSHA256, engine.SHA256([]byte(found.Evidence.Passages[0].Content)))
	expect.Equal(t, engine.Map(found.Summary, func(said analysis.Statement) string {
		return said.FactIDs[0]
	}), []string{"F1", "F4"})
	expect.Contains(t, found.Summary[0].Text, "East, at 350.00")
	expect.Contains(t, found.Summary[1].Text, "terms")

	expect.Equal(t, s.ask("bottom 2 region by sales").Summary, nil)
	expect.Equal(t, s.ask("sales by region in Narnia").Summary, nil)
}

func TestTheManualsQuestionAndGoal(t *testing.T) {
	for _, c := range []struct{ sample, language, question, sql, heading, goal, charts string }{{
		sample: "zh", language: "zh-CN",
		question: "按区域分析已完成订单销售金额，并引用退货统计口径",
		sql:      "SELECT 区域, SUM(销售金额) FROM 电商销售数据 WHERE 订单状态 = '已完成' GROUP BY 1 ORDER BY 1",
		heading:  "退货统计口径",
		goal:     "比较区域与类别销售表现并核对口径",
		charts:   "kpi;,bar 区域;,bar 类别;",
	}, {
		sample: "en", language: "en-US",
		question: "Analyze the amount of completed orders by region, and cite how returns are counted",
		sql:      "SELECT region, SUM(amount) FROM sales WHERE status = 'completed' GROUP BY 1 ORDER BY 1",
		heading:  "How returns are counted",
		goal:     "Compare sales performance by region and category, and check the definitions",
		charts:   "kpi;,bar region;,bar category;",
	}} {
		t.Run(c.sample, func(t *testing.T) {
			t.Parallel()
			w := enginetest.Sample(t, c.sample, func(o *workspace.Options) { o.Language = c.language })
			s := shop{w, w.Admin}
			result := s.ask(c.question)
			expect.Equal(t, result.Status, analysis.Completed)
			expect.Equal(t, firstRows(result.Findings), w.Rows(w.Admin, c.sql))
			expect.Equal(t, result.Branches[0].Limitations[0].Code, "MIXED_CURRENCIES")
			expect.Contains(t, result.Evidence.Passages[0].Source.Heading, c.heading)

			report := expect.Must(s.report(s.createReport(c.goal).ID))
			expect.Equal(t, report.Status, analysis.Completed)
			expect.Contains(t, charts(report.Findings), strings.Split(c.charts, ",")...)
		})
	}
}
