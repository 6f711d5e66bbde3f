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
	return s.publishFor(ctx, caller, Brief{Type: View, Instruction: question, OntologyID: ontology}, spec)
}

// RenameAnswer is SaveAnswer for the next version of a view, which differs only in what people see it as: its
// title or, if it has none, its name.
func (s *Service) RenameAnswer(
	ctx context.Context, caller engine.Caller, ontology, id store.ID, name string,
) (Status, error) {
	brief := Brief{Type: View, Instruction: name, OntologyID: ontology, ArtifactID: id}
	on, err := s.Context(ctx, caller, brief)
	if err != nil {
		return Status{}, err
	}
	spec := effect[ViewSpec](on.Base)
	if spec.Title != "" && name != "" {
		spec.Title = name
	} else {
		spec.ID = name
	}
	return s.publishFor(ctx, caller, brief, spec)
}

func (s *Service) publishFor(ctx context.Context, caller engine.Caller, brief Brief, spec ViewSpec) (Status, error) {
	on, err := s.Context(ctx, caller, brief)
	if err != nil {
		return Status{}, err
	}
	return s.publishOn(ctx, caller, brief, on, spec)
}

// publishOn takes the steps of an agent that has read a context: it submits a candidate, and plans it.
func (s *Service) publishOn(
	ctx context.Context, caller engine.Caller, brief Brief, on Context, spec any,
) (Status, error) {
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
	return s.finished(caller, status.ID)
}

// finished applies a person's own plan if policy has approved it, and tells where it then stands.
func (s *Service) finished(caller engine.Caller, id string) (Status, error) {
	if err := s.plans.Finish(id); err != nil {
		return Status{}, err
	}
	state, err := s.plans.Status(caller, id, planKind)
	return statusOf(state), err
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
