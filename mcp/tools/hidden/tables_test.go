package hidden

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/mcp/mcptest"
)

// The user reads the East's orders but not their region or margin, and the open stores. All of payroll is hidden.
func init() {
	join(area{write: writeTables, probes: tableProbes, volatile: guessedKeys, permit: func(w *enginetest.Workspace) {
		w.Allow(user, access.Permission{
			Ontology: ontology, Table: "orders", Columns: []string{"id", "store", "product", "units", "code", "day"},
			Rows: "region = 'East' AND UPPER(region) <> 'X'",
		})
		w.Allow(user, access.Permission{Ontology: ontology, Table: "stores", Rows: "open + 0 = 1"})
	}})
}

func writeTables(w *enginetest.Workspace, round int, shown, hidden *rand.Rand) {
	// The hidden column changes its name too, so asking for it must not tell whether it exists.
	orders := []string{"id,store,product,units,code,day,region," + []string{"cost", "margin", "unit"}[round%3]}
	stores := []string{"store,city,open", "1,Oslo,1", "2,Lima,1", "3,Pune,1"}
	for id := range 30 {
		orders = append(orders, fmt.Sprintf("%d,%d,%s,%d,n%d,2025-03-%02d,East,%s%d",
			id, 1+shown.IntN(4), pick(shown, "tea", "rice", "salt"), shown.IntN(2),
			shown.IntN(9), 1+shown.IntN(28), secret, hidden.IntN(99)))
		// Hidden rows repeat keys, nearly match filters, overflow sums and fail casts.
		for range min(round, 1) * hidden.IntN(3) {
			orders = append(orders, fmt.Sprintf("%d,%d,%s,%d,%s,9999-12-31,West,%s",
				hidden.IntN(40), hidden.IntN(6), pick(hidden, "tea", "teal", "tee"+secret),
				pick(hidden, 7, -9223372036854775807, 9223372036854775807), secret, secret))
			stores = append(stores, fmt.Sprintf("%d,Osl%s,0", hidden.IntN(6), secret))
		}
	}
	files := []string{
		w.Write("orders.csv", strings.Join(orders, "\n")), w.Write("stores.csv", strings.Join(stores, "\n")),
	}
	if round > 0 {
		files = append(files, w.Write("payroll.csv", fmt.Sprintf("name,salary\n%s,%d\n", secret, hidden.IntN(9999))))
	}
	importInto(w, "", files...)
}

const (
	rows          = "evidenceRows"
	unknownColumn = "SQL_UNKNOWN_COLUMN"
	unknownTable  = "SQL_UNKNOWN_TABLE"
)

