package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func resolved(w *enginetest.Workspace, caller engine.Caller, text string) (*sql.Statement, error) {
	return sql.Resolve(expect.Must(sql.Parse(text)), w.View(caller), enginetest.Start)
}

// nest puts a pattern into its own @, so many times, around a start.
func nest(pattern, start string, times int) string {
	for range times {
		start = strings.ReplaceAll(pattern, "@", start)
	}
	return start
}

// chain is a query of CTEs that each read the last, as @.
func chain(step string, length int, end string) string {
	text := "WITH w0 AS (SELECT x FROM n)"
	for i := range length {
		text += fmt.Sprintf(", w%d AS (%s)", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("w", i)))
	}
	return text + " " + strings.ReplaceAll(end, "@", fmt.Sprint("w", length))
}

func TestAQueryIsMeasuredAsTheEngineWouldExpandIt(t *testing.T) {
	t.Parallel()
	w := tables(t)
	nested := func(pattern string) func(int) string {
		return func(depth int) string { return "SELECT MAX(" + nest(pattern, "x", depth) + ") FROM n" }
	}
	chained := func(step, end string) func(int) string {
		return func(length int) string { return chain(step, length, end) }
	}
	for want, query := range map[string]func(int) string{
		"1":    nested("IF(@ BETWEEN 1 AND 2, 1, 2)"),
		"9":    nested("CASE @ WHEN 1 THEN 9 WHEN 9 THEN 1 ELSE 9 END"),
		"14":   nested("IF(@ IN (x, y), y, 0)"),
		"1000": nested("(1000 % (2000 + @))"),
		"32":   chained("SELECT x FROM @ UNION ALL SELECT x FROM @", "SELECT COUNT(*) FROM @"),
		"56":   chained("SELECT x + x AS x FROM @", "SELECT x FROM @ WHERE x > 20"),
		"0":    chained("SELECT a.x FROM @ a JOIN @ b ON a.x = b.x", "SELECT 0"),
	} {
		expect.Equal(t, w.Rows(w.Admin, query(3)), want)
		refusal := expect.Refused(t, sql.CodeTooComplex, expect.Failure(resolved(w, w.Admin, query(24))))
		expect.Contains(t, refusal.Message, "written out as an engine would")
	}

	// A view and a rule count each time that they are read.
	deep := nest("IF(@ BETWEEN 1 AND 2, 1, 2)", "x", 13)
	w.Declare(map[string]string{
		"ontologies": `ontologies: [{id: default, views: [{id: v, sql: "SELECT ` + deep + ` AS x FROM n"}]}]`,
	})
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "n", Rows: deep + " = 1"})
	for caller, table := range map[*engine.Caller]string{&w.Admin: "v", &ana: "n"} {
		once := "SELECT x FROM " + table
		expect.Must(resolved(w, *caller, once))
		_, err := resolved(w, *caller, once+strings.Repeat(" UNION "+once, 8))
		expect.Refused(t, sql.CodeTooComplex, err)
	}
}

func TestOnlyWhatTheEngineCannotBeHeldInIsDemanding(t *testing.T) {
	t.Parallel()
	w := tables(t)
	w.Import("notes.csv", "title,Body\na,short\nb,"+strings.Repeat("long", 10_000)+"\n")
	more := w.Write("more.csv", "title,body\nc,short\n")
	expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{more}, Name: "notes", Append: true}))
	for query, want := range map[string]bool{
		"SELECT UPPER(title) FROM notes":                                                                      false,
		"SELECT LENGTH(UPPER(b)) FROM (SELECT body AS b FROM notes) x, n":                                     true,
		"SELECT region, SUM(amount) / COUNT(*), MAX(UPPER(region)) FROM o WHERE region LIKE '%e%' GROUP BY 1": false,
		"SELECT CONCAT(name, ' ', region) FROM o JOIN c ON c.id = cid WHERE YEAR(created_date) = 2026":        false,
		"SELECT INITCAP(s) FROM n":                                          true,
		"SELECT MEDIAN(x) FROM n":                                           true,
		"SELECT MAX(a.s) FROM n a, n b GROUP BY a.x, b.y":                   true,
		"SELECT 1 FROM n WHERE s LIKE '%a%a%a%b'":                           true,
		"SELECT CONCAT(s, '" + strings.Repeat("long", 9000) + "') FROM n":   true,
		chain("SELECT CONCAT(x, x) AS x FROM @", 6, "SELECT MAX(x) FROM @"): true,
	} {
		if got := expect.Must(resolved(w, w.Admin, query)).Demanding; got != want {
			t.Errorf("%.80s: demanding is %t", query, got)
		}
	}
}

