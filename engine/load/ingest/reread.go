package ingest

import (
	"context"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// Sources lists the declared sources.
func (s *Service) Sources() ([]catalog.Source, error) {
	snapshot, err := s.loadCatalog()
	return snapshot.Pipelines.Sources, err
}

// Source returns the declaration of an ontology's table.
func (s *Service) Source(ontology, table string) (catalog.Source, error) {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return catalog.Source{}, err
	}
	declaration, err := findSource(&snapshot.Catalog, ontology, table)
	if err != nil {
		return catalog.Source{}, err
	}
	return *declaration, nil
}

// Reread reads a table's files again, with options in place of the saved ones. If that fails, nothing changes.
func (s *Service) Reread(
	ctx context.Context, ontology, table string, options catalog.ReadOptions,
) (report TableReport, err error) {
	if err := checkOptions(options); err != nil {
		return report, err
	}
	err = s.Exclusive(ctx, func() error {
		snapshot, err := s.loadCatalog()
		if err != nil {
			return err
		}
		found, err := findSource(&snapshot.Catalog, ontology, table)
		if err != nil {
			return err
		}
		if found.IsLive() {
			return message.Error(CodeUnsupported, "ingest/live_table_has_no_files", table)
		}
		declaration := snapshot.Source(found.ID)
		declaration.Reader.ReadOptions = options
		report, err = s.rebuild(ctx, snapshot, *declaration)
		// A wrong delimiter loses every column at once, so the first issue tells all.
		if misfit, ok := errors.AsType[*catalog.Error](err); ok {
			err = message.Error(engine.CodeCatalogInvalid, "ingest/reading_breaks_catalog", misfit.Issues[0].Message)
		}
		return errors.Join(err, s.sweep())
	})
	return report, err
}

// rebuild builds a source of an edited snapshot, and only then saves the edit.
func (s *Service) rebuild(
	ctx context.Context, edited catalog.Snapshot, declaration catalog.Source,
) (TableReport, error) {
	proposed, err := edited.Propose(edited.Catalog)
	if err != nil {
		return TableReport{}, err
	}
	paths, err := source.Match(s.Root, declaration)
	if err != nil {
		return TableReport{}, err
	}
	inputs, err := source.Fingerprints(s.Root, paths, nil)
	if err != nil {
		return TableReport{}, err
	}
	built, err := s.buildVersion(ctx, proposed, declaration, s.inputsAt(paths), inputs, RunRequest{Force: true},
		engine.Silent)
	if err != nil {
		return TableReport{}, err
	}
	defer built.discard()
	applied, err := catalog.Apply(s.Root, edited.Hash, edited.Catalog, checkReaders)
	if err != nil {
		return TableReport{}, err
	}
	return s.publish(ctx, &applied.Catalog, declaration, built, guess.Seek)
}
