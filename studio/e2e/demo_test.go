package e2e

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// top3 recomputes the answer from the sample's CSV, in whole cents and without SQL.
func top3(t *testing.T, file, completed string) (grid string, tieAtTheCut bool) {
	content, err := os.ReadFile(expect.Path(file))
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	cents := map[string]map[string]int{}
	for _, r := range records[1:] {
		if group := r[3] + "|" + r[4]; r[8] == "CNY" && r[9] == completed {
			amount, _ := strconv.Atoi(strings.Replace(r[7], ".", "", 1))
			if cents[group] == nil {
				cents[group] = map[string]int{}
			}
			cents[group][r[5]] += amount
		}
	}
	var rows []string
	for _, group := range slices.Sorted(maps.Keys(cents)) {
		totals := cents[group]
		products := slices.SortedFunc(maps.Keys(totals), func(a, b string) int {
			return cmp.Or(totals[b]-totals[a], strings.Compare(a, b))
		})
		for i, product := range products[:3] {
			rows = append(rows,
				fmt.Sprintf("%s|%d|%s|%d.%02d", group, i+1, product, totals[product]/100, totals[product]%100))
		}
		tieAtTheCut = tieAtTheCut || totals[products[2]] == totals[products[3]]
	}
	// Regions sort before their categories, and "South" before "Southwest".
	slices.SortStableFunc(rows, func(a, b string) int {
		return strings.Compare(strings.Split(a, "|")[0], strings.Split(b, "|")[0])
	})
	return strings.Join(rows, "; "), tieAtTheCut
}

func chineseTop3(t *testing.T) string {
	grid, _ := top3(t, "testdata/top3/zh/data/电商销售数据.csv", "已完成")
	return grid
}

func TestDemoAnswersTop3InEnglish(t *testing.T) {
	t.Parallel()
	want, tie := top3(t, "testdata/top3/en/data/sales.csv", "completed")
	result := expect.Decode[engine.TableResult](t, flashtest.New(t).Run("demo", "--once", "--lang", "en", "--json"))
	expect.Equal(t, expect.Grid(result), want)
	expect.Equal(t, result.RowCount, 36)
	expect.Equal(t, tie, true)
}

func TestDemoPrintsAnAlignedAnswerAndKeepsServing(t *testing.T) {
	t.Parallel()
	server := flashtest.New(t).Start("demo", "--listen", "127.0.0.1:0")
	token := regexp.MustCompile(`flash_\w+`)
	expect.Eventually(t, "the token is printed", func() bool { return token.MatchString(server.Log()) })
	expect.Contains(t, server.Log(),
		"区域  类别  排名  产品        销售金额合计\n----  ----  ----  ----------  ------------\n华东  家居     1  纯棉四件套  ",
		"Receipt", "Signature")
	expect.Equal(t,
		server.Agent(mcptest.Modern, "/mcp",
			token.FindString(server.Log())).Query(`SELECT 1 FROM "客户" LIMIT 1`).RowCount, 1)
}

func TestDemoLeavesAnotherWorkspaceAlone(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("mine.csv", "a\n1\n")
	w.Refused(engine.CodeInvalidArgument, "demo", "--once")
	expect.Equal(t, expect.Grid(w.Query("SELECT a FROM mine")), "1")
}

