package sql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// verdict is review with only the warnings' codes, each once, on one line.
func verdict(result engine.TableResult) string {
	marks, _, _ := strings.Cut(review(result), "\n")
	codes := engine.Map(result.Warnings, func(w engine.Warning) string { return string(w.Code) })
	return strings.Join(append([]string{marks}, slices.Compact(codes)...), " ")
}

// declareFiles writes CSV files and declares a source for each, with the keys that notes gives it.
func declareFiles(w *enginetest.Workspace, files, notes map[string]string, ontology string) {
	sources := "sources:\n"
	for name, content := range files {
		w.Write(w.In("data/"+name+".csv"), content)
		sources += "  - {id: " + name + ", reader: {kind: csv, files: data/" + name + ".csv}, " + notes[name] + "}\n"
	}
	w.Declare(map[string]string{"pipelines": sources, "ontologies": "ontologies:\n  - id: default\n" + ontology})
}

func TestSums(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	files := map[string]string{
		"sales": "id,shop,day,cur,amount,qty,discount\n" +
			"1,a,2026-03-01,CNY,10.00,1,0.1\n2,a,2026-03-02,USD,20.00,2,0.2\n3,b,2026-03-01,CNY,30.00,3,0\n",
		"bills":      "id,CurrencyCode,total,total_usd,pages,fee\n1,USD,5.50,5.50,2,0.5\n2,EUR,6.00,7.00,1,0.5\n",
		"rates":      "code,worth\nCNY,1.0\nUSD,7.1\n",
		"bill_lines": "bill_id,amount,pieces\n1,5,1\n2,2,1\n2,4,3\n",
		"payments":   "currency,base_currency,fee_currency,amount,fee\nEUR,EUR,EUR,10,1\nJPY,EUR,EUR,900,1\n",
		"accounts":   "id,name,opened,balance\n1,Ann,2026-01-01,5\n2,Bo,2026-02-01,6\n",
		"monthly": "year,month,shop,revenue,running_total,avg_order_value,closing_balance,price,ytd_sales\n" +
			"2026,1,a,9,9,1.5,7,2,9\n2026,1,b,9,9,1.5,8,2,9\n2026,2,a,9,18,2.5,6,2,18\n",
	}
	notes := map[string]string{
		"sales":   "key: id, columns: {amount: {currency: cur}, discount: {aggregate: avg}}",
		"bills":   "columns: {fee: {currency: none}}",
		"monthly": "columns: {ytd_sales: {aggregate: sum}}",
	}
	const views = `    views:
      - {id: by_shop, sql: "SELECT shop, AVG(qty) a, SUM(qty) s, COUNT(*) n FROM sales GROUP BY shop"}`
	declareFiles(w, files, notes, views)
	expect.Cases(t, "testdata/sums/*.txt", func(_ *testing.T, c expect.Case) string {
		return verdict(expect.Must(w.TryQuery(w.Admin, c.Input)))
	})

	const sum = "SELECT SUM(amount) FROM sales"
	expect.Contains(t, review(expect.Must(w.TryQuery(w.Admin, sum))),
		`"sales"."amount" in several currencies, such as 'CNY' and 'USD'`, `Group by "sales"."cur"`)
	inOneShop := w.AddUser("ana", store.RoleReader, access.Permission{Table: "sales", Rows: "shop = 'b'"})
	expect.Equal(t, verdict(expect.Must(w.TryQuery(inOneShop, sum))), "+")
	blind := w.AddUser("bo", store.RoleReader, access.Permission{Table: "sales", Columns: []string{"amount"}})
	expect.Equal(t, verdict(expect.Must(w.TryQuery(blind, sum))), "-")

	expect.Contains(t, review(expect.Must(w.TryQuery(w.Admin, "SELECT SUM(running_total) FROM monthly"))),
		`guesses that "monthly"."running_total"`, "aggregate: sum")
	checkCurrenciesOutOfSight(t, w)

	// A query that names its currency costs no second pass over the rows.
	named := expect.Must(sql.Parse(sum + " WHERE qty > 0 AND cur = 'CNY'"))
	expect.Must(sql.Resolve(named, w.View(w.Admin), enginetest.Start)).Review([]engine.Row{{"40.00"}},
		func(*sql.Statement) ([]engine.Row, error) { t.Error("rows were read"); return nil, nil },
		func() []access.Link { return nil })

	// A cached answer must not keep the warnings of an older catalog.
	notes["sales"] = "columns: {amount: {aggregate: none}}"
	declareFiles(w, files, notes, views)
	expect.Equal(t, verdict(expect.Must(w.TryQuery(w.Admin, sum))), "- NOT_ADDITIVE")
}

