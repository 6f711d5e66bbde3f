package doris

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// onEachBackend runs the one suite that every backend must pass. MariaDB is spared what only Doris's SQL has.
// One workspace moves from each to the next, as importing is the slow part.
func onEachBackend(t *testing.T, w *flashtest.Workspace, suite func(t *testing.T, w *flashtest.Workspace, server string)) {
	for _, server := range []string{"duckdb", "mariadb", "doris"} {
		t.Run(server, func(t *testing.T) {
			moved := *w
			switch moved.T = t; server {
			case "mariadb":
				startCluster(t).point(&moved, "doris")
			case "doris":
				pointAtRealCluster(t, &moved)
			}
			if server != "duckdb" {
				moved.Run("backend", "sync")
			}
			suite(t, &moved, server)
		})
	}
}

func pointAtRealCluster(t *testing.T, w *flashtest.Workspace) {
	dsn := os.Getenv("FLASH_TEST_DORIS_DSN")
	if dsn == "" {
		t.Skip("skipped: FLASH_TEST_DORIS_DSN names no cluster")
	}
	config := must(mysql.ParseDSN(dsn))
	w.StopOwner(syscall.SIGTERM)
	w.Env = append(w.Env, "DORIS_PASSWORD="+config.Passwd)
	w.Write(w.In("flash.toml"), fmt.Sprintf("[engine]\nbackend = \"doris\"\n[doris]\nfrontends = [%q]\nuser = %q\ndatabase = %q\npassword_env = \"DORIS_PASSWORD\"\nreplicas = 1\nhttp_port = %s\n",
		config.Addr, config.User, config.DBName, cmp.Or(config.Params["http_port"], "8030")))
}

const hostileName = "a`b\"; DROP TABLE t; -- 名"

