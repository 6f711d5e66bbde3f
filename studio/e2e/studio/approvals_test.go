package studio

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func with(args mcptest.Args, more mcptest.Args) mcptest.Args {
	all := maps.Clone(args)
	maps.Copy(all, more)
	return all
}

func pick(from mcptest.Args, names ...string) mcptest.Args {
	picked := mcptest.Args{}
	for _, name := range names {
		picked[name] = from[name]
	}
	return picked
}

func call(agent *mcptest.Agent, tool string, args mcptest.Args) mcptest.Args {
	agent.T.Helper()
	return mcptest.Call[mcptest.Args](agent, tool, args)
}

func submit(agent *mcptest.Agent, brief mcptest.Args, candidate string) mcptest.Args {
	context := call(agent, "dfc_artifact_context", brief)
	return call(agent, "dfc_artifact_submit", with(brief, mcptest.Args{
		"contextHash": context["contextHash"], "candidate": json.RawMessage(candidate),
		"clientRequestId": engine.NewID("request"),
	}))
}

func (m *team) approve(b tab) {
	const panel = `{"id": "regions", "title": "Regions", "pages": [{"id": "main", "tiles": [
		{"id": "pieces", "title": "Pieces by region", "chart": "bar",
		"query": {"table": "sales", "dimensions": [{"field": "region"}],
			"measures": [{"name": "pieces", "aggregate": %q, "field": "quantity"}]}}]}]}`
	agent := m.agent()
	plan := func(brief mcptest.Args, aggregate string) mcptest.Args {
		proposal := submit(agent, brief, fmt.Sprintf(panel, aggregate))
		return call(agent, "dfc_artifact_plan", pick(proposal, "proposalId", "candidateHash", "idempotencyKey"))
	}
	status := func(plan mcptest.Args) mcptest.Args {
		return call(agent, "dfc_artifact_status", pick(plan, "planId"))
	}
	brief := mcptest.Args{
		"artifactType": "CONTROL_PANEL_SPEC", "instruction": "Compare the regions by the pieces that they sell",
	}
	first := plan(brief, "sum")
	b.follow("Home")
	b.see("home", `Publish version 1 of the dashboard "regions"`, "admin, through token", "Returns desk")

	b.Open(first["approvalUrl"].(string))
	b.await(".flash-chart svg text")
	b.see("plan", "Compare the regions", "token", "aggregate: sum", first["planHash"].(string))
	b.fill("[name=vouch]", "not the password")
	b.Follow("[value=approve]")
	expect.Equal(b.t, status(first)["status"], "PENDING_APPROVAL")
	b.fill("[name=vouch]", flashtest.Password)
	b.Follow("[value=approve]")
	applied := call(agent, "dfc_artifact_apply", pick(status(first), "planId", "planHash", "approvalToken"))
	expect.Equal(b.t, applied["status"], "APPLIED")

	second := plan(with(brief, mcptest.Args{"artifactId": applied["artifactId"], "instruction": markup}), "avg")
	b.follow("Approvals")
	b.see("approvals")
	b.follow("Publish version 2")
	b.see("plan-change", markup)
	expect.Contains(
		b.t,
		b.script(`document.querySelector(".removed").innerText + document.querySelector(".added").innerText`),
		"sum",
		"avg",
	)
	b.fill("[name=reason]", "Keep the sum")
	b.Follow("[value=reject]")
	expect.Contains(b.t, fmt.Sprint(status(second)), "REJECTED", "Keep the sum")
}

func (m *team) confirm(b tab) {
	const statement = "Zebra vouchers count as half a piece."
	agent := m.agent()
	tables := mcptest.Call[map[string]engine.List[engine.Resource]](agent, "dfc_ontology_resources",
		nil)["tables"].Items
	var source string
	for _, table := range tables {
		if table.Name == "sales" {
			source = "table:" + table.ID.String()
		}
	}
	prepared := submit(agent, mcptest.Args{"artifactType": "ONTOLOGY_MODEL", "instruction": "Model the orders"},
		fmt.Sprintf(`{"name": "shop", "objects": [{"name": "Order", "sourceAssetRef": %q, "key": ["number"],
			"properties": [{"name": "number", "sourceField": "order_no"}]}]}`, source))
	keyed := mcptest.Args{"ontologyId": m.retail, "idempotencyKey": "input-1"}
	input := with(keyed, pick(prepared, "workspaceId", "workspaceRevision", "preparationDigest"))
	input["localRef"] = "Order"
	input["input"] = mcptest.Args{"title": "Vouchers", "statement": statement}
	call(agent, "dfc_ontology_knowledge_input_propose", input)
	stored := call(agent, "dfc_ontology_knowledge_question_submit", mcptest.Args{
		"ontologyId":       m.retail,
		"idempotencyKey":   "question-1",
		"originalInputKey": "input-1",
		"questionRevision": call(agent, "dfc_ontology_knowledge_input_preview", keyed)["questionRevision"],
		"expectedRevision": nil,
		"validFrom":        "2000-01-01T00:00:00Z",
		"validUntil":       "2999-01-01T00:00:00Z",
	})

	b.visit(stored["knowledgeConfirmationPage"].(string))
	b.see("question", statement, "Unconfirmed")
	b.fill("[name=vouch]", flashtest.Password)
	b.follow("Confirm")
	expect.Equal(
		b.t,
		len(
			mcptest.Call[struct{ Hits []mcptest.Args }](agent, "dfc_knowledge_search",
				mcptest.Args{"query": "zebra"}).Hits,
		),
		1,
	)

	release := call(agent, "dfc_artifact_plan", pick(prepared, "proposalId", "candidateHash", "idempotencyKey"))
	b.Open(release["approvalUrl"].(string))
	b.see("plan-model", "Model the orders", "sourceField: order_no", source+"  # sales")
	b.Type("[name=vouch]", flashtest.Password)
	b.Type("[name=reason]", "It fits\r")
	status := func() any {
		return call(agent, "dfc_artifact_status", pick(release, "planId"))["status"]
	}
	expect.Equal(b.t, status(), "PENDING_APPROVAL") // Enter decides nothing
	b.Follow("[value=approve]")
	expect.Equal(b.t, status(), "READY")
}

func (m *team) business(b tab) {
	agent := m.server.Agent(mcptest.Modern, "/mcp/business", m.Token("admin", "--system", "returns"))
	system := mcptest.Args{"systemId": "returns"}
	pin := pick(
		call(agent, "dfb_system_describe", system),
		"systemId",
		"releaseId",
		"releaseHash",
		"canonicalIrHash",
		"agentManifestHash",
	)
	refunds := mcptest.Call[engine.List[mcptest.Args]](agent, "dfb_query",
		with(system, mcptest.Args{"queryKey": "refunds"}))
	record := refunds.Items[0]["recordId"].(string)
	plan := call(agent, "dfb_action_plan", with(pin, mcptest.Args{
		"commandType": "pay_refund", "planIdempotencyKey": "payment-1", "recordId": record, "expectedRecordVersion": 1,
	}))

	b.follow("Business")
	b.see("work", "Waiting", record)
	b.follow("pay_refund")
	b.see("plan-business", "state\trequested\tpaid")
	b.fill("[name=vouch]", flashtest.Password)
	b.Follow("[value=approve]")
	approved := call(agent, "dfb_action_status", pick(plan, "planId"))
	call(agent, "dfb_action_execute", pick(approved, "planId", "approvalToken"))
	b.follow("Business")
	b.follow("refunds")
	b.see("records", "paid")
	b.follow(record)
	b.see("record", "pay_refund", "approved by admin")
}
