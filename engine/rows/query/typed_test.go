package query_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func TestTypedQueriesAreJudgedColumnByColumn(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("customers.csv", "id,city\n1,Oslo\n2,Lima\n")
	w.Import("orders.csv",
		"id,customer_id,rep,day,units\n1,1,ana,2026-01-05,4\n2,2,ben,2026-02-05,5\n3,1,ana,2026-02-06,6\n")
	w.Import("lines.csv", "order_id,product,amount,currency\n1,p,1.50,EUR\n1,q,2.00,EUR\n2,p,4.00,USD\n3,p,1.00,EUR\n")
	w.Declare(map[string]string{
		"ontologies": viewsYAML("by_rep: SELECT rep, AVG(units) AS middle, COUNT(*) AS n FROM orders GROUP BY rep") + `
    links:
      - {from: orders.customer_id, to: customers.id, cardinality: many_to_one}
      - {from: lines.order_id, to: orders.id, cardinality: many_to_one}`,
		"metrics": `metrics:
  - {id: revenue, source: lines, expression: SUM(amount), filter: "currency = 'EUR'"}
  - {id: dollars, source: lines, expression: SUM(amount), filter: "currency = 'USD'"}
  - {id: both, expression: revenue + dollars}
  - {id: sold, source: orders, expression: COUNT(*)}
  - {id: basket, expression: revenue / sold}
  - {id: stock, source: orders, expression: SUM(units), over_time: last, time: day}`,
	})
	ownOrders := access.Permission{Table: "orders", Rows: "rep = 'ana'"}
	ana := w.AddUser("ana", store.RoleReader, access.Permission{}, ownOrders)
	expect.Cases(t, "testdata/typed.txt", func(t *testing.T, c expect.Case) string {
		ask := func(caller engine.Caller) string {
			model := meaning.Of(expect.Must(w.Access.View(caller, engine.OntologyRef{})))
			q := expect.Decode[catalog.Query](t, c.Input)
			return doubted(expect.Must(w.Metrics.Run(t.Context(), caller, model, q, 0)))
		}
		return "admin [" + ask(w.Admin) + "] ana [" + ask(ana) + "]"
	})
}
