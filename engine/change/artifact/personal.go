package artifact

import (
	"context"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// SaveAnswer proposes and plans a view for a person, who has no agent to take the steps. note is for the approver.
// If policy approves, it is published. A name that is taken is refused, unless the view replaces that one.
func (s *Service) SaveAnswer(
	ctx context.Context, caller engine.Caller, ontology store.ID, note string, spec ViewSpec, replaces bool,
) (Status, error) {
	namesake, err := s.viewNamed(caller, ontology, spec.ID)
	switch {
	case err != nil:
		return Status{}, err
	case namesake.ID != 0 && !replaces:
		return Status{}, namePublished(spec.ID)
	case namesake.ID != 0 && !namesake.isNamed(spec.ID): // agents go on finding it by its name
		spec.ID, spec.Title = namesake.Name, spec.ID
	}
	brief := Brief{Type: View, Instruction: note, OntologyID: ontology, ArtifactID: namesake.ID}
	return s.publishFor(ctx, caller, brief, spec)
}

// viewNamed finds the view that a person sees under a name or a title. If there is none, it has no id.
func (s *Service) viewNamed(caller engine.Caller, ontology store.ID, name string) (artifact, error) {
	if problem := catalog.NameProblem(name); !problem.IsZero() {
		return artifact{}, message.Error(engine.CodeInvalidArgument, "boards/bad_name", problem)
	}
	view, err := s.Access.View(caller, engine.OntologyRef{ID: ontology}, WriteScopes...)
	if err != nil {
		return artifact{}, err
	}
	all, err := s.readable(view, View)
	for _, a := range all {
		if a.isNamed(name) || strings.EqualFold(effect[ViewSpec](a.Effect).Title, name) {
			return a, err
		}
	}
	return artifact{}, err
}

func namePublished(name string) error {
	return message.Error(engine.CodeNameTaken, "saved/name_published", name)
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
	namesake, err := s.viewNamed(caller, ontology, name)
	if err != nil {
		return Status{}, err
	}
	if namesake.ID != 0 && namesake.ID != id {
		return Status{}, namePublished(name)
	}
	spec := effect[ViewSpec](on.Base)
	if spec.Title != "" {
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
		return effect[change](p.Change).Next.OntologyID == ontology && !p.IsSuperseded()
	})
}
