package authoring

import (
	"context"
	"slices"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A Validation lists what is wrong with a draft. It judges only the first rows of the sample.
type Validation struct {
	OK     bool            `json:"ok"`
	Issues []catalog.Issue `json:"issues"`
	// Warnings are doubts about a valid draft's sampled source. They do not keep it from being applied.
	Warnings []catalog.Issue `json:"warnings,omitempty"`
}

// Changes lists, by id, what a draft does to one kind of object.
type Changes struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
}

// A Preview is all that a person needs to judge a draft. It holds no figure computed from the sample.
type Preview struct {
	Draft
	Validation
	Changes     map[string]Changes `json:"changes"`
	Diff        string             `json:"diff"`
	ReviewToken string             `json:"reviewToken,omitempty"`
}

// current checks that neither the catalog nor the sample has changed since the draft was made.
func (s *Service) current(caller engine.Caller, d draft) (reach, error) {
	r, err := s.reach(caller)
	if err != nil {
		return r, err
	}
	if r.base.Hash != d.baseHash {
		return r, message.Error(engine.CodeCatalogChanged, "authoring/catalog_changed")
	}
	if now, err := s.locate(r, d.sample); err != nil || now != d.fingerprint {
		return r, message.Error(CodeSampleChanged, "authoring/sample_changed", d.sample.Path)
	}
	return r, d.checkBounds(r)
}

func (s *Service) validate(ctx context.Context, caller engine.Caller, d draft) (reach, Validation, error) {
	r, err := s.current(caller, d)
	if err != nil {
		return r, Validation{}, err
	}
	issues, err := s.ingest.Check(ctx, &d.catalog, d.sourceID)
	if err == nil && len(issues) == 0 {
		err = d.checkMerge(r)
	}
	return r, Validation{OK: len(issues) == 0, Issues: append([]catalog.Issue{}, issues...)}, err
}

// validateAndWarn is validate for someone who can still edit the draft.
func (s *Service) validateAndWarn(ctx context.Context, caller engine.Caller, d draft) (Validation, error) {
	_, validation, err := s.validate(ctx, caller, d)
	if err == nil && validation.OK {
		validation.Warnings, err = s.ingest.Warnings(ctx, &d.catalog, d.sourceID)
	}
	return validation, err
}

// Validate checks a draft, and runs the sampled source's transforms on the sample's first rows.
func (s *Service) Validate(ctx context.Context, caller engine.Caller, id string) (Validation, error) {
	d, err := s.get(caller, id)
	if err != nil {
		return Validation{}, err
	}
	return s.validateAndWarn(ctx, caller, d)
}

// Preview shows a draft with its changes, and gives a valid one the token that applying it needs.
func (s *Service) Preview(ctx context.Context, caller engine.Caller, id string) (Preview, error) {
	d, err := s.get(caller, id)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Draft: s.show(d), Changes: map[string]Changes{}}
	preview.Validation, err = s.validateAndWarn(ctx, caller, d)
	if err != nil {
		return Preview{}, err
	}
	for _, part := range sections {
		stem, kind := part.names()
		preview.Changes[kind] = part.compare(&d.before, &d.catalog)
		file := "catalog/" + stem + ".yaml"
		preview.Diff += udiff.Unified("a/"+file, "b/"+file, string(part.text(&d.before)), string(part.text(&d.catalog)))
	}
	for _, m := range members {
		preview.Changes[m.kind] = m.compare(&d.before, &d.catalog)
	}
	if !preview.OK {
		return preview, nil
	}
	reviewed, err := s.change(caller, id, func(now *draft) error {
		if now.revision != d.revision {
			return message.Error(CodeStaleRevision, "authoring/updated_during_preview").Retry()
		}
		if now.reviewToken == "" {
			now.reviewToken = engine.NewID("review")
		}
		return nil
	})
	preview.ReviewToken = reviewed.reviewToken
	return preview, err
}

// removals names what applying the draft would take out of the catalog.
func (d *draft) removals() (ids []string) {
	for _, part := range sections {
		ids = append(ids, part.compare(&d.before, &d.catalog).Removed...)
	}
	for _, m := range members {
		ids = append(ids, m.compare(&d.before, &d.catalog).Removed...)
	}
	for _, ontology := range d.before.Ontologies.Ontologies {
		for _, base := range ontology.KnowledgeBases {
			if d.catalog.Ontology(ontology.ID).KnowledgeBase(base.ID) == nil {
				ids = append(ids, base.ID)
			}
		}
	}
	return slices.Compact(ids)
}

// Files returns a draft's files as YAML, by stem, as Update takes them.
func (d Draft) Files() map[string]string {
	files := map[string]string{}
	for _, part := range sections {
		stem, _ := part.names()
		files[stem] = string(part.text(&d.Catalog))
	}
	return files
}
