package artifact

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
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
	return status, s.plans.Finish(status.ID)
}

// finish applies a person's own plan. It goes on if the approver's browser does not wait.
func (s *Service) finish(requester engine.Caller, order approval.Order) error {
	_, err := s.Apply(context.Background(), requester, order)
	return err
}

// Unpublished lists what a person has asked for in an ontology that has not taken effect, with the reasons.
func (s *Service) Unpublished(caller engine.Caller, ontology store.ID) ([]approval.Entry, error) {
	return s.plans.Unapplied(caller, planKind, func(p approval.Plan) bool {
		return effect[change](p.Change).Next.OntologyID == ontology
	})
}
