// Package schema describes a whole ontology in one answer, from the caller's model and the caller's own rows.
package schema

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/phrase"
)

// A Service describes ontologies.
type Service struct {
	trust.Core
	query  *query.Service
	ingest *ingest.Service
}

// NewService returns a Service.
func NewService(core trust.Core, queries *query.Service, tables *ingest.Service) *Service {
	return &Service{Core: core, query: queries, ingest: tables}
}

// A Request asks for an ontology's schema, or for the part that Search or Table chooses.
type Request struct {
	Search string `json:"search,omitempty"`
	// Table is a name or an id.
	Table string `json:"table,omitempty"`
	// Uncut lifts the limits on size, which spare an agent's context.
	Uncut bool `json:"uncut,omitzero"`
	// MarkColumns fills in Column.Guessed.
	MarkColumns bool `json:"markColumns,omitzero"`
}

// A Schema is what a caller can ask about in an ontology.
type Schema struct {
	Ontology string   `json:"ontology"`
	Tables   []Table  `json:"tables"`
	Links    []Link   `json:"links"`
	Metrics  []Metric `json:"metrics"`
	Filters  []Filter `json:"filters,omitempty"`
	Views    []Table  `json:"views,omitempty"`
	// OtherTables names those that a search or a limit left out.
	OtherTables []string `json:"otherTables,omitempty"`
	// Truncated says that a limit left something out, and Notes say what.
	Truncated     bool            `json:"truncated"`
	Notes         []phrase.Phrase `json:"notes,omitempty"`
	QueryContract query.Contract  `json:"queryContract"`
}

func (s *Schema) noteCut(note phrase.Phrase) { s.Truncated, s.Notes = true, append(s.Notes, note) }

// Describe returns a schema. Row counts, values and metrics are in it only if the caller may query tables.
func (s *Service) Describe(
	ctx context.Context, caller engine.Caller, ontology engine.OntologyRef, req Request,
) (Schema, error) {
	view, err := s.Access.View(caller, ontology, engine.ScopeMetadata)
	if err != nil {
		return Schema{}, err
	}
	model, mayQuery := meaning.Of(view), slices.Contains(view.Scopes, engine.ScopeTableQuery)
	chosen := everything(model, mayQuery)
	if req.Table != "" {
		chosen, err = chosen.about(req.Table)
	}
	if err != nil {
		return Schema{}, err
	}
	found := chosen.matching(req.Search).fitted(req)
	if len(found.Tables)+len(found.Metrics)+len(found.Filters)+len(found.Views) == 0 && req.Search != "" {
		found.Notes = append(found.Notes, phrase.Of("schema/no_match", req.Search))
	}
	if mayQuery {
		s.addRows(ctx, view, &found)
		found.addValues(req)
		err = s.Audit.Record(caller.Audit(s.Now(), "query.schema", view.Ontology.Name))
	}
	found.QueryContract = query.SQLContract()
	return found, err
}

// tableOf finds a table of the model, which also has views and tables that keep no rows.
func tableOf(model *meaning.Model, idOrName string) (*meaning.Table, error) {
	table, err := model.View.FindTable(idOrName)
	if err == nil {
		return model.TableWithID(table.ID), nil
	}
	if named := model.Table(idOrName); named != nil {
		return named, nil
	}
	return nil, err
}

// addRows reads the row counts first, since they are worth more than the values if time runs out.
func (s *Service) addRows(ctx context.Context, view *access.View, found *Schema) {
	ctx, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	rows := reader{query: s.query, view: view}
	var unread []string
	for _, read := range []func(context.Context, *Table) error{rows.count, rows.findValues} {
		for i := range found.Tables {
			table := &found.Tables[i]
			if !table.MetricsOnly && !slices.Contains(unread, table.Name) && read(ctx, table) != nil {
				unread = append(unread, table.Name)
			}
		}
	}
	if unread != nil {
		named := message.Commas(unread[:min(len(unread), message.MaxListedNames)])
		found.noteCut(phrase.Of("schema/unread", len(unread), named))
	}
}
