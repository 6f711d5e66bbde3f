package search

import (
	"crypto/hmac"
	"encoding/json"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// MaxTables is the most tables in a Source.
const MaxTables = 100

// CodeSourceNotFound reports a sourceToken that was not issued to this Grant.
var CodeSourceNotFound = engine.NotFound.Code("SEARCH_MODEL_NOT_FOUND")

// A Source is the tables that a session searches, as its caller may see them now. The tool calls it a model.
// Its token holds the table ids, so nothing is stored.
type Source struct {
	SourceToken string        `json:"sourceToken"`
	OntologyID  store.ID      `json:"ontologyId"`
	Tables      []SourceTable `json:"tables"`
	Links       []access.Link `json:"links"`
}

// A SourceTable is a table of a Source.
type SourceTable struct {
	ID      store.ID       `json:"id"`
	Name    string         `json:"name"`
	Columns []SourceColumn `json:"columns"`
}

// A SourceColumn is a column of a SourceTable.
type SourceColumn struct {
	Name        string   `json:"name"`
	SQLDataType string   `json:"sqlDataType"`
	Synonyms    []string `json:"synonyms,omitempty"`
}

// sourcePurpose is sealed into every token that was issued, so it never changes.
const sourcePurpose = "search model"

func (s *Service) sourceToken(caller engine.Caller, ids string) string {
	return "src_" + ids + "." + s.Signer.Seal(caller, sourcePurpose, ids)[:32]
}

// tablesOfToken reads the ids in a token that was issued to the caller.
func (s *Service) tablesOfToken(caller engine.Caller, token string) (ids []store.ID, isGenuine bool) {
	list, _, _ := strings.Cut(strings.TrimPrefix(token, "src_"), ".")
	if !hmac.Equal([]byte(token), []byte(s.sourceToken(caller, list))) {
		return nil, false
	}
	err := json.Unmarshal([]byte("["+strings.ReplaceAll(list, "-", ",")+"]"), &ids)
	return ids, err == nil
}

// CreateSource makes a source of tables of one ontology.
func (s *Service) CreateSource(caller engine.Caller, ids []store.ID) (Source, error) {
	if len(ids) == 0 || len(ids) > MaxTables {
		return Source{}, message.Error(engine.CodeInvalidArgument, "search/table_count", MaxTables)
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return s.ReadSource(caller, s.sourceToken(caller, strings.Join(engine.Map(ids, store.ID.String), "-")))
}

// ReadSource describes a source.
func (s *Service) ReadSource(caller engine.Caller, token string) (Source, error) {
	view, tables, err := s.openSource(caller, token)
	if err != nil {
		return Source{}, err
	}
	return describe(token, view, tables), nil
}

func describe(token string, view *access.View, tables []access.Table) Source {
	has := func(end access.LinkEnd) bool {
		return slices.ContainsFunc(tables, func(t access.Table) bool { return t.ID == end.TableID })
	}
	return Source{
		SourceToken: token, OntologyID: view.Ontology.ID,
		Links: slices.DeleteFunc(meaning.Of(view).LinkEnds(), func(l access.Link) bool {
			return !has(l.From) || !has(l.To)
		}),
		Tables: engine.Map(tables, func(t access.Table) SourceTable {
			return SourceTable{
				ID: t.ID, Name: t.Name, Columns: engine.Map(t.Columns, func(c access.Column) SourceColumn {
					return SourceColumn{Name: c.Name, SQLDataType: c.Type, Synonyms: c.Synonyms}
				}),
			}
		}),
	}
}

// openSource checks a token, and the caller's present right to each of its tables.
func (s *Service) openSource(caller engine.Caller, token string) (view *access.View, tables []access.Table, err error) {
	rights, err := s.Access.Rights(caller, engine.ScopeSearch)
	if err != nil {
		return nil, nil, err
	}
	ids, isGenuine := s.tablesOfToken(caller, token)
	if !isGenuine {
		return nil, nil, message.Error(CodeSourceNotFound, "search/no_source")
	}
	view = &access.View{}
	for _, ontology := range rights.Ontologies() {
		candidate, err := rights.View(engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return nil, nil, err
		}
		if _, err := candidate.Table(ids[0]); !engine.HasCode(err, engine.CodeTableNotFound) {
			view = candidate
			break
		}
	}
	for _, id := range ids {
		table, err := view.Table(id)
		if err != nil {
			return nil, nil, err
		}
		tables = append(tables, *table)
	}
	return view, tables, nil
}
