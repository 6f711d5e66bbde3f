package studio

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

func TestMetricsViewsAndSQLTilesOverGuessedLinks(t *testing.T) {
	b := browser.New(t)
	w := flashtest.New(t)
	w.Import("customers.csv", "customer_id,name,land\n1,Ann,Norway\n2,Bo,Peru\n")
	w.Import("orders.csv", "order_id,customer_id,order_date,status,amount\n"+
		"1,1,2025-01-05,paid,10.50\n2,1,2025-02-06,void,70.00\n3,2,2025-02-07,paid,31.25\n")
	w.Write(w.In("catalog/metrics.yaml"), `version: 1
metrics:
  - {id: revenue, label: Paid revenue, source: orders, expression: SUM(amount), filter: "status = 'paid'"}
`)
	w.Write(w.In("catalog/ontologies.yaml"), `version: 1
ontologies:
  - id: default
    views: [{id: firsts, sql: "SELECT customer_id, MIN(order_date) AS since FROM orders GROUP BY customer_id"}]
`)
	w.Write(w.In("catalog/dashboards.yaml"), `version: 1
dashboards:
  - id: board
    pages:
      - id: main
        tiles:
          - {id: lands, title: By land, chart: table, metric: revenue, x: customers.land}
          - {id: firsts, title: First orders, chart: table, sql: "SELECT * FROM firsts ORDER BY since"}
`)
	w.Run("run")
	server := w.Serve()
	w.Feed(flashtest.Password+"\n", "user", "passwd", "admin", "--password-stdin")
	ontologies := mcptest.Call[engine.List[engine.Resource]](w.Stdio(mcptest.Modern), "dfc_ontologies", nil)
	home := "/o/" + ontologies.Items[0].ID.String()

	page := tab{b, t, server.URL}
	page.signIn("admin")
	page.visit(home + "/dashboards")
	page.follow("board")
	page.see("meaning-dashboard", "Norway", "10.50", "31.25", "2025-02-07")
	page.visit(home + "/dashboards")
	page.follow("Paid revenue")
	page.see("meaning-metric", "41.75", "status = 'paid'", "customers.land")
	page.visit(home + "/graph")
	page.see("meaning-graph", "customers", "orders", "guessed")
	page.visit(home + "/sql")
	page.see("meaning-sql", "firsts")
}
