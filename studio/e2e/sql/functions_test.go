package sql

import (
	"regexp"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func TestFunctionsAndHabits(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Env = append(w.Env, "TZ=UTC")
	w.Import("n.csv", "x,y,s\n1,2,a\n2,4,b\n2,,b\n7,14,\n")
	agent, cases := w.Stdio(flashtest.Modern), w.ReadFile("testdata/expressions.txt")
	check := func(query, want string) {
		if result, ok := answer(t, agent, "SELECT "+query); ok && expect.Grid(result) != want {
			t.Errorf("%.400s\n got %s\nwant %s", query, expect.Grid(result), want)
		}
	}
	for line := range strings.Lines(cases) {
		if query, want, found := strings.Cut(strings.TrimSuffix(line, "\n"), " => "); found && line[0] != '#' {
			check(query, want)
		}
	}
	for _, fn := range sql.Functions() {
		if !regexp.MustCompile(`\b` + fn.Name + `\(`).MatchString(cases) {
			t.Errorf("no case calls %s", fn.Name)
		}
	}

	// Calls that repeat their arguments nest without growing exponentially.
	nested := strings.Repeat("REPLACE(", 25) + "s" + strings.Repeat(", 'q', 'qq')", 25)
	check(nested+" k, "+strings.Repeat("GREATEST(", 20)+"SUM(x)"+strings.Repeat(", 0)", 20)+" FROM n GROUP BY k ORDER BY k", "NULL|7; a|1; b|4")

	for _, value := range []string{
		"REPEAT(s, 1000000000)", "REPEAT('ab', 2000000000)", "SPACE(1000000000)", "LPAD(s, 1000000000, 'x')", "REPLACE(REPEAT(s, 60000), s, REPEAT(s, 60000))",
		"REGEXP_REPLACE(SPACE(60000), '', SPACE(60000))", "CONCAT(SPACE(60000), SPACE(60000))",
	} {
		expect.Contains(t, agent.Refused(engine.CodeOverflow, "dfc_table", flashtest.SQL("SELECT "+value+" FROM n")).Message, "64 KiB")
	}
	for _, value := range []string{
		"9223372036854775807 * x", "SUM(9223372036854775807 + 0 * x)", "CAST(1e37 AS DECIMAL(38,0)) * 100.0", "DATE '9999-12-31' + INTERVAL x DAY",
		"CAST(1e37 AS DECIMAL(38,0)) / 0.001", "ABS(-9223372036854775808)",
	} {
		agent.Refused(engine.CodeOverflow, "dfc_table", flashtest.SQL("SELECT "+value+" FROM n"))
	}

	for query, repair := range map[string]string{
		"SELECT DATE('now', '-7 days')":                                "CURRENT_DATE - INTERVAL 7 DAY",
		"SELECT DATE('now')":                                           "CURRENT_DATE",
		"SELECT strftime('%Y', s) FROM n":                              "DATE_FORMAT(d,",
		"SELECT DATE_FORMAT(NOW(), 'YYYY-MM')":                         "%Y year",
		"SELECT s || s FROM n":                                         "CONCAT(a, b)",
		"SELECT x ^ 2 FROM n":                                          "POWER(a, b)",
		"SELECT x, COUNT(*) FROM n GROUP BY ALL":                       "GROUP BY 1, 2",
		"SELECT SUM(x) OVER (RANGE INTERVAL 7 DAY PRECEDING) FROM n":   "ROWS BETWEEN",
		"SELECT TOP 3 x FROM n":                                        "LIMIT 3",
		"SELECT DISTINCT ON (x) y FROM n":                              "QUALIFY",
		"SELECT DATEDIFF(day, NOW(), NOW())":                           "TIMESTAMPDIFF",
		"SELECT EXTRACT(EPOCH FROM NOW())":                             "UNIX_TIMESTAMP",
		"SELECT NOW() - 1":                                             "INTERVAL 1 DAY",
		"SELECT NOW() - INTERVAL 1.5 DAY":                              "36 HOUR",
		"SELECT s->>'a' FROM n":                                        "JSON_EXTRACT_STRING",
		"SELECT x FROM n WHERE s ~ 'a'":                                "REGEXP",
		"SELECT NOW() AT TIME ZONE 'UTC'":                              "CONVERT_TZ",
		"SELECT SUM(x) OVER w FROM n WINDOW w AS ()":                   "after each OVER",
		"SELECT 1 FROM n WHERE (x, y) IN (SELECT 1, 2)":                "EXISTS",
		"SELECT STRING_AGG(s, ',') FROM n":                             "GROUP_CONCAT",
		"SELECT SUBSTRNG(s, 1) FROM n":                                 "SUBSTRING",
		"SELECT x + 1 a, a * 2 FROM n":                                 "Repeat the expression",
		`SELECT 'ab' LIKE 'a\\'`:                                       "escapes",
		"SELECT xx FROM n":                                             `"x"`,
		"SELECT 1 FROM nn":                                             `"n"`,
		"SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY x) FROM n": "MEDIAN(x)",
		"SELECT " + strings.Repeat("(", 5000):                          "128 levels",
		"SELECT 1" + strings.Repeat(" ", sql.MaxQueryBytes):            "the limit is 65536",
	} {
		text, failed := agent.Try("dfc_table", flashtest.SQL(query))
		if refusal := expect.Decode[engine.Error](t, text); !failed || !strings.Contains(refusal.Message+refusal.Remediation, repair) {
			t.Errorf("%.80s: want a refusal with %q, got %s", query, repair, text)
		}
	}
}
