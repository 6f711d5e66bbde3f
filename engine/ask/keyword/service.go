package keyword

import (
	"context"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
)

// A Service prepares the vocabularies that keywords are read against.
type Service struct {
	trust.Core
	language string
	values   *values.Service
}

// NewService returns a Service. language is the workspace's setting, and may be empty.
func NewService(core trust.Core, queries *query.Service, language string) *Service {
	return &Service{Core: core, language: language, values: values.NewService(queries, core.Now)}
}

// Vocabulary prepares tables of a view that is the caller's, computed for this call.
// Reading against it stops when ctx ends.
func (s *Service) Vocabulary(
	ctx context.Context, caller engine.Caller, view *access.View, tables []access.Table, locale Locale,
) (*Vocabulary, error) {
	model := meaning.Of(view)
	chosen := engine.Map(tables, func(t access.Table) *meaning.Table { return model.Table(t.Name) })
	known, err := s.values.Of(ctx, caller, model, chosen)
	if err != nil {
		return nil, err
	}
	v := &Vocabulary{
		View: view, Tables: tables, Model: model, Locale: locale, Values: known, now: s.Now(), stopped: ctx.Err,
	}
	for _, table := range chosen {
		first := len(v.fields)
		for _, column := range table.Columns {
			v.addValueSynonyms(column, v.addColumn(column))
		}
		v.addTable(table, v.fields[first:])
	}
	for _, metric := range model.Metrics() {
		v.addMetric(metric)
	}
	for _, filter := range model.Filters() {
		v.addFilter(filter)
	}
	v.names.sort()
	return v, nil
}

// Complete suggests how a search over a whole ontology could go on. For a blank one it gives examples.
func (s *Service) Complete(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, language, text string,
) ([]Suggestion, error) {
	view, err := s.Access.View(caller, ref, query.Scopes...)
	if err != nil || len(view.Tables) == 0 {
		return nil, err
	}
	locale, err := s.Locale(language)
	if err != nil {
		return nil, err
	}
	vocabulary, err := s.Vocabulary(ctx, caller, view, view.Tables, locale)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) != "" {
		return vocabulary.Suggest(text)
	}
	return engine.Map(vocabulary.Examples(), func(example string) Suggestion {
		return Suggestion{Text: example, Search: example}
	}), nil
}
