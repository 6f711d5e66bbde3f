package knowledge

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func search(a *mcptest.Agent, query string) []knowledge.Hit {
	a.T.Helper()
	return mcptest.Call[knowledge.SearchResult](a, "dfc_knowledge_search", mcptest.Args{"query": query}).Hits
}

func TestAnAgentFindsReadsAndCitesAPassage(t *testing.T) {
	t.Parallel()
	w := flashtest.Sample(t, "zh")
	agent := w.Stdio(mcptest.Modern)
	hit := search(agent, "销售金额是否排除退货")[0]
	expect.Equal(t, hit.Heading, "退货政策 > 退货统计口径")
	read := func(action string) knowledge.Detail {
		args := mcptest.Args{"action": action, "evidenceId": hit.EvidenceID}
		return mcptest.Call[knowledge.Detail](agent, "dfc_knowledge_detail", args)
	}
	passage := read("chunk")
	policy := w.ReadFile(w.In("data/policies/退货政策.md"))
	expect.Equal(t, passage.Content, policy[passage.Source.Start:passage.Source.End])
	expect.Equal(t, passage.CitationEligible, true)
	expect.Equal(t, read("page_context").CitationEligible, false)
	expect.Equal(t, read("document").Content, policy)

	inGraph := func(args mcptest.Args) []graph.Node {
		return mcptest.Call[graph.Result](agent, "dfc_ontology_graph", args).Nodes
	}
	column := inGraph(mcptest.Args{"action": "search", "query": "销售金额"})[0]
	near := inGraph(mcptest.Args{"action": "neighbors", "nodeId": column.ID})
	expect.Equal(t, engine.Map(near, func(n graph.Node) string { return n.Name }), []string{"电商销售数据", "退货政策"})
	located := mcptest.Args{"question": "运费", "routeLocators": []any{column.RouteLocator}}
	gathered := mcptest.Call[graph.Gathered](agent, "dfc_ontology_query", located)
	expect.Equal(t, gathered.Passages[0].Content, passage.Content)
}

func TestAFolderOfDocumentsFromImportToRemoval(t *testing.T) {
	t.Parallel()
	w := flashtest.New(t)
	w.Write("in/freight.md", "# Freight\n\n| Lane | Fee |\n|-|-|\n| a | 0.10 |\n| b | 1,000.25 |\n")
	w.Write("in/bad.docx", "not a zip")
	expect.Contains(t, w.Refused(engine.CodeFileUnreadable, "import", "in").Message, "bad.docx is broken")

	agent := w.Stdio(mcptest.Modern)
	gathered := mcptest.Call[graph.Gathered](agent, "dfc_ontology_query", mcptest.Args{"question": "freight"})
	offered := gathered.Tables[0].Computation
	computation := mcptest.Args{"structuredPlan": mcptest.Args{
		"documentId":              offered.DocumentID,
		"executionContractSha256": offered.ExecutionContractSHA256,
		"filters":                 []mcptest.Args{{"column": "Fee", "op": "gt", "value": 0.1}},
		"aggregates":              []mcptest.Args{{"op": "sum", "column": "Fee"}},
	}}
	expect.Equal(t, expect.Grid(mcptest.Call[engine.TableResult](agent, "dfc_ontology_query", computation)),
		"1000.25")

	expect.Contains(t, w.Import("other/freight.txt", "Nothing.", "--replace"), "version 2")
	agent.Refused(knowledge.CodeEvidenceStale, "dfc_ontology_query", computation)
	w.Run("remove", "freight")
	expect.Equal(t, len(search(agent, "nothing")), 0)
}
