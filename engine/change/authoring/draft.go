package authoring

import (
	"cmp"
	"context"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A draft is the caller's part of the catalog, as it would be. An update replaces its catalog and never edits it.
type draft struct {
	id       string
	revision int
	expires  time.Time
	// reviewToken is set by a preview, for that revision alone.
	reviewToken string

	sample      Sample
	fingerprint fingerprint
	sourceID    string
	reader      catalog.Reader
	titles      Titles
	baseHash    string
	// before is the same part of the catalog that has baseHash.
	before, catalog catalog.Catalog
	// chosen is set on a draft that a person began.
	chosen Choice
}

// A Draft is a draft as its caller sees it.
type Draft struct {
	DraftID          string          `json:"draftId"`
	Revision         int             `json:"revision"`
	BaseHash         string          `json:"baseHash"`
	ExpiresInSeconds int             `json:"expiresInSeconds"`
	Catalog          catalog.Catalog `json:"catalog"`
	GenerationPrompt string          `json:"generationPrompt,omitempty"`
}

func (s *Service) show(d draft) Draft {
	return Draft{
		DraftID:          d.id,
		Revision:         d.revision,
		BaseHash:         d.baseHash,
		ExpiresInSeconds: int(d.expires.Sub(s.Now()).Round(time.Second).Seconds()),
		Catalog:          d.catalog,
	}
}

// A CreateRequest asks for a draft that reads a sample.
type CreateRequest struct {
	Sample
	SourceID, Ontology, Goals string
	// Replace lets an existing source read the sample instead of its files, keeping its definitions.
	Replace bool
	// Titles are in English unless they are given.
	Titles Titles
}

// Create makes a draft with the baseline of a sample: a count of its records, and nothing inferred.
func (s *Service) Create(ctx context.Context, caller engine.Caller, req CreateRequest) (Draft, error) {
	r, err := s.reach(caller)
	if err != nil {
		return Draft{}, err
	}
	if len(req.Goals) > MaxGoalsBytes {
		return Draft{}, message.Error(engine.CodeInvalidArgument, "authoring/goals_too_long", MaxGoalsBytes)
	}
	d := draft{
		id:       engine.NewID("draft"),
		revision: 1,
		sample:   req.Sample,
		titles:   cmp.Or(req.Titles, englishTitles),
		baseHash: r.base.Hash,
		before:   r.own(),
		catalog:  r.own(),
	}
	d.fingerprint, err = s.locate(r, req.Sample)
	if err != nil {
		return Draft{}, err
	}
	d.reader = r.readerOf(req.Sample)
	d.sourceID, err = addBaseline(&d.catalog, req, d.reader)
	if err != nil {
		return Draft{}, err
	}
	if err := d.checkBounds(r); err != nil {
		return Draft{}, err
	}
	profile, err := s.ingest.Profile(ctx, d.reader, ingest.DefaultSampleRows, nil)
	if err != nil {
		return Draft{}, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	expires, added := s.drafts.Add(caller.GrantID, d.id, &d)
	if !added {
		return Draft{}, message.Error(CodeDraftLimit, "authoring/too_many_drafts", MaxDrafts)
	}
	d.expires = expires
	shown := s.show(d)
	shown.GenerationPrompt = prompt(d.sourceID, req.Goals, profile)
	return shown, nil
}

// change runs edit on the caller's draft, under the lock, and returns a copy of the outcome.
func (s *Service) change(caller engine.Caller, id string, edit func(*draft) error) (draft, error) {
	if _, err := s.rights(caller); err != nil {
		return draft{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	d, found := s.drafts.Get(caller.GrantID, id)
	if !found {
		return draft{}, message.Error(CodeDraftNotFound, "authoring/no_draft")
	}
	edited := *d
	if err := edit(&edited); err != nil {
		return draft{}, err
	}
	*d = edited
	return edited, nil
}

func (s *Service) get(caller engine.Caller, id string) (draft, error) {
	return s.change(caller, id, func(*draft) error { return nil })
}

// Get returns a draft as it stands.
func (s *Service) Get(caller engine.Caller, id string) (Draft, error) {
	d, err := s.get(caller, id)
	return s.show(d), err
}

// A Discarded confirms that a draft is gone.
type Discarded struct {
	DraftID   string `json:"draftId"`
	Discarded bool   `json:"discarded"`
}

// Discard forgets a draft.
func (s *Service) Discard(caller engine.Caller, id string) (Discarded, error) {
	_, err := s.change(caller, id, func(*draft) error {
		s.drafts.Remove(id)
		return nil
	})
	return Discarded{DraftID: id, Discarded: err == nil}, err
}
