package sql

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func orders(t *testing.T) *flashtest.Workspace {
	w := flashtest.New(t)
	w.Run("import",
		w.Write("orders.csv", "id,customer,total,status\n1,1,30.00,done\n2,1,5.00,done\n3,2,7.00,open\n"),
		w.Write("lines.csv", "order_id,n,product,qty\n1,1,p,1\n1,2,q,2\n2,1,p,1\n3,1,q,4\n"),
		w.Write("products.csv", "id,price\np,5.00\nq,12.50\n,0\n,0\n"),
		w.Write("customers.csv", "id,name\n1,Ann\n2,Bo\n"),
		w.Write("tags.csv", "code,tag\n1,a\n01,b\nx,c\n"))
	return w
}

// verdict writes each column as + or - for semanticsVerified, and then the warnings' codes.
func verdict(result engine.TableResult) string {
	text := ""
	for _, column := range result.Columns {
		text += map[bool]string{true: "+", false: "-"}[column.SemanticsVerified]
	}
	for _, warning := range result.Warnings {
		text += " " + string(warning.Code)
	}
	return text
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	agent := orders(t).Stdio(flashtest.Modern)
	const joined, fanout, missing = " FROM orders o JOIN lines l ON l.order_id = o.id", " JOIN_FANOUT", " FILTER_VALUE_NOT_FOUND"
	for query, want := range map[string]string{
		"SELECT SUM(total), SUM(qty), COUNT(*), MAX(total), COUNT(DISTINCT o.id)" + joined:                          "-++++" + fanout,
		"SELECT product, AVG(total)" + joined + " GROUP BY product":                                                 "+-" + fanout,
		"SELECT COUNT(o.id) FROM orders o, lines l WHERE o.id = l.order_id":                                         "-" + fanout,
		"SELECT SUM(qty * price), COUNT(*)" + joined + " JOIN products p ON p.id = product":                         "++",
		"SELECT SUM(qty + total)" + joined:                                                                          "-" + fanout,
		"SELECT SUM(CASE WHEN qty > 0 THEN total END), SUM(IF(status = 'done', 1, 0))" + joined:                     "-+" + fanout,
		"SELECT SUM(total)" + joined + " WHERE n = 1":                                                               "+",
		"SELECT SUM(total) OVER ()" + joined:                                                                        "-" + fanout,
		"SELECT status" + joined + " GROUP BY status HAVING SUM(total) > 0":                                         "+" + fanout,
		"SELECT SUM(total), SUM(qty) FROM (SELECT total, qty" + joined + ") t":                                      "-+" + fanout,
		"SELECT SUM(total) FROM (SELECT DISTINCT o.id, total" + joined + ") t":                                      "+",
		"SELECT SUM(total) FROM (SELECT o.id, total, product" + joined + " GROUP BY 1, 2, 3) t":                     "-" + fanout,
		"WITH t AS (SELECT SUM(total) a, SUM(qty) b" + joined + ") SELECT a + 1, b FROM t":                          "-+" + fanout,
		"SELECT 1 UNION ALL SELECT (SELECT SUM(total)" + joined + ")":                                               "-" + fanout,
		"SELECT SUM(total) FROM orders JOIN (SELECT order_id, SUM(qty) q FROM lines GROUP BY 1) l ON order_id = id": "+",
		"WITH l AS (SELECT order_id FROM lines WHERE n = 1) SELECT SUM(total) FROM orders JOIN l ON order_id = id":  "+",
		"WITH l AS (SELECT order_id FROM lines) SELECT SUM(total) FROM orders JOIN l ON order_id = id":              "-" + fanout,
		"SELECT SUM(total / t) FROM orders, (SELECT SUM(total) t FROM orders) s":                                    "+",
		"SELECT SUM(total) FROM orders LEFT SEMI JOIN lines ON order_id = id":                                       "+",
		"SELECT name, COUNT(o.id), SUM(total) FROM customers c LEFT JOIN orders o ON customer = c.id GROUP BY 1":    "+++",
		"SELECT SUM(total) FROM orders o LEFT JOIN lines l ON order_id = id AND o.id = 1":                           "-" + fanout,
		"SELECT COUNT(*) FROM lines a JOIN lines b ON a.product = b.product":                                        "-" + fanout,
		"SELECT SUM(a.qty) FROM lines a JOIN lines b ON a.order_id = b.order_id AND a.n = b.n":                      "+",
		"SELECT SUM(total) FROM orders CROSS JOIN customers":                                                        "-" + fanout,
		"SELECT SUM(total) FROM orders JOIN tags ON code = id":                                                      "-" + fanout,
		"SELECT SUM(total) FROM orders JOIN products ON total BETWEEN price AND price + 1":                          "-",
		"SELECT id FROM orders WHERE status = 'Done'":                                                               "+" + missing,
		"SELECT COUNT(*), SUM(total) FROM orders WHERE status IN ('don', 'open') AND total > 100":                   "++" + missing,
		"SELECT s FROM (SELECT LOWER(status) s FROM orders) t WHERE s LIKE 'clos%'":                                 "+" + missing,
		"SELECT id FROM orders WHERE status = 'done' AND total > 100":                                               "+",
		"SELECT id FROM orders WHERE status NOT IN ('gone') AND total > 100":                                        "+",
		"SELECT id FROM orders WHERE status = 'done' OR status = 'gone'":                                            "+",
	} {
		for range 2 {
			if result, ok := answer(t, agent, query); ok && verdict(result) != want {
				t.Errorf("%s from %s\n got %s %v\nwant %s", query, result.Receipt.ServedFrom, verdict(result), result.Warnings, want)
			}
		}
	}
	expect.Contains(t, agent.Query("SELECT SUM(total)" + joined).Warnings[0].Message, `SUM of "orders"."total"`, `"lines" has several rows for the same "order_id"`)
	expect.Contains(t, agent.Query("SELECT id FROM orders WHERE status = 'Done'").Warnings[0].Message, `Did you mean "done"?`)
}

