package ingest

import (
	"time"

	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Freshness says how a table stands to its files.
type Freshness string

// The states of a table. `flash run` leaves every table Fresh, or fails on one whose files are missing.
const (
	Fresh        Freshness = "fresh"
	Stale        Freshness = "stale"
	NotIngested  Freshness = "not ingested"
	FilesMissing Freshness = "files missing"
	Damaged      Freshness = "damaged"
	Undeclared   Freshness = "no longer declared"
)

// A TableStatus is one table as an operator sees it.
type TableStatus struct {
	Name       string    `json:"name"`
	Ontology   string    `json:"ontology"`
	ID         store.ID  `json:"id,omitzero"`
	Version    store.ID  `json:"version,omitzero"`
	Rows       int64     `json:"rows"`
	Columns    int       `json:"columns"`
	IngestedAt time.Time `json:"ingestedAt,omitzero"`
	Freshness  Freshness `json:"freshness"`
}

// Status lists every declared or served table.
func (s *Service) Status() ([]TableStatus, error) {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return nil, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	statuses := []TableStatus{}
	for _, declaration := range snapshot.Pipelines.Sources {
		table, _ := dir.TableOf(declaration.ID)
		freshness := s.Freshness(&snapshot.Catalog, table, declaration)
		statuses = append(statuses, statusOf(table, declaration.TableName(), declaration.OntologyName(), freshness))
	}
	for _, ontology := range dir.Ontologies {
		for _, table := range dir.Tables {
			if table.OntologyID == ontology.ID && snapshot.Source(table.SourceID) == nil {
				statuses = append(statuses, statusOf(table, table.Name, ontology.Name, Undeclared))
			}
		}
	}
	return statuses, nil
}

func statusOf(table store.Table, name, ontology string, freshness Freshness) TableStatus {
	return TableStatus{
		Name: name, Ontology: ontology, ID: table.ID, Version: table.Current.Number, Rows: table.Current.Rows,
		Columns: len(table.Current.Columns), IngestedAt: table.Current.CreatedAt, Freshness: freshness,
	}
}

// Freshness says how a table, which is the zero Table before its first run, stands to a catalog.
func (s *Service) Freshness(c *catalog.Catalog, table store.Table, declaration catalog.Source) Freshness {
	if !s.isWhole(table.Current.Files()...) {
		return Damaged
	}
	if _, err := source.Match(s.Root, declaration); err != nil {
		return FilesMissing
	}
	if table.ID == 0 {
		return NotIngested
	}
	if declaration.IsLive() && table.Current.Live == declaration.Reader.Table {
		return Live
	}
	if connection := c.ConnectionOf(declaration); connection != nil && s.isBehind(*connection) {
		return Stale
	}
	inputs, err := s.fingerprints(declaration, table.Current.Inputs)
	if declaration.IsCopied() { // only a copy can tell whether its database has changed
		inputs = table.Current.Inputs
	}
	if err != nil || !s.isCurrent(c, table, declaration, inputs) {
		return Stale
	}
	return Fresh
}
