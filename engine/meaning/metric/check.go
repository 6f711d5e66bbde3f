package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// issueList gathers a catalog's issues.
type issueList []catalog.Issue

// note makes an issue of an error, if there is one.
func (l *issueList) note(path string, err error) {
	if err != nil {
		*l = append(*l, message.IssueAt(path, err))
	}
}

func (l *issueList) noteSyntax(path, condition string) {
	if condition != "" {
		_, err := meaning.NamesIn(condition)
		l.note(path, err)
	}
}

func metricPath(place int) string { return fmt.Sprintf("metrics.metrics[%d]", place) }

func filterPath(ontology, place int) string {
	return fmt.Sprintf("ontologies.ontologies[%d].filters[%d].expression", ontology, place)
}

// CheckSyntax finds the issues of processors, metrics and named filters that show without any data.
func CheckSyntax(c *catalog.Catalog) []catalog.Issue {
	var issues issueList
	for i, processor := range c.Processors.Processors {
		for _, name := range slices.Sorted(maps.Keys(processor.States)) {
			path := fmt.Sprintf("processors.processors[%d].states.%s.filter", i, name)
			issues.noteSyntax(path, processor.States[name].Filter)
		}
	}
	for i, metric := range c.Metrics.Metrics {
		issues.note(metricPath(i)+".expression", checkExpression(c, metric))
		if !namesFilter(c, metric) {
			issues.noteSyntax(metricPath(i)+".filter", metric.Filter)
		}
	}
	for i, ontology := range c.Ontologies.Ontologies {
		for j, filter := range ontology.Filters {
			_, err := meaning.NamesIn(filter.Expression)
			issues.note(filterPath(i, j), err)
		}
	}
	return issues
}

func namesFilter(c *catalog.Catalog, metric catalog.Metric) bool {
	ontology := c.Ontology(c.OntologyOfMetric(metric))
	return ontology != nil && slices.ContainsFunc(ontology.Filters, func(f catalog.NamedFilter) bool {
		return strings.EqualFold(f.ID, metric.Filter)
	})
}

// checkExpression parses a metric's expression. One over a processor reads one or more of its states, and nothing else.
func checkExpression(c *catalog.Catalog, metric catalog.Metric) error {
	processor := c.Processor(metric.Processor)
	if processor == nil {
		_, err := sql.ParseExpr(metric.Expression)
		return err
	}
	names, err := meaning.NamesIn(metric.Expression)
	if metric.Expression == "" || err == nil && names == nil {
		return message.Error(engine.CodeInvalidArgument, "metric/expression_without_state", processor.ID)
	}
	for i := 0; err == nil && i < len(names); i++ {
		_, err = meaning.StateNamed(*processor, names[i])
	}
	return err
}

// CheckTypes finds the issues of a catalog's meaning, processors, metrics and tiles, given the columns of each source
// that could be read, by its id, and the tables as they are stored. It imagines the catalog as ingested, and resolves
// on that the query of each metric, named filter and tile.
// Each stage runs only if those before it found nothing, since it would only repeat their issues.
func CheckTypes(c *catalog.Catalog, columns map[string][]store.Column, stored []store.Table) []catalog.Issue {
	ontologies, issues := imagineIngested(c, columns, stored)
	stages := []func(*catalog.Catalog, imaginedOntologies) []catalog.Issue{checkNotes, checkMetrics, checkTiles}
	for i := 0; len(issues) == 0 && i < len(stages); i++ {
		issues = stages[i](c, ontologies)
	}
	return issues
}

func checkMetrics(c *catalog.Catalog, ontologies imaginedOntologies) []catalog.Issue {
	var issues issueList
	for i, metric := range c.Metrics.Metrics {
		ontology := ontologies.named(c.OntologyOfMetric(metric))
		err := ontology.certain(CheckTile(ontology.model, catalog.Tile{Metric: metric.ID}))
		// A metric over a faulty one has that one's fault.
		if len(issues) == 0 || metric.Source != "" {
			issues.note(metricPath(i)+".expression", err)
		}
	}
	for i, declared := range c.Ontologies.Ontologies {
		for j, filter := range declared.Filters {
			ontology := ontologies.named(declared.ID)
			issues.note(filterPath(i, j), ontology.certain(checkFilter(ontology.model, filter)))
		}
	}
	return issues
}

func checkFilter(model *meaning.Model, filter catalog.NamedFilter) error {
	table := model.TableOfSource(filter.Source)
	if table == nil {
		return nil // its source has an issue of its own
	}
	if column := table.Column(filter.ID); column != nil {
		return message.Error(engine.CodeInvalidArgument, "metric/filter_named_as_column", filter.ID, column.Path())
	}
	if _, err := model.RowValue(table, filter.Expression); err != nil || !table.KeepsRows() {
		return err
	}
	return typed.Check(model, catalog.Query{Table: table.Name, Dimensions: []catalog.Dimension{{Field: filter.ID}}})
}

func checkTiles(c *catalog.Catalog, ontologies imaginedOntologies) []catalog.Issue {
	var issues issueList
	for i, dashboard := range c.Dashboards.Dashboards {
		ontology := ontologies.named(c.OntologyOfDashboard(dashboard))
		dashboard.EachTile(fmt.Sprintf("dashboards.dashboards[%d]", i), func(path string, tile catalog.Tile) {
			if tile.Metric != "" || !ontology.incomplete {
				issues.note(path, ontology.certain(CheckTile(ontology.model, tile)))
			}
		})
	}
	return issues
}
