package manual

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// A tour notes each tool that has answered as it should.
type tour struct {
	*mcptest.Agent
	worked map[string]bool
}

// call calls a tool that must succeed. want holds paths into its result, each followed by the value there.
func (r tour) call(tool string, args mcptest.Args, want ...any) mcptest.Args {
	r.T.Helper()
	result := mcptest.Call[mcptest.Args](r.Agent, tool, args)
	for ; len(want) > 0; want = want[2:] {
		if got := at(result, want[0].(string)); fmt.Sprint(got) != fmt.Sprint(want[1]) {
			r.T.Errorf("%s: %s is %v, not %v, in %v", tool, want[0], got, want[1], result)
		}
	}
	r.worked[tool] = true
	return result
}

// settled repeats a call until its work is no longer running.
func (r tour) settled(tool string, args mcptest.Args, want ...any) mcptest.Args {
	r.T.Helper()
	expect.Eventually(r.T, tool+" settles", func() bool { return r.call(tool, args)["status"] != "RUNNING" })
	return r.call(tool, args, want...)
}

func (d demo) checkTools(t *testing.T) {
	r := tour{d.connect(t, "/mcp", d.token), map[string]bool{}}
	ontology := at(r.call("dfc_ontologies", mcptest.Args{}, "items.0.name", "retail"), "items.0.id")
	table := at(r.call("dfc_ontology_resources", mcptest.Args{}, "tables.items.0.name", "电商销售数据"),
		"tables.items.0.id")
	r.call("dfc_etl", mcptest.Args{"action": "capabilities"},
		"available", false, "reasonCode", "ETL_NOT_INCLUDED_IN_OT_FLASH")
	r.call("dfc_manual", mcptest.Args{"action": "list"}, "total", 4)
	r.call("dfc_search", mcptest.Args{"action": "model_create", "data": mcptest.Args{"tableIds": []any{table}}},
		"tables.0.id", table)
	r.call("dfc_table", mcptest.SQL(`SELECT COUNT(DISTINCT "区域") FROM "电商销售数据"`), "evidenceRows", "[[4]]")
	r.readDocuments()
	r.analyse()
	r.model(ontology, table)

	task := mcptest.Args{"contractVersion": "ontology-agent-task-v1", "ontologyId": ontology, "action": "status"}
	started := r.call("dfc_ontology_agent",
		taking(mcptest.Args{
			"action": "start", "mode": "QUERY", "instruction": "List the tables", "idempotencyKey": "t",
		}, task, "contractVersion", "ontologyId"))
	r.settled("dfc_ontology_agent", taking(task, started, "runId"), "status", "COMPLETED", "answer", "Two tables.")

	tour{d.connect(t, "/mcp/business", d.businessToken), r.worked}.refund()
	expect.Equal(t, slices.Sorted(maps.Keys(r.worked)), d.cataloguedTools(t))
	expect.Equal(t, len(r.worked), 40)
}

func (r tour) readDocuments() {
	hits := r.call("dfc_knowledge_search", mcptest.Args{"query": "退货统计口径"},
		"hits.0.documentName", "退货政策", "hits.0.citationEligible", false)
	r.call("dfc_knowledge_detail",
		mcptest.Args{"action": "chunk", "evidenceId": at(hits, "hits.0.evidenceId")}, "citationEligible", true)
	located := r.call("dfc_ontology_graph",
		mcptest.Args{"action": "search", "query": "配送与会员"}, "nodes.0.kind", "document")
	r.call("dfc_ontology_query",
		mcptest.Args{"question": "运费", "routeLocators": []any{at(located, "nodes.0.routeLocator")}},
		"passages.0.source.documentName", "配送与会员")
}

func (r tour) analyse() {
	asked := r.call("dfc_analysis_ask", mcptest.Args{"question": "数量 by 区域"}, "status", "COMPLETED")
	session := taking(mcptest.Args{}, asked, "sessionId")
	r.call("dfc_analysis_page", taking(mcptest.Args{"pageNo": 1, "pageSize": 3}, asked, "sessionId"),
		"result.rowCount", 3, "hasMore", true)
	r.call("dfc_analysis_refine",
		taking(mcptest.Args{"question": "数量 by 类别", "expectedRevision": 1, "idempotencyKey": "refine-1"},
			asked, "sessionId"), "revision", 2)
	r.call("dfc_analysis_result_get", taking(session, asked, "resultId"), "revision", 1)
	r.call("dfc_analysis_cancel", session, "status", "COMPLETED")
	r.call("dfc_analysis_close", session)
	r.Refused("ANALYSIS_NOT_FOUND", "dfc_analysis_result_get", session)

	report := taking(mcptest.Args{},
		r.call("dfc_report_create", mcptest.Args{"goal": "数量 by 区域", "idempotencyKey": "report-1"}), "reportId")
	r.settled("dfc_report_status", report, "status", "COMPLETED")
	r.call("dfc_report_cancel", report, "status", "COMPLETED")
}

