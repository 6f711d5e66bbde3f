package authoring

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// An UpdateRequest replaces whole files, or sets and removes single objects. All of it is done, or none.
type UpdateRequest struct {
	DraftID          string                    `json:"draftId" required:"true"`
	ExpectedRevision int                       `json:"expectedRevision" required:"true"`
	Sections         map[string]jsontext.Value `json:"sections" doc:"Whole files by stem, shaped as in the draft's catalog."`
	Operations       []Operation               `json:"operations"`
}

// An Operation sets or removes one object.
type Operation struct {
	Op    string         `json:"op" required:"true" enum:"set,remove"`
	Kind  string         `json:"kind" required:"true" doc:"sources, processors, metrics, dashboards or ontologies."`
	ID    string         `json:"id"`
	Value jsontext.Value `json:"value" doc:"For set: the whole object."`
}

// Update changes a draft, which voids its review.
func (s *Service) Update(caller engine.Caller, req UpdateRequest) (Draft, error) {
	r, err := s.reach(caller)
	if err != nil {
		return Draft{}, err
	}
	d, err := s.change(caller, req.DraftID, func(d *draft) error {
		if req.ExpectedRevision != d.revision {
			return message.Error(CodeStaleRevision, "authoring/draft_revision_not", d.revision, req.ExpectedRevision)
		}
		if err := req.edit(&d.catalog); err != nil {
			return err
		}
		if size, err := json.Marshal(d.catalog); err != nil || len(size) > MaxDraftBytes {
			return message.Error(engine.CodeInvalidArgument, "authoring/draft_would_larger").Because(err)
		}
		d.revision, d.reviewToken = d.revision+1, ""
		return d.checkBounds(r)
	})
	return s.show(d), err
}

func (req UpdateRequest) edit(c *catalog.Catalog) error {
	if (len(req.Sections) == 0) == (len(req.Operations) == 0) {
		return message.Error(engine.CodeInvalidArgument, "authoring/update_either_sections")
	}
	for _, name := range slices.Sorted(maps.Keys(req.Sections)) {
		part, err := sectionNamed(name)
		if err != nil {
			return err
		}
		if err := part.replace(c, req.Sections[name]); err != nil {
			return misshapen(name, err)
		}
	}
	for _, op := range req.Operations {
		part, err := sectionNamed(op.Kind)
		switch {
		case err != nil:
			return err
		case op.Op == "remove" && !part.remove(c, op.ID):
			return message.Error(engine.CodeInvalidArgument, "authoring/draft_no_among", op.ID, op.Kind, message.Suggest(op.ID, part.ids(c)))
		case op.Op != "remove":
			if err := part.set(c, op.ID, op.Value); err != nil {
				return misshapen(op.Kind, err)
			}
		}
	}
	return nil
}

func misshapen(name string, err error) error {
	cause := err.Error()
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
		cause = string(mismatch.JSONPointer) + " is not a known key"
	} else if ok {
		cause = strings.TrimSpace(string(mismatch.JSONPointer) + " has the wrong type")
	}
	return message.Error(engine.CodeInvalidArgument, "authoring/unnamed", name, cause)
}

// checkBounds refuses a draft that would read any file but its sample and what was read before, or that reaches outside the Grant.
func (d *draft) checkBounds(r reach) error {
	bound := func(what, id string) error {
		return message.Error(CodeReaderBound, "authoring/draft_cannot_add", what, id)
	}
	rest := r.rest()
	outside := func(id string) error {
		return message.Error(CodeOutsideGrant, "authoring/id_cannot_used", id)
	}
	for _, source := range d.catalog.Pipelines.Sources {
		before := d.before.Source(source.ID)
		switch sampled := strings.EqualFold(source.ID, d.sourceID); {
		case sampled && !same(source.Reader, d.reader), !sampled && (before == nil || !same(source.Reader, before.Reader)):
			return bound("source", source.ID)
		case r.excludes(source.OntologyName()):
			return outside(source.OntologyName())
		}
	}
	for _, ontology := range d.catalog.Ontologies.Ontologies {
		if r.excludes(ontology.ID) {
			return outside(ontology.ID)
		}
		for _, base := range ontology.KnowledgeBases {
			if before := d.before.Ontology(ontology.ID).KnowledgeBase(base.ID); before == nil || !same([]any{base.Files, base.Exclude, base.Encoding}, []any{before.Files, before.Exclude, before.Encoding}) {
				return bound("knowledge base", base.ID)
			}
		}
	}
	for _, part := range sections {
		if clash := part.compare(&rest, &d.catalog); len(clash.Added) < len(part.ids(&d.catalog)) {
			return outside(slices.DeleteFunc(part.ids(&d.catalog), func(id string) bool { return slices.Contains(clash.Added, id) })[0])
		}
	}
	return nil
}