func TestOnlyCheapComparisonsRunBeforeARowRule(t *testing.T) {
	t.Parallel()
	w := tables(t)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "o", Rows: "cid * 7 < 15"}, access.Permission{Table: "c"})
	bench := expect.Must(duckdb.OpenWorkbench(duckdb.Options{TempDir: t.TempDir(), MemoryBytes: 1 << 28, TimeZone: "UTC"}))
	defer bench.Close()
	const slow = "MD5(region) <> 'x'"
	for query, want := range map[string]string{
		"SELECT COUNT(*) FROM o WHERE id >= 2 AND " + slow:                                            "2",
		"SELECT COUNT(*) FROM (SELECT MD5(region) AS h FROM o) t WHERE h <> 'x'":                      "3",
		"SELECT COUNT(*) FROM (SELECT 'a' AS h UNION ALL SELECT MD5(region) FROM o) t WHERE h <> 'x'": "4",
		"SELECT COUNT(*) FROM o GROUP BY region HAVING " + slow + " ORDER BY 1":                       "1; 2",
		"SELECT COUNT(*) FROM c LEFT JOIN o ON cid = c.id AND " + slow + " WHERE o.id IS NULL":        "1",
		"SELECT COUNT(*) FROM c WHERE EXISTS (SELECT 1 FROM o WHERE cid = c.id AND " + slow + ")":     "2",
	} {
		expect.Equal(t, w.Rows(ana, query), want)
		emitted := expect.Must(expect.Must(resolved(w, ana, query)).DuckDB(w.Root, 10))
		plan := fmt.Sprint(expect.Must(bench.Rows(t.Context(), "EXPLAIN (FORMAT json) "+emitted)))
		// A plan lists an operator's children before its own expressions, so what runs first comes first.
		before, after, _ := strings.Cut(plan, "* 7")
		beside, above, _ := strings.Cut(after, `"Estimated Cardinality"`)
		if strings.Contains(before+beside, "md5(") || !strings.Contains(above, "md5(") {
			t.Errorf("%s: the condition does not run after the rule:\n%s", query, plan)
		}
		if strings.Contains(query, "id >= 2") && !strings.Contains(before+beside, ">= 2") {
			t.Errorf("the cheap condition has not passed the fence:\n%s", plan)
		}
	}
	cheap := "SELECT region FROM o WHERE region LIKE 'e%' AND created_date > CURRENT_DATE - INTERVAL 1 YEAR AND amount > 1" +
		" GROUP BY 1 HAVING SUM(amount) * 2 > 3"
	emitted := expect.Must(expect.Must(resolved(w, ana, cheap)).DuckDB(w.Root, 10))
	expect.Equal(t, strings.Contains(emitted, "random()"), false)
}

func TestARuleOrAViewThatCouldNeverRunIsRefusedWhenItIsMade(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("IF(", 30) + "x" + strings.Repeat(" BETWEEN 1 AND 2, 1, 2)", 30)
	columns := []store.Column{{Name: "x", Stored: "c1", Type: "BIGINT"}}
	expect.Refused(t, sql.CodeTooComplex, expect.Failure(sql.CheckRowFilter(deep+" = 1", "n", columns)))
	view := catalog.View{ID: "v", SQL: "SELECT " + deep + " AS y FROM (SELECT 1 AS x) t"}
	expect.Refused(t, sql.CodeTooComplex, expect.Failure(sql.DescribeView(view, &access.View{})))
}
