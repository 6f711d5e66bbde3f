package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func (s Source) checkNotes(path string) (issues []Issue) {
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		note, at := s.Columns[name], path+".columns."+name
		issues = slices.Concat(issues,
			oneOf(at, "role", cmp.Or(note.Role, None), Roles),
			oneOf(at, "aggregate", cmp.Or(note.Aggregate, None), DefaultAggregates),
			oneOf(at, "format", cmp.Or(note.Format, None), Formats),
		)
	}
	return issues
}

func (c *Catalog) checkMetrics() []Issue {
	issues := checkIDs("metrics.metrics", c.Metrics.Metrics, func(m Metric) string { return m.ID })
	for i, metric := range c.Metrics.Metrics {
		path := fmt.Sprintf("metrics.metrics[%d]", i)
		issues = slices.Concat(issues,
			c.checkWhatIsRead(path, metric),
			oneOf(path, "over_time", cmp.Or(metric.OverTime, Last), OverTimes),
			oneOf(path, "format", cmp.Or(metric.Format, None), Formats),
		)
		if len(metric.Per) > 0 && metric.OverTime == "" {
			issues = append(issues, NewIssue(path+".per", "catalog/per_needs_over_time"))
		}
	}
	return issues
}

func (c *Catalog) checkWhatIsRead(path string, metric Metric) []Issue {
	readsMetrics := metric.Processor == "" && metric.Source == ""
	switch {
	case metric.Processor != "" && metric.Source != "":
		return []Issue{NewIssue(path, "catalog/processor_or_source")}
	case metric.Processor != "" && c.Processor(metric.Processor) == nil:
		return []Issue{NewIssue(path+".processor", "catalog/processor_not_declared", metric.Processor)}
	case metric.Source != "" && c.Source(metric.Source) == nil:
		return []Issue{NewIssue(path+".source", "catalog/source_not_declared", metric.Source)}
	case readsMetrics && c.SourceOfMetric(metric) == nil:
		return []Issue{NewIssue(path+".expression", "catalog/metric_reads_nothing")}
	}
	return nil
}

func (c *Catalog) checkNamedFilters() (issues []Issue) {
	for i, ontology := range c.Ontologies.Ontologies {
		path := fmt.Sprintf("ontologies.ontologies[%d].filters", i)
		issues = append(issues, checkIDs(path, ontology.Filters, func(f NamedFilter) string { return f.ID })...)
		for j, filter := range ontology.Filters {
			source := c.Source(filter.Source)
			if source == nil || !strings.EqualFold(source.OntologyName(), ontology.ID) {
				at := fmt.Sprintf("%s[%d].source", path, j)
				issues = append(issues, NewIssue(at, "catalog/source_not_in_ontology", filter.Source, ontology.ID))
			}
		}
	}
	return issues
}
