package metric

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// CheckSyntax finds the issues of processors and metrics that show without any data.
func CheckSyntax(c *catalog.Catalog) (issues []catalog.Issue) {
	anyName := func(string) (string, error) { return "0", nil }
	for i, processor := range c.Processors.Processors {
		for _, name := range slices.Sorted(maps.Keys(processor.States)) {
			filter := processor.States[name].Filter
			if filter == "" {
				continue
			}
			if _, err := typed.Bind(filter, anyName); err != nil {
				path := fmt.Sprintf("processors.processors[%d].states.%s.filter", i, name)
				issues = append(issues, message.IssueAt(path, err))
			}
		}
	}
	for i, metric := range c.Metrics.Metrics {
		processor := c.Processor(metric.Processor)
		if processor == nil {
			continue // the catalog's own checks report that
		}
		if err := checkExpression(metric.Expression, *processor); err != nil {
			issues = append(issues, message.IssueAt(expressionPath(i), err))
		}
	}
	return issues
}

func expressionPath(metric int) string { return fmt.Sprintf("metrics.metrics[%d].expression", metric) }

// checkExpression refuses a metric's expression unless it reads one or more of the processor's states,
// and nothing else.
func checkExpression(expression string, processor catalog.Processor) error {
	readsState := false
	_, err := typed.Bind(expression, func(name string) (string, error) {
		readsState = true
		_, err := stateNamed(processor, name)
		return "0", err
	})
	if expression == "" || err == nil && !readsState {
		return message.Error(engine.CodeInvalidArgument, "metric/expression_without_state", processor.ID)
	}
	return err
}

// CheckTypes finds the issues of processors, metrics and tiles, given the columns of each source that could be read,
// by its id. It imagines the catalog as ingested, and resolves on that the query of each metric and each tile.
// Each stage runs only if those before it found nothing, since it would only repeat their issues.
func CheckTypes(c *catalog.Catalog, columns map[string][]store.Column) []catalog.Issue {
	ontologies, issues := imagineIngested(c, columns)
	if len(issues) > 0 {
		return issues
	}
	for i, metric := range c.Metrics.Metrics {
		ontology := ontologies[strings.ToLower(c.OntologyOfMetric(metric))]
		if err := ontology.check(catalog.Tile{Metric: metric.ID}); err != nil {
			return []catalog.Issue{message.IssueAt(expressionPath(i), err)}
		}
	}
	for i, dashboard := range c.Dashboards.Dashboards {
		ontology := ontologies[strings.ToLower(c.OntologyOfDashboard(dashboard))]
		dashboard.EachTile(fmt.Sprintf("dashboards.dashboards[%d]", i), func(path string, tile catalog.Tile) {
			if err := ontology.check(tile); err != nil {
				issues = append(issues, message.IssueAt(path, err))
			}
		})
	}
	return issues
}

// An imagined is an admin's view of an ontology as it would be after a run.
type imagined struct {
	view *access.View
	// incomplete says that the columns of one of its sources are not known.
	incomplete bool
}

// imagineIngested returns the catalog's ontologies by lower-case name, and the issues of their rollups.
func imagineIngested(c *catalog.Catalog, columns map[string][]store.Column) (map[string]*imagined, []catalog.Issue) {
	ontologies := map[string]*imagined{}
	for _, ontology := range c.Ontologies.Ontologies {
		ontologies[strings.ToLower(ontology.ID)] = &imagined{view: &access.View{
			User:     store.User{Role: store.RoleAdmin},
			Ontology: store.Ontology{Name: ontology.ID, Links: ontology.Links, Analytics: store.Analytics{Catalog: *c}},
		}}
	}
	var issues []catalog.Issue
	for i, source := range c.Pipelines.Sources {
		ontology := ontologies[strings.ToLower(source.OntologyName())]
		if columns[source.ID] == nil {
			ontology.incomplete = true
			continue
		}
		rollups, problems := Rollups(c, source, columns[source.ID])
		issues = append(issues, problems...)
		table := InputView(columns[source.ID], "rows").Tables[0]
		table.ID = store.ID(i + 1)
		table.Name = source.TableName()
		table.Version.Rollups = engine.Map(rollups, func(r Rollup) store.Rollup { return r.Rollup })
		if source.Retain == catalog.RetainAggregates {
			table.Version.File = ""
			ontology.view.Aggregated = append(ontology.view.Aggregated, table)
		} else {
			ontology.view.Tables = append(ontology.view.Tables, table)
		}
	}
	return ontologies, issues
}

// check is CheckTile, less the failures that a source with unknown columns may be the cause of.
func (o *imagined) check(tile catalog.Tile) error {
	err := CheckTile(o.view, tile)
	if o.incomplete && (tile.Query != nil || engine.HasCode(err, CodeRunRequired)) {
		return nil
	}
	return err
}
