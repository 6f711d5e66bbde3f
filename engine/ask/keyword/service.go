package keyword

import (
	"context"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// The limits on the values that can stand bare in a search.
const (
	MaxColumnValues = 200_000
	MaxValueChars   = 100
	// keptValues bounds the cache of values, over all users.
	keptValues = 1_000_000
	keptLists  = 4096
	// liveValuesFor is the longest that the values of a table in Doris are taken to be the same.
	liveValuesFor = time.Minute
)

// A Service prepares the vocabularies that keywords are read against.
type Service struct {
	trust.Core
	query    *query.Service
	language string
	values   *lru.Cache[string, lexicon]
}

// NewService returns a Service. language is the workspace's setting, and may be empty.
func NewService(core trust.Core, queries *query.Service, language string) *Service {
	values, _ := lru.New[string, lexicon](keptLists) // fails only for a size below one
	return &Service{Core: core, query: queries, language: language, values: values}
}

// Vocabulary prepares tables of a view that is the caller's, computed for this call.
func (s *Service) Vocabulary(
	ctx context.Context, caller engine.Caller, view *access.View, tables []access.Table, locale Locale,
) (*Vocabulary, error) {
	v := &Vocabulary{
		View: view, Tables: tables, Model: meaning.Of(view), Locale: locale, now: s.Now(), values: map[string]lexicon{},
	}
	for _, chosen := range tables {
		table, first := v.Model.Table(chosen.Name), len(v.fields)
		for _, column := range table.Columns {
			f := v.addColumn(column)
			if f.typ.Kind == sql.Varchar {
				values, err := s.valuesOf(ctx, caller, v.Model, table, f)
				if err != nil {
					return nil, err
				}
				v.values[f.path()] = values
			}
			v.addValueSynonyms(column, f)
		}
		v.addTable(table, v.fields[first:])
	}
	for _, metric := range v.Model.Metrics() {
		v.addMetric(metric)
	}
	for _, filter := range v.Model.Filters() {
		v.addFilter(filter)
	}
	v.names.sort()
	return v, nil
}

// valuesOf returns the values of a column that the caller can see, or none if there are too many.
func (s *Service) valuesOf(
	ctx context.Context, caller engine.Caller, model *meaning.Model, table *meaning.Table, f *field,
) (lexicon, error) {
	key := fmt.Sprintf("%s %s %s %q %q", model.View.PolicyHash, table.ID, table.Version.Number, table.RowFilter,
		f.path())
	// A table that is queried in place changes without a new version.
	if table.Version.Live != "" {
		key += s.Now().Truncate(liveValuesFor).String()
	}
	if known, found := s.values.Get(key); found {
		return known, nil
	}
	distinct := catalog.Query{Table: f.table, Dimensions: []catalog.Dimension{{Field: f.name}}}
	plan, err := typed.Compile(model, distinct, s.Now())
	if engine.HasCode(err, engine.CodeNoRows) {
		return nil, nil // no rollup of a table without rows groups by it
	}
	if err != nil {
		return nil, err
	}
	var values lexicon
	complete, err := s.query.Scan(ctx, caller, plan.View, plan.Tree, MaxColumnValues, func(row engine.Row) {
		if text, isText := row[0].(string); isText && len([]rune(text)) <= MaxValueChars {
			values.add(text, sense{kind: kindValue, value: text, field: f})
		}
	})
	if err != nil {
		return nil, err
	}
	if !complete {
		values = nil
	}
	values.sort()
	s.keep(key, values)
	return values, nil
}

// keep caches a column's values, and drops the oldest lists to stay within keptValues.
func (s *Service) keep(key string, values lexicon) {
	kept := len(values)
	for _, other := range s.values.Values() {
		kept += len(other)
	}
	for kept > keptValues && s.values.Len() > 0 {
		_, dropped, _ := s.values.RemoveOldest()
		kept -= len(dropped)
	}
	s.values.Add(key, values)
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