func (r tour) model(ontology, table any) {
	r.call("dfc_authoring_capabilities", mcptest.Args{}, "ontologies.0.approvalMode", "POLICY_AUTO")
	r.call("dfc_ontology_table_schema",
		mcptest.Args{
			"sourceAssetRef": fmt.Sprint("table:", table), "fields": []mcptest.Args{{"sourceField": "销售金额"}},
		}, "fields.0.type", "DECIMAL")
	brief := mcptest.Args{"artifactType": "ONTOLOGY_MODEL", "instruction": "Model the orders"}
	context := r.call("dfc_artifact_context", brief, "baseArtifactVersion", "0")
	proposal := r.call("dfc_artifact_submit",
		taking(mcptest.Args{
			"contextHash": context["contextHash"], "candidate": context["example"], "clientRequestId": "m",
		}, brief, "artifactType", "instruction"), "validation.ok", true)
	exact := taking(mcptest.Args{}, proposal, "proposalId", "candidateHash")
	r.call("dfc_artifact_preview", exact, "validation.ok", true)
	plan := r.call("dfc_artifact_plan", taking(exact, proposal, "idempotencyKey"), "status", "READY")
	r.call("dfc_artifact_apply", taking(mcptest.Args{}, plan, "planId", "planHash"), "status", "APPLIED")
	release := r.call("dfc_artifact_status", taking(mcptest.Args{}, proposal, "proposalId"),
		"status", "APPLIED", "planningStatus", "MODEL_PLAN_COMPLETED")

	input := mcptest.Args{
		"ontologyId": ontology, "idempotencyKey": "input", "localRef": at(proposal, "localRefs.0"),
		"input": mcptest.Args{"title": "Orders", "statement": "One row is one order."},
	}
	r.call("dfc_ontology_knowledge_input_propose",
		taking(input, proposal, "workspaceId", "workspaceRevision", "preparationDigest"), "confirmed", false)
	preview := r.call("dfc_ontology_knowledge_input_preview",
		taking(mcptest.Args{}, input, "ontologyId", "idempotencyKey"), "windowSeconds", 60)
	r.call("dfc_ontology_knowledge_question_submit", taking(mcptest.Args{
		"ontologyId": ontology, "idempotencyKey": "question", "originalInputKey": "input",
		"validFrom": "2000-01-01T00:00:00Z", "validUntil": "2999-01-01T00:00:00Z", "expectedRevision": 0,
	}, preview, "questionRevision"), "status", "QUESTION_STORED_UNCONFIRMED")
	r.call("dfc_ontology_business_scope_initialize",
		taking(mcptest.Args{"ontologyId": ontology, "idempotencyKey": "scope", "businessSystemId": "returns"},
			release["domainRef"].(mcptest.Args), "domainRid", "domainRevisionId"),
		"status", "INITIALIZED", "operationStatus", "COMPLETED", "published", false, "activationAuthorized", false)
}

func (r tour) refund() {
	system := mcptest.Args{"systemId": at(r.call("dfb_systems", mcptest.Args{}, "total", 1), "items.0.id")}
	contract := r.call("dfb_system_describe", system, "systemId", "returns")
	plan := r.call("dfb_action_plan",
		taking(mcptest.Args{
			"commandType": "request_refund", "planIdempotencyKey": "refund-1",
			"payload": mcptest.Args{"order_no": "SO10001", "amount": "12.5"},
		},
			contract, "systemId", "releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash"),
		"riskClass", "LOW", "requiresApproval", false, "status", "READY")
	applied := r.call("dfb_action_execute", taking(mcptest.Args{}, plan, "planId"), "status", "APPLIED")
	r.call("dfb_action_status", taking(mcptest.Args{}, plan, "planId"), "recordId", applied["recordId"])
	r.call("dfb_record", taking(system, applied, "recordId"), "fields.amount", "12.50")
	waiting := r.call("dfb_query",
		taking(mcptest.Args{"queryKey": "refunds", "objectKey": "refund", "state": "requested"},
			system, "systemId"), "items.0.state", "requested")
	r.call("dfb_work_items", system, "total", waiting["total"])
}
