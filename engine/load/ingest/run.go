package ingest

import (
	"context"
	"errors"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A Report tells what an import or a run did. One table's failure does not stop the others.
type Report struct {
	Tables   []TableReport `json:"tables"`
	Removed  []string      `json:"removed,omitempty"`
	Skipped  []string      `json:"skipped,omitempty"`
	Failures []Failure     `json:"failures,omitempty"`
	Losses   []Loss        `json:"dropped,omitempty"`
}

// A Failure is a file or source that was left as it had been.
type Failure struct {
	Name  string        `json:"name"`
	Error *engine.Error `json:"error"`
}

func (r *Report) add(name string, table TableReport, err error) {
	if err != nil {
		r.Failures = append(r.Failures, Failure{Name: name, Error: message.Candid(err)})
	} else {
		r.Tables = append(r.Tables, table)
	}
}

// A RunRequest asks to ingest what changed, in one source or in all.
type RunRequest struct {
	Source   string `json:"source,omitempty"`
	Ontology string `json:"ontology,omitempty"`
	// Force ingests even what has not changed.
	Force bool `json:"force,omitzero"`
	// Discreet keeps the files' values out of messages.
	Discreet bool `json:"-"`
}

// Run brings the tables in line with the catalog and the files.
func (s *Service) Run(ctx context.Context, req RunRequest, progress engine.Reporter) (report Report, err error) {
	err = s.Exclusive(ctx, func() error {
		snapshot, err := s.loadCatalog()
		if err != nil {
			return err
		}
		sources := snapshot.Pipelines.Sources
		if req.Source != "" {
			declaration, err := findSource(&snapshot.Catalog, req.Ontology, req.Source)
			if err != nil {
				return err
			}
			sources = []catalog.Source{*declaration}
		} else if req.Ontology != "" {
			isAsked := func(ontology string) bool { return strings.EqualFold(ontology, req.Ontology) }
			sources = snapshot.Within(isAsked).Pipelines.Sources
		}
		if err := s.declare(&snapshot.Catalog); err != nil {
			return err
		}
		before := s.modelsBeforeJob()
		for _, declaration := range sources {
			table, err := s.runSource(ctx, snapshot, declaration, req, progress)
			report.add(declaration.ID, table, err)
		}
		// A catalog that is gone altogether was lost, not emptied on purpose.
		if req.Source == "" && req.Ontology == "" && len(snapshot.Ontologies.Ontologies) > 0 {
			report.Removed, err = s.withdraw(&snapshot.Catalog)
		}
		s.finishGuesses(ctx, &report, progress)
		warnOfGuesses(s.reportGuesses(ctx, &report, before, req.Discreet))
		return errors.Join(ctx.Err(), err, s.sweep())
	})
	return report, err
}

func (s *Service) runSource(
	ctx context.Context, snapshot catalog.Snapshot, declaration catalog.Source, req RunRequest,
	progress engine.Reporter,
) (TableReport, error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return TableReport{}, err
	}
	table, exists := dir.TableOf(declaration.ID)
	if declaration.IsLive() {
		return s.runLive(ctx, &snapshot.Catalog, declaration, table.Current)
	}
	paths, err := source.Match(s.Root, declaration)
	if err != nil {
		return TableReport{}, err
	}
	inputs, err := source.Fingerprints(s.Root, paths, table.Current.Inputs)
	if err != nil {
		return TableReport{}, err
	}
	if exists && !req.Force && s.isCurrent(&snapshot.Catalog, table, declaration, inputs) {
		report := reportOn(declaration, table.Current)
		report.Unchanged = true
		return report, nil
	}
	built, err := s.buildVersion(ctx, snapshot, declaration, s.inputsAt(paths), inputs, req, progress)
	if err != nil {
		return TableReport{}, pointToReader(err)
	}
	defer built.discard()
	return s.publish(ctx, &snapshot.Catalog, declaration, built, guess.Uphold)
}

// pointToReader adds, to advice on how to read a file, where a declared source takes it: a run has no such options.
func pointToReader(err error) error {
	refusal, isKnown := errors.AsType[*engine.Error](err)
	isAboutReading := isKnown && (refusal.Code == CodeAmbiguous || refusal.Remedy.ID.Area() == "grid")
	if !isAboutReading {
		return err
	}
	return message.WithRemedy(refusal, "ingest/options_are_in_reader", refusal.Remedy)
}