var queries = [][2]string{
	{rows, "SELECT COUNT(*), COUNT(DISTINCT product), MIN(units), MAX(units), MAX(day), SUM(units) FROM orders"},
	{rows, "SELECT id FROM orders WHERE product = 'teal'"},
	{rows, "SELECT store FROM stores WHERE city = 'Osl'"},
	{rows, "SELECT city, SUM(units) FROM orders o JOIN stores s ON o.store = s.store GROUP BY city ORDER BY city"},
	{rows, "SELECT o.id, s.city FROM orders o FULL JOIN stores s ON o.store = s.store ORDER BY 1, 2"},
	{rows, "SELECT SUM(a.units) FROM orders a JOIN orders b ON a.id = b.id"},
	{rows, "SELECT id FROM orders WHERE store NOT IN (SELECT store FROM stores) ORDER BY id"},
	{rows, "SELECT id, (SELECT city FROM stores s WHERE s.store = o.store) FROM orders o ORDER BY id"},
	{rows, "SELECT id, ROW_NUMBER() OVER (ORDER BY id) FROM orders ORDER BY id"},
	{rows, "SELECT product FROM orders UNION SELECT city FROM stores ORDER BY 1"},
	{rows,
		"WITH orders AS (SELECT id, 'East' AS region FROM orders) SELECT COUNT(*) FROM orders WHERE region = 'East'"},
	{rows, "WITH orders AS (SELECT 1 AS id) SELECT COUNT(*) FROM shop.orders"},
	{rows, "WITH payroll AS (SELECT 1 AS salary) SELECT salary FROM payroll"},
	{rows, "SELECT (SELECT COUNT(*) FROM orders) FROM (SELECT 'East' AS region) AS outside"},
	{rows, "SELECT COUNT(*) FROM orders WHERE units * 9223372036854775807 > 0"},
	{rows, "SELECT COUNT(*) FROM orders WHERE units + 9223372036854775806 > 0"},
	{rows, "SELECT COUNT(*) FROM orders WHERE CAST(units AS TINYINT) = 1"},
	{rows, "SELECT COUNT(*) FROM orders WHERE CAST(units AS DECIMAL(4,2)) = 1"},
	{rows, "SELECT COUNT(*) FROM orders o JOIN stores s ON o.units * 9223372036854775807 = s.store"},
	{"", "SELECT COUNT(*) FROM orders WHERE CAST(SUBSTRING(code, 2) AS INT) > 3"},
	{"", "SELECT COUNT(*) FROM orders WHERE day + INTERVAL 1 YEAR > '2026-03-09'"},
	{"", "SELECT CAST(product AS INT) FROM orders ORDER BY id"},
	{"errorCode", "SELECT * FROM orders"},
	{unknownColumn, "SELECT margin FROM orders"},
	{unknownColumn, "SELECT margn FROM orders"},
	{unknownColumn, "SELECT id FROM orders WHERE region = 'West'"},
	{unknownColumn, "SELECT id FROM orders ORDER BY margin"},
	{unknownColumn, "SELECT COUNT(*) FROM orders GROUP BY unit"},
	{unknownColumn, "SELECT city FROM stores s JOIN orders o ON o.margin = s.city"},
	{unknownColumn, "SELECT city FROM stores WHERE EXISTS (SELECT 1 FROM orders WHERE margin > '')"},
	{unknownTable, "SELECT salary FROM payroll"},
	{unknownTable, "SELECT salary FROM payrol"},
	{unknownTable, "WITH payroll AS (SELECT 1 AS salary) SELECT salary FROM shop.payroll"},
}

func randomCondition(random *rand.Rand, depth int) string {
	if depth > 0 {
		return fmt.Sprintf("%s(%s %s %s)", pick(random, "", "NOT "), randomCondition(random, depth-1),
			pick(random, "AND", "OR"), randomCondition(random, depth-1))
	}
	return pick(random,
		fmt.Sprintf("o.%s %s %d", pick(random, "id", "store", "units"),
			pick(random, "=", "<", ">", "<>"), random.IntN(8)),
		fmt.Sprintf("o.units * 4611686018427387904 > %d", random.IntN(2)),
		fmt.Sprintf("product = '%s'", pick(random, "tea", "teal", "tee")),
		"product LIKE 'te%'", "city IS NULL", "o.store IN (SELECT store FROM stores)", "TRUE")
}

func tableProbes(agent *mcptest.Agent, random *rand.Rand) []probe {
	probes := []probe{
		{tool: "dfc_ontologies", want: ontology},
		{tool: "dfc_ontology_resources", want: "orders"},
		{tool: "dfc_table",
			args: mcptest.Args{"action": "query", "sql": "SELECT id FROM orders ORDER BY id", "maxRows": 30},
			want: `"truncated":false`},
	}
	// Ids count up, so those after the last visible table include the hidden ones.
	for _, table := range mcptest.Call[map[string]engine.List[engine.Resource]](agent,
		"dfc_ontology_resources", nil)["tables"].Items {
		for id := table.ID; id < table.ID+10; id++ {
			probes = append(probes, probe{tool: "dfc_table", args: mcptest.Args{"action": "detail", "id": id}})
		}
	}
	for _, query := range queries {
		probes = append(probes, probe{tool: "dfc_table", args: mcptest.SQL(query[1]), want: query[0]})
	}
	for range 40 {
		probes = append(probes, probe{tool: "dfc_table", want: rows, args: mcptest.SQL(fmt.Sprintf(
			"SELECT %s, %s FROM orders o %s JOIN stores s ON o.store = s.store WHERE %s GROUP BY 1 ORDER BY 1",
			pick(random, "product", "city", "o.store"),
			pick(random, "COUNT(*)", "SUM(units)", "MAX(code)", "COUNT(DISTINCT o.id)"),
			pick(random, "INNER", "LEFT", "RIGHT", "FULL"), randomCondition(random, random.IntN(3))))})
	}
	return probes
}