func checkCurrenciesOutOfSight(t *testing.T, w *enginetest.Workspace) {
	lines := access.Permission{Table: "bill_lines"}
	noCurrency := w.AddUser("cy", store.RoleReader, lines,
		access.Permission{Table: "bills", Columns: []string{"id", "total"}})
	oneBill := w.AddUser("di", store.RoleReader, lines, access.Permission{Table: "bills", Rows: "id = 2"})
	for _, c := range []struct {
		caller     engine.Caller
		text, want string
	}{
		{noCurrency, "SELECT SUM(total) FROM bills", "-"},
		{noCurrency, "SELECT SUM(amount) FROM bill_lines", "-"},
		{oneBill, "SELECT SUM(amount) FROM bill_lines", "-"},
		{oneBill, "SELECT SUM(amount) FROM bill_lines JOIN bills ON id = bill_id", "+"},
	} {
		expect.Equal(t, c.text+": "+verdict(expect.Must(w.TryQuery(c.caller, c.text))), c.text+": "+c.want)
	}
}

func TestACachedSumFollowsItsHeader(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("bill_lines.csv", "bill_id,amount\n1,5\n2,2\n2,4\n")
	const sum = "SELECT SUM(amount) FROM bill_lines"
	expect.Equal(t, verdict(expect.Must(w.TryQuery(w.Admin, sum))), "+")
	w.Import("bills.csv", "id,currency\n1,EUR\n2,USD\n")
	expect.Equal(t, verdict(expect.Must(w.TryQuery(w.Admin, sum))), "- MIXED_CURRENCIES")
}

func TestMixedRowAccess(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	declareFiles(w, map[string]string{
		"customers": "id,name,credit\n1,Ann,5\n2,Bo,6\n",
		"orders":    "id,customer_id,rep\n1,1,ana\n2,2,ben\n",
		"lines":     "id,order_id,amount\n1,1,10\n2,1,20\n3,2,40\n",
		"refunds":   "id,line_id\n1,1\n2,3\n",
		"tickets":   "id,customer_id\n1,1\n2,1\n",
		"goals":     "goal\n100\n",
	}, nil, `    links:
      - {from: orders.customer_id, to: customers.id, cardinality: many_to_one}
      - {from: tickets.customer_id, to: customers.id, cardinality: many_to_one}
      - {from: orders.id, to: lines.order_id, cardinality: one_to_many}
      - {from: refunds.line_id, to: lines.id, cardinality: many_to_one}`)
	ownOrders := access.Permission{Table: "orders", Rows: "rep = 'ana'"}
	ana := w.AddUser("ana", store.RoleReader, access.Permission{}, ownOrders)
	expect.Cases(t, "testdata/access/*.txt", func(t *testing.T, c expect.Case) string {
		expect.Equal(t, strings.Contains(verdict(expect.Must(w.TryQuery(w.Admin, c.Input))), "ACCESS"), false)
		return verdict(expect.Must(w.TryQuery(ana, c.Input)))
	})

	ownOrders.Columns = []string{"rep"}
	seesNoLink := w.AddUser("di", store.RoleReader, access.Permission{Table: "lines"}, ownOrders)
	const basket = "SELECT (SELECT SUM(amount) FROM lines) / COUNT(*) FROM orders"
	expect.Equal(t, verdict(expect.Must(w.TryQuery(seesNoLink, basket))), "- MIXED_ROW_ACCESS")
}
