package check

import (
	"encoding/json"
	"maps"
	"net/http"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/trust/receipt"
)

// A planned holds the fields of any answer about a plan.
type planned struct {
	ProposalID, CandidateHash, PlanID, PlanHash, ApprovalToken string
	Status                                                     approval.Status
	ArtifactID, ArtifactVersion, RecordID                      string
	Receipt                                                    struct{ ReceiptID string }
}

// carryOut takes a plan through its approval, if it needs one, and applies it twice.
func (r *run) carryOut(a *agent, p planned, statusTool, applyTool string, apply args) planned {
	if p.Status == approval.Pending {
		r.refuses(a, "Applying it before its approval", applyTool, apply)
		skipUnless(r.Approve != nil,
			"The rest needs a person: add --approver in the server's workspace. The plan expires by itself.")
		must(r.Approve(r.ctx, p.PlanID))
		apply["approvalToken"] = "forged"
		r.refuses(a, "A forged approvalToken", applyTool, apply)
		apply["approvalToken"] = call[planned](a, statusTool, args{"planId": p.PlanID}).ApprovalToken
	}
	applied, again := call[planned](a, applyTool, apply), call[planned](a, applyTool, apply)
	r.expect(applied.Status == approval.Applied && again == applied,
		"Plan %s is %s, and a retry gets the same receipt, %s.", p.PlanID, applied.Status, applied.Receipt.ReceiptID)
	return applied
}

func (r *run) modelling() {
	r.needs("dfc_artifact_context", "dfc_artifact_apply")
	skipUnless(r.Write, "It saves a view, so it needs --write.")
	const name = "acceptance_check"
	brief := r.in(args{"artifactType": "VIEW_SPEC", "instruction": "Count the rows, for the acceptance check"})
	for _, earlier := range r.resources("answers") {
		if earlier.Name == name {
			brief["artifactId"] = earlier.ID
		}
	}
	brief["contextHash"] = call[struct{ ContextHash string }](r.agent, "dfc_artifact_context", brief).ContextHash
	brief["clientRequestId"], brief["candidate"] = engine.NewID("check"), args{
		"id": name, "title": "Acceptance check", "chart": "kpi",
		"query": args{"table": r.table().Name, "measures": []args{{"aggregate": "count"}}},
	}
	proposal := call[planned](r.agent, "dfc_artifact_submit", brief)
	planning := args{
		"proposalId": proposal.ProposalID, "candidateHash": proposal.CandidateHash,
		"idempotencyKey": engine.NewID("check"),
	}
	p := call[planned](r.agent, "dfc_artifact_plan", planning)
	r.expect(call[planned](r.agent, "dfc_artifact_plan", planning).PlanID == p.PlanID,
		"A view is submitted and planned, and the same key gives the same plan.")
	applied := r.carryOut(r.agent, p, "dfc_artifact_status",
		"dfc_artifact_apply", args{"planId": p.PlanID, "planHash": p.PlanHash})
	answer := call[json.RawMessage](r.agent, "answer_get", r.in(args{
		"answerId": applied.ArtifactID, "version": applied.ArtifactVersion,
	}))
	_, err := receipt.Verify(answer, r.keys)
	must(err)
	r.saw("Version %s of %s is read back, with a receipt that verifies.", applied.ArtifactVersion, name)
}

func (r *run) business() {
	skipUnless(r.Business != "", "It needs a token for /mcp/business: set FLASH_BUSINESS_TOKEN.")
	r.expect(r.status(http.MethodPost, "/mcp", r.Business, tableCall) == http.StatusUnauthorized,
		"The business token gets 401 at /mcp.")
	client := r.connect("/mcp/business", r.Business, "")
	systems := call[engine.List[struct{ ID, Name string }]](client, "dfb_systems", args{}).Items
	skipUnless(len(systems) > 0, "The token reaches no system.")
	planning := args{"systemId": systems[0].ID}
	described := call[map[string]any](client, "dfb_system_describe", planning)
	for _, name := range []string{"releaseId", "releaseHash", "canonicalIrHash", "agentManifestHash"} {
		planning[name] = described[name].(string)
	}
	r.saw("%q is at release %s.", systems[0].Name, planning["releaseId"])
	skipUnless(r.Write && r.Command != "", "The rest makes a record, so it needs --write, --command and --payload.")

	planning["commandType"], planning["payload"], planning["planIdempotencyKey"] = r.Command, r.Payload, engine.NewID(
		"check")
	stale := maps.Clone(planning)
	stale["releaseHash"] = engine.SHA256(nil)
	r.refuses(client, "A stale releaseHash", "dfb_action_plan", stale)
	p := call[planned](client, "dfb_action_plan", planning)
	r.expect(call[planned](client, "dfb_action_plan", planning).PlanID == p.PlanID,
		"%s is planned, and the same key gives the same plan.", r.Command)
	if r.OtherBusiness != "" {
		r.refuses(r.connect("/mcp/business", r.OtherBusiness, ""),
			"Another Grant of the same user", "dfb_action_execute", args{"planId": p.PlanID})
	}
	applied := r.carryOut(client, p, "dfb_action_status", "dfb_action_execute", args{"planId": p.PlanID})
	record := call[struct{ Version any }](client, "dfb_record", args{
		"systemId": systems[0].ID, "recordId": applied.RecordID,
	})
	r.saw("Record %s is read back at version %v.", applied.RecordID, record.Version)
}
