package metric_test

import (
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// sound is a catalog without issues, whose one source has the columns below.
func sound() *catalog.Catalog {
	c := &catalog.Catalog{}
	c.Ontologies.Ontologies = []catalog.Ontology{{ID: "default"}}
	c.Pipelines.Sources = []catalog.Source{{ID: "t"}}
	states := map[string]catalog.State{"total": {Type: "sum", Column: "amount"}}
	c.Processors.Processors = []catalog.Processor{{ID: "p", Source: "t", GroupBy: region, States: states}}
	c.Metrics.Metrics = []catalog.Metric{{ID: "revenue", Processor: "p", Expression: "total"}}
	page := catalog.Page{ID: "main", Tiles: []catalog.Tile{{ID: "r", Metric: "revenue", X: "region"}}}
	c.Dashboards.Dashboards = []catalog.Dashboard{{ID: "board", Pages: []catalog.Page{page}}}
	return c
}

var columns = map[string][]store.Column{"t": {
	{Name: "region", Stored: "c1", Type: "VARCHAR"},
	{Name: "amount", Stored: "c2", Type: "BIGINT"},
}}

func TestIssuesHaveTheirPlaces(t *testing.T) {
	state := func(s catalog.State) func(*catalog.Catalog) {
		return func(c *catalog.Catalog) { c.Processors.Processors[0].States["total"] = s }
	}
	expression := func(text string) func(*catalog.Catalog) {
		return func(c *catalog.Catalog) { c.Metrics.Metrics[0].Expression = text }
	}
	const processor, formula = "processors.processors[0]", "metrics.metrics[0].expression"
	for _, c := range []struct {
		change     func(*catalog.Catalog)
		path, want string
	}{
		{state(catalog.State{Type: "count", Filter: "amount >"}), processor + ".states.total.filter", "Expected"},
		{state(catalog.State{Type: "sum", Column: "region"}), processor + ".states.total", "so it has no sum"},
		{state(catalog.State{Type: "count", Filter: "NOW() IS NULL"}), processor + ".states.total", "read the clock"},
		{expression("totl"), formula, `Did you mean "total"?`},
		{expression("1 + 1"), formula, "reads no state"},
		{expression("SUM(total)"), formula, "cannot hold an aggregate"},
		{expression("YEAR(total)"), formula, "Expected a date"},
		{
			func(c *catalog.Catalog) { c.Processors.Processors[0].GroupBy = []string{"town"} },
			processor + ".group_by[0]", `no column "town"`,
		},
		{
			func(c *catalog.Catalog) { c.Dashboards.Dashboards[0].Pages[0].Tiles[0].Grain = "month" },
			"dashboards.dashboards[0].pages[0].tiles[0]", "has no time",
		},
	} {
		t.Run(c.want, func(t *testing.T) {
			changed := sound()
			c.change(changed)
			issues := metric.CheckSyntax(changed)
			if issues == nil {
				issues = metric.CheckTypes(changed, columns, nil)
			}
			expect.Equal(t, engine.Map(issues, func(i catalog.Issue) string { return i.Path }), []string{c.path})
			expect.Contains(t, message.Agent.Say(issues[0].Message), c.want)
		})
	}
}

func TestASoundCatalogHasNoIssueWhetherOrNotItsSourceCanBeRead(t *testing.T) {
	expect.Equal(t, len(metric.CheckSyntax(sound())), 0)
	expect.Equal(t, len(metric.CheckTypes(sound(), columns, nil)), 0)
	expect.Equal(t, len(metric.CheckTypes(sound(), nil, nil)), 0)
}

func TestDistinctCountsAndQuantilesOfOneValueShareARollup(t *testing.T) {
	c := sound()
	states := c.Processors.Processors[0].States
	states["mean"] = catalog.State{Type: "mean", Column: "amount"}
	states["prices"] = catalog.State{Type: "distinct", Column: "amount"}
	states["median"] = catalog.State{Type: "quantile", Column: "amount"}
	rollups, issues := metric.Rollups(c, c.Pipelines.Sources[0], columns["t"])
	expect.Equal(t, len(issues), 0)
	// Both have the region and a count. One has the sum as well, and the other each amount.
	types := engine.Map(rollups, func(r metric.Rollup) []string {
		return engine.Map(r.Columns, func(column store.Column) string { return column.Type })
	})
	expect.Equal(t, types, [][]string{{"VARCHAR", "BIGINT", "BIGINT"}, {"VARCHAR", "BIGINT", "BIGINT"}})
}