func TestOfficialClientOnBothTransportsInBothEras(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "zh")
	server, token := w.Serve(), w.Token("admin")
	for _, protocol := range []string{mcptest.Modern, mcptest.Legacy, "2025-06-18", "2025-03-26"} {
		for _, agent := range []*mcptest.Agent{w.Stdio(protocol), server.Agent(protocol, "/mcp", token)} {
			expect.Equal(t, agent.InitializeResult().ProtocolVersion, protocol)
			expect.Contains(t, agent.InitializeResult().Instructions, "dfc_table")
			expect.Contains(t, strings.Join(agent.ToolNames(), " "),
				"dfc_ontologies", "dfc_ontology_resources", "dfc_table")

			ontology := mcptest.Call[engine.List[engine.Resource]](agent,
				"dfc_ontologies", mcptest.Args{"page": 1, "pageSize": 20}).Items[0]
			tables := mcptest.Call[map[string]engine.List[engine.Resource]](agent, "dfc_ontology_resources",
				mcptest.Args{"ontologyId": ontology.ID, "resourceTypes": []string{"tables"}, "pageSize": 1})["tables"]
			expect.Equal(t, fmt.Sprint(tables.Items[0].Name, tables.Total, tables.HasMore), "电商销售数据2 true")
			detail, _ := agent.Try("dfc_table", mcptest.Args{"action": "detail", "id": uint64(tables.Items[0].ID)})
			expect.Contains(t, detail, `"colDisplayName":"销售金额","sqlDataType":"DECIMAL(18,2)"`,
				`"schemaComplete":true`, "many_to_one", "折后实付金额", "queryContract")
			expect.Equal(t, expect.Grid(agent.Query(w.ReadFile(expect.Path("examples/top3.sql")))), chineseTop3(t))
		}
	}
}

func TestPythonExampleOnBothTransportsInBothEras(t *testing.T) {
	t.Parallel()
	python := expect.Program(t, "python3")
	w := flashtest.Sample(t, "zh")
	env := append(w.Env, "FLASH_BASE_URL="+w.Serve().URL, "FLASH_ACCESS_TOKEN="+w.Token("admin"), "no_proxy=*")
	run := func(wantExit int, args ...string) string {
		t.Helper()
		cmd := exec.Command(python, append([]string{expect.Path("examples/flash_mcp.py")}, args...)...)
		cmd.Env = append(os.Environ(), env...)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != wantExit {
			t.Fatalf("%q: want exit %d, got %d\n%s", args, wantExit, cmd.ProcessState.ExitCode(), output)
		}
		return string(output)
	}
	agent := w.Stdio(mcptest.Modern)
	ontology := mcptest.Call[engine.List[engine.Resource]](agent, "dfc_ontologies", nil).Items[0]
	table := mcptest.Call[map[string]engine.List[engine.Resource]](agent,
		"dfc_ontology_resources", nil)["tables"].Items[0]
	filled := func(name string) string {
		fill := strings.NewReplacer("<ONTOLOGY_ID>", ontology.ID.String(), "<TABLE_RESOURCE_ID>", table.ID.String())
		return w.Write(name, fill.Replace(w.ReadFile(expect.Path("examples/requests/"+name))))
	}

	for _, protocol := range []string{mcptest.Modern, mcptest.Legacy} {
		for _, via := range [][]string{nil, {"--stdio", fmt.Sprintf("%q stdio -w %q", flashtest.Binary(t), w.Dir)}} {
			flags := append([]string{"--protocol", protocol}, via...)
			expect.Contains(t, run(0, append(flags, "discover")...), protocol)
			saved := run(0, append(flags, "call", "dfc_table", "--arguments-file", filled("top3-query.json"))...)
			response := expect.Decode[struct {
				Result struct{ StructuredContent engine.TableResult }
			}](t, saved)
			expect.Equal(t, expect.Grid(response.Result.StructuredContent), chineseTop3(t))
			w.Run("verify", w.Write("saved.json", saved))
		}
	}
	run(0, "--self-test")
	expect.Contains(t, run(0, "tools"), "dfc_table")
	expect.Contains(t,
		run(0, "call", "dfc_ontology_resources", "--arguments-file", filled("ontology-resources.json")), "客户")
	expect.Contains(t, run(0, "call", "dfc_table", "--arguments-file", filled("table-detail.json")), "tblDisplayName")
	expect.Contains(t,
		run(2, "call", "dfc_table", "--arguments-file", expect.Path("examples/requests/top3-query.json")),
		"<ONTOLOGY_ID>")
	run(3, "tools", "--endpoint", "business")
	run(4, "call", "no_such_tool", "--protocol", mcptest.Legacy)
	run(5, "call", "dfc_table")
}
