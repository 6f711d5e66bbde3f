package enginetest

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

// Submission reads a context, and returns what submits a candidate on it. base is the artifact to change, or zero.
func (w *Workspace) Submission(caller engine.Caller, kind, candidate string, base store.ID) artifact.Submission {
	w.T.Helper()
	brief := artifact.Brief{Type: kind, Instruction: "Compare the regions", ArtifactID: base}
	on, err := w.Artifacts.Context(w.T.Context(), caller, brief)
	expect.OK(w.T, err)
	return artifact.Submission{
		Brief:       brief,
		ContextHash: on.Hash,
		Candidate:   []byte(candidate),
		RequestID:   engine.NewID("request"),
	}
}

// Submit stores a proposal, which need not be valid.
func (w *Workspace) Submit(caller engine.Caller, submission artifact.Submission) artifact.Proposal {
	w.T.Helper()
	proposal, err := w.Artifacts.Submit(w.T.Context(), caller, submission)
	expect.OK(w.T, err)
	return proposal
}

// Propose submits a candidate for a new artifact.
func (w *Workspace) Propose(caller engine.Caller, kind, candidate string) artifact.Proposal {
	w.T.Helper()
	return w.Submit(caller, w.Submission(caller, kind, candidate, 0))
}

// TryPlan plans a proposal under the proposal's own key.
func (w *Workspace) TryPlan(caller engine.Caller, p artifact.Proposal) (artifact.Status, error) {
	exact := artifact.Exact{ProposalID: p.ID, CandidateHash: p.CandidateHash}
	return w.Artifacts.Plan(w.T.Context(), caller, artifact.PlanRequest{Exact: exact, Key: p.Key})
}

// Approved plans a proposal and, unless the policy does, has the admin approve it.
func (w *Workspace) Approved(caller engine.Caller, p artifact.Proposal) artifact.Status {
	w.T.Helper()
	plan, err := w.TryPlan(caller, p)
	expect.OK(w.T, err)
	_, err = w.Plans.Decide(w.User(access.AdminName), approval.Verdict{ID: plan.ID, Approve: true})
	expect.OK(w.T, err)
	return expect.Must(w.Artifacts.Status(caller, artifact.StatusRequest{PlanID: plan.ID}))
}

// TryApply applies an artifact's plan with the hash and the token of its status.
func (w *Workspace) TryApply(caller engine.Caller, plan artifact.Status) (artifact.Status, error) {
	order := approval.Order{ID: plan.ID, Hash: plan.State.Hash, Token: plan.ApprovalToken}
	return w.Artifacts.Apply(w.T.Context(), caller, order)
}

// Publish plans, approves and applies a proposal.
func (w *Workspace) Publish(caller engine.Caller, p artifact.Proposal) artifact.Status {
	w.T.Helper()
	applied, err := w.TryApply(caller, w.Approved(caller, p))
	expect.OK(w.T, err)
	return applied
}
