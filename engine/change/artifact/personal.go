package artifact

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// SaveAnswer proposes and plans a view for a person, who has no agent to take the steps.
// If policy approves, it is published.
func (s *Service) SaveAnswer(
	ctx context.Context, caller engine.Caller, ontology store.ID, question string, spec ViewSpec,
) (Status, error) {
	brief := Brief{Type: View, Instruction: question, OntologyID: ontology}
	on, err := s.Context(ctx, caller, brief)
	if err != nil {
		return Status{}, err
	}
	candidate, err := engine.Canonical(spec)
	if err != nil {
		return Status{}, err
	}
	proposal, err := s.Submit(ctx, caller, Submission{
		Brief:       brief,
		ContextHash: on.Hash,
		Candidate:   candidate,
		RequestID:   engine.NewID("request"),
	})
	if err != nil {
		return Status{}, err
	}
	exact := Exact{ProposalID: proposal.ID, CandidateHash: proposal.CandidateHash}
	status, err := s.Plan(ctx, caller, PlanRequest{Exact: exact, Key: proposal.Key})
	if err != nil {
		return Status{}, err
	}
	return status, s.Finish(ctx, status.Plan)
}

// AwaitsFinish reports whether a plan is approved and was made by a person, so that no agent will apply it.
func (s *Service) AwaitsFinish(p approval.Plan) (bool, error) {
	grant, _, err := store.Grants.Load(s.DB, p.GrantID)
	return p.Kind == planKind && p.Status == approval.Ready && access.IsPersonal(grant), err
}

// Finish applies a plan that AwaitsFinish, in its requester's name, and leaves any other alone.
func (s *Service) Finish(ctx context.Context, p approval.Plan) error {
	if awaits, err := s.AwaitsFinish(p); !awaits || err != nil {
		return err
	}
	requester := engine.Caller{GrantID: p.GrantID, UserID: p.UserID}
	state, err := s.plans.Status(requester, p.ID, planKind)
	if err == nil {
		_, err = s.Apply(ctx, requester, approval.Order{ID: p.ID, Hash: p.Hash, Token: state.ApprovalToken})
	}
	return err
}
