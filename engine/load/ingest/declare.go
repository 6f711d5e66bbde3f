package ingest

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// declare copies the catalog's ontologies, names and descriptions into the store, which is all
// that calls read. It removes nothing, and writes nothing if they already agree.
func (s *Service) declare(c *catalog.Catalog) error {
	dir, err := s.DB.Directory()
	if err != nil || isDeclared(dir, c) {
		return err
	}
	return s.DB.Update(func(tx *store.Tx) error {
		_, err := declareIn(tx, dir, c)
		return err
	})
}

func isDeclared(dir *store.Directory, c *catalog.Catalog) bool {
	for _, declared := range c.Ontologies.Ontologies {
		if stored, found := dir.OntologyNamed(declared.ID); !found || !sameRecord(stored, describeOntology(stored, declared, c)) {
			return false
		}
	}
	for _, source := range c.Pipelines.Sources {
		ontology, _ := dir.OntologyNamed(source.OntologyName())
		if stored, found := dir.TableOf(source.ID); found && !sameRecord(stored, describeTable(stored, source, ontology.ID)) {
			return false
		}
	}
	return true
}

// sameRecord compares as the store does, where an empty list is no list.
func sameRecord(a, b any) bool {
	left, errLeft := json.Marshal(a)
	right, errRight := json.Marshal(b)
	return errLeft == nil && errRight == nil && string(left) == string(right)
}

// declareIn returns the ontologies' ids by lower-case name.
func declareIn(tx *store.Tx, dir *store.Directory, c *catalog.Catalog) (ids map[string]store.ID, err error) {
	ids = map[string]store.ID{}
	for _, declared := range c.Ontologies.Ontologies {
		stored, found := dir.OntologyNamed(declared.ID)
		if !found {
			if stored.ID, err = tx.NextID(); err != nil {
				return nil, err
			}
		}
		ids[strings.ToLower(declared.ID)] = stored.ID
		stored = describeOntology(stored, declared, c)
		for _, name := range slices.Sorted(maps.Keys(stored.Analytics.DashboardIDs)) {
			if stored.Analytics.DashboardIDs[name] == 0 {
				if stored.Analytics.DashboardIDs[name], err = tx.NextID(); err != nil {
					return nil, err
				}
			}
		}
		if err := store.Ontologies.Put(tx, stored.ID.Key(), stored); err != nil {
			return nil, err
		}
	}
	for _, source := range c.Pipelines.Sources {
		if stored, found := dir.TableOf(source.ID); found {
			if err := store.Tables.Put(tx, stored.ID.Key(), describeTable(stored, source, ids[strings.ToLower(source.OntologyName())])); err != nil {
				return nil, err
			}
		}
	}
	return ids, nil
}

func describeOntology(stored store.Ontology, declared catalog.Ontology, c *catalog.Catalog) store.Ontology {
	stored.Name, stored.Description, stored.Links = declared.ID, declared.Description, declared.Links
	own, ids := c.Within(func(ontology string) bool { return strings.EqualFold(ontology, declared.ID) }), map[string]store.ID{}
	for _, dashboard := range own.Dashboards.Dashboards {
		ids[strings.ToLower(dashboard.ID)] = stored.Analytics.DashboardIDs[strings.ToLower(dashboard.ID)]
	}
	stored.Analytics = store.Analytics{ConfigHash: c.Hash, Catalog: own, DashboardIDs: ids}
	return stored
}

func describeTable(stored store.Table, source catalog.Source, ontology store.ID) store.Table {
	stored.OntologyID, stored.SourceID, stored.Name, stored.Description = ontology, source.ID, source.TableName(), source.Description
	stored.Notes = map[string]catalog.ColumnNote{}
	for column, note := range source.Columns {
		stored.Notes[strings.ToLower(column)] = note
	}
	return stored
}

// withdraw removes the tables and ontologies that the catalog no longer declares, and returns the tables' names.
func (s *Service) withdraw(c *catalog.Catalog) (removed []string, err error) {
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	var changes []func(*store.Tx) error
	for _, table := range dir.Tables {
		if c.Source(table.SourceID) == nil {
			removed = append(removed, table.Name)
			changes = append(changes, func(tx *store.Tx) error { return s.dropTable(tx, table) })
		}
	}
	for _, ontology := range dir.Ontologies {
		if c.Ontology(ontology.Name) == nil {
			changes = append(changes, func(tx *store.Tx) error { return store.Ontologies.Delete(tx, ontology.ID.Key()) })
		}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	return removed, s.DB.Update(func(tx *store.Tx) error {
		for _, change := range changes {
			if err := change(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) dropTable(tx *store.Tx, table store.Table) error {
	if err := s.retire(tx, table.Current); err != nil {
		return err
	}
	if err := errors.Join(store.Tables.Delete(tx, table.ID.Key()), store.Builds.Delete(tx, table.ID.Key())); err != nil {
		return err
	}
	if err := store.Origins.DeleteWhere(tx, originKey(table.SourceID, ""), func(store.Origin) bool { return true }); err != nil {
		return err
	}
	return tx.Audit(store.AuditEntry{Time: s.Now(), Action: "table.remove", Subject: table.Name})
}
