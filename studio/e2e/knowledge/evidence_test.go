package knowledge

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/doctable"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func search(a *flashtest.Agent, query string) []knowledge.Hit {
	a.T.Helper()
	return flashtest.Call[knowledge.SearchResult](a, "dfc_knowledge_search", flashtest.Args{"query": query}).Hits
}

func chunkOf(hit knowledge.Hit) flashtest.Args {
	return flashtest.Args{"action": "chunk", "evidenceId": hit.EvidenceID}
}

func TestFindReadAndCite(t *testing.T) {
	w := flashtest.Sample(t, "zh")
	agent := w.Stdio(flashtest.Modern)
	hit := search(agent, "销售金额是否排除退货")[0]
	expect.Equal(t, hit.Heading, "退货政策 > 退货统计口径")
	detail := flashtest.Call[knowledge.Detail](agent, "dfc_knowledge_detail", chunkOf(hit))
	policy := w.ReadFile(w.In("data/policies/退货政策.md"))
	expect.Equal(t, detail.Content, policy[detail.Source.Start:detail.Source.End])
	expect.Equal(t, detail.ContentSHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(detail.Content))))
	around := flashtest.Call[knowledge.Detail](agent, "dfc_knowledge_detail", flashtest.Args{"action": "page_context", "evidenceId": hit.EvidenceID})
	expect.Equal(t, []bool{hit.CitationEligible, around.CitationEligible, detail.CitationEligible}, []bool{false, false, true})
	w.Stdio(flashtest.Legacy, "--client", "other").Refused(knowledge.CodeEvidenceInvalid, "dfc_knowledge_detail", chunkOf(hit))

	column := flashtest.Call[graph.Result](agent, "dfc_ontology_graph", flashtest.Args{"action": "search", "query": "营业额"}).Nodes[0]
	near := flashtest.Call[graph.Result](agent, "dfc_ontology_graph", flashtest.Args{"action": "neighbors", "nodeId": column.ID})
	expect.Equal(t, engine.Map(near.Nodes, func(n graph.Node) string { return n.Name }), []string{"电商销售数据", "退货政策"})
	located := flashtest.Args{"question": "运费", "routeLocators": []any{column.RouteLocator}}
	expect.Equal(t, flashtest.Call[graph.Gathered](agent, "dfc_ontology_query", located).Passages[0].Content, detail.Content)
	tight := flashtest.Call[graph.Gathered](agent, "dfc_ontology_query", flashtest.Args{"question": "退货统计口径", "maxChars": 10, "topK": 1})
	expect.Equal(t, []any{len(tight.Passages), tight.Omissions[0].EvidenceID, tight.Complete}, []any{0, hit.EvidenceID, false})
	column.RouteLocator.NodeID = near.Nodes[1].ID
	agent.Refused(knowledge.CodeEvidenceInvalid, "dfc_ontology_query", flashtest.Args{"question": "运费", "routeLocators": []any{column.RouteLocator}})

	w.Write(w.In("data/policies/退货政策.md"), policy+"\n补充说明。\n")
	w.Run("run")
	agent.Refused(knowledge.CodeEvidenceStale, "dfc_knowledge_detail", chunkOf(hit))
	before := search(agent, "退货")
	if err := os.RemoveAll(w.In("state/index")); err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, search(agent, "退货"), before)

	catalog := w.In("catalog/ontologies.yaml")
	w.Write(catalog, strings.Replace(w.ReadFile(catalog), "enabled: true", "enabled: false", 1))
	w.Run("run")
	expect.Equal(t, len(search(agent, "退货")), 0)
	agent.Refused(knowledge.CodeDocumentNotFound, "dfc_knowledge_detail", chunkOf(before[0]))
}

func TestAFolderOfDocuments(t *testing.T) {
	w := flashtest.New(t)
	long := "# Freight\n\n| Lane | Fee | Note |\n|-|-|-|\n" + strings.Repeat("| a | 0.10 | n/a |\n| b | 1,000.25 | 3 |\n", 1000) + "| Total | 1,000,350.00 | |\n"
	for name, content := range map[string]string{
		"flows/back.txt": "验证用户身份后运行File-back流程", "tax.HTML": "<h1>票据</h1><p>增值税发票<script>zebra</script>", "freight.md": long,
		"haus.md": "Die Kinder spielen mit den Hunden in der Stadt.", "bad.docx": "not a zip", "t.csv": "a\n1\n",
	} {
		w.Write("in/"+name, content)
	}
	expect.Contains(t, w.Refused("FILE_UNREADABLE", "import", "in").Message, "bad.docx is broken")
	agent := w.Stdio(flashtest.Modern)
	expect.Equal(t, expect.Grid(agent.Query("SELECT a FROM t")), "1")
	for query, name := range map[string]string{"用户身份": "flows/back", "用户": "flows/back", "File-back": "flows/back", "税": "tax", `title:"(发票]`: "tax", "Hund": "haus"} {
		expect.Equal(t, search(agent, query)[0].DocumentName, name)
	}
	expect.Equal(t, len(search(agent, "zebra")), 0)

	gathered := flashtest.Call[graph.Gathered](agent, "dfc_ontology_query", flashtest.Args{"question": "freight", "topK": 1})
	offered := gathered.Tables[0].Computation
	plan := func(steps flashtest.Args) flashtest.Args {
		maps.Copy(steps, flashtest.Args{"documentId": offered.DocumentID, "tableIndex": offered.TableIndex, "executionContractSha256": offered.ExecutionContractSHA256})
		return flashtest.Args{"structuredPlan": steps}
	}
	for want, steps := range map[string]flashtest.Args{
		"1000350.00|500.175000":  {"aggregates": []flashtest.Args{{"op": "sum", "column": "fee"}, {"op": "avg", "column": "Fee"}}},
		"b|1000250.00; a|100.00": {"groupBy": []string{"Lane"}, "aggregates": []flashtest.Args{{"op": "sum", "column": "Fee", "as": "s"}}, "orderBy": []flashtest.Args{{"column": "s", "descending": true}}},
		"1000":                   {"filters": []flashtest.Args{{"column": "Fee", "op": "gt", "value": 0.1}}, "aggregates": []flashtest.Args{{"op": "count"}}},
	} {
		expect.Equal(t, expect.Grid(flashtest.Call[engine.TableResult](agent, "dfc_ontology_query", plan(steps))), want)
	}
	expect.Contains(t, agent.Refused(doctable.CodeInvalid, "dfc_ontology_query", plan(flashtest.Args{"aggregates": []flashtest.Args{{"op": "sum", "column": "Note"}}})).Message, "n/a")

	whole := ""
	for page, more := 1, true; more; page++ {
		part := flashtest.Call[knowledge.Detail](agent, "dfc_knowledge_detail", flashtest.Args{"action": "document", "documentId": offered.DocumentID, "page": page})
		expect.Equal(t, part.CitationEligible, false)
		whole, more = whole+part.Content, part.HasMore
	}
	expect.Equal(t, whole, long)

	w.Refused("NAME_TAKEN", "import", w.Write("other/freight.txt", "Nothing."))
	expect.Contains(t, w.Run("import", "other", "--replace"), "version 2")
	agent.Refused(knowledge.CodeEvidenceStale, "dfc_ontology_query", plan(flashtest.Args{}))
	w.Run("remove", "tax")
	w.Run("run")
	expect.Equal(t, len(search(agent, "税")), 0)
	expect.Contains(t, w.ReadFile(w.In("data/documents/tax.HTML")), "增值税")
}
