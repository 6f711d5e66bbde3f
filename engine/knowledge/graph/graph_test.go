package graph_test

import (
	"slices"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

const figures = "# Figures\n\nTurnover leaves out refunds.\n\n"

// shop has two linked tables, a metric, and a document whose first passage calls a column by its synonym.
func shop(t *testing.T) *enginetest.Workspace {
	w := enginetest.Open(t)
	w.Write(w.In("data/sales.csv"), "client,amount\n1,5\n")
	w.Write(w.In("data/people.csv"), "id,town\n1,Rome\n")
	w.Write(w.In("data/docs/policy.md"), figures+"# Freight\n\nThe buyer pays freight on refunds.\n")
	w.Declare(map[string]string{
		"ontologies": `ontologies:
  - id: default
    links: [{from: sales.client, to: people.id, cardinality: many_to_one}]
    knowledge_bases: [{id: docs, files: data/docs/**}]`,
		"pipelines": `sources:
  - {id: sales, reader: {kind: csv, files: data/sales.csv}, columns: {amount: {synonyms: [turnover]}}}
  - {id: people, reader: {kind: csv, files: data/people.csv}}`,
		"processors": "processors: [{id: p, source: sales, group_by: [client], states: {n: {type: count}}}]",
		"metrics":    "metrics: [{id: orders, processor: p, expression: n}]",
	})
	return w
}

func search(w *enginetest.Workspace, caller engine.Caller, query string) graph.Result {
	return expect.Must(w.Graph.Search(w.T.Context(), caller, enginetest.Only, graph.SearchRequest{Query: query}))
}

func node(w *enginetest.Workspace, query string) graph.Node {
	return search(w, w.Admin, query).Nodes[0]
}

func neighbors(w *enginetest.Workspace, caller engine.Caller, req graph.NeighborsRequest) (graph.Result, error) {
	return w.Graph.Neighbors(w.T.Context(), caller, enginetest.Only, req)
}

func gather(w *enginetest.Workspace, req graph.GatherRequest) (graph.Gathered, error) {
	return w.Graph.Gather(w.T.Context(), w.Admin, enginetest.Only, req)
}

func names(result graph.Result) []string {
	return engine.Map(result.Nodes, func(n graph.Node) string { return n.Kind + " " + n.Name })
}

func TestANameRanksAboveADocumentThatHasIt(t *testing.T) {
	w := shop(t)
	expect.Equal(t, names(search(w, w.Admin, "turnover")), []string{"column amount", "document policy"})
}

func TestNeighbors(t *testing.T) {
	w := shop(t)
	for query, want := range map[string][]string{
		"turnover": {"table sales", "document policy"},
		"people":   {"column id", "column town", "table sales"},
		"orders":   {"table sales", "column client"},
		"freight":  {"column amount"},
	} {
		t.Run(query, func(t *testing.T) {
			near := expect.Must(neighbors(w, w.Admin, graph.NeighborsRequest{NodeID: node(w, query).ID}))
			expect.Equal(t, names(near), want)
			expect.Equal(t, len(near.Edges), len(want))
		})
	}
}

func TestATableOrAMetricIsFoundByItsName(t *testing.T) {
	w := shop(t)
	for name, want := range map[string]string{"People": graph.KindTable, "orders": graph.KindMetric} {
		expect.Equal(t, expect.Must(neighbors(w, w.Admin, graph.NeighborsRequest{NodeID: name})).Node.Kind, want)
	}
}

func TestALimitCutsNodesWithTheirEdges(t *testing.T) {
	w := shop(t)
	near := expect.Must(neighbors(w, w.Admin, graph.NeighborsRequest{NodeID: node(w, "people").ID, Limit: 2}))
	expect.Equal(t, []int{len(near.Nodes), len(near.Edges)}, []int{2, 2})
	expect.Equal(t, near.Truncated, true)
}

func TestWhatTheCallerMayNotSeeIsNoNode(t *testing.T) {
	w := shop(t)
	reader := w.AddUser("ann", store.RoleReader, access.Permission{Table: "people"})
	expect.Equal(t, len(search(w, reader, "turnover").Nodes), 0)
	for _, hidden := range []string{node(w, "turnover").ID, node(w, "freight").ID, "document:x", "sales", "orders"} {
		expect.Refused(t, graph.CodeNodeNotFound,
			expect.Failure(neighbors(w, reader, graph.NeighborsRequest{NodeID: hidden})))
	}

	withoutKnowledge := w.As(access.AdminName, engine.ScopeGraph)
	expect.Equal(t, names(search(w, withoutKnowledge, "turnover")), []string{"column amount"})
}

func TestALocatorLimitsThePassagesToThoseThatMentionItsNode(t *testing.T) {
	w := shop(t)
	located := []graph.RouteLocator{node(w, "turnover").RouteLocator}
	gathered := expect.Must(gather(w, graph.GatherRequest{Question: "freight", RouteLocators: located}))
	expect.Equal(t, len(gathered.Passages), 1)
	expect.Equal(t, gathered.Passages[0].Content, figures)
}

func TestALocatorThatIsAlteredOrOutdatedIsRefused(t *testing.T) {
	w := shop(t)
	follow := func(locators ...graph.RouteLocator) error {
		return expect.Failure(gather(w, graph.GatherRequest{Question: "freight", RouteLocators: locators}))
	}
	locator := node(w, "turnover").RouteLocator
	altered := locator
	altered.NodeID = node(w, "freight").ID
	expect.Refused(t, knowledge.CodeEvidenceInvalid, follow(altered))
	expect.Refused(t, engine.CodeInvalidArgument, follow(slices.Repeat([]graph.RouteLocator{locator}, 21)...))

	w.Write(w.In("data/sales.csv"), "client,amount\n1,50\n")
	w.Run()
	expect.Refused(t, knowledge.CodeEvidenceStale, follow(locator))
}

func TestAPassagePastTheBudgetIsLeftOutWhole(t *testing.T) {
	w := shop(t)
	req := graph.GatherRequest{Question: "turnover refunds", TopK: 1, MaxChars: len(figures)}
	fits := expect.Must(gather(w, req))
	expect.Equal(t, fits.Passages[0].Content, figures)
	expect.Equal(t, fits.Complete && fits.HasMore, true)

	req.MaxChars--
	tight := expect.Must(gather(w, req))
	expect.Equal(t, len(tight.Passages), 0)
	expect.Equal(t, tight.Omissions[0].EvidenceID, fits.Passages[0].EvidenceID)
	expect.Equal(t, tight.Complete, false)
}
