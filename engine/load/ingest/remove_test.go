package ingest_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// meaningfulShop has something of each kind that needs the table orders, and something that does not.
func meaningfulShop(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Write(w.In("data/orders.csv"), "id,day,amount,buyer\n1,2025-01-01,5,7\n")
	w.Write(w.In("data/lines.csv"), "sale,amount\n1,2\n")
	w.Declare(map[string]string{
		"pipelines": `sources:
  - id: orders
    reader: {kind: csv, files: data/orders.csv}
    key: id
    columns: {amount: {aggregate: avg}}
  - {id: lines, reader: {kind: csv, files: data/lines.csv}, time: orders.day}`,
		"ontologies": `ontologies:
  - id: default
    links:
      - {from: lines.sale, to: orders.id, cardinality: many_to_one}
      - {from: orders.buyer, to: none}
      - {from: lines.amount, to: none}
    filters:
      - {id: gone_own, source: orders, expression: amount > 1}
      - {id: gone_linked, source: lines, expression: orders.amount > 1}
      - {id: kept_filter, source: lines, expression: amount > 1}
    views:
      - {id: gone_view, sql: SELECT id FROM orders}
      - {id: gone_over_view, sql: SELECT id FROM gone_view}
      - {id: kept_view, sql: SELECT COUNT(*) AS orders FROM lines}`,
		"metrics": `metrics:
  - {id: amount, source: orders, expression: SUM(amount)}
  - {id: kept_metric, source: lines, expression: SUM(amount)}
  - {id: gone_ratio, expression: kept_metric / amount}
  - {id: gone_twice, expression: 2 * gone_ratio}
  - {id: gone_mixed, source: lines, expression: COUNT(*) / gone_ratio}
  - {id: gone_across, source: lines, expression: COUNT(*), filter: orders.amount > 1}
  - {id: gone_dated, source: lines, expression: COUNT(*), time: orders.day}`,
		"dashboards": `dashboards:
  - {id: gone_board, pages: [{id: p, tiles: [{id: t, chart: kpi, metric: gone_twice}]}]}
  - id: kept_board
    pages:
      - id: p
        tiles:
          - {id: kept_tile, chart: kpi, metric: kept_metric}
          - {id: gone_by, chart: bar, metric: kept_metric, x: orders.buyer}
          - {id: gone_sql, chart: table, sql: SELECT id FROM orders}`,
	})
	return w
}

func wholeCatalog(w *enginetest.Workspace) (text string) {
	for _, stem := range []string{"pipelines", "ontologies", "metrics", "dashboards"} {
		text += strings.TrimSpace(contentOf(w.In("catalog/"+stem+".yaml"))) + "\n"
	}
	return text
}

func TestWhatNeedsATableGoesOnlyWithCascade(t *testing.T) {
	t.Parallel()
	w := meaningfulShop(t)
	before := wholeCatalog(w)
	_, err := w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "orders"})
	expect.Contains(t, expect.Refused(t, engine.CodeInvalidArgument, err).Message,
		`metric "gone_across"`, `filter "gone_own"`, `view "gone_over_view"`, `default date of "lines"`)
	expect.Equal(t, wholeCatalog(w), before)

	expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "orders", Cascade: true}))
	after := wholeCatalog(w)
	expect.Contains(t, after, "kept_filter", "kept_view", "id: kept_metric", "kept_tile", "from: lines.amount")
	if strings.Contains(after, "gone_") || strings.Contains(after, "orders.") {
		t.Errorf("something is left of orders:\n%s", after)
	}
	expect.Must(w.Ingest.Validate(t.Context()))
}

func TestATableIsRemovedFromAnOntologyWithoutLinks(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Declare(map[string]string{"ontologies": "ontologies: [{id: default, links: none}]"})
	w.Import("t.csv", "n\n1\n")
	expect.Must(w.Ingest.Remove(t.Context(), ingest.RemoveRequest{Name: "t"}))
	expect.Contains(t, contentOf(w.In("catalog/ontologies.yaml")), "links: none")
}

func TestImportingAgainKeepsWhatATableMeans(t *testing.T) {
	t.Parallel()
	w := meaningfulShop(t)
	before := wholeCatalog(w)
	for _, rows := range []string{"2,2025-02-01,6,8\n", "3,2025-03-01,7,9\n"} {
		file := w.Write("orders.csv", "id,day,amount,buyer\n"+rows)
		expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{file}, Replace: true}))
		_, meaning, _ := strings.Cut(before, "    key: id")
		expect.Contains(t, wholeCatalog(w), "    key: id"+meaning)
	}
	expect.Equal(t, w.Rows(w.Admin, "SELECT id FROM gone_view"), "3")
}
