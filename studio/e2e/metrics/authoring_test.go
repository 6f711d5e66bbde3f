package metrics

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/authoring"
	"github.com/otflash/flash/engine/ingest"
	"github.com/otflash/flash/engine/metric"
	. "github.com/otflash/flash/studio/flashtest"
)

const sales = "order_id,day,region,status,amount,refund,note\n1,2025-01-05,East,done,10.00,,private-remark\n2,2025-01-06,West,returned,30.00,30.00,\n3,2025-02-01,East,done,20.00,,\n"

func entries(w *Workspace, folder string) []string {
	found, _ := os.ReadDir(w.In(folder))
	return engine.Map(found, os.DirEntry.Name)
}

func create(agent *Agent, more ...any) authoring.Draft {
	agent.T.Helper()
	return Call[authoring.Draft](agent, "catalog_draft_create", with(Args{"samplePath": "data/sales.csv"}, more...))
}

func editing(d authoring.Draft, key string, edits any) Args {
	return Args{"draftId": d.DraftID, "expectedRevision": d.Revision, key: edits}
}

// reviewed previews a draft that must be valid, and returns the arguments that apply it.
func reviewed(agent *Agent, d authoring.Draft) Args {
	agent.T.Helper()
	preview := Call[authoring.Preview](agent, "catalog_draft_preview", Args{"draftId": d.DraftID})
	if !preview.OK {
		agent.T.Fatal(preview.Issues)
	}
	return Args{"draftId": d.DraftID, "reviewToken": preview.ReviewToken}
}

func TestFromASampleToADashboard(t *testing.T) {
	t.Parallel()
	maker := New(t)
	maker.Import("sales.csv", sales)
	maker.Run("query", "SELECT order_id, day, region, status, amount, refund, note FROM sales", "--output", "sales.parquet")
	for _, name := range []string{"stdio.csv", "stdio.parquet", "http.csv", "http.parquet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, path := New(t), "data/sales"+name[strings.Index(name, "."):]
			w.Write(w.In(path), w.ReadFile(maker.Outside+path[len("data"):]))
			var agent *Agent
			if strings.HasPrefix(name, "stdio") {
				agent = w.Stdio(Modern, "--enable-authoring")
			} else {
				server, printed := w.Serve("--enable-authoring"), regexp.MustCompile(`Bearer token for admin: (\S+)\n`)
				Eventually(t, "the token is printed", func() bool { return printed.MatchString(server.Log()) })
				agent = server.Agent(Legacy, "/mcp", printed.FindStringSubmatch(server.Log())[1])
			}
			Equal(t, Call[authoring.SampleList](agent, "catalog_sample_profile", nil).Samples[0].SamplePath, path)
			profile := Call[ingest.Profile](agent, "catalog_sample_profile", Args{"samplePath": path, "limit": 2, "exampleFields": []string{"region"}})
			Equal(t, []any{profile.SampleRows, profile.Fields[2].Examples, profile.Fields[6]}, []any{int64(2), []string{"East", "West"}, ingest.Field{Name: "note", SQLDataType: "VARCHAR", Nulls: 1, Distinct: 1}})

			d := create(agent, "samplePath", path, "goals", "orders by region")
			Contains(t, d.GenerationPrompt, "orders by region", `"amount" DECIMAL`)
			d.Catalog.Processors.Processors[0].GroupBy = []string{"region"}
			page := &d.Catalog.Dashboards.Dashboards[0].Pages[0]
			page.Tiles = append(page.Tiles, page.Tiles[0])
			page.Tiles[1].ID, page.Tiles[1].Chart, page.Tiles[1].X = "by_region", "bar", "region"
			d = Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "sections", Args{"processors": d.Catalog.Processors, "dashboards": d.Catalog.Dashboards}))
			Equal(t, Call[authoring.Validation](agent, "catalog_draft_validate", Args{"draftId": d.DraftID}).OK, true)
			preview := Call[authoring.Preview](agent, "catalog_draft_preview", Args{"draftId": d.DraftID})
			Equal(t, preview.Changes["metrics"].Added, []string{"sample_Rows"})
			Contains(t, preview.Diff, "+    retain: aggregates")
			Equal(t, entries(w, ""), []string{"data"})

			apply := Args{"draftId": d.DraftID, "reviewToken": preview.ReviewToken}
			receipt := Call[authoring.Receipt](agent, "catalog_draft_apply", apply)
			Equal(t, receipt.Applied && receipt.RequiresDataRun, true)
			agent.Refused(metric.CodeRunRequired, "metric_query", of("sample_Rows"))
			Call[authoring.RunReport](agent, "catalog_run", Args{"sourceId": "sample"})
			Equal(t, Call[authoring.Receipt](agent, "catalog_draft_apply", apply), receipt)
			result := ask(agent, with(of("sample_Rows"), "groupBy", []string{"region"}))
			Equal(t, []string{Grid(result), result.Receipt.ServedFrom, result.ConfigHash}, []string{"East|2; West|1", "rollup", receipt.ConfigHash})
			Equal(t, Grid(*Call[metric.PageResult](agent, "dashboard_get", Args{"dashboardId": "sample_overview"}).Tiles[1].Result), "East|2; West|1")
			holdsNo(w, "private-remark")
		})
	}
}

