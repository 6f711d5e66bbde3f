package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// Validate checks the catalog's files, and their references to data files and to columns.
func (s *Service) Validate(ctx context.Context) (catalog.Snapshot, error) {
	snapshot, err := s.loadCatalog()
	if err != nil {
		return snapshot, err
	}
	issues, err := s.Check(ctx, &snapshot.Catalog, "")
	return snapshot, cmp.Or(err, snapshot.Reject(issues))
}

// Check finds a catalog's issues. A source is judged by the columns of its last run, or else by the start of its first
// file. So is the one named sampled, whose transforms are then run on those rows. No issue quotes a value.
func (s *Service) Check(ctx context.Context, c *catalog.Catalog, sampled string) ([]catalog.Issue, error) {
	if issues := slices.Concat(c.Check(), checkReaders(c)); len(issues) > 0 {
		return issues, nil
	}
	var issues []catalog.Issue
	columns := map[string][]store.Column{}
	for i, declaration := range c.Pipelines.Sources {
		found, err := s.columnsOf(ctx, declaration, i, strings.EqualFold(declaration.ID, sampled))
		if invalid, ok := errors.AsType[*catalog.Error](err); ok {
			issues = append(issues, invalid.Issues...)
		} else if _, explained := errors.AsType[*engine.Error](err); explained {
			issues = append(issues, message.IssueAt(fmt.Sprintf("pipelines.sources[%d].reader", i), err))
		} else if err != nil {
			return nil, err
		}
		columns[declaration.ID] = found
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	issues = slices.Concat(issues, checkReferences(c, columns), meaning.CheckViews(c, columns))
	return append(issues, metric.CheckTypes(c, columns, dir.Tables)...), nil
}

func (s *Service) columnsOf(
	ctx context.Context, declaration catalog.Source, index int, sampled bool,
) ([]store.Column, error) {
	if declaration.IsLive() {
		columns, _, err := s.liveColumns(ctx, declaration)
		return columns, err
	}
	paths, err := source.Match(s.Root, declaration)
	if err != nil {
		return nil, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return nil, err
	}
	table, _ := dir.TableOf(declaration.ID)
	record, _, err := store.Builds.Load(s.DB, table.ID.Key())
	if err != nil {
		return nil, err
	}
	if !declaration.IsCopied() {
		record = s.reusable(record, declaration)
	} else if record.Read == nil {
		return nil, nil // its database is not asked, so its columns are unknown until it has run
	}
	if record.Read != nil && (!sampled || declaration.IsCopied()) {
		pipeline, err := compileTransforms(declaration, index, record.Read)
		return pipeline.columns, err
	}
	sample, err := s.sample(ctx, declaration, index, paths[0], DefaultSampleRows)
	if err != nil {
		return nil, err
	}
	sample.discard()
	return sample.columns, nil
}

// checkReaders is the catalog.Validator that every change passes.
func checkReaders(c *catalog.Catalog) []catalog.Issue {
	issues := metric.CheckSyntax(c)
	for i, declaration := range c.Pipelines.Sources {
		path := fmt.Sprintf("pipelines.sources[%d].reader", i)
		issues = append(issues, checkTransformSyntax(declaration, i)...)
		if !declaration.IsLive() {
			issues = append(issues, checkReading(path, declaration.Reader.Kind, declaration.Reader.ReadOptions)...)
		}
		for j, own := range declaration.Reader.PerFile {
			kind := cmp.Or(own.Kind, declaration.Reader.Kind)
			if kind == catalog.KindDatabase || kind == catalog.KindDoris {
				kind = "" // no file is read in those ways
			}
			issues = append(issues, checkReading(fmt.Sprintf("%s.per_file[%d]", path, j), kind, own.ReadOptions)...)
		}
	}
	return issues
}

func checkReading(path, kind string, options catalog.ReadOptions) (issues []catalog.Issue) {
	kinds := append(slices.Sorted(maps.Keys(readers)), catalog.KindAuto, catalog.KindDatabase, catalog.KindDoris)
	if !slices.Contains(kinds, kind) {
		issues = append(issues, catalog.NewIssue(path+".kind", "catalog/one_of", "kind", message.Commas(kinds)))
	}
	if err := checkOptions(options); err != nil {
		issues = append(issues, message.IssueAt(path, err))
	}
	return issues
}

func checkReferences(c *catalog.Catalog, columns map[string][]store.Column) []catalog.Issue {
	var issues []catalog.Issue
	checkColumn := func(path string, declaration *catalog.Source, column string) {
		names := engine.Map(columns[declaration.ID], func(c store.Column) string { return c.Name })
		if len(names) > 0 && engine.IndexFold(names, column) < 0 {
			table := declaration.TableName()
			suggestion := message.Suggest(column, names)
			issues = append(issues, catalog.NewIssue(path, "ingest/no_column_in_table", table, column, suggestion))
		}
	}
	for i, declaration := range c.Pipelines.Sources {
		path := fmt.Sprintf("pipelines.sources[%d]", i)
		for _, column := range slices.Sorted(maps.Keys(declaration.Columns)) {
			checkColumn(path+".columns."+column, &declaration, column)
		}
	}
	for i, ontology := range c.Ontologies.Ontologies {
		for j, link := range ontology.Links {
			for _, end := range link.Ends() {
				declaration, column := c.LinkEnd(ontology.ID, end)
				checkColumn(fmt.Sprintf("ontologies.ontologies[%d].links[%d]", i, j), declaration, column)
			}
		}
	}
	return issues
}