func TestHiddenRowsCauseNoErrorOrWarning(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	// Enough rows, with few values, for the file to hold dictionaries that mix visible and hidden ones.
	rows := "id,team,n,status,pattern,salary\n"
	for i := range 3000 {
		rows += fmt.Sprintf("%d,red,1,open,a,1\n%[1]d,blue,9000000000000000000,secret,(,2\n", i)
	}
	w.Import("t.csv", rows)
	w.Run("user", "add", "ann")
	w.Run("allow", "ann", "--ontology", "default", "--table", "t", "--columns", "id,n,status,pattern", "--rows", "LOWER(team) LIKE '%red%' OR salary * 2 < 0")
	w.Run("user", "add", "bo")
	w.Run("allow", "bo", "--ontology", "default", "--table", "t", "--columns", "id,n,status,pattern", "--rows", "team = 'red'")
	const selfJoin = "SELECT SUM(a.id) FROM t a JOIN t b ON a.id = b.id"
	admin := w.Stdio(flashtest.Modern)
	expect.Equal(t, verdict(admin.Query(selfJoin)), "- JOIN_FANOUT")
	// Each is true and cheap on a visible row, and fails on a hidden one.
	traps := []string{
		"n * n > 0", "n + n > 0", "n * n * n * 0.5 > 0", "'a' REGEXP pattern", "REPEAT('x', n) <> ''", "DATE '2026-01-01' + INTERVAL n DAY > '2026-01-01'",
		"LPAD('x', IF(status = 'open', 5, 90000), 'x') <> ''", "n * 2 IN (SELECT n * 2 FROM t)", "EXISTS (SELECT 1 FROM t u WHERE u.n * 2 = t.n * 2)", "REGEXP_REPLACE('a', pattern, 'b') = 'b'",
	}
	for _, trap := range traps {
		if text, failed := admin.Try("dfc_table", flashtest.SQL("SELECT COUNT(*) FROM t WHERE "+trap)); !failed {
			t.Errorf("%s does not fail for someone who sees every row: %s", trap, text)
		}
	}
	for _, user := range []string{"ann", "bo"} {
		agent := w.Stdio(flashtest.Modern, "--user", user)
		expect.Equal(t, verdict(agent.Query(selfJoin)), "+")
		for _, trap := range traps {
			if result, ok := answer(t, agent, "SELECT COUNT(*) FROM t WHERE "+trap); ok {
				expect.Equal(t, expect.Grid(result), "3000")
			}
		}
		for _, value := range []string{"secret", "secre", "nothing"} {
			result := agent.Query("SELECT id FROM t WHERE status = '" + value + "'")
			expect.Equal(t, result.Warnings, []engine.Warning{{Code: "FILTER_VALUE_NOT_FOUND", Message: `No value of "t"."status" matches '` + value + `'. Available: "open".`}})
		}
		if message := agent.Refused("SQL_UNKNOWN_COLUMN", "dfc_table", flashtest.SQL("SELECT salar FROM t")).Message; strings.Contains(message, "salary") {
			t.Errorf("a hidden column is suggested: %s", message)
		}
	}
}
