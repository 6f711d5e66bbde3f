package sql

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func shop(t *testing.T) *flashtest.Agent {
	w := flashtest.New(t)
	w.Import("o.csv", "id,cid,region,amount,created_date\n1,1,e,10.50,2026-01-05\n2,1,w,20.00,2026-01-31\n3,2,e,5.25,2026-02-01\n4,9,,1.00,\n")
	w.Import("c.csv", "id,name\n1,ann\n2,bo\n3,drop table\n")
	return w.Stdio(flashtest.Modern)
}

func TestQueries(t *testing.T) {
	t.Parallel()
	agent := shop(t)
	for sql, want := range map[string]string{
		"SELECT o.id, name FROM o JOIN c ON cid = c.id ORDER BY 1":                                                         "1|ann; 2|ann; 3|bo",
		"SELECT o.id, name FROM o LEFT OUTER JOIN c ON cid = c.id WHERE o.id > 2 ORDER BY 1":                               "3|bo; 4|NULL",
		"SELECT o.id, c.id FROM o RIGHT JOIN c ON cid = c.id WHERE c.id > 1 ORDER BY 2":                                    "3|2; NULL|3",
		"SELECT COUNT(*), COUNT(o.id), COUNT(DISTINCT c.id) FROM o FULL JOIN c ON cid = c.id":                              "5|4|3",
		"SELECT COUNT(*) FROM o, c CROSS JOIN c d":                                                                         "36",
		"SELECT COUNT(*) FROM o LEFT SEMI JOIN c ON cid = c.id":                                                            "3",
		"SELECT name FROM o RIGHT ANTI JOIN c ON cid = c.id":                                                               "drop table",
		"SELECT id FROM c WHERE name = 'drop table' -- ; DELETE\n/* * */;":                                                 "3",
		"SELECT id FROM c WHERE NOT EXISTS (SELECT * FROM o WHERE cid = c.id)":                                             "3",
		"SELECT id, (SELECT SUM(amount) FROM o WHERE cid = c.id) FROM c ORDER BY id":                                       "1|30.50; 2|5.25; 3|NULL",
		"SELECT id FROM o WHERE cid NOT IN (SELECT id FROM c)":                                                             "4",
		"SELECT id FROM o WHERE amount >= ALL (SELECT amount FROM o)":                                                      "2",
		"WITH o AS (SELECT id + 10 AS id FROM o), p (x) AS (SELECT MAX(id) FROM o) SELECT x FROM p":                        "14",
		"SELECT cid FROM o UNION SELECT id FROM c ORDER BY cid DESC LIMIT 1, 2":                                            "3; 2",
		"SELECT cid FROM o INTERSECT SELECT id FROM c EXCEPT SELECT 1":                                                     "2",
		"(SELECT amount FROM o ORDER BY id LIMIT 1) UNION ALL (SELECT 7) ORDER BY 1":                                       "7.00; 10.50",
		"SELECT SUM(amount) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM o ORDER BY id":                "10.50; 30.50; 25.25; 6.25",
		"SELECT LAG(amount, 1, 0) OVER (PARTITION BY cid ORDER BY id) FROM o ORDER BY id":                                  "0.00; 10.50; 0.00; 0.00",
		"SELECT id FROM o QUALIFY ROW_NUMBER() OVER (PARTITION BY cid ORDER BY amount DESC) = 1 ORDER BY id":               "2; 3; 4",
		"SELECT cid, RANK() OVER (ORDER BY SUM(amount) DESC) r FROM o GROUP BY cid QUALIFY r = 2":                          "2|2",
		"SELECT CASE WHEN amount > 10 THEN 'big' ELSE 'small' END k, COUNT(*) n FROM o GROUP BY k HAVING n = 2 ORDER BY k": "big|2; small|2",
		"SELECT CASE region WHEN 'e' THEN 1 END FROM o ORDER BY id":                                                        "1; NULL; 1; NULL",
		"SELECT region, GROUPING(region), SUM(amount) FROM o GROUP BY ROLLUP (region) ORDER BY 2, 1":                       "NULL|0|1.00; e|0|15.75; w|0|20.00; NULL|1|36.75",
		"SELECT COUNT(*) FROM (SELECT cid FROM o GROUP BY CUBE (cid, region)) t":                                           "11",
		"SELECT COUNT(*) FROM o GROUP BY GROUPING SETS ((cid), ()) ORDER BY 1":                                             "1; 1; 2; 4",
		"SELECT created_date + INTERVAL 1 MONTH FROM o WHERE created_date BETWEEN '2026-01-06' AND DATE '2026-01-31'":      "2026-02-28",
		"SELECT AVG(amount), SUM(amount) / 9, SUM(amount * amount), 1 / 0 FROM o":                                          "9.1875|4.083333|538.8125|NULL",
		"SELECT `NAME`, \"Id\" FROM C WHERE name LIKE 'a%'":                                                                "ann|1",
		`SELECT 'it''s \' \\'`: `it's ' \`,
	} {
		if got := expect.Grid(agent.Query(sql)); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestRefusalsHaveACodeAPositionAndARemedy(t *testing.T) {
	t.Parallel()
	agent := shop(t)
	for _, c := range []struct {
		sql          string
		code         engine.Code
		line, column int
	}{
		{"SELECT * FROM o", "SQL_WILDCARD_NOT_ALLOWED", 1, 8},
		{"SELECT '区域',\n  o.* FROM o", "SQL_WILDCARD_NOT_ALLOWED", 2, 3},
		{"SELECT id FROM (SELECT * FROM o) t", "SQL_WILDCARD_NOT_ALLOWED", 1, 24},
		{"SELECT '区域' FROM o NATURAL JOIN c", "SQL_JOIN_NEEDS_ON", 1, 20},
		{"SELECT 1 FROM o JOIN c USING (id)", "SQL_JOIN_NEEDS_ON", 1, 24},
		{"SELECT 1; SELECT 2", "SQL_MULTIPLE_STATEMENTS", 1, 11},
		{"DROP TABLE o", "SQL_NOT_READ_ONLY", 1, 1},
		{"WITH x AS (SELECT 1) DELETE FROM o", "SQL_NOT_READ_ONLY", 1, 22},
		{"SELECT a FROM 'data/o.csv'", "SQL_FILE_ACCESS_NOT_ALLOWED", 1, 15},
		{"SELECT a FROM read_csv('o.csv')", "SQL_FILE_ACCESS_NOT_ALLOWED", 1, 15},
		{"SELECT id FROM o INTO OUTFILE 'x'", "SQL_FILE_ACCESS_NOT_ALLOWED", 1, 18},
		{"SELECT current_query()", "SQL_UNKNOWN_FUNCTION", 1, 8},
		{"SELECT amont FROM o", "SQL_UNKNOWN_COLUMN", 1, 8},
		{"SELECT id FROM o, c", "SQL_AMBIGUOUS_NAME", 1, 8},
		{"SELECT id, COUNT(*) FROM o", "SQL_INVALID_GROUPING", 1, 8},
	} {
		expect.Equal(t, agent.Refused(c.code, "dfc_table", flashtest.SQL(c.sql)).Position, &engine.Position{Line: c.line, Column: c.column})
	}
	agent.Refused(engine.CodeOverflow, "dfc_table", flashtest.SQL("SELECT id + 9223372036854775807 FROM o"))
}
