package authoring

import (
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// An UpdateRequest replaces whole files, or sets and removes single objects. All of it is done, or none.
type UpdateRequest struct {
	DraftID          string                    `json:"draftId" required:"true"`
	ExpectedRevision int                       `json:"expectedRevision" required:"true"`
	Sections         map[string]jsontext.Value `json:"sections" doc:"Whole files by stem, shaped as in the draft's catalog."`
	Operations       []Operation               `json:"operations"`
}

// The values of an Operation's Op.
const (
	opSet    = "set"
	opRemove = "remove"
)

// An Operation sets or removes one object.
type Operation struct {
	Op       string         `json:"op" required:"true" enum:"set,remove"`
	Kind     string         `json:"kind" required:"true" doc:"Such as sources, metrics, filters or views."`
	Ontology string         `json:"ontology,omitempty" doc:"Of a filter or view; default: the sample's."`
	ID       string         `json:"id"`
	Value    jsontext.Value `json:"value" doc:"For set: the whole object."`
}

// Update changes a draft, which voids its review.
func (s *Service) Update(caller engine.Caller, req UpdateRequest) (Draft, error) {
	r, err := s.reach(caller)
	if err != nil {
		return Draft{}, err
	}
	d, err := s.change(caller, req.DraftID, func(d *draft) error {
		if req.ExpectedRevision != d.revision {
			return message.Error(CodeStaleRevision, "authoring/stale_revision", d.revision, req.ExpectedRevision)
		}
		if err := req.edit(&d.catalog, d.sourceID); err != nil {
			return err
		}
		encoded, err := json.Marshal(d.catalog)
		if err != nil || len(encoded) > MaxDraftBytes {
			return message.Error(engine.CodeInvalidArgument, "authoring/too_large").Because(err)
		}
		d.revision++
		d.reviewToken = ""
		return d.checkBounds(r)
	})
	return s.show(d), err
}

func (req UpdateRequest) edit(c *catalog.Catalog, sampled string) error {
	if (len(req.Sections) == 0) == (len(req.Operations) == 0) {
		return message.Error(engine.CodeInvalidArgument, "authoring/update_form")
	}
	for _, name := range slices.Sorted(maps.Keys(req.Sections)) {
		part, err := sectionNamed(name)
		if err != nil {
			return err
		}
		connections := c.Pipelines.Connections
		if err := part.replace(c, req.Sections[name]); err != nil {
			return misshapen(name, err)
		}
		if len(c.Pipelines.Connections) == 0 { // a draft cannot change them, so it need not repeat them
			c.Pipelines.Connections = connections
		}
	}
	for _, op := range req.Operations {
		if err := op.edit(c, sampled); err != nil {
			return err
		}
	}
	return nil
}

func (op Operation) edit(c *catalog.Catalog, sampled string) error {
	part, err := op.partOf(c, sampled)
	if err != nil {
		return err
	}
	if op.Op != opRemove {
		if err := part.set(c, op.ID, op.Value); err != nil {
			return misshapen(op.Kind, err)
		}
		return nil
	}
	removed := part.remove(c, op.ID)
	if !removed {
		near := message.Suggest(op.ID, part.ids(c))
		return message.Error(engine.CodeInvalidArgument, "authoring/nothing_to_remove", op.ID, op.Kind, near)
	}
	return nil
}

func misshapen(name string, err error) error {
	cause := phrase.From(err)
	if issue := catalog.SyntaxIssue(name, err); issue.Line > 0 {
		cause = phrase.Of("authoring/on_line", issue.Line, issue.Message)
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		switch {
		case errors.Is(err, json.ErrUnknownName):
			cause = phrase.Of("authoring/unknown_key", mismatch.JSONPointer)
		case mismatch.JSONPointer == "":
			cause = phrase.Of("authoring/whole_has_wrong_type")
		default:
			cause = phrase.Of("authoring/wrong_type", mismatch.JSONPointer)
		}
	}
	return message.Error(engine.CodeInvalidArgument, "authoring/misshapen", name, cause)
}
