package ingest

import (
	"context"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// Amend applies an edit to the catalog and declares its ontologies. Call it within Exclusive.
func (s *Service) Amend(edit func(*catalog.Catalog)) (*catalog.Catalog, error) {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return nil, err
	}
	edit(&snapshot.Catalog)
	applied, err := catalog.Apply(s.Root, snapshot.Hash, snapshot.Catalog, checkReaders)
	if err != nil {
		return nil, err
	}
	return &applied.Catalog, s.declare(&applied.Catalog)
}

// Revise is Amend for what a person has typed: it also judges the edit against the tables' columns, and renews the
// guesses. Only an issue that the edit adds refuses it, so that one fault never keeps another from being mended.
func (s *Service) Revise(ctx context.Context, edit func(*catalog.Catalog) error) error {
	return s.Exclusive(ctx, func() error {
		snapshot, err := s.loadCatalog()
		if err != nil {
			return err
		}
		known, err := s.Check(ctx, &snapshot.Catalog, "")
		if err != nil {
			return err
		}
		if err := edit(&snapshot.Catalog); err != nil {
			return err
		}
		issues, err := s.Check(ctx, &snapshot.Catalog, "")
		if err != nil {
			return err
		}
		if added := addedIssues(known, issues); len(added) > 0 {
			return message.Error(engine.CodeCatalogInvalid, "editing/refused", phrase.List("common/line_break", added))
		}
		applied, err := catalog.Apply(s.Root, snapshot.Hash, snapshot.Catalog, checkReaders)
		if err == nil {
			err = s.declare(&applied.Catalog)
		}
		if err == nil {
			warnOfGuesses(s.guessAlone(ctx, guess.Retry))
		}
		return err
	})
}

// addedIssues compares by message, since an edit can move what it leaves alone to another path.
func addedIssues(before, after []catalog.Issue) (added []phrase.Phrase) {
	known := map[string]int{}
	for _, issue := range before {
		known[message.Agent.Say(issue.Message)]++
	}
	for _, issue := range after {
		said := message.Agent.Say(issue.Message)
		known[said]--
		if known[said] < 0 {
			added = append(added, issue.Message)
		}
	}
	return added
}

// Declare brings the stored ontologies in line with the catalog. Call it within Exclusive.
func (s *Service) Declare() error {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return err
	}
	return s.declare(&snapshot.Catalog)
}

// Apply replaces the catalog that has baseHash, and stops serving what it no longer declares. Call it within Exclusive.
func (s *Service) Apply(baseHash string, next catalog.Catalog) (catalog.Snapshot, error) {
	applied, err := catalog.Apply(s.Root, baseHash, next, checkReaders)
	if err != nil {
		return applied, err
	}
	removed, err := s.withdraw(&applied.Catalog)
	err = errors.Join(err, s.declare(&applied.Catalog))
	warnOfGuesses(s.guessAlone(context.Background(), effortAfter(removed)))
	return applied, err
}
