package metrics

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/authoring"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const sales = "order_id,day,region,status,amount,refund,note\n1,2025-01-05,East,done,10.00,,private-remark\n2,2025-01-06,West,returned,30.00,30.00,\n3,2025-02-01,East,done,20.00,,\n"

func entries(w *flashtest.Workspace, folder string) []string {
	found, _ := os.ReadDir(w.In(folder))
	return engine.Map(found, os.DirEntry.Name)
}

func create(agent *flashtest.Agent, more ...any) authoring.Draft {
	agent.T.Helper()
	return flashtest.Call[authoring.Draft](agent, "catalog_draft_create", with(flashtest.Args{"samplePath": "data/sales.csv"}, more...))
}

func editing(d authoring.Draft, key string, edits any) flashtest.Args {
	return flashtest.Args{"draftId": d.DraftID, "expectedRevision": d.Revision, key: edits}
}

// reviewed previews a draft that must be valid, and returns the arguments that apply it.
func reviewed(agent *flashtest.Agent, d authoring.Draft) flashtest.Args {
	agent.T.Helper()
	preview := flashtest.Call[authoring.Preview](agent, "catalog_draft_preview", flashtest.Args{"draftId": d.DraftID})
	if !preview.OK {
		agent.T.Fatal(preview.Issues)
	}
	return flashtest.Args{"draftId": d.DraftID, "reviewToken": preview.ReviewToken}
}

func TestFromASampleToADashboard(t *testing.T) {
	t.Parallel()
	maker := flashtest.New(t)
	maker.Import("sales.csv", sales)
	maker.Run("query", "SELECT order_id, day, region, status, amount, refund, note FROM sales", "--output", "sales.parquet")
	for _, name := range []string{"stdio.csv", "stdio.parquet", "http.csv", "http.parquet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, path := flashtest.New(t), "data/sales"+name[strings.Index(name, "."):]
			w.Write(w.In(path), w.ReadFile(maker.Outside+path[len("data"):]))
			var agent *flashtest.Agent
			if strings.HasPrefix(name, "stdio") {
				agent = w.Stdio(flashtest.Modern, "--enable-authoring")
			} else {
				server, printed := w.Serve("--enable-authoring"), regexp.MustCompile(`Bearer token for admin: (\S+)\n`)
				expect.Eventually(t, "the token is printed", func() bool { return printed.MatchString(server.Log()) })
				agent = server.Agent(flashtest.Legacy, "/mcp", printed.FindStringSubmatch(server.Log())[1])
			}
			expect.Equal(t, flashtest.Call[authoring.SampleList](agent, "catalog_sample_profile", nil).Samples[0].SamplePath, path)
			profile := flashtest.Call[ingest.Profile](agent, "catalog_sample_profile", flashtest.Args{"samplePath": path, "limit": 2, "exampleFields": []string{"region"}})
			expect.Equal(t, []any{profile.SampleRows, profile.Fields[2].Examples, profile.Fields[6]}, []any{int64(2), []string{"East", "West"}, ingest.Field{Name: "note", SQLDataType: "VARCHAR", Nulls: 1, Distinct: 1}})

			d := create(agent, "samplePath", path, "goals", "orders by region")
			expect.Contains(t, d.GenerationPrompt, "orders by region", `"amount" DECIMAL`)
			d.Catalog.Processors.Processors[0].GroupBy = []string{"region"}
			page := &d.Catalog.Dashboards.Dashboards[0].Pages[0]
			page.Tiles = append(page.Tiles, page.Tiles[0])
			page.Tiles[1].ID, page.Tiles[1].Chart, page.Tiles[1].X = "by_region", "bar", "region"
			d = flashtest.Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "sections", flashtest.Args{"processors": d.Catalog.Processors, "dashboards": d.Catalog.Dashboards}))
			expect.Equal(t, flashtest.Call[authoring.Validation](agent, "catalog_draft_validate", flashtest.Args{"draftId": d.DraftID}).OK, true)
			preview := flashtest.Call[authoring.Preview](agent, "catalog_draft_preview", flashtest.Args{"draftId": d.DraftID})
			expect.Equal(t, preview.Changes["metrics"].Added, []string{"sample_Rows"})
			expect.Contains(t, preview.Diff, "+    retain: aggregates")
			expect.Equal(t, entries(w, ""), []string{"data"})

			apply := flashtest.Args{"draftId": d.DraftID, "reviewToken": preview.ReviewToken}
			receipt := flashtest.Call[authoring.Receipt](agent, "catalog_draft_apply", apply)
			expect.Equal(t, receipt.Applied && receipt.RequiresDataRun, true)
			agent.Refused(metric.CodeRunRequired, "metric_query", of("sample_Rows"))
			flashtest.Call[authoring.RunReport](agent, "catalog_run", flashtest.Args{"sourceId": "sample"})
			expect.Equal(t, flashtest.Call[authoring.Receipt](agent, "catalog_draft_apply", apply), receipt)
			result := ask(agent, with(of("sample_Rows"), "groupBy", []string{"region"}))
			expect.Equal(t, []string{expect.Grid(result), result.Receipt.ServedFrom, result.ConfigHash}, []string{"East|2; West|1", "rollup", receipt.ConfigHash})
			expect.Equal(t, expect.Grid(*flashtest.Call[dashboard.PageResult](agent, "dashboard_get", flashtest.Args{"dashboardId": "sample_overview"}).Tiles[1].Result), "East|2; West|1")
			holdsNo(w, "private-remark")
		})
	}
}

