package approval

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const byRegion = `{"table": "电商销售数据", "dimensions": [{"field": "区域"}], "measures": [{"name": "合计", "aggregate": "%s", "field": "销售金额"}], "order": [{"field": "区域"}]}`

func TestArtifacts(t *testing.T) {
	d := newDesk(t, "zh", "")
	sums := d.sql(`SELECT "区域", SUM("销售金额") FROM "电商销售数据" GROUP BY 1 ORDER BY 1`)
	expect.Contains(t, d.try("dfc_authoring_capabilities", flashtest.Args{}), panel, view, "MODEL_AUTHOR", "HUMAN_REQUIRED")
	expect.Contains(t, d.try("dfc_ontology_table_schema", flashtest.Args{
		"ontologyId": d.ontology, "sourceAssetRef": d.source("电商销售数据"), "fields": []flashtest.Args{{"sourceField": "区域"}, {"sourceField": "销售金额"}},
	}), `"bindingVersion":4`, `"type":"VARCHAR"}`, `"scale":2`, "bindingFingerprint")
	expect.Equal(t, slices.Contains(d.ToolNames(), "dfc_ontology_agent"), false)

	for _, kind := range []string{panel, view, model} {
		context := flashtest.Call[reply](d.Agent, "dfc_artifact_context", flashtest.Args{"artifactType": kind, "ontologyId": d.ontology, "instruction": instruction})
		schema, err := expect.Decode[*jsonschema.Schema](t, string(context.CandidateSchema)).Resolve(nil)
		if err == nil {
			err = schema.Validate(expect.Decode[any](t, string(context.Example)))
		}
		if proposal := d.submit(kind, context.Example); err != nil || !proposal.Validation.OK || len(proposal.Preview) == 0 {
			t.Errorf("the example of %s does not validate: %v %s", kind, err, proposal.Validation.Issues)
		}
	}

	// A panel, from its context to its data.
	submission := d.submission(panel, raw(`{"id": "regions", "pages": [{"id": "main", "tiles": [{"id": "sum", "chart": "bar", "query": `+byRegion+`}]}]}`, "sum"))
	d.refused("CONTEXT_STALE", "dfc_artifact_submit", with(submission, "instruction", "another"))
	d.refused("INVALID_ARGUMENT", "dfc_artifact_submit", with(submission, "candidate", raw(`{"id": "x", "approved": true}`)))
	proposal := flashtest.Call[reply](d.Agent, "dfc_artifact_submit", submission)
	expect.Equal(t, expect.Grid(proposal.Preview[0].Result), sums)
	expect.Equal(t, flashtest.Call[reply](d.Agent, "dfc_artifact_submit", submission), proposal)
	d.refused("IDEMPOTENCY_KEY_REUSED", "dfc_artifact_submit", with(submission, "candidate", raw(`{"id": "other"}`)))
	narrowed := flashtest.Call[reply](d.Agent, "dfc_artifact_preview", flashtest.Args{
		"proposalId": proposal.ProposalID, "candidateHash": proposal.CandidateHash, "previewInput": flashtest.Args{"filters": []flashtest.Args{{"field": "区域", "value": "华东"}}},
	})
	expect.Equal(t, narrowed.Preview[0].Result.RowCount, 1)
	d.refused("CANDIDATE_HASH_MISMATCH", "dfc_artifact_plan", with(proposal.planning(), "candidateHash", "0"))
	plan := d.plan(proposal)
	expect.Equal(t, []string{plan.Status, plan.ApprovalMode, plan.ApprovalURL, plan.ApprovalToken}, []string{"PENDING_APPROVAL", "HUMAN_REQUIRED", d.server.URL + "/approvals/" + plan.PlanID, ""})
	expect.Equal(t, d.plan(proposal), plan)
	d.refused("APPROVAL_REQUIRED", "dfc_artifact_apply", with(plan.applying(), "approvalToken", "approved"))
	d.refusedSigned("PLAN_NOT_FOUND", password, "approve", plan.PlanID, "--user", "ana")
	d.refusedSigned("SIGN_IN_FAILED", "wrong password", "approve", plan.PlanID, "--user", "admin")
	expect.Contains(t, d.signed("approve", plan.PlanID, "--user", "admin"), `panel "regions"`, instruction, "华东", plan.PlanHash)
	plan = d.status(plan)
	expect.Equal(t, len(d.resources("pinboards")["regions"].Name), 0)

	saved := d.submit(view, raw(`{"id": "by region", "query": `+byRegion+`}`, "sum"), "projectId", d.ontology)
	d.refused("IDEMPOTENCY_KEY_REUSED", "dfc_artifact_plan", with(saved.planning(), "idempotencyKey", proposal.IdempotencyKey))
	other := d.ready(saved)
	for _, token := range []string{"", plan.ApprovalToken[:len(plan.ApprovalToken)-1] + "x", other.ApprovalToken} {
		d.refused("APPROVAL_TOKEN_INVALID", "dfc_artifact_apply", with(plan.applying(), "approvalToken", token))
	}
	d.refused("PLAN_HASH_MISMATCH", "dfc_artifact_apply", with(plan.applying(), "planHash", other.PlanHash))
	stranger := d.connect("ana", "author")
	stranger.Refused("PLAN_NOT_FOUND", "dfc_artifact_apply", plan.applying())
	stranger.Refused("PROPOSAL_NOT_FOUND", "dfc_artifact_status", flashtest.Args{"proposalId": proposal.ProposalID})

	receipts := make([]string, 20)
	var applies sync.WaitGroup
	for i := range receipts {
		applies.Go(func() { receipts[i] = d.try("dfc_artifact_apply", plan.applying()) })
	}
	applies.Wait()
	expect.Equal(t, len(slices.Compact(receipts)), 1)
	expect.Contains(t, receipts[0], `"status":"APPLIED"`, `"artifactVersion":"1"`)
	expect.Equal(t, strings.Count(d.Run("audit", "--limit", "1000"), plan.PlanHash), 3) // created, approved, applied
	board := flashtest.Call[struct {
		Tiles []struct{ Result engine.TableResult }
	}](d.Agent, "dashboard_get", flashtest.Args{"dashboardId": d.resources("pinboards")["regions"].ID})
	expect.Equal(t, expect.Grid(board.Tiles[0].Result), sums)

	// A view, and two drafts of its next version.
	first := flashtest.Call[reply](d.Agent, "dfc_artifact_apply", other.applying())
	expect.Contains(t, string(d.submit(view, countView("By Region", "客户")).Validation.Issues), "is taken")
	next := func(aggregate string) reply {
		return d.submit(view, raw(`{"id": "by region", "query": `+byRegion+`}`, aggregate), "artifactId", first.ArtifactID)
	}
	loser, late := d.ready(next("min")), next("avg")
	expect.Equal(t, d.publish(next("max")).ArtifactVersion, "2")
	expect.Equal(t, d.status(loser).Status, "CONFLICT")
	d.refused("TARGET_VERSION_CONFLICT", "dfc_artifact_apply", loser.applying())
	d.refused("TARGET_VERSION_CONFLICT", "dfc_artifact_plan", late.planning())
	expect.Equal(t, d.resources("answers")["by region"].Version, 2)
	answer := func(args flashtest.Args) string {
		return expect.Grid(flashtest.Call[struct{ Result engine.TableResult }](d.Agent, "answer_get", args).Result)
	}
	expect.Equal(t, answer(flashtest.Args{"answerId": first.ArtifactID}), d.sql(`SELECT "区域", MAX("销售金额") FROM "电商销售数据" GROUP BY 1 ORDER BY 1`))
	expect.Equal(t, answer(flashtest.Args{"answerId": "by region", "version": "1"}), sums)

	rejected := d.plan(d.submit(view, countView("no", "客户")))
	d.signed("reject", rejected.PlanID, "--user", "admin", "--reason", "too plain")
	expect.Contains(t, d.try("dfc_artifact_status", flashtest.Args{"proposalId": rejected.ProposalID}), "REJECTED", "too plain")
	d.refused("PLAN_REJECTED", "dfc_artifact_apply", rejected.applying())
	d.refusedSigned("PLAN_REJECTED", password, "approve", rejected.PlanID, "--user", "admin")
	broken := d.submit(view, countView("broken", "客人"))
	expect.Equal(t, d.refused("VALIDATION_UNSATISFIED", "dfc_artifact_plan", broken.planning()).NextAction, "REVISE_CANDIDATE")

	// What changes between a plan and its apply.
	expect.Contains(t, d.Run("policy", "retail", "--publish", "auto"), "POLICY_AUTO")
	d.Import("notes.csv", "a,b\n1,x\n", "--ontology", "retail")
	planned := func(name string) reply { return d.plan(d.submit(view, countView(name, "notes"))) }
	unattended, schema := planned("unattended"), planned("schema")
	d.Import("notes.csv", "a,b\n1,x\n2,y\n", "--ontology", "retail")
	expect.Equal(t, flashtest.Call[reply](d.Agent, "dfc_artifact_apply", flashtest.Args{"planId": unattended.PlanID, "planHash": unattended.PlanHash}).Status, "APPLIED")
	d.Import("notes.csv", "a,b\nx,x\n", "--ontology", "retail")
	d.refused("SOURCE_SCHEMA_CHANGED", "dfc_artifact_apply", schema.applying())
	rights, policy := planned("rights"), planned("policy")
	d.Run("policy", "retail", "--publish", "human")
	d.refused("APPROVAL_WITHDRAWN", "dfc_artifact_apply", policy.applying())
	d.Run("policy", "retail", "--publish", "auto")
	d.Run("disallow", "ana", "--ontology", "retail", "--table", "电商销售数据")
	d.refused("PERMISSIONS_CHANGED", "dfc_artifact_apply", rights.applying())
	again := flashtest.Call[map[string]json.RawMessage](d.Agent, "dfc_artifact_submit", submission)
	expect.Equal(t, []string{string(again["previewWithheld"]), string(again["preview"])}, []string{"true", ""})
	d.refused("ARTIFACT_NOT_FOUND", "answer_get", flashtest.Args{"answerId": first.ArtifactID})
	expect.Equal(t, len(d.resources("answers")), 1)
	expect.Contains(t, d.Run("audit", "--verify", "--json"), `"ok": true`)
}

func TestAuthoringIsOffByDefault(t *testing.T) {
	list, err := flashtest.New(t).Stdio(flashtest.Modern).ListTools(t.Context(), nil)
	text, _ := json.Marshal(list)
	if err != nil || strings.Contains(string(text), "dfc_artifact") || strings.Contains(string(text), "published_query") {
		t.Errorf("got %v, %s", err, text)
	}
}
