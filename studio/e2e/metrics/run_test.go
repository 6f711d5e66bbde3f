package metrics

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// declare writes the catalog from the items of its four lists.
func declare(w *flashtest.Workspace, sources, processors, metrics, dashboards string) {
	for stem, list := range map[string]string{"pipelines": "sources:" + sources, "processors": "processors:" + processors, "metrics": "metrics:" + metrics, "dashboards": "dashboards:" + dashboards} {
		w.Write(w.In("catalog/"+stem+".yaml"), "version: 1\n"+list+"\n")
	}
}

func ask(agent *flashtest.Agent, args flashtest.Args) engine.TableResult {
	agent.T.Helper()
	return flashtest.Call[engine.TableResult](agent, "metric_query", args)
}

func of(metrics ...string) flashtest.Args { return flashtest.Args{"metrics": metrics} }

func with(args flashtest.Args, more ...any) flashtest.Args {
	for ; len(more) > 0; more = more[2:] {
		args[more[0].(string)] = more[1]
	}
	return args
}

func work(w *flashtest.Workspace) string {
	w.T.Helper()
	table := expect.Decode[ingest.Report](w.T, w.Run("run", "--json")).Tables[0]
	return fmt.Sprintf("%d files, %d rollups, %d rows", table.ReadFiles, table.BuiltRollups, table.Rows)
}

func TestARunDoesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	for retain, rereads := range map[string]int{"rows": 0, "aggregates": 3} {
		t.Run(retain, func(t *testing.T) {
			t.Parallel()
			w := flashtest.New(t)
			source := " [{id: t, retain: " + retain + ", reader: {kind: csv, files: data/*.csv}}]"
			processors := func(second string) string {
				return " [{id: a, source: t, group_by: [k], states: {s: {type: sum, column: v}}}, {id: b, source: t, group_by: [], states: {m: {type: " + second + ", column: v}}}]"
			}
			const metrics = " [{id: total, processor: a, expression: s}, {id: other, processor: b, expression: m}]"
			declare(w, source, processors("max"), metrics, " []")
			w.Write(w.In("data/1.csv"), "k,v\nx,1\ny,2\n")
			w.Write(w.In("data/3.csv"), "v;k\n40;x\n")
			agent := w.Stdio(flashtest.Modern)
			agent.Refused(metric.CodeRunRequired, "metric_query", of("total"))
			expect.Equal(t, work(w), "2 files, 2 rollups, 3 rows")
			expect.Equal(t, work(w), "0 files, 0 rollups, 3 rows")

			w.Write(w.In("data/2.csv"), "k,v\ny,300\n")
			stale := ask(agent, of("total"))
			expect.Equal(t, expect.Grid(stale)+string(stale.Warnings[0].Code), "43STALE_DATA")
			expect.Equal(t, work(w), "1 files, 2 rollups, 4 rows")
			fresh := ask(agent, with(of("total"), "groupBy", []string{"k"}))
			expect.Equal(t, []any{expect.Grid(fresh), len(fresh.Warnings), fresh.Receipt.ServedFrom}, []any{"x|41; y|302", 0, "rollup"})

			declare(w, source, processors("min"), metrics, " []")
			expect.Equal(t, work(w), fmt.Sprintf("%d files, 1 rollups, 4 rows", rereads))
			expect.Equal(t, os.Remove(w.In("data/1.csv")), nil)
			expect.Equal(t, work(w), "0 files, 2 rollups, 2 rows")
			expect.Equal(t, expect.Grid(ask(agent, of("total", "other"))), "340|40")

			w.Write(w.In("data/4.csv"), "k,v\nz,7\n")
			w.Write(w.In("data/5.csv"), "k,w\nz,7\n")
			w.Refused(engine.CodeFileUnreadable, "run")
			expect.Equal(t, expect.Grid(ask(agent, of("total"))), "340")
			w.Write(w.In("data/5.csv"), "k,v\nz,0.5\n")
			expect.Equal(t, work(w), "4 files, 2 rollups, 4 rows") // the column's type changed

			saved, _ := agent.Try("metric_query", of("total", "other"))
			expect.Contains(t, saved, `[["347.5","0.5"]]`)
			w.Run("verify", "--replay", w.Write("saved.json", saved))
			if retain == "rows" {
				expect.Equal(t, expect.Grid(agent.Query("SELECT v FROM t")), "300.0; 40.0; 7.0; 0.5")
				return
			}
			agent.Refused(engine.CodeNoRows, "dfc_table", flashtest.SQL("SELECT v FROM t"))
			expect.Contains(t, agent.Refused(metric.CodeNoRollup, "metric_query", with(of("other"), "groupBy", []string{"k"})).Message, `groups by "k"`)
			agent.Refused(metric.CodeNoTime, "metric_query", with(of("total"), "start", "2025-01-01"))
		})
	}
}

