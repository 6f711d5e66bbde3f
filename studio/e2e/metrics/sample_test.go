package metrics

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// byThePolicy computes the sample's revenue and return rate from its file, as its returns policy defines them.
func byThePolicy() (revenue, returnRate string) {
	const amount, currency, status = 7, 8, 9
	text := string(expect.Must(os.ReadFile(expect.Path("testdata/top3/en/data/sales.csv"))))
	cents, orders := 0, map[string]float64{}
	for _, row := range expect.Must(csv.NewReader(strings.NewReader(text)).ReadAll())[1:] {
		orders[row[status]]++
		if row[status] == "completed" && row[currency] == "CNY" {
			cents += expect.Must(strconv.Atoi(strings.Replace(row[amount], ".", "", 1)))
		}
	}
	rate := 100 * orders["returned"] / (orders["returned"] + orders["completed"])
	return fmt.Sprintf("%d.%02d", cents/100, cents%100), fmt.Sprintf("%.1f", rate)
}

func TestTheSamplesRevenueIsOneNumber(t *testing.T) {
	t.Parallel()
	revenue, returnRate := byThePolicy()
	w := flashtest.Sample(t, "en")
	agent := w.Stdio(mcptest.Modern)
	tiles := mcptest.Call[dashboard.PageResult](agent, "dashboard_get", nil).Tiles
	asked := func(question string) string {
		result := mcptest.Call[analysis.Result](agent, "dfc_analysis_ask", mcptest.Args{"question": question})
		expect.Equal(t, result.Status, analysis.Completed)
		return expect.Grid(*result.Branches[0].Result)
	}
	byTool := mcptest.Call[engine.TableResult](agent, "metric_query", mcptest.Args{"metrics": []string{"revenue"}})
	expect.Equal(t,
		[]string{
			expect.Grid(*tiles[0].Result), expect.Grid(byTool), asked("What is our total revenue?"), asked("turnover"),
		},
		[]string{revenue, revenue, revenue, revenue})
	expect.Equal(t, []string{expect.Grid(*tiles[2].Result), asked("What is the return rate?")},
		[]string{returnRate, returnRate})
	byREST := w.Serve().Do("GET", "/api/v1/metrics/revenue", "", "Authorization", "Bearer "+w.Token("admin"))
	expect.Contains(t, byREST.Body, `[["`+revenue+`"]]`)
}
