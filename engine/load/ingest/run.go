package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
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
	// Mirrored names the knowledge bases whose files were fetched from a bucket, and are still to be read.
	Mirrored []BaseName `json:"-"`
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

// A BaseName names a knowledge base.
type BaseName struct{ Name, Ontology string }

// A RunRequest asks to ingest what changed, in one source or in all. The tables of a connection are run together.
type RunRequest struct {
	// Source names a table, or else a connection or a knowledge base that one fills.
	Source   string `json:"source,omitempty"`
	Ontology string `json:"ontology,omitempty"`
	// Connection names one by its id, in place of Source.
	Connection string `json:"-"`
	// Force ingests even what has not changed, and copies a table with a cursor whole.
	Force bool `json:"force,omitzero"`
	// Secrets are those that the asking shell has, by the ids of their connections in lower case.
	Secrets map[string]source.Secret `json:"secrets,omitempty"`
	// Discreet keeps the files' values out of messages.
	Discreet bool `json:"-"`
}

// IsForAll reports whether the request leaves nothing out.
func (req RunRequest) IsForAll() bool { return req.Source+req.Ontology+req.Connection == "" }

// Run brings the tables in line with the catalog, the files and the databases.
func (s *Service) Run(ctx context.Context, req RunRequest, progress engine.Reporter) (Report, error) {
	return s.change(ctx, progress, guess.Uphold, func(c *change) (err error) {
		declared := &c.snapshot.Catalog
		sources, connections, err := req.choose(declared)
		if err != nil {
			return err
		}
		if err := s.declare(declared); err != nil {
			return err
		}
		c.before, c.scratch.discreet = s.modelsBeforeJob(), req.Discreet
		end := func(name string, ended outcome) {
			if ended.failure != nil {
				c.report.fail(name, ended.failure)
			}
			if ctx.Err() == nil { // an interruption says nothing of the source
				c.outcomes = append(c.outcomes, ended)
			}
		}
		for _, declaration := range sources {
			err := pointToReader(c.runSource(ctx, localFiles{}, declaration, req.Force))
			end(declaration.ID, outcome{key: tableKey(declaration.ID), failure: err})
		}
		for _, connection := range connections {
			end(connection.ID, outcomeOf(connection, c.runConnection(ctx, connection, req)))
		}
		// A catalog that is gone altogether was lost, not emptied on purpose.
		if req.IsForAll() && len(declared.Ontologies.Ontologies) > 0 {
			c.report.Removed, err = s.withdraw(declared)
		}
		return err
	})
}

// choose returns the connections that the request is for, and the sources that come through none.
func (req RunRequest) choose(c *catalog.Catalog) ([]catalog.Source, []catalog.Connection, error) {
	isAsked := func(ontology string) bool { return req.Ontology == "" || strings.EqualFold(ontology, req.Ontology) }
	own := c.Within(isAsked)
	isConnected := func(source catalog.Source) bool { return c.ConnectionOf(source) != nil }
	if req.Source+req.Connection == "" {
		return slices.DeleteFunc(own.Pipelines.Sources, isConnected), own.Pipelines.Connections, nil
	}
	declaration, err := findSource(c, req.Ontology, req.Source)
	switch {
	case err == nil && isConnected(*declaration):
		return nil, []catalog.Connection{*c.ConnectionOf(*declaration)}, nil
	case err == nil:
		return []catalog.Source{*declaration}, nil, nil
	}
	connections := slices.DeleteFunc(own.Pipelines.Connections, func(connection catalog.Connection) bool {
		fillsIt := slices.ContainsFunc(own.Ontologies.Ontologies, func(o catalog.Ontology) bool {
			base := o.KnowledgeBase(req.Source)
			return base != nil && connection.Fills(base.Files)
		})
		return !fillsIt && !strings.EqualFold(connection.ID, cmp.Or(req.Connection, req.Source))
	})
	if len(connections) == 0 || !engine.HasCode(err, CodeNoSource) {
		return nil, nil, err
	}
	return nil, connections, nil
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
