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
	for i, processor := range c.Processors.Processors {
		for _, name := range slices.Sorted(maps.Keys(processor.States)) {
			if filter := processor.States[name].Filter; filter != "" {
				if _, err := typed.Bind(filter, func(string) (string, error) { return "0", nil }); err != nil {
					issues = append(issues, message.IssueAt(fmt.Sprintf("processors.processors[%d].states.%s.filter", i, name), err))
				}
			}
		}
	}
	for i, metric := range c.Metrics.Metrics {
		processor, states := c.Processor(metric.Processor), 0
		if processor == nil {
			continue
		}
		_, err := typed.Bind(metric.Expression, func(name string) (string, error) {
			_, err := stateNamed(*processor, name)
			states++
			return "0", err
		})
		if metric.Expression == "" || err == nil && states == 0 {
			err = message.Error(engine.CodeInvalidArgument, "metric/expression_reads_no", processor.ID)
		}
		if err != nil {
			issues = append(issues, message.IssueAt(fmt.Sprintf("metrics.metrics[%d].expression", i), err))
		}
	}
	return issues
}

// CheckTypes finds the issues of processors, metrics and tiles, given the columns of each source that could be read, by its id.
func CheckTypes(c *catalog.Catalog, columns map[string][]store.Column) (issues []catalog.Issue) {
	views := map[string]*access.View{}
	for _, ontology := range c.Ontologies.Ontologies {
		views[strings.ToLower(ontology.ID)] = &access.View{
			User: store.User{Role: store.RoleAdmin}, Ontology: store.Ontology{Name: ontology.ID, Links: ontology.Links, Analytics: store.Analytics{Catalog: *c}},
		}
	}
	unknown := map[*access.View]bool{}
	for i, source := range c.Pipelines.Sources {
		view := views[strings.ToLower(source.OntologyName())]
		rollups, problems := Rollups(c, source, columns[source.ID])
		if columns[source.ID] == nil {
			unknown[view] = true
			continue
		}
		issues = append(issues, problems...)
		table := InputView(columns[source.ID], "rows").Tables[0]
		table.ID, table.Name, table.Version.Rollups = store.ID(i+1), source.TableName(), engine.Map(rollups, func(r Rollup) store.Rollup { return r.Rollup })
		if source.Retain == catalog.RetainAggregates {
			table.Version.File = ""
			view.Aggregated = append(view.Aggregated, table)
		} else {
			view.Tables = append(view.Tables, table)
		}
	}
	check := func(path, ontology string, tile catalog.Tile) {
		view := views[strings.ToLower(ontology)]
		err := CheckTile(view, tile)
		if unjudged := unknown[view] && (tile.Query != nil || engine.HasCode(err, CodeRunRequired)); err != nil && !unjudged {
			issues = append(issues, message.IssueAt(path, err))
		}
	}
	for i := 0; i < len(c.Metrics.Metrics) && len(issues) == 0; i++ {
		metric := c.Metrics.Metrics[i]
		check(fmt.Sprintf("metrics.metrics[%d].expression", i), c.OntologyOfMetric(metric), catalog.Tile{Metric: metric.ID})
	}
	if len(issues) > 0 {
		return issues // a tile would only repeat them
	}
	for i, dashboard := range c.Dashboards.Dashboards {
		dashboard.EachTile(fmt.Sprintf("dashboards.dashboards[%d]", i), func(path string, tile catalog.Tile) { check(path, c.OntologyOfDashboard(dashboard), tile) })
	}
	return issues
}
