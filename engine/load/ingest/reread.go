package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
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

// Reread reads a table's files again, with options in place of its reader's. If that fails, nothing changes.
func (s *Service) Reread(
	ctx context.Context, ontology, table string, options catalog.ReadOptions,
) (TableReport, error) {
	return s.reread(ctx, TableRequest{Name: table, Ontology: ontology}, options, func(v *versionBuild) error {
		v.source.Reader.ReadOptions, v.rereads = options, true
		return nil
	})
}

// RereadFile reads one file or sheet of a table again, with options in place of those that it had.
func (s *Service) RereadFile(ctx context.Context, req FileRequest, options catalog.ReadOptions) (TableReport, error) {
	options.Types = nil
	return s.reread(ctx, req.TableRequest, options, func(v *versionBuild) error {
		file, err := s.findFile(v.source, req.File, nil)
		if err != nil {
			return err
		}
		readings := v.source.Reader.ReadingsOf(file)
		at := slices.IndexFunc(readings, func(r catalog.FileReading) bool { return r.Sheet == req.Sheet })
		if at < 0 {
			return message.Error(engine.CodeInvalidArgument, "parts/no_such_sheet", file, req.Sheet)
		}
		options.OtherColumns = readings[at].OtherColumns
		readings[at].ReadOptions = options
		v.source.Reader.SetReadings(file, readings...)
		return nil
	})
}

func (s *Service) reread(
	ctx context.Context, req TableRequest, options catalog.ReadOptions, edit func(*versionBuild) error,
) (TableReport, error) {
	if err := checkOptions(options); err != nil {
		return TableReport{}, err
	}
	report, err := s.change(ctx, engine.Silent, guess.Seek, func(c *change) error {
		v, err := c.versionOf(req)
		if err != nil {
			return err
		}
		if err := edit(v); err != nil {
			return err
		}
		if err := v.run(ctx, c.snapshot); err != nil {
			return err
		}
		c.declareSource(v.source)
		return c.makeReady(ctx, v)
	})
	// A wrong delimiter loses every column at once, so the first issue tells all.
	if misfit, ok := errors.AsType[*catalog.Error](err); ok {
		err = message.Error(engine.CodeCatalogInvalid, "ingest/reading_breaks_catalog", misfit.Issues[0].Message)
	}
	if err != nil {
		return TableReport{}, err
	}
	return report.Tables[0], nil
}
