package ingest

import (
	"context"
	"errors"

	"github.com/otflash/flash/store/catalog"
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