var hostileValues = []string{`it's`, `back\slash`, `ends\`, `'); DROP TABLE t; --`, `"q" ''`, "two\nlines", `\N`, `100%_`, `? {0} /*`, `中文😀`}

func csvField(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

func TestValuesNamesAndRules(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	hostile := "id," + csvField(hostileName) + "\n"
	for i, value := range hostileValues {
		hostile += fmt.Sprintf("%d,%s\n", i, csvField("x"+value))
	}
	w.Run("import", w.Write("odd.csv", hostile), w.Write("sales.csv", "region,amount,big,day,at,paid,note\n"+
		"east,12345678901234567890.10,9007199254740993,2026-03-01,2026-03-01 16:12:08.250,true,5\n"+
		"east,-0.05,1,0999-12-31,2026-03-29 02:30:00.000,false,five\n"+
		"west,7.00,9223372036854775807,,,,6\n"))
	w.Import("n.csv", "x,y,s\n1,2,a\n2,4,b\n2,,b\n7,14,\n")
	w.Run("user", "add", "ana")
	w.Run("allow", "ana", "--ontology", "default", "--table", "sales", "--columns", "big,note", "--rows", "region = 'east'")
	onEachBackend(t, w, func(t *testing.T, w *flashtest.Workspace, server string) {
		agent := w.Stdio(flashtest.Modern)
		for i, value := range hostileValues {
			literal := "'x" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(value) + "'"
			result := agent.Query(fmt.Sprintf("SELECT id, %s, %s FROM odd WHERE %[1]s = %[2]s", csvField(hostileName), literal))
			expect.Equal(t, result.Rows, []engine.Row{{strconv.Itoa(i), "x" + value, "x" + value}})
			expect.Equal(t, result.Columns[1].Name, hostileName)
			expect.Equal(t, result.Receipt.Backend == "duckdb", server == "duckdb")
		}
		for query, want := range map[string]string{
			"amount, big, day, at, paid FROM sales ORDER BY day": "7.00|9223372036854775807|NULL|NULL|NULL; -0.05|1|0999-12-31|2026-03-29 02:30:00|false; " +
				"12345678901234567890.10|9007199254740993|2026-03-01|2026-03-01 16:12:08.250|true",
			"SUM(amount), SUM(big), COUNT(DISTINCT region), 0.1e0 + 0.2e0, 'a\\0b' FROM sales WHERE region = 'east'":    "12345678901234567890.05|9007199254740994|1|0.30000000000000004|a\x00b",
			"amount + 0.125, amount * 2, day + INTERVAL 1 DAY FROM sales WHERE big = 1":                                 "0.075|-0.10|1000-01-01",
			"big FROM sales WHERE big > ALL (SELECT big FROM sales WHERE region = 'east')":                              "9223372036854775807",
			"1 < ANY (SELECT day IS NULL FROM sales), 1 = ALL (SELECT 2 FROM sales WHERE FALSE), 0 > ALL (SELECT NULL)": "false|true|NULL",
			"region FROM sales EXCEPT ALL SELECT 'east' ORDER BY 1":                                                     "east; west",
			"region FROM sales INTERSECT ALL SELECT region FROM sales WHERE big < 9223372036854775807":                  "east; east",
			"7, COUNT(*) FROM sales GROUP BY 1":                                                                         "7|3",
			"region, RANK() OVER (ORDER BY big) r FROM sales ORDER BY r LIMIT 1 OFFSET 2":                               "west|3",
		} {
			expect.Equal(t, expect.Grid(agent.Query("SELECT "+query)), want)
		}
		agent.Refused(engine.CodeQueryFailed, "dfc_table", flashtest.SQL("SELECT (SELECT big FROM sales)"))

		ana := w.Stdio(flashtest.Modern, "--user", "ana")
		// Only the hidden row overflows.
		expect.Equal(t, expect.Grid(ana.Query("SELECT COUNT(*) FROM sales WHERE big + 1 > 0")), "2")
		ana.Refused("SQL_UNKNOWN_COLUMN", "dfc_table", flashtest.SQL("SELECT amount FROM sales"))
		if server == "mariadb" {
			return
		}
		agent.Refused(engine.CodeOverflow, "dfc_table", flashtest.SQL("SELECT big + 1 FROM sales"))
		agent.Refused(engine.CodeOverflow, "dfc_table", flashtest.SQL("SELECT SUM(big) FROM sales"))
		for line := range strings.Lines(w.ReadFile("../sql/testdata/expressions.txt")) {
			if query, want, found := strings.Cut(strings.TrimSuffix(line, "\n"), " => "); found && line[0] != '#' {
				if text, failed := agent.Try("dfc_table", flashtest.SQL("SELECT "+query)); failed || expect.Grid(expect.Decode[engine.TableResult](t, text)) != want {
					t.Errorf("%s\n got %s\nwant %s", query, text, want)
				}
			}
		}
	})
}

func closeEnough(got, want any) bool {
	if number, isNumber := want.(float64); isNumber {
		value, err := strconv.ParseFloat(fmt.Sprint(got), 64)
		return err == nil && math.Abs(value-number) <= 1e-4+1e-12*math.Abs(number)
	}
	return got == want
}

func TestPublicCases(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	data := expect.SharedData(t, "sql")
	w.Run(append([]string{"import"}, must(filepath.Glob(data+"/*/*.csv"))...)...)
	onEachBackend(t, w, func(t *testing.T, w *flashtest.Workspace, server string) {
		agent, ran := w.Stdio(flashtest.Modern), 0
		for line := range strings.Lines(w.ReadFile(data + "/cases.jsonl")) {
			c := expect.Decode[struct {
				SQL     string
				Rows    []engine.Row
				Ordered bool
			}](t, line)
			text, failed := agent.Try("dfc_table", flashtest.Args{"action": "query", "sql": c.SQL, "maxRows": 200})
			if ran++; failed {
				t.Errorf("%s\n%s", c.SQL, text)
				continue
			}
			result, left := expect.Decode[engine.TableResult](t, text), c.Rows
			for _, row := range result.Rows {
				i := slices.IndexFunc(left, func(want engine.Row) bool { return slices.EqualFunc(row, want, closeEnough) })
				if i < 0 || c.Ordered && i > 0 {
					t.Errorf("%s\nunexpected row %v", c.SQL, row)
					break
				}
				left = slices.Delete(left, i, i+1)
			}
			if len(left) > 0 && !result.Truncated {
				t.Errorf("%s\n%d rows are missing", c.SQL, len(left))
			}
		}
		t.Logf("%d cases ran on %s", ran, server)
	})
}
