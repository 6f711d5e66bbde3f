package ingest

import (
	"context"
	"errors"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/guess"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A Report tells what an import or a run did. One table's failure does not stop the others.
type Report struct {
	Tables   []TableReport `json:"tables"`
	Removed  []string      `json:"removed,omitempty"`
	Skipped  []string      `json:"skipped,omitempty"`
	Failures []Failure     `json:"failures,omitempty"`
	Losses   []Loss        `json:"dropped,omitempty"`
	// Notes are sentences on the job as a whole.
	Notes []phrase.Phrase `json:"notes,omitempty"`
	// DryRun says that nothing was changed, and that Tables are what would have been.
	DryRun bool `json:"dryRun,omitzero"`
}

// A Failure is a file or source that was left as it had been.
type Failure struct {
	Name  string        `json:"name"`
	Error *engine.Error `json:"error"`
}

func (r *Report) fail(name string, err error) {
	r.Failures = append(r.Failures, Failure{Name: name, Error: message.Candid(err)})
}

func (r *Report) unchanged(source catalog.Source, version store.TableVersion) {
	table := reportOn(source, version)
	table.Unchanged = true
	r.Tables = append(r.Tables, table)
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
func (s *Service) Run(ctx context.Context, req RunRequest, progress engine.Reporter) (Report, error) {
	return s.change(ctx, progress, guess.Uphold, func(c *change) (err error) {
		declared := &c.snapshot.Catalog
		sources := declared.Pipelines.Sources
		if req.Source != "" {
			declaration, err := findSource(declared, req.Ontology, req.Source)
			if err != nil {
				return err
			}
			sources = []catalog.Source{*declaration}
		} else if req.Ontology != "" {
			isAsked := func(ontology string) bool { return strings.EqualFold(ontology, req.Ontology) }
			sources = declared.Within(isAsked).Pipelines.Sources
		}
		if err := s.declare(declared); err != nil {
			return err
		}
		c.before, c.scratch.discreet = s.modelsBeforeJob(), req.Discreet
		for _, declaration := range sources {
			if err := c.runSource(ctx, declaration, req.Force); err != nil {
				c.report.fail(declaration.ID, pointToReader(err))
			}
		}
		// A catalog that is gone altogether was lost, not emptied on purpose.
		if req.Source == "" && req.Ontology == "" && len(declared.Ontologies.Ontologies) > 0 {
			c.report.Removed, err = s.withdraw(declared)
		}
		return err
	})
}

func (c *change) runSource(ctx context.Context, declaration catalog.Source, force bool) error {
	v, err := c.newVersion(declaration)
	if err != nil {
		return err
	}
	defer v.discard()
	if declaration.IsLive() {
		return c.runLive(ctx, v)
	}
	v.rereads = force
	if v.table.ID != 0 && !force {
		v.known, err = c.fingerprints(declaration, v.known)
		if err != nil {
			return err
		}
		if c.isCurrent(&c.snapshot.Catalog, v.table, declaration, v.known) {
			c.report.unchanged(declaration, v.table.Current)
			return nil
		}
	}
	if err := v.run(ctx, c.snapshot); err != nil {
		return err
	}
	return c.makeReady(ctx, v)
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
