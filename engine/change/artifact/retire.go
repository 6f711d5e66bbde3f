package artifact

import (
	"errors"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A Published is an artifact in a list of those that an author can change.
type Published struct {
	engine.Resource
	Type string `json:"artifactType"`
}

// Changeable lists the artifacts of every type that an author can read whole, and so ask to replace or retire.
// For any other user there are none.
func (s *Service) Changeable(view *access.View) ([]Published, error) {
	if !engine.HasRole(view.User, store.RoleAuthor) {
		return nil, nil
	}
	all, err := s.readableOfAnyType(view)
	return engine.Map(all, func(a artifact) Published { return Published{a.resource(), a.Type} }), err
}

func (s *Service) readableOfAnyType(view *access.View) (all []artifact, err error) {
	for _, typeName := range Types {
		some, err := s.readable(view, typeName)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// A RetireRequest asks for the plan that takes an artifact out of use.
type RetireRequest struct {
	// Artifact is an id or a name, and Reason is for the approver.
	Artifact string `json:"artifactId" required:"true"`
	Reason   string `json:"reason"`
	Key      string `json:"idempotencyKey" required:"true"`
}

// Retire plans the end of an artifact, under the ontology's policy. A person's own plan is applied once it is approved.
func (s *Service) Retire(caller engine.Caller, ontology engine.OntologyRef, req RetireRequest) (Status, error) {
	rights, err := s.Access.Rights(caller, WriteScopes...)
	if engine.HasCode(err, engine.CodeInsufficientScope) && !engine.HasRole(rights.User, store.RoleAuthor) {
		err = message.Error(engine.CodeInsufficientScope, "artifact/for_authors", rights.User.Name)
	}
	if err != nil {
		return Status{}, err
	}
	view, err := rights.View(ontology)
	if err != nil {
		return Status{}, err
	}
	if utf8.RuneCountInString(req.Reason) > engine.MaxReasonChars {
		return Status{}, message.Error(engine.CodeInvalidArgument, "approval/reason_too_long", engine.MaxReasonChars)
	}
	keyed := approval.Request{Kind: planKind, Key: req.Key, Input: []any{view.Ontology.ID, req}}
	state, err := s.plans.Create(caller, keyed, func() (approval.Draft, error) { return s.draftRetiring(view, req) })
	if err != nil {
		return Status{}, err
	}
	return s.finished(caller, state.ID)
}

func (s *Service) draftRetiring(view *access.View, req RetireRequest) (approval.Draft, error) {
	all, err := s.readableOfAnyType(view)
	if err != nil {
		return approval.Draft{}, err
	}
	last, err := pick(all, req.Artifact)
	if err != nil {
		near := message.Suggest(req.Artifact, engine.Map(all, func(a artifact) string { return a.Name }))
		return approval.Draft{}, message.Error(CodeNotFound, "artifact/nothing_to_retire", req.Artifact, near)
	}
	for _, other := range all {
		if last.ID.String() != req.Artifact && other.ID != last.ID && other.isNamed(req.Artifact) {
			return approval.Draft{}, message.Error(engine.CodeInvalidArgument, "artifact/several_named",
				req.Artifact, last.ID, other.ID)
		}
	}
	c := change{Retires: true, Stamp: job.Stamp{PolicyHash: view.PolicyHash, Shown: &job.Shown{}}}
	c.Next = artifact{
		ID: last.ID, OntologyID: last.OntologyID, Type: last.Type, Name: last.Name,
		Edition: Edition{Version: last.Version + 1},
	}
	mode, err := s.modeOf(last.OntologyID)
	return approval.Draft{
		Mode:    mode,
		Heading: phrase.Of("artifact/retire", phrase.Of(formats[last.Type].noun), last.Name, view.Ontology.Name),
		Summary: approval.Summary{Note: req.Reason, Before: last.Effect},
		Change:  c,
	}, err
}

// retire takes an artifact off every list, and frees its name. Its versions stay stored.
func retire(tx *store.Tx, c change) (Applied, error) {
	last, err := c.target(tx)
	if err == nil && last.Type == Model {
		err = release.Retire(tx, last.ID)
	}
	applied := Applied{ArtifactID: last.ID, Version: last.Version, Hash: last.Hash, Retired: true}
	return applied, errors.Join(err, artifacts.Delete(tx, last.key()))
}
