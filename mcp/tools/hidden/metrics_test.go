package hidden

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/mcp/mcptest"
)

// The user reads the East's visits, but neither their region nor their cost.
func init() {
	join(area{
		write: writeVisits, probes: metricProbes, volatile: []string{"ingestedAt", "configHash"},
		permit: func(w *enginetest.Workspace) {
			w.Allow(user, access.Permission{
				Ontology: ontology, Table: "visits",
				Columns: []string{"page", "day", "seconds"}, Rows: "region = 'East'",
			})
		},
	})
}

func writeVisits(w *enginetest.Workspace, round int, shown, hidden *rand.Rand) {
	visits := []string{"page,day,seconds,region,cost"}
	for range 20 {
		visits = append(visits, fmt.Sprintf("%s,2025-0%d-01,%d,East,%d",
			pick(shown, "home", "cart"), 1+shown.IntN(3), shown.IntN(50), hidden.IntN(9)))
		for range min(round, 1) * hidden.IntN(3) {
			visits = append(visits,
				fmt.Sprintf("%s,2024-12-01,%d,West,1", pick(hidden, "home", "hom"+secret), hidden.IntN(5000)))
		}
	}
	importInto(w, "", w.Write("visits.csv", strings.Join(visits, "\n")))
	if round > 0 {
		return
	}
	w.Declare(map[string]string{
		"processors": `processors:
  - id: visits
    source: visits
    group_by: [page, region]
    time: {column: day}
    states:
      n: {type: count}
      median: {type: quantile, column: seconds}
      cost: {type: sum, column: cost}
      dear: {type: count, filter: cost > 5}`,
		"metrics": `metrics:
  - {id: visits, processor: visits, expression: n}
  - {id: stay, processor: visits, expression: median}
  - {id: cost, processor: visits, expression: cost}
  - {id: dear, processor: visits, expression: dear / n}
  - {id: attention, source: visits, expression: SUM(seconds), time: day, synonyms: [reading time]}
  - {id: latest, source: visits, expression: SUM(seconds), time: day, over_time: last}
  - {id: per visit, expression: attention / visits}
  - {id: zq~spent, source: visits, expression: SUM(cost), synonyms: [reading time, outlay]}
  - {id: zq~western, expression: attention, filter: "region = 'West'"}
  - {id: zq~yield, expression: attention / cost}`,
		"dashboards": `dashboards:
  - id: web
    pages:
      - id: main
        tiles:
          - {id: a, chart: bar, metric: visits, x: page}
          - {id: b, chart: bar, metric: visits, x: region}
          - {id: c, chart: kpi, metric: cost}
          - {id: d, chart: table, sql: "SELECT page, MAX(seconds) FROM visits GROUP BY 1 ORDER BY 1"}
          - {id: zq~e, chart: kpi, sql: SELECT SUM(cost) FROM visits}
          - id: f
            chart: table
            query:
              table: visits
              list: true
              dimensions: [{field: page}, {field: seconds}]
              measures: [{name: usual, aggregate: avg, field: seconds, hidden: true}]
              filters: [{field: seconds, op: ">", than: usual}]
              has: [{table: visits, field: page, none: true, filters: [{field: day, value: 2024}]}]`,
	})
}

func metricProbes(*mcptest.Agent, *rand.Rand) []probe {
	query := func(want, metric string, args mcptest.Args) probe {
		args["metrics"] = []string{metric}
		return probe{tool: "metric_query", args: args, want: want}
	}
	return []probe{
		{tool: "metric_list", want: `"id":"per visit"`},
		{tool: "metric_list", args: mcptest.Args{"search": "outlay"}, want: `"total":0`},
		query(rows, "reading time", mcptest.Args{"start": "last 3 years"}),
		query(rows, "per visit", mcptest.Args{"groupBy": []string{"page"}}),
		query(rows, "latest", mcptest.Args{"grain": "year"}),
		query("METRIC_NOT_FOUND", "outlay", mcptest.Args{}),
		{tool: "dashboard_get", args: mcptest.Args{"dashboardId": "web"}, want: rows},
		query(rows, "visits", mcptest.Args{"grain": "month", "compare": "previous_period"}),
		query(rows, "stay", mcptest.Args{"groupBy": []string{"page"}}),
		query("FILTER_VALUE_NOT_FOUND", "visits", mcptest.Args{
			"groupBy": []string{"page"}, "filters": []mcptest.Args{{"field": "page", "value": "hom"}},
		}),
		query(unknownColumn, "visits", mcptest.Args{"groupBy": []string{"region"}}),
		query(unknownColumn, "visits", mcptest.Args{
			"filters": []mcptest.Args{{"field": "cost", "op": ">", "value": 3}},
		}),
		query("METRIC_NOT_FOUND", "cost", mcptest.Args{}),
		query("METRIC_NOT_FOUND", "dear", mcptest.Args{}),
	}
}