func TestTransforms(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	source := func(transforms string) {
		declare(w, "\n  - id: t\n    reader: {kind: csv, files: data/*.csv}\n    transforms:\n      - "+strings.ReplaceAll(transforms, "\n", "\n      - "), " []", " []", " []")
	}
	w.Write(w.In("data/a.csv"), "id,amount,refund,note\n1,10.50,,x\n2,20.00,1,test\n3,5.00,2,y\n")
	w.Write(w.In("data/b.csv"), "id,amount,refund,note\n\n3,7.25,2,z\n")
	source(strings.Join([]string{
		"{kind: dedup, columns: [id], keep: last}", "{kind: filter, expression: note <> 'test'}", "{kind: default, column: refund, value: 0}",
		"{kind: derive, name: net, expression: amount - refund}", `{kind: rename, column: ID, to: 'order "no"'}`, "{kind: cast, column: refund, type: TINYINT}", "{kind: drop, columns: [note, amount]}",
	}, "\n"))
	w.Run("run")
	agent := w.Stdio(flashtest.Modern)
	expect.Equal(t, expect.Grid(agent.Query(`SELECT "order ""no""", refund, net FROM t ORDER BY 1`)), "1|0|10.50; 3|2|5.25")

	for transform, want := range map[string][]string{
		`{kind: cast, column: amount, type: "DECIMAL(9,1)"}`:        {"FILE_UNREADABLE", "data/b.csv, line 3", "7.25"},
		"{kind: derive, name: n, expression: CAST(note AS INT)}":    {"FILE_UNREADABLE", "data/a.csv, line 2"},
		"{kind: derive, name: n, expression: amont + 1}":            {"CATALOG_INVALID", "pipelines.yaml:6", `"amount"`},
		"{kind: derive, name: n, expression: CURRENT_DATE()}":       {"CATALOG_INVALID", "pipelines.yaml:6", "clock"},
		"{kind: filter, expression: id IN (SELECT id FROM source)}": {"CATALOG_INVALID", "subquery"},
		"{kind: rename, column: id}":                                {"CATALOG_INVALID", "column and to"},
	} {
		source(transform)
		expect.Contains(t, w.Refused(engine.Code(want[0]), "run").Message, want[1:]...)
	}
	expect.Equal(t, expect.Grid(agent.Query("SELECT SUM(net) FROM t")), "15.75")
}

func TestValidateNamesFileAndLineBeforeAnyRun(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("data/a.csv"), "k,v\nx,1\n")
	const source, metrics = " [{id: t, retain: aggregates, reader: {kind: csv, files: data/a.csv}}]", " [{id: m, processor: p, expression: s}]"
	processor := func(state string) string {
		return "\n  - id: p\n    source: t\n    group_by: []\n    states:\n      s: " + state
	}
	declare(w, source, processor("{type: sum, column: k}"), metrics, " []")
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "processors.yaml:7", "VARCHAR")
	declare(w, source, processor("{type: count}"), " [{id: m, processor: p, expression: s / n}]", " []")
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "metrics.yaml:2", `no state "n"`)
	declare(w, source, processor("{type: count}"), metrics, " [{id: d, pages: [{id: p, tiles: [{id: a, chart: bar, metric: m, x: k}]}]}]")
	expect.Contains(t, w.Refused(engine.CodeCatalogInvalid, "validate").Message, "dashboards.yaml:2", `groups by "k"`)
	w.Refused(engine.CodeInvalidArgument, "remove", "t")
	w.Run("remove", "t", "--cascade")
	expect.Equal(t, w.ReadFile(w.In("catalog/dashboards.yaml")), "version: 1\ndashboards: []\n")
}

func TestServeRefreshesAndAggregatesKeepNoRow(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("data/a.csv"), "k,who\nx,needle-in-a-row\n")
	declare(w, " [{id: t, reader: {kind: csv, files: data/*.csv}}]", " []", " []", " []")
	w.Run("run")
	declare(w, " [{id: t, retain: aggregates, refresh: 1s, reader: {kind: csv, files: data/*.csv}}]",
		" [{id: p, source: t, group_by: [k], states: {n: {type: count}}}]", " [{id: n, processor: p, expression: n}]", " []")
	server := w.Serve()
	agent := server.Agent(flashtest.Modern, "/mcp", w.Token("admin"))
	for i, want := range []string{`[["1"]]`, `[["2"]]`} {
		expect.Eventually(t, "the source is refreshed", func() bool { text, _ := agent.Try("metric_query", of("n")); return strings.Contains(text, want) })
		expect.Equal(t, os.Rename(w.Write(w.In("data/new"), fmt.Sprintf("k,who\ny,%d\n", i)), w.In("data/b.csv")), nil)
	}
	server.Stop()
	holdsNo(w, "needle-in-a-row")
}

func holdsNo(w *flashtest.Workspace, text string) {
	_ = filepath.WalkDir(w.In("state"), func(path string, entry os.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); entry.Type().IsRegular() && strings.Contains(string(content), text) {
			w.T.Errorf("%s holds %q", path, text)
		}
		return nil
	})
}

func TestARunNamesTheValueThatMadeAMeasureText(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	declare(w, " [{id: t, reader: {kind: csv, files: data/t.csv}}]", " [{id: a, source: t, group_by: [], states: {s: {type: sum, column: v}}}]", " []", " []")
	w.Write(w.In("data/t.csv"), "k,v\nx,1\ny,2\nz,oops\n")
	expect.Contains(t, w.Try("run").Stderr, `data/t.csv, line 4 has "oops"`)
}
