package ingest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/trust/access"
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
	return s.DB.Update(func(tx *store.Tx) error { return declareIn(tx, dir, c) })
}

func isDeclared(dir *store.Directory, c *catalog.Catalog) bool {
	for _, declared := range c.Ontologies.Ontologies {
		stored, found := dir.OntologyNamed(declared.ID)
		if !found || !sameRecord(stored, describeOntology(stored, declared, c)) {
			return false
		}
	}
	for _, source := range c.Pipelines.Sources {
		ontology, _ := dir.OntologyNamed(source.OntologyName())
		stored, found := dir.TableOf(source.ID)
		if found && !sameRecord(stored, describeTable(stored, source, ontology.ID)) {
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

// ontologyIDs holds the ids of ontologies by their names in lower case.
type ontologyIDs map[string]store.ID

func (ids ontologyIDs) of(source catalog.Source) store.ID {
	return ids[strings.ToLower(source.OntologyName())]
}

// declareIn is declare within a transaction.
func declareIn(tx *store.Tx, dir *store.Directory, c *catalog.Catalog) error {
	ids := ontologyIDs{}
	for _, declared := range c.Ontologies.Ontologies {
		stored, _ := dir.OntologyNamed(declared.ID)
		id, err := putOntology(tx, describeOntology(stored, declared, c))
		if err != nil {
			return err
		}
		ids[strings.ToLower(declared.ID)] = id
	}
	for _, source := range c.Pipelines.Sources {
		stored, found := dir.TableOf(source.ID)
		if !found {
			continue
		}
		described := describeTable(stored, source, ids.of(source))
		if sameRecord(stored, described) {
			continue
		}
		if err := store.Tables.Put(tx, stored.ID.Key(), described); err != nil {
			return err
		}
	}
	return access.RememberLinks(tx)
}

// putOntology stores an ontology, and gives an id to it and to each of its dashboards that has none.
func putOntology(tx *store.Tx, ontology store.Ontology) (_ store.ID, err error) {
	if ontology.ID == 0 {
		ontology.ID, err = tx.NextID()
	}
	dashboards := ontology.Analytics.DashboardIDs
	for _, name := range slices.Sorted(maps.Keys(dashboards)) {
		if err == nil && dashboards[name] == 0 {
			dashboards[name], err = tx.NextID()
		}
	}
	if err != nil {
		return 0, err
	}
	return ontology.ID, store.Ontologies.Put(tx, ontology.ID.Key(), ontology)
}

func describeOntology(stored store.Ontology, declared catalog.Ontology, c *catalog.Catalog) store.Ontology {
	stored.Name = declared.ID
	stored.Description = declared.Description
	stored.Links = declared.Links
	own := c.Within(func(ontology string) bool { return strings.EqualFold(ontology, declared.ID) })
	ids := map[string]store.ID{}
	for _, dashboard := range own.Dashboards.Dashboards {
		ids[strings.ToLower(dashboard.ID)] = stored.Analytics.DashboardIDs[strings.ToLower(dashboard.ID)]
	}
	stored.Analytics = store.Analytics{ConfigHash: c.Hash, Catalog: own, DashboardIDs: ids}
	return stored
}

func describeTable(stored store.Table, source catalog.Source, ontology store.ID) store.Table {
	stored.OntologyID = ontology
	stored.SourceID = source.ID
	stored.Name = source.TableName()
	stored.Description = cmp.Or(source.Description, stored.Comments.Table)
	stored.Notes = map[string]catalog.ColumnNote{}
	for column, note := range source.Columns {
		stored.Notes[strings.ToLower(column)] = note
	}
	for column, comment := range stored.Comments.Columns {
		note := stored.Notes[column]
		note.Description = cmp.Or(note.Description, comment)
		stored.Notes[column] = note
	}
	for column, unit := range stored.Current.Units {
		note := stored.Notes[column]
		note.Unit = cmp.Or(note.Unit, unit)
		stored.Notes[column] = note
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
			changes = append(changes, func(tx *store.Tx) error {
				return store.Ontologies.Delete(tx, ontology.ID.Key())
			})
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
	return errors.Join(
		s.retire(tx, table.Current),
		store.Tables.Delete(tx, table.ID.Key()),
		store.Builds.Delete(tx, table.ID.Key()),
		store.Healths.Delete(tx, tableKey(table.SourceID)),
		store.Origins.DeleteWhere(tx, originKey(table.SourceID, ""), func(store.Origin) bool { return true }),
		tx.Audit(s.actor.Audit(s.Now(), "table.remove", table.Name)),
	)
}
