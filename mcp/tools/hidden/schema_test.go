package hidden

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/store/catalog"
)

// The user reads the East's tickets, but not their key, region or writer. In later rounds there is
// a hidden table, document, knowledge base and ontology, each called vault, which the probes ask for by name.
func init() {
	join(area{
		write: writeTickets, probes: schemaProbes,
		permit: func(w *enginetest.Workspace) {
			w.Allow(user, access.Permission{
				Ontology: ontology, Table: "tickets", Columns: []string{"topic", "state"}, Rows: "region = 'East'",
			})
		},
		// A type is inferred from the whole table.
		volatile: []string{"type", "proposalId", "workspaceId", "preparationDigest", "contextHash", "idempotencyKey"},
	})
	// So is a guess: the hidden rows of orders disprove its key.
	join(area{
		write:  func(*enginetest.Workspace, int, *rand.Rand, *rand.Rand) {},
		permit: func(*enginetest.Workspace) {},
		probes: func(*mcptest.Agent, *rand.Rand) []probe {
			return []probe{{tool: "dfc_table", args: mcptest.Args{"action": "schema"}, want: `"rows":12`}}
		},
		volatile: append([]string{"type"}, guessedKeys...),
	})
}

var guessedKeys = []string{"key", "guessed"}

func writeTickets(w *enginetest.Workspace, round int, shown, hidden *rand.Rand) {
	tickets := []string{"topic,state,region,writer," + secret + "_id"}
	for range 12 {
		tickets = append(tickets, fmt.Sprintf("%s,%s,East,%s,%d",
			pick(shown, "billing", "delivery"), pick(shown, "new", "solved"), secret, len(tickets)))
		// Hidden rows make topic a large category, and give state another value.
		for range min(round, 1) * (3 + hidden.IntN(3)) {
			tickets = append(tickets,
				fmt.Sprintf("%s%d,%[1]s,West,%[1]s,%[3]d", secret, hidden.IntN(9999), len(tickets)))
		}
	}
	importInto(w, "", w.Write("tickets.csv", strings.Join(tickets, "\n")))
	filter := catalog.NamedFilter{ID: "unsolved", Source: "tickets", Expression: "state = 'new'"}
	if round > 0 {
		filter = catalog.NamedFilter{ID: fmt.Sprint("vault", round), Source: "tickets", Expression: "writer > ''"}
	}
	expect.Must(w.Ingest.Amend(func(c *catalog.Catalog) {
		c.Ontology(ontology).Filters = append(c.Ontology(ontology).Filters, filter)
	}))
	if round != 1 {
		return
	}
	importInto(w, "", w.Write("vault.csv", "topic,combination\nbilling,"+secret+"\ndelivery,"+secret+"\n"))
	importInto(w, "vault", w.Write("vault.md", secret))
	request := load.ImportRequest{}
	request.Ontology, request.Paths = "vault", []string{w.Write("other/tickets.csv", "topic\n"+secret+"\n")}
	expect.Must(w.Load.Import(w.T.Context(), request, engine.Silent))
}

func schemaProbes(*mcptest.Agent, *rand.Rand) []probe {
	const table, graph = "dfc_table", "dfc_ontology_graph"
	searching := func(search, want string) probe {
		return probe{tool: table, args: mcptest.Args{"action": "schema", "search": search}, want: want}
	}
	sources := func(name string) mcptest.Args {
		return mcptest.Args{"action": "model_create", "data": mcptest.Args{"tableIds": []string{name}}}
	}
	probes := []probe{
		searching("tickets", `"values":["billing","delivery"]`),
		searching("state", `"values":["new","solved"]`),
		searching("vault combination writer", "Nothing matches"),
		searching("unsolved", `"filters":[{"expression":"state = 'new'"`),
		searching("billed", `"views":[`),
		{tool: table, args: mcptest.Args{"action": "detail", "id": "billed"}, want: "gross"},
		{tool: table, args: mcptest.Args{"action": "detail", "id": "billed0"}, want: "TABLE_NOT_FOUND"},
		searching("payroll salary margin", "Nothing matches"),
		{tool: table, args: mcptest.Args{"action": "detail", "id": "tickets"}, want: `"role":"dimension"`},
		{tool: "dfc_search", args: sources("tickets"), want: "sourceToken"},
	}
	for _, name := range []string{"vault", "vaul"} {
		probes = append(probes, []probe{
			{tool: table, args: mcptest.Args{"action": "schema", "ontologyId": name}, want: "ONTOLOGY_NOT_FOUND"},
			{tool: table, args: mcptest.Args{"action": "detail", "id": name}, want: "TABLE_NOT_FOUND"},
			{tool: "dfc_search", args: sources(name), want: "TABLE_NOT_FOUND"},
			{tool: "dfc_ontology_table_schema", args: mcptest.Args{"sourceAssetRef": name}, want: "TABLE_NOT_FOUND"},
			{tool: graph, args: mcptest.Args{"action": "neighbors", "nodeId": "table:" + name}, want: "NOT_FOUND"},
			{tool: graph, args: mcptest.Args{"action": "neighbors", "nodeId": "document:" + name}, want: "NOT_FOUND"},
			{tool: graph, args: mcptest.Args{"action": "neighbors", "nodeId": name}, want: "NOT_FOUND"},
			{tool: "dfc_knowledge_detail",
				args: mcptest.Args{"action": "document", "documentId": name}, want: "DOCUMENT_NOT_FOUND"},
			{tool: "dfc_knowledge_search",
				args: mcptest.Args{"query": "salary", "knowledgeIds": []string{name}}, want: "BASE_NOT_FOUND"},
			{tool: "dfc_artifact_context", want: "ARTIFACT_NOT_FOUND",
				args: mcptest.Args{"artifactType": "VIEW_SPEC", "instruction": "draft", "artifactId": name}},
			{tool: "dfc_artifact_submit", want: "VALIDATION_UNSATISFIED", run: func(agent *mcptest.Agent) string {
				return submitArtifact(agent, "ONTOLOGY_MODEL", engine.NewID("key"),
					`{"name": "mine", "objects": [{"name": "V", "sourceAssetRef": "`+name+`", "key": ["topic"],
						"properties": [{"name": "topic", "sourceField": "topic"}]}]}`)
			}},
		}...)
	}
	return probes
}
