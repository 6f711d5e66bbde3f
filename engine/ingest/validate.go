package ingest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// Validate checks the catalog's files, and their references to data files and to ingested columns.
func (s *Service) Validate() (catalog.Snapshot, error) {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return snapshot, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return snapshot, err
	}
	return snapshot, snapshot.Reject(s.checkReferences(&snapshot.Catalog, dir))
}

// checkReaders is the catalog.Validator that every change passes.
func checkReaders(c *catalog.Catalog) []catalog.Issue {
	var issues []catalog.Issue
	for i, source := range c.Pipelines.Sources {
		path := fmt.Sprintf("pipelines.sources[%d].reader", i)
		if _, known := readers[source.Reader.Kind]; !known {
			issues = append(issues, catalog.Issuef(path+".kind", "kind is one of %s", strings.Join(slices.Sorted(maps.Keys(readers)), ", ")))
		}
		if err := checkOptions(source.Reader.ReadOptions); err != nil {
			issues = append(issues, catalog.Issuef(path, "%s %s", err.Message, err.Remediation))
		}
	}
	return issues
}

func (s *Service) checkReferences(c *catalog.Catalog, dir *store.Directory) []catalog.Issue {
	var issues []catalog.Issue
	checkColumn := func(path string, source *catalog.Source, column string) {
		table, ingested := dir.TableOf(source.ID)
		names := engine.Map(table.Current.Columns, func(c store.Column) string { return c.Name })
		if ingested && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column) }) {
			issues = append(issues, catalog.Issuef(path, "table %q has no column %q.%s", source.TableName(), column, engine.Suggest(column, names)))
		}
	}
	for i, source := range c.Pipelines.Sources {
		path := fmt.Sprintf("pipelines.sources[%d]", i)
		if _, err := s.matchFiles(source); err != nil {
			issues = append(issues, catalog.Issuef(path+".reader.files", "%v", err))
		}
		for _, column := range slices.Sorted(maps.Keys(source.Columns)) {
			checkColumn(path+".columns."+column, &source, column)
		}
	}
	for i, ontology := range c.Ontologies.Ontologies {
		for j, link := range ontology.Links {
			for _, end := range []string{link.From, link.To} {
				source, column := c.LinkEnd(ontology.ID, end)
				checkColumn(fmt.Sprintf("ontologies.ontologies[%d].links[%d]", i, j), source, column)
			}
		}
	}
	return issues
}
