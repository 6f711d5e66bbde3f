package tools

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

type artifactContext struct {
	artifact.Context
	CandidateSchema *schema `json:"candidateSchema"`
}

type artifactPreviewArgs struct {
	artifact.Exact
	PreviewInput struct {
		Filters []catalog.Filter `json:"filters"`
	} `json:"previewInput"`
}

type artifactApplyArgs struct {
	PlanID string `json:"planId" required:"true"`
	Hash   string `json:"planHash" required:"true"`
	Token  string `json:"approvalToken" doc:"From dfc_artifact_status; needed if HUMAN_REQUIRED."`
}

type answerArgs struct {
	InOntology
	artifact.AnswerRequest
}

func (s adapters) offersArtifacts(engine.Caller) bool { return s.Features.Artifacts }

func (s adapters) artifactTools() []*Tool {
	const status = "dfc_artifact_status"
	tools := []*Tool{{
		Name: "dfc_authoring_capabilities", title: "What you can author",
		description: "Lists the artifact types, your authoring actions and who approves.",
		actions: []action{does("", needs(engine.ScopeArtifactRead), func(_ context.Context, caller engine.Caller, _ struct{}) (artifact.Capabilities, error) {
			return s.Artifacts.Capabilities(caller)
		})},
	}, {
		Name: "dfc_artifact_context", title: "Start a draft",
		description: "Gives the tables, candidateSchema, an example and the contextHash for drafting a panel, a view or a model.",
		actions: []action{does("", artifact.ReadScopes, func(ctx context.Context, caller engine.Caller, brief artifact.Brief) (artifactContext, error) {
			found, err := s.Artifacts.Context(ctx, caller, brief)
			if err != nil {
				return artifactContext{}, err
			}
			return artifactContext{found, schemaOf(found.CandidateType)}, nil
		})},
	}, {
		Name: "dfc_artifact_submit", title: "Submit a candidate", Writes: true, additive: true,
		description: "Stores, validates and previews a candidate; nothing takes effect. Repeat the context's instruction exactly. Name a model's workspace to revise it.",
		recovery:    recovery{"dfc_artifact_submit", []string{"artifactType", "instruction", "ontologyId", "projectId", "artifactId", "contextHash", "candidate", "clientRequestId", "workspaceId", "workspaceRevision"}},
		actions: []action{does("", artifact.WriteScopes, func(ctx context.Context, caller engine.Caller, sub artifact.Submission) (artifact.Proposal, error) {
			return s.Artifacts.Submit(ctx, caller, sub)
		})},
	}, {
		Name: "dfc_artifact_preview", title: "Preview a candidate",
		description: "Validates and previews a proposal again, on the present data.",
		actions: []action{does("", artifact.ReadScopes, func(ctx context.Context, caller engine.Caller, args artifactPreviewArgs) (artifact.Proposal, error) {
			return s.Artifacts.Preview(ctx, caller, args.Exact, args.PreviewInput.Filters)
		})},
	}, {
		Name: "dfc_artifact_plan", title: "Plan a candidate", Writes: true, additive: true, recovery: recovery{status, []string{"proposalId"}},
		description: "Makes an immutable plan of a valid proposal. If it is PENDING_APPROVAL, give the user its approvalUrl.",
		actions: []action{does("", artifact.WriteScopes, func(ctx context.Context, caller engine.Caller, req artifact.PlanRequest) (artifact.Status, error) {
			return s.Artifacts.Plan(ctx, caller, req)
		})},
	}, {
		Name: "dfc_artifact_apply", title: "Apply a plan", Writes: true, recovery: recovery{status, []string{"planId"}},
		description: "Applies a READY plan, once. Only APPLIED means that it took effect.",
		actions: []action{does("", artifact.WriteScopes, func(ctx context.Context, caller engine.Caller, args artifactApplyArgs) (artifact.Status, error) {
			if args.Hash == "" {
				return artifact.Status{}, invalidArgument("tool/planhash_required")
			}
			return s.Artifacts.Apply(ctx, caller, approval.Order{ID: args.PlanID, Hash: args.Hash, Token: args.Token})
		})},
	}, {
		Name: status, title: "Read a proposal's or plan's status",
		description: "Tells where a proposal or plan stands, with the approvalToken once it is approved. Read it after any timeout.",
		actions: []action{does("", artifact.ReadScopes, func(_ context.Context, caller engine.Caller, req artifact.StatusRequest) (artifact.Status, error) {
			return s.Artifacts.Status(caller, req)
		})},
	}, {
		Name: "answer_get", title: "Read a saved view",
		description: "Runs a saved view, one of an ontology's answers.",
		actions: []action{does("", query.Scopes, func(ctx context.Context, caller engine.Caller, args answerArgs) (artifact.Answer, error) {
			return s.Artifacts.Answer(ctx, caller, args.ref(), args.AnswerRequest)
		})},
	}}
	for _, t := range tools {
		t.offered = s.offersArtifacts
	}
	return tools
}
