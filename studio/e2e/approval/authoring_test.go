package approval

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const sales = `order_id,region,amount,note
1,East,10.00,private-remark
2,West,30.00,
3,East,20.00,
`

func TestFromASampleToADashboard(t *testing.T) {
	t.Parallel()
	maker := flashtest.New(t)
	maker.Import("sales.csv", sales)
	maker.Run("query", "SELECT order_id, region, amount, note FROM sales", "--output", "sales.parquet")
	for _, c := range []struct {
		name, file string
		connect    func(*flashtest.Workspace) *mcptest.Agent
	}{
		{"CSV on stdio", "sales.csv", overStdio},
		{"Parquet on stdio", "sales.parquet", overStdio},
		{"CSV over HTTP", "sales.csv", overHTTP},
		{"Parquet over HTTP", "sales.parquet", overHTTP},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w, path := flashtest.New(t), "data/"+c.file
			w.Write(w.In(path), w.ReadFile(filepath.Join(maker.Outside, c.file)))
			agent := c.connect(w)
			order := draftByRegion(agent, path)
			expect.Equal(t, engine.Map(expect.Must(os.ReadDir(w.Dir)), os.DirEntry.Name), []string{"data"})
			applyAndRead(agent, order)
			checkStateLacks(w, "private-remark")
		})
	}
}

func overStdio(w *flashtest.Workspace) *mcptest.Agent {
	return w.Stdio(mcptest.Modern, "--enable-authoring")
}

func overHTTP(w *flashtest.Workspace) *mcptest.Agent {
	server, printed := w.Serve("--enable-authoring"), regexp.MustCompile(`Bearer token for admin: (\S+)\n`)
	expect.Eventually(w.T, "the token is printed", func() bool { return printed.MatchString(server.Log()) })
	return server.Agent(mcptest.Legacy, "/mcp", printed.FindStringSubmatch(server.Log())[1])
}

// draftByRegion drafts a count of a sample by region, with a chart, and returns the arguments that apply it.
func draftByRegion(agent *mcptest.Agent, path string) mcptest.Args {
	t, sample := agent.T, mcptest.Args{"samplePath": path}
	expect.Equal(t,
		mcptest.Call[authoring.SampleList](agent, "catalog_sample_profile", nil).Samples[0].SamplePath, path)
	sampling := with(sample, "limit", 2, "exampleFields", []string{"region"})
	profile := mcptest.Call[ingest.Profile](agent, "catalog_sample_profile", sampling)
	expect.Equal(t, []any{profile.SampleRows, profile.Fields[1].Examples}, []any{int64(2), []string{"East", "West"}})
	help := mcptest.Call[authoring.Dictionary](agent, "catalog_help", mcptest.Args{"topic": "metrics"})
	expect.Equal(t, help.Topic, "metrics")
	spare := mcptest.Call[authoring.Draft](agent, "catalog_draft_create", sample)
	discarded := mcptest.Call[authoring.Discarded](agent, "catalog_draft_discard",
		mcptest.Args{"draftId": spare.DraftID})
	expect.Equal(t, discarded.Discarded, true)

	d := mcptest.Call[authoring.Draft](agent, "catalog_draft_create", with(sample, "goals", "orders by region"))
	expect.Contains(t, d.GenerationPrompt, "orders by region", `"amount" DECIMAL`)
	d.Catalog.Processors.Processors[0].GroupBy = []string{"region"}
	page := &d.Catalog.Dashboards.Dashboards[0].Pages[0]
	page.Tiles = append(page.Tiles, catalog.Tile{ID: "by_region", Chart: "bar", Metric: "sample_Rows", X: "region"})
	draft := mcptest.Args{"draftId": d.DraftID}
	sections := mcptest.Args{"processors": d.Catalog.Processors, "dashboards": d.Catalog.Dashboards}
	mcptest.Call[authoring.Draft](agent, "catalog_draft_update",
		with(draft, "expectedRevision", 1, "sections", sections))
	expect.Equal(t, mcptest.Call[authoring.Validation](agent, "catalog_draft_validate", draft).OK, true)
	return with(draft, "reviewToken",
		mcptest.Call[authoring.Preview](agent, "catalog_draft_preview", draft).ReviewToken)
}

func applyAndRead(agent *mcptest.Agent, order mcptest.Args) {
	t := agent.T
	receipt := mcptest.Call[authoring.Receipt](agent, "catalog_draft_apply", order)
	expect.Equal(t, receipt.Applied && receipt.RequiresDataRun, true)
	mcptest.Call[authoring.RunReport](agent, "catalog_run", mcptest.Args{"sourceId": "sample"})
	expect.Equal(t, mcptest.Call[authoring.Receipt](agent, "catalog_draft_apply", order), receipt)

	byRegion := mcptest.Args{"metrics": []string{"sample_Rows"}, "groupBy": []string{"region"}}
	result := mcptest.Call[engine.TableResult](agent, "metric_query", byRegion)
	expect.Equal(t, expect.Grid(result), "East|2; West|1")
	expect.Equal(t, []string{result.Receipt.ServedFrom, result.ConfigHash}, []string{"rollup", receipt.ConfigHash})
	board := mcptest.Call[reply](agent, "dashboard_get", mcptest.Args{"dashboardId": "sample_overview"})
	expect.Equal(t, expect.Grid(board.Tiles[1].Result), "East|2; West|1")
}

func checkStateLacks(w *flashtest.Workspace, text string) {
	_ = filepath.WalkDir(w.In("state"), func(path string, _ os.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // a folder or a socket has none
		if strings.Contains(string(content), text) {
			w.T.Errorf("%s holds %q", path, text)
		}
		return nil
	})
}

func TestCatalogToolsNeedTheirScopeEvenWhereAuthoringIsOn(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Run("init")
	server := w.Serve("--enable-authoring")
	offers := func(agent *mcptest.Agent) bool { return slices.Contains(agent.ToolNames(), "catalog_help") }
	scoped := w.Token("admin", "--scope", string(engine.ScopeCatalogWrite))
	expect.Equal(t, offers(server.Agent(mcptest.Modern, "/mcp", scoped)), true)
	expect.Equal(t, offers(server.Agent(mcptest.Modern, "/mcp", w.Token("admin"))), false)
	expect.Equal(t, offers(w.Stdio(mcptest.Modern)), false)
}