func TestTheHelpsExamplesValidate(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write(w.In("data/sales.csv"), sales)
	agent := w.Stdio(flashtest.Modern, "--enable-authoring")
	d := create(agent)
	for _, dictionary := range authoring.Dictionaries()[1:] {
		help := flashtest.Call[authoring.Dictionary](agent, "catalog_help", flashtest.Args{"topic": dictionary.Topic})
		d = flashtest.Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "operations", help.Examples))
		reviewed(agent, d)
	}
	flashtest.Call[authoring.Receipt](agent, "catalog_draft_apply", reviewed(agent, d))
	flashtest.Call[authoring.RunReport](agent, "catalog_run", nil)
	expect.Equal(t, expect.Grid(ask(agent, of("average_order"))), "20.000000")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Import("kept.csv", "n\n1\n", "--ontology", "shop")
	w.Import("payroll.csv", "n\n1\n", "--ontology", "closed")
	pipelines := w.In("catalog/pipelines.yaml")
	w.Write(pipelines, "# a comment\n"+w.ReadFile(pipelines))
	w.Write(w.In("data/sales.csv"), sales)
	expect.Equal(t, os.Symlink(w.Write("outside.csv", sales), w.In("data/link.csv")), nil)
	w.Write(w.In("beside.csv"), sales)
	server := w.Serve("--enable-authoring")
	connect := func() *flashtest.Agent {
		return server.Agent(flashtest.Modern, "/mcp", w.Token("admin", "--ontology", "shop", "--scope", string(engine.ScopeCatalogWrite)))
	}
	agent := connect()
	isCatalogTool := func(name string) bool { return strings.HasPrefix(name, "catalog_") }
	expect.Equal(t, slices.ContainsFunc(w.Stdio(flashtest.Modern).ToolNames(), isCatalogTool) || slices.ContainsFunc(server.Agent(flashtest.Modern, "/mcp", w.Token("admin")).ToolNames(), isCatalogTool), false)

	for _, path := range []string{"data/../beside.csv", "../outside.csv", w.In("data/sales.csv"), "data/link.csv", "data/absent.csv", "data/payroll.csv", "data/*.csv"} {
		agent.Refused(authoring.CodeSampleNotFound, "catalog_sample_profile", flashtest.Args{"samplePath": path})
		agent.Refused(authoring.CodeSampleNotFound, "catalog_draft_create", flashtest.Args{"samplePath": path})
	}
	agent.Refused(authoring.CodeSourceExists, "catalog_draft_create", flashtest.Args{"samplePath": "data/sales.csv", "sourceId": "kept"})
	agent.Refused(authoring.CodeOutsideGrant, "catalog_draft_create", flashtest.Args{"samplePath": "data/sales.csv", "ontology": "closed"})
	agent.Refused(authoring.CodeOutsideGrant, "catalog_draft_create", flashtest.Args{"samplePath": "data/sales.csv", "sourceId": "payroll", "replace": true})

	d := create(agent)
	expect.Equal(t, len(d.Catalog.Pipelines.Sources), 2)
	connect().Refused(authoring.CodeDraftNotFound, "catalog_draft_preview", flashtest.Args{"draftId": d.DraftID})
	source := func(id, files string, transforms ...flashtest.Args) []flashtest.Args {
		return []flashtest.Args{{"op": "set", "kind": "sources", "value": flashtest.Args{"id": id, "ontology": "shop", "reader": flashtest.Args{"kind": "csv", "files": files}, "transforms": transforms}}}
	}
	for _, id := range []string{"sample", "kept", "new"} {
		agent.Refused(authoring.CodeReaderBound, "catalog_draft_update", editing(d, "operations", source(id, "data/payroll.csv")))
	}
	stale, first := reviewed(agent, d), d
	d = flashtest.Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "operations", source("sample", "data/sales.csv", flashtest.Args{"kind": "cast", "column": "note", "type": "INT"})))
	agent.Refused(authoring.CodeStaleRevision, "catalog_draft_update", editing(first, "operations", source("sample", "data/sales.csv")))
	agent.Refused(authoring.CodeReviewRequired, "catalog_draft_apply", stale)
	invalid, _ := agent.Try("catalog_draft_preview", flashtest.Args{"draftId": d.DraftID})
	expect.Contains(t, invalid, `"ok":false`, "line 2")
	expect.Equal(t, strings.Contains(invalid, "private-remark") || strings.Contains(invalid, "reviewToken") || strings.Contains(invalid, "payroll"), false)

	d = create(agent)
	apply := reviewed(agent, d)
	w.Write(w.In("data/sales.csv"), sales+"4,2025-03-01,East,done,1.00,,\n")
	agent.Refused(authoring.CodeSampleChanged, "catalog_draft_apply", apply)

	d = create(agent)
	d = flashtest.Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "operations", []flashtest.Args{{"op": "remove", "kind": "sources", "id": "kept"}}))
	agent.Refused(authoring.CodeRemovals, "catalog_draft_apply", reviewed(agent, d))

	var outcomes [2]string
	var applying sync.WaitGroup
	for i, args := range []flashtest.Args{with(reviewed(agent, d), "confirmRemovals", true), reviewed(agent, create(agent, "sourceId", "other"))} {
		applying.Go(func() { outcomes[i], _ = agent.Try("catalog_draft_apply", args) })
	}
	applying.Wait()
	expect.Contains(t, outcomes[0]+outcomes[1], `"applied":true`, string(engine.CodeCatalogChanged))
	expect.Contains(t, w.ReadFile(pipelines), "# a comment\n", "id: payroll")

	// Of the four drafts, the applied one is gone.
	for range authoring.MaxDrafts - 3 {
		d = create(agent, "sourceId", "more")
	}
	agent.Refused(authoring.CodeDraftLimit, "catalog_draft_create", flashtest.Args{"samplePath": "data/sales.csv", "sourceId": "more"})
	flashtest.Call[authoring.Discarded](agent, "catalog_draft_discard", flashtest.Args{"draftId": d.DraftID})
	create(agent, "sourceId", "more")
}