func TestTheHelpsExamplesValidate(t *testing.T) {
	t.Parallel()
	w := New(t)
	w.Write(w.In("data/sales.csv"), sales)
	agent := w.Stdio(Modern, "--enable-authoring")
	d := create(agent)
	for _, dictionary := range authoring.Dictionaries()[1:] {
		help := Call[authoring.Dictionary](agent, "catalog_help", Args{"topic": dictionary.Topic})
		d = Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "operations", help.Examples))
		reviewed(agent, d)
	}
	Call[authoring.Receipt](agent, "catalog_draft_apply", reviewed(agent, d))
	Call[authoring.RunReport](agent, "catalog_run", nil)
	Equal(t, Grid(ask(agent, of("average_order"))), "20.000000")
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	w := New(t)
	w.Import("kept.csv", "n\n1\n", "--ontology", "shop")
	w.Import("payroll.csv", "n\n1\n", "--ontology", "closed")
	pipelines := w.In("catalog/pipelines.yaml")
	w.Write(pipelines, "# a comment\n"+w.ReadFile(pipelines))
	w.Write(w.In("data/sales.csv"), sales)
	Equal(t, os.Symlink(w.Write("outside.csv", sales), w.In("data/link.csv")), nil)
	w.Write(w.In("beside.csv"), sales)
	server := w.Serve("--enable-authoring")
	connect := func() *Agent {
		return server.Agent(Modern, "/mcp", w.Token("admin", "--ontology", "shop", "--scope", string(engine.ScopeCatalogWrite)))
	}
	agent := connect()
	isCatalogTool := func(name string) bool { return strings.HasPrefix(name, "catalog_") }
	Equal(t, slices.ContainsFunc(w.Stdio(Modern).ToolNames(), isCatalogTool) || slices.ContainsFunc(server.Agent(Modern, "/mcp", w.Token("admin")).ToolNames(), isCatalogTool), false)

	for _, path := range []string{"data/../beside.csv", "../outside.csv", w.In("data/sales.csv"), "data/link.csv", "data/absent.csv", "data/payroll.csv", "data/*.csv"} {
		agent.Refused(authoring.CodeSampleNotFound, "catalog_sample_profile", Args{"samplePath": path})
		agent.Refused(authoring.CodeSampleNotFound, "catalog_draft_create", Args{"samplePath": path})
	}
	agent.Refused(authoring.CodeSourceExists, "catalog_draft_create", Args{"samplePath": "data/sales.csv", "sourceId": "kept"})
	agent.Refused(authoring.CodeOutsideGrant, "catalog_draft_create", Args{"samplePath": "data/sales.csv", "ontology": "closed"})
	agent.Refused(authoring.CodeOutsideGrant, "catalog_draft_create", Args{"samplePath": "data/sales.csv", "sourceId": "payroll", "replace": true})

	d := create(agent)
	Equal(t, len(d.Catalog.Pipelines.Sources), 2)
	connect().Refused(authoring.CodeDraftNotFound, "catalog_draft_preview", Args{"draftId": d.DraftID})
	source := func(id, files string, transforms ...Args) []Args {
		return []Args{{"op": "set", "kind": "sources", "value": Args{"id": id, "ontology": "shop", "reader": Args{"kind": "csv", "files": files}, "transforms": transforms}}}
	}
	for _, id := range []string{"sample", "kept", "new"} {
		agent.Refused(authoring.CodeReaderBound, "catalog_draft_update", editing(d, "operations", source(id, "data/payroll.csv")))
	}
	stale, first := reviewed(agent, d), d
	d = Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "operations", source("sample", "data/sales.csv", Args{"kind": "cast", "column": "note", "type": "INT"})))
	agent.Refused(authoring.CodeStaleRevision, "catalog_draft_update", editing(first, "operations", source("sample", "data/sales.csv")))
	agent.Refused(authoring.CodeReviewRequired, "catalog_draft_apply", stale)
	invalid, _ := agent.Try("catalog_draft_preview", Args{"draftId": d.DraftID})
	Contains(t, invalid, `"ok":false`, "line 2")
	Equal(t, strings.Contains(invalid, "private-remark") || strings.Contains(invalid, "reviewToken") || strings.Contains(invalid, "payroll"), false)

	d = create(agent)
	apply := reviewed(agent, d)
	w.Write(w.In("data/sales.csv"), sales+"4,2025-03-01,East,done,1.00,,\n")
	agent.Refused(authoring.CodeSampleChanged, "catalog_draft_apply", apply)

	d = create(agent)
	d = Call[authoring.Draft](agent, "catalog_draft_update", editing(d, "operations", []Args{{"op": "remove", "kind": "sources", "id": "kept"}}))
	agent.Refused(authoring.CodeRemovals, "catalog_draft_apply", reviewed(agent, d))

	var outcomes [2]string
	var applying sync.WaitGroup
	for i, args := range []Args{with(reviewed(agent, d), "confirmRemovals", true), reviewed(agent, create(agent, "sourceId", "other"))} {
		applying.Go(func() { outcomes[i], _ = agent.Try("catalog_draft_apply", args) })
	}
	applying.Wait()
	Contains(t, outcomes[0]+outcomes[1], `"applied":true`, string(engine.CodeCatalogChanged))
	Contains(t, w.ReadFile(pipelines), "# a comment\n", "id: payroll")

	// Of the four drafts, the applied one is gone.
	for range authoring.MaxDrafts - 3 {
		d = create(agent, "sourceId", "more")
	}
	agent.Refused(authoring.CodeDraftLimit, "catalog_draft_create", Args{"samplePath": "data/sales.csv", "sourceId": "more"})
	Call[authoring.Discarded](agent, "catalog_draft_discard", Args{"draftId": d.DraftID})
	create(agent, "sourceId", "more")
}
