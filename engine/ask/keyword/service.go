package keyword

import (
	"context"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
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

// Extras are named measures and links that a view has beyond the catalog's.
type Extras struct {
	// Measures holds for each the parts that its formula reads, and last the measure itself.
	Measures [][]catalog.Measure
	Links    []access.Link
}

// A Service prepares the vocabularies that keywords are read against.
type Service struct {
	trust.Core
	// Extras, if set, adds to every vocabulary.
	Extras func(*access.View) Extras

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
	var extras Extras
	if s.Extras != nil {
		extras = s.Extras(view)
	}
	v := &Vocabulary{
		View: view, Tables: tables, Links: append(view.Links(), extras.Links...), Locale: locale,
		now: s.Now(), values: map[string]lexicon{},
	}
	for _, table := range tables {
		first := len(v.fields)
		for _, column := range table.Columns {
			f, err := v.addColumn(table, column)
			if err == nil && f.typ.Kind == sql.Varchar {
				v.values[f.path()], err = s.valuesOf(ctx, caller, view, table, f)
			}
			if err != nil {
				return nil, err
			}
		}
		v.addTable(table, v.fields[first:])
	}
	for _, measure := range extras.Measures {
		if err := v.addExtra(measure); err != nil {
			return nil, err
		}
	}
	v.names.sort()
	return v, nil
}

// valuesOf returns the values of a column that the caller can see, or none if there are too many.
func (s *Service) valuesOf(
	ctx context.Context, caller engine.Caller, view *access.View, table access.Table, f *field,
) (lexicon, error) {
	key := fmt.Sprintf("%s %s %s %q %q", view.PolicyHash, table.ID, table.Version.Number, table.RowFilter, f.path())
	// A table that is queried in place changes without a new version.
	if table.Version.Live != "" {
		key += s.Now().Truncate(liveValuesFor).String()
	}
	if known, found := s.values.Get(key); found {
		return known, nil
	}
	distinct := catalog.Query{Table: f.table, Dimensions: []catalog.Dimension{{Field: f.name}}}
	tree, err := typed.Compile(view, nil, distinct)
	if err != nil {
		return nil, err
	}
	var values lexicon
	complete, err := s.query.Scan(ctx, caller, view, tree, MaxColumnValues, func(row engine.Row) {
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
