package approval

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const regions = `{"id": "regions", "pages": [{"id": "main", "tiles": [{"id": "sum", "chart": "bar", "query": {
	"table": "电商销售数据", "dimensions": [{"field": "区域"}], "order": [{"field": "区域"}],
	"measures": [{"name": "合计", "aggregate": "sum", "field": "销售金额"}]}}]}]}`

func TestArtifacts(t *testing.T) {
	t.Parallel()
	d := newAuthor(t, "zh")
	d.checkContexts()
	d.checkPanel()
	d.checkViews()
	expect.Contains(t, d.Run("audit", "--verify", "--json"), `"ok": true`)
}

func (d *author) checkContexts() {
	expect.Contains(d.t, d.try("dfc_authoring_capabilities", nil), panel, view, "MODEL_AUTHOR", "HUMAN_REQUIRED")
	expect.Equal(d.t, slices.Contains(d.ToolNames(), "dfc_ontology_agent"), false)
	fields := []mcptest.Args{{"sourceField": "区域"}, {"sourceField": "销售金额"}}
	table := mcptest.Args{"ontologyId": d.ontology, "sourceAssetRef": d.source("电商销售数据"), "fields": fields}
	expect.Contains(d.t, d.try("dfc_ontology_table_schema", table), `"scale":2`, "bindingFingerprint")
	for _, kind := range []string{panel, view, model} {
		brief := mcptest.Args{"artifactType": kind, "projectId": d.ontology, "instruction": instruction}
		context := d.call("dfc_artifact_context", brief)
		schema := expect.Must(expect.Decode[*jsonschema.Schema](d.t, string(context.CandidateSchema)).Resolve(nil))
		expect.OK(d.t, schema.Validate(expect.Decode[any](d.t, string(context.Example))))
	}
}

// checkPanel takes a panel from its context to its data.
func (d *author) checkPanel() {
	t := d.t
	sums := d.sql(`SELECT "区域", SUM("销售金额") FROM "电商销售数据" GROUP BY 1 ORDER BY 1`)
	proposal := d.submit(panel, json.RawMessage(regions))
	expect.Equal(t, expect.Grid(proposal.Preview[0].Result), sums)
	narrowed := d.call("dfc_artifact_preview", mcptest.Args{
		"proposalId":    proposal.ProposalID,
		"candidateHash": proposal.CandidateHash,
		"previewInput":  raw(`{"filters": [{"field": "区域", "value": "华东"}]}`),
	})
	expect.Equal(t, narrowed.Preview[0].Result.RowCount, 1)

	plan := d.plan(proposal)
	expect.Equal(t, []string{plan.Status, plan.ApprovalMode}, []string{"PENDING_APPROVAL", "HUMAN_REQUIRED"})
	expect.Equal(t, plan.ApprovalURL, d.server.URL+"/approvals/"+plan.PlanID)
	d.refused("APPROVAL_REQUIRED", "dfc_artifact_apply", with(plan.applying(), "approvalToken", "approved"))
	d.refusedSigned("PLAN_NOT_FOUND", password, "approve", plan.PlanID, "--user", "ana")
	d.refusedSigned("SIGN_IN_FAILED", "wrong password", "approve", plan.PlanID, "--user", "admin")
	shown := d.signed("approve", plan.PlanID, "--user", "admin")
	expect.Contains(t, shown, `dashboard "regions"`, instruction, "华东", plan.PlanHash)

	applied := d.call("dfc_artifact_apply", d.status(plan).applying())
	expect.Equal(t, []string{applied.Status, applied.ArtifactVersion}, []string{"APPLIED", "1"})
	board := d.call("dashboard_get", mcptest.Args{"dashboardId": d.resources("pinboards")["regions"].ID})
	expect.Equal(t, expect.Grid(board.Tiles[0].Result), sums)
}

// checkViews has a person reject one view, and the policy approve another.
func (d *author) checkViews() {
	t := d.t
	rejected := d.plan(d.submit(view, countView("no", "客户")))
	d.signed("reject", rejected.PlanID, "--user", "admin", "--reason", "too plain")
	status := d.try("dfc_artifact_status", mcptest.Args{"proposalId": rejected.ProposalID})
	expect.Contains(t, status, "REJECTED", "too plain")
	d.refusedSigned("PLAN_REJECTED", password, "approve", rejected.PlanID, "--user", "admin")

	expect.Contains(t, d.Run("policy", "retail", "--publish", "auto"), "POLICY_AUTO")
	plan := d.plan(d.submit(view, countView("customers", "客户")))
	d.call("dfc_artifact_apply", mcptest.Args{"planId": plan.PlanID, "planHash": plan.PlanHash})
	answer := d.call("answer_get", mcptest.Args{"answerId": "customers", "version": "1"})
	expect.Equal(t, expect.Grid(answer.Result), d.sql(`SELECT COUNT(*) FROM "客户"`))
	expect.Contains(t, d.Run("policy", "retail", "--publish", "human"), "HUMAN_REQUIRED")
}

func TestAuthoringIsOffByDefault(t *testing.T) {
	t.Parallel()
	list := expect.Must(flashtest.New(t).Stdio(mcptest.Modern).ListTools(t.Context(), nil))
	for _, name := range []string{"dfc_artifact", "published_query", `"catalog_`} {
		if strings.Contains(string(expect.Must(json.Marshal(list))), name) {
			t.Errorf("%s is offered", name)
		}
	}
}
