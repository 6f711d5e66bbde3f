package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// dropBrokenLinks takes out the links of the imported sources whose columns no longer arrive.
func (j *connecting) dropBrokenLinks(db *database, imported []string) {
	ontology := j.snapshot.Ontology(j.ontology)
	ontology.Links = slices.DeleteFunc(ontology.Links, func(link catalog.Link) bool {
		isBroken := slices.ContainsFunc(link.Ends(), func(end string) bool {
			declared, column := j.snapshot.LinkEnd(j.ontology, end)
			isImported := slices.Contains(imported, declared.ID) && len(declared.Transforms) == 0
			return isImported && !j.arrives(*declared, db.tables[declared.ID], column)
		})
		if isBroken && !link.StopsGuess() {
			j.report.Notes = append(j.report.Notes, phrase.Of("connection/link_dropped", link.From, link.To))
		}
		return isBroken
	})
}

// declareLinks makes a link of each foreign key that leads from or to one of the imported sources, once they are built.
func (j *connecting) declareLinks(ctx context.Context, db *database, imported []string) error {
	ontology := j.snapshot.Ontology(j.ontology)
	if slices.Contains(ontology.Links, catalog.Link{To: catalog.None}) {
		return nil
	}
	// Transforms can rename a column or change its values.
	sources := slices.DeleteFunc(slices.Clone(j.snapshot.Pipelines.Sources), func(s catalog.Source) bool {
		return !j.connection.Feeds(s) || len(s.Transforms) > 0 || !strings.EqualFold(s.OntologyName(), j.ontology)
	})
	var added, unlinked []string
	for _, from := range sources {
		for _, key := range db.tables[from.ID].ForeignKeys {
			target, _ := db.find(key.Target)
			isTarget := func(s catalog.Source) bool { return db.tables[s.ID].TableName == target.TableName }
			at := slices.IndexFunc(sources, isTarget)
			if at < 0 || !slices.Contains(imported, from.ID) && !slices.Contains(imported, sources[at].ID) {
				continue
			}
			link, isLink := j.linkOf(db, key, from, sources[at])
			isDeclared := func(other catalog.Link) bool { return settles(other, link) }
			if !isLink {
				unlinked = append(unlinked, from.TableName()+" ("+strings.Join(key.Columns, ", ")+")")
			}
			if !isLink || slices.ContainsFunc(ontology.Links, isDeclared) {
				continue
			}
			switch unmatched, err := db.unmatchedRows(ctx, j.change, j.ontology, link, true); {
			case err != nil:
				return err
			case unmatched > 0:
				note := phrase.Of("connection/no_link_by_collation", link.From, link.To, unmatched)
				j.report.Notes = append(j.report.Notes, note)
			default:
				ontology.Links, added = append(ontology.Links, link), append(added, link.From+" → "+link.To)
			}
		}
	}
	if len(added) > 0 {
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/links_declared", someOf(added)))
	}
	if len(unlinked) > 0 {
		j.report.Notes = append(j.report.Notes, phrase.Of("connection/keys_without_links", someOf(unlinked)))
	}
	return nil
}

// settles reports whether a declared link is another one, in either direction, or says that there is to be none.
func settles(declared, link catalog.Link) bool {
	ends := declared.Ends()
	return sameNames(ends, link.Ends()) || sameNames(ends, []string{link.To, link.From}) ||
		sameNames(ends, []string{link.From})
}

// linkOf gives no link for a key of several columns, nor for one whose target may have a value twice, as in MySQL.
func (j *connecting) linkOf(db *database, key source.ForeignKey, from, to catalog.Source) (catalog.Link, bool) {
	own, target := db.tables[from.ID], db.tables[to.ID]
	if len(key.TargetColumns) == 0 {
		key.TargetColumns = target.Key
	}
	if len(key.Columns) != 1 || len(key.TargetColumns) != 1 {
		return catalog.Link{}, false
	}
	link := catalog.Link{
		From: from.TableName() + "." + key.Columns[0], To: to.TableName() + "." + key.TargetColumns[0],
		Cardinality: "many_to_one",
	}
	if engine.IndexFold(own.Unique, key.Columns[0]) >= 0 {
		link.Cardinality = "one_to_one"
	}
	isUnique := engine.IndexFold(target.Unique, key.TargetColumns[0]) >= 0
	return link, isUnique && j.arrives(from, own, key.Columns[0]) && j.arrives(to, target, key.TargetColumns[0])
}

func (j *connecting) lastCopyOf(sourceID string) (store.Copy, error) {
	dir, err := j.DB.Directory()
	if err != nil {
		return store.Copy{}, err
	}
	table, _ := dir.TableOf(sourceID)
	record, _, err := store.Builds.Load(j.DB, table.ID.Key())
	return record.Copy, err
}
