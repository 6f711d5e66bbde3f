package hidden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// Over the tables' area, an admin publishes a model and a panel that the user sees part of, and ever more that they do not see.
func init() {
	join(area{
		write: publishArtifacts, probes: artifactProbes, permit: func(*flashtest.Workspace) {},
		volatile: []string{"proof", "configHash", "contextHash", "proposalId", "workspaceId", "preparationDigest", "idempotencyKey"},
	})
}

func submitArtifact(agent *flashtest.Agent, kind, key, candidate string) string {
	brief := flashtest.Args{"artifactType": kind, "instruction": "draft"}
	brief["contextHash"] = flashtest.Call[flashtest.Args](agent, "dfc_artifact_context", brief)["contextHash"]
	brief["candidate"], brief["clientRequestId"] = json.RawMessage(candidate), key
	text, _ := agent.Try("dfc_artifact_submit", brief)
	return text
}

func tableIDs(agent *flashtest.Agent) map[string]string {
	ids := map[string]string{}
	for _, table := range flashtest.Call[map[string]engine.List[engine.Resource]](agent, "dfc_ontology_resources", nil)["tables"].Items {
		ids[table.Name] = table.ID.String()
	}
	return ids
}

const ordersModel = `{"name": %q, "objects": [{"name": "Sale", "sourceAssetRef": "table:%s", "key": ["id"], "properties": [{"name": "id", "sourceField": "id"},
	{"name": "item", "sourceField": "product"}, {"name": "pieces", "sourceField": "units"}, {"name": "zq~area", "sourceField": "region"}]}],
	"measures": [{"name": "sold", "object": "Sale", "aggregate": "sum", "property": "pieces"},
	{"name": "zq~eastern", "object": "Sale", "aggregate": "count", "filters": [{"property": "zq~area", "value": "East"}]}]}`

func publishArtifacts(w *flashtest.Workspace, round int, _, _ *rand.Rand) {
	token := w.Token("admin", "--ontology", ontology, "--scope", strings.Join(engine.ScopeNames(engine.ScopesOf("author", engine.EndpointOntology)), ","))
	admin := server.Agent(flashtest.Modern, "/mcp", token)
	publish := func(kind, candidate string) {
		key := fmt.Sprint(kind, round)
		proposal := expect.Decode[flashtest.Args](w.T, submitArtifact(admin, kind, key, candidate))
		plan := flashtest.Call[flashtest.Args](admin, "dfc_artifact_plan", flashtest.Args{"proposalId": proposal["proposalId"], "candidateHash": proposal["candidateHash"], "idempotencyKey": key})
		flashtest.Call[flashtest.Args](admin, "dfc_artifact_apply", flashtest.Args{"planId": plan["planId"], "planHash": plan["planHash"]})
	}
	const by = `{"table": "orders", "dimensions": [{"field": %q}], "measures": [{"aggregate": "count"}]}`
	if round > 0 {
		publish("VIEW_SPEC", fmt.Sprintf(`{"id": "%s%d", "query": `+by+`}`, secret, round, "region"))
		publish("ONTOLOGY_MODEL", fmt.Sprintf(`{"name": "%s%d", "objects": [{"name": "Pay", "sourceAssetRef": "table:%s", "key": ["name"], "properties": [{"name": "name", "sourceField": "name"}]}],
			"measures": [{"name": "sold", "object": "Pay", "aggregate": "count"}]}`, secret, round, tableIDs(admin)["payroll"]))
		return
	}
	w.Run("policy", ontology, "--publish", "auto")
	publish("VIEW_SPEC", fmt.Sprintf(`{"id": "products", "query": `+by+`}`, "product"))
	publish("CONTROL_PANEL_SPEC", fmt.Sprintf(`{"id": "mixed", "pages": [{"id": "main", "tiles": [{"id": "a", "chart": "bar", "query": `+by+`}, {"id": %q, "chart": "bar", "query": `+by+`}]}]}`,
		"product", secret, "region"))
	publish("ONTOLOGY_MODEL", fmt.Sprintf(ordersModel, "sales", tableIDs(admin)["orders"]))
}

func artifactProbes(agent *flashtest.Agent, _ *rand.Rand) []probe {
	const graph = "dfc_ontology_graph"
	orders := tableIDs(agent)["orders"]
	release := flashtest.Call[engine.List[flashtest.Args]](agent, graph, flashtest.Args{"action": "published_model"}).Items[0]["releaseId"]
	asking := func(query string) flashtest.Args {
		return flashtest.Args{"action": "published_query", "releaseId": release, "typedQuery": json.RawMessage(query)}
	}
	submitting := func(kind, want, candidate string) probe {
		return probe{tool: "dfc_artifact_submit", want: want, run: func(agent *flashtest.Agent) string {
			return submitArtifact(agent, kind, engine.NewID("key"), candidate)
		}}
	}
	return []probe{
		{tool: graph, args: flashtest.Args{"action": "published_model"}, want: `"total":1`},
		{tool: graph, args: flashtest.Args{"action": "published_model", "releaseId": release}, want: "sold"},
		{tool: graph, args: flashtest.Args{"action": "search", "query": "sold eastern"}, want: "measure:"},
		{tool: graph, args: asking(`{"version": 1, "measures": ["sold"], "dimensions": [{"property": "item"}]}`), want: rows},
		{tool: graph, args: asking(`{"version": 1, "measures": ["eastern"]}`), want: "MODEL_REFERENCE_NOT_FOUND"},
		{tool: graph, args: asking(`{"version": 1, "measures": ["sold"], "dimensions": [{"property": "area"}]}`), want: "MODEL_REFERENCE_NOT_FOUND"},
		{tool: "answer_get", args: flashtest.Args{"answerId": "products"}, want: rows},
		{tool: "answer_get", args: flashtest.Args{"answerId": "zq1"}, want: "ARTIFACT_NOT_FOUND"},
		{tool: "dashboard_get", args: flashtest.Args{"dashboardId": "mixed"}, want: rows},
		{tool: "dfc_authoring_capabilities", args: flashtest.Args{}, want: "POLICY_AUTO"},
		{tool: "dfc_artifact_context", args: flashtest.Args{"artifactType": "VIEW_SPEC", "instruction": "draft"}, want: "products"},
		{tool: "dfc_artifact_context", args: flashtest.Args{"artifactType": "ONTOLOGY_MODEL", "instruction": "draft"}, want: `"artifacts":[]`},
		{tool: "dfc_ontology_table_schema", args: flashtest.Args{"sourceAssetRef": "table:" + orders}, want: "bindingFingerprint"},
		{tool: "dfc_ontology_table_schema", args: flashtest.Args{"sourceAssetRef": "table:" + orders, "fields": []flashtest.Args{{"sourceField": "margin"}}}, want: unknownColumn},
		submitting("VIEW_SPEC", rows, `{"id": "mine", "query": {"table": "orders", "measures": [{"aggregate": "sum", "field": "units"}]}}`),
		submitting("VIEW_SPEC", "VALIDATION_UNSATISFIED", `{"id": "mine", "query": {"table": "payroll", "measures": [{"aggregate": "count"}]}}`),
		submitting("ONTOLOGY_MODEL", "PLANNING_INCOMPLETE", `{"name": "mine", "objects": [{"name": "Sale", "sourceAssetRef": "table:`+orders+`", "key": ["id"], "properties": [{"name": "id", "sourceField": "id"}]}]}`),
	}
}
