package knowledge

import (
	"time"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which a document or a knowledge base stands to its files. A run leaves what is Fresh as it is.
const (
	Fresh        = "fresh"
	stale        = "stale"
	notIngested  = "not ingested"
	filesMissing = "files missing"
	undeclared   = "no longer declared"
)

// A BaseStatus is one knowledge base as an operator sees it. Enabled is what calls go by now.
type BaseStatus struct {
	Name      string   `json:"name"`
	Ontology  string   `json:"ontology"`
	ID        store.ID `json:"id,omitzero"`
	Enabled   bool     `json:"enabled"`
	Documents int      `json:"documents"`
	Freshness string   `json:"freshness"`
}

// A DocumentStatus is one document as an operator sees it.
type DocumentStatus struct {
	DocumentReport
	IngestedAt time.Time `json:"ingestedAt,omitzero"`
	Freshness  string    `json:"freshness"`
}

// Status lists every declared or served knowledge base and document.
func (s *Service) Status() (bases []BaseStatus, docs []DocumentStatus, err error) {
	snapshot, err := catalog.Load(s.Root)
	if err != nil {
		return nil, nil, err
	}
	declared, err := s.basesOf(&snapshot.Catalog)
	if err != nil {
		return nil, nil, err
	}
	all, err := s.allDocuments()
	if err != nil {
		return nil, nil, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, nil, err
	}
	stored := map[store.ID]store.KnowledgeBase{}
	for _, record := range dir.KnowledgeBases {
		if !record.Confirmed {
			stored[record.ID] = record
		}
	}
	describe := func(b base, freshness string) error {
		list, err := s.documentStatuses(b, all)
		for _, doc := range list {
			if freshness == Fresh && doc.Freshness != Fresh {
				freshness = stale
			}
		}
		docs = append(docs, list...)
		bases = append(bases, BaseStatus{
			Name:      b.ID,
			Ontology:  b.ontology,
			ID:        b.record.ID,
			Enabled:   stored[b.record.ID].Enabled,
			Documents: len(list),
			Freshness: freshness,
		})
		delete(stored, b.record.ID)
		return err
	}
	for _, b := range declared {
		freshness := Fresh
		if stored[b.record.ID] != b.record {
			freshness = stale
		}
		if err := describe(b, freshness); err != nil {
			return nil, nil, err
		}
	}
	for _, ontology := range dir.Ontologies {
		for _, record := range dir.KnowledgeBases {
			if stored[record.ID].OntologyID == ontology.ID && err == nil {
				gone := base{
					KnowledgeBase: catalog.KnowledgeBase{ID: record.Name},
					ontology:      ontology.Name,
					record:        record,
				}
				err = describe(gone, undeclared)
			}
		}
	}
	return bases, docs, err
}

func (s *Service) documentStatuses(b base, all []Document) (statuses []DocumentStatus, err error) {
	ingested := map[string]bool{}
	for _, doc := range all {
		if doc.BaseID == b.record.ID {
			ingested[doc.File.Path] = true
			statuses = append(statuses, DocumentStatus{
				DocumentReport: reportOn(doc, b),
				IngestedAt:     doc.CreatedAt,
				Freshness:      s.freshness(doc, b),
			})
		}
	}
	members, err := s.members(b)
	for _, m := range members {
		if !ingested[m.path] {
			report := reportOn(Document{Name: m.name}, b)
			statuses = append(statuses, DocumentStatus{DocumentReport: report, Freshness: notIngested})
		}
	}
	return statuses, err
}

func (s *Service) freshness(doc Document, b base) string {
	ofFile := s.fileFreshness(doc)
	switch {
	case !b.Reads(doc.File.Path):
		return undeclared
	case ofFile == Fresh && doc.isOutmoded():
		return stale
	}
	return ofFile
}
