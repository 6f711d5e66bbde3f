package hidden

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// Over the tables' area, an admin publishes a model and a panel that the user sees part of,
// and ever more that they do not see.
func init() {
	join(area{
		write: publishArtifacts, probes: artifactProbes, permit: func(*enginetest.Workspace) {},
		volatile: []string{
			"proof", "configHash", "contextHash", "proposalId", "workspaceId", "preparationDigest", "idempotencyKey",
			"madeAt",
		},
	})
}

func submitArtifact(agent *mcptest.Agent, kind, key, candidate string) string {
	brief := mcptest.Args{"artifactType": kind, "instruction": "draft"}
	brief["contextHash"] = mcptest.Call[mcptest.Args](agent, "dfc_artifact_context", brief)["contextHash"]
	brief["candidate"], brief["clientRequestId"] = json.RawMessage(candidate), key
	text, _ := agent.Try("dfc_artifact_submit", brief)
	return text
}

func tableIDs(agent *mcptest.Agent) map[string]string {
	ids := map[string]string{}
	for _, table := range mcptest.Call[map[string]engine.List[engine.Resource]](agent,
		"dfc_ontology_resources", nil)["tables"].Items {
		ids[table.Name] = table.ID.String()
	}
	return ids
}

const ordersModel = `{"name": %q,
	"objects": [{"name": "Sale", "sourceAssetRef": "table:%s", "key": ["id"], "properties": [
		{"name": "id", "sourceField": "id"}, {"name": "item", "sourceField": "product"},
		{"name": "pieces", "sourceField": "units"}, {"name": "zq~area", "sourceField": "region"}]}],
	"measures": [
		{"name": "sold", "object": "Sale", "aggregate": "sum", "property": "pieces"},
		{"name": "zq~eastern", "object": "Sale", "aggregate": "count",
			"filters": [{"property": "zq~area", "value": "East"}]}]}`

const payrollModel = `{"name": "%s%d",
	"objects": [{"name": "Pay", "sourceAssetRef": "table:%s", "key": ["name"],
		"properties": [{"name": "name", "sourceField": "name"}]}],
	"measures": [{"name": "sold", "object": "Pay", "aggregate": "count"}]}`

func publishArtifacts(w *enginetest.Workspace, round int, _, _ *rand.Rand) {
	admin := connect(w, access.AdminName)
	publish := func(kind, candidate string) {
		key := fmt.Sprint(kind, round)
		proposal := expect.Decode[mcptest.Args](w.T, submitArtifact(admin, kind, key, candidate))
		plan := mcptest.Call[mcptest.Args](admin, "dfc_artifact_plan", mcptest.Args{
			"proposalId": proposal["proposalId"], "candidateHash": proposal["candidateHash"], "idempotencyKey": key,
		})
		mcptest.Call[mcptest.Args](admin, "dfc_artifact_apply", mcptest.Args{
			"planId": plan["planId"], "planHash": plan["planHash"],
		})
	}
	const by = `{"table": "orders", "dimensions": [{"field": %q}], "measures": [{"aggregate": "count"}]}`
	if round > 0 {
		publish("VIEW_SPEC", fmt.Sprintf(`{"id": "%s%d", "query": `+by+`}`, secret, round, "region"))
		publish("ONTOLOGY_MODEL",
			fmt.Sprintf(
				payrollModel,
				secret, round, tableIDs(admin)["payroll"]))
		return
	}
	expect.Must(w.Plans.SetPolicy(approval.Policy{Ontology: ontology, Mode: approval.PolicyAuto}))
	publish("VIEW_SPEC", fmt.Sprintf(`{"id": "products", "query": `+by+`}`, "product"))
	publish("CONTROL_PANEL_SPEC",
		fmt.Sprintf(
			`{"id": "mixed", "pages": [{"id": "main", "tiles": [{"id": "a", "chart": "bar", "query": `+
				by+`}, {"id": %q, "chart": "bar", "query": `+by+`}]}]}`,
			"product", secret, "region"))
	publish("ONTOLOGY_MODEL", fmt.Sprintf(ordersModel, "sales", tableIDs(admin)["orders"]))
}

func artifactProbes(agent *mcptest.Agent, _ *rand.Rand) []probe {
	const graph = "dfc_ontology_graph"
	orders := tableIDs(agent)["orders"]
	release := mcptest.Call[engine.List[mcptest.Args]](agent, graph,
		mcptest.Args{"action": "published_model"}).Items[0]["releaseId"]
	asking := func(query string) mcptest.Args {
		return mcptest.Args{"action": "published_query", "releaseId": release, "typedQuery": json.RawMessage(query)}
	}
	submitting := func(kind, want, candidate string) probe {
		return probe{tool: "dfc_artifact_submit", want: want, run: func(agent *mcptest.Agent) string {
			return submitArtifact(agent, kind, engine.NewID("key"), candidate)
		}}
	}
	return []probe{
		{tool: graph, args: mcptest.Args{"action": "published_model"}, want: `"total":1`},
		{tool: graph, args: mcptest.Args{"action": "published_model", "releaseId": release}, want: "sold"},
		{tool: graph, args: mcptest.Args{"action": "search", "query": "sold eastern"}, want: "measure:"},
		{tool: graph, args: asking(`{"version": 1, "measures": ["sold"], "dimensions": [{"property": "item"}]}`),
			want: rows},
		{tool: graph, args: asking(`{"version": 1, "measures": ["eastern"]}`), want: "MODEL_REFERENCE_NOT_FOUND"},
		{tool: graph, args: asking(`{"version": 1, "measures": ["sold"], "dimensions": [{"property": "area"}]}`),
			want: "MODEL_REFERENCE_NOT_FOUND"},
		{tool: "answer_get", args: mcptest.Args{"answerId": "products"}, want: rows},
		{tool: "answer_get", args: mcptest.Args{"answerId": "zq1"}, want: "ARTIFACT_NOT_FOUND"},
		{tool: "dashboard_get", args: mcptest.Args{"dashboardId": "mixed"}, want: rows},
		{tool: "dfc_authoring_capabilities", args: mcptest.Args{}, want: "POLICY_AUTO"},
		{tool: "dfc_artifact_context",
			args: mcptest.Args{"artifactType": "VIEW_SPEC", "instruction": "draft"}, want: "products"},
		{tool: "dfc_artifact_context",
			args: mcptest.Args{"artifactType": "ONTOLOGY_MODEL", "instruction": "draft"}, want: `"artifacts":[]`},
		{tool: "dfc_ontology_table_schema",
			args: mcptest.Args{"sourceAssetRef": "table:" + orders}, want: "bindingFingerprint"},
		{tool: "dfc_ontology_table_schema",
			args: mcptest.Args{
				"sourceAssetRef": "table:" + orders, "fields": []mcptest.Args{{"sourceField": "margin"}},
			}, want: unknownColumn},
		submitting("VIEW_SPEC", rows,
			`{"id": "mine", "query": {"table": "orders", "measures": [{"aggregate": "sum", "field": "units"}]}}`),
		submitting("VIEW_SPEC", "VALIDATION_UNSATISFIED",
			`{"id": "mine", "query": {"table": "payroll", "measures": [{"aggregate": "count"}]}}`),
		submitting("ONTOLOGY_MODEL", "PLANNING_INCOMPLETE",
			`{"name": "mine", "objects": [{"name": "Sale", "sourceAssetRef": "table:`+orders+
				`", "key": ["id"], "properties": [{"name": "id", "sourceField": "id"}]}]}`),
	}
}
