package hidden

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/studio/e2e/flashtest"
)

// The user reads the East's visits, but neither their region nor their cost.
func init() {
	join(area{write: writeVisits, probes: metricProbes, volatile: []string{"ingestedAt", "configHash"}, permit: func(w *flashtest.Workspace) {
		w.Run("allow", user, "--ontology", ontology, "--table", "visits", "--columns", "page,day,seconds", "--rows", "region = 'East'")
	}})
}

func writeVisits(w *flashtest.Workspace, round int, shown, hidden *rand.Rand) {
	visits := []string{"page,day,seconds,region,cost"}
	for range 20 {
		visits = append(visits, fmt.Sprintf("%s,2025-0%d-01,%d,East,%d", pick(shown, "home", "cart"), 1+shown.IntN(3), shown.IntN(50), hidden.IntN(9)))
		for range min(round, 1) * hidden.IntN(3) {
			visits = append(visits, fmt.Sprintf("%s,2024-12-01,%d,West,1", pick(hidden, "home", "hom"+secret), hidden.IntN(5000)))
		}
	}
	w.Run("import", "--ontology", ontology, w.Write("visits.csv", strings.Join(visits, "\n")))
	if round > 0 {
		return
	}
	w.Write(w.In("catalog/processors.yaml"), `version: 1
processors:
  - {id: visits, source: visits, group_by: [page, region], time: {column: day},
     states: {n: {type: count}, median: {type: quantile, column: seconds}, cost: {type: sum, column: cost}, dear: {type: count, filter: cost > 5}}}`)
	w.Write(w.In("catalog/metrics.yaml"), `version: 1
metrics: [{id: visits, processor: visits, expression: n}, {id: stay, processor: visits, expression: median}, {id: cost, processor: visits, expression: cost}, {id: dear, processor: visits, expression: dear / n}]`)
	w.Write(w.In("catalog/dashboards.yaml"), `version: 1
dashboards: [{id: web, pages: [{id: main, tiles: [{id: a, chart: bar, metric: visits, x: page}, {id: b, chart: bar, metric: visits, x: region}, {id: c, chart: kpi, metric: cost}]}]}]`)
	w.Run("run", "visits")
}

func metricProbes(*flashtest.Agent, *rand.Rand) []probe {
	query := func(want, metric string, args flashtest.Args) probe {
		args["metrics"] = []string{metric}
		return probe{tool: "metric_query", args: args, want: want}
	}
	return []probe{
		{tool: "metric_list", want: `"total":2`},
		{tool: "dashboard_get", args: flashtest.Args{"dashboardId": "web"}, want: rows},
		query(rows, "visits", flashtest.Args{"grain": "month", "compare": "previous_period"}),
		query(rows, "stay", flashtest.Args{"groupBy": []string{"page"}}),
		query("FILTER_VALUE_NOT_FOUND", "visits", flashtest.Args{"groupBy": []string{"page"}, "filters": []flashtest.Args{{"field": "page", "value": "hom"}}}),
		query(unknownColumn, "visits", flashtest.Args{"groupBy": []string{"region"}}),
		query(unknownColumn, "visits", flashtest.Args{"filters": []flashtest.Args{{"field": "cost", "op": ">", "value": 3}}}),
		query("METRIC_NOT_FOUND", "cost", flashtest.Args{}),
		query("METRIC_NOT_FOUND", "dear", flashtest.Args{}),
	}
}
