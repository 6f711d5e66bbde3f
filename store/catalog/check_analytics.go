package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/store/phrase"
)

// The limits on analytics.
const (
	MinRefresh      = time.Second
	MaxTransforms   = 50
	MaxStates       = 100
	MaxTilesPerPage = 50
)

// transformKeys lists the keys that each kind needs, and those that it may have.
var transformKeys = map[TransformKind]struct{ needed, optional []string }{
	Derive:     {needed: []string{"name", "expression"}},
	FilterRows: {needed: []string{"expression"}},
	Rename:     {needed: []string{"column", "to"}},
	Cast:       {needed: []string{"column", "type"}},
	Drop:       {needed: []string{"columns"}},
	Default:    {needed: []string{"column", "value"}},
	Dedup:      {optional: []string{"columns", "keep"}},
}

func oneOf[T ~string](path, key string, value T, choices []T) []Issue {
	if slices.Contains(choices, value) {
		return nil
	}
	return []Issue{NewIssue(path+"."+key, "catalog/one_of", key, phrase.List("common/comma", choices))}
}

// RefreshInterval is how often a server looks for changed files, or zero for never.
func (s Source) RefreshInterval() time.Duration {
	interval, _ := time.ParseDuration(s.Refresh) // Check refuses a bad one
	return interval
}

func (s Source) checkProcessing(path string) []Issue {
	issues := oneOf(path, "retain", cmp.Or(s.Retain, RetainRows), []string{RetainRows, RetainAggregates})
	if s.Refresh != "" && s.RefreshInterval() < MinRefresh {
		issues = append(issues, NewIssue(path+".refresh", "catalog/refresh_too_short", MinRefresh))
	}
	if len(s.Transforms) > MaxTransforms {
		return append(issues, NewIssue(path+".transforms", "catalog/too_many_transforms", MaxTransforms))
	}
	for i, transform := range s.Transforms {
		issues = append(issues, transform.check(fmt.Sprintf("%s.transforms[%d]", path, i))...)
	}
	return issues
}

func (t Transform) check(path string) []Issue {
	if issues := oneOf(path, "kind", t.Kind, slices.Sorted(maps.Keys(transformKeys))); issues != nil {
		return issues
	}
	keys := transformKeys[t.Kind]
	for key, given := range map[string]bool{
		"name": t.Name != "", "expression": t.Expression != "", "column": t.Column != "", "columns": len(t.Columns) > 0,
		"to": t.To != "", "type": t.Type != "", "value": t.Value != nil, "keep": t.Keep != "",
	} {
		if given != slices.Contains(keys.needed, key) && !slices.Contains(keys.optional, key) {
			taken := phrase.List("common/and", slices.Concat(keys.needed, keys.optional))
			return []Issue{NewIssue(path, "catalog/transform_keys", t.Kind, taken)}
		}
	}
	if name := t.Name + t.To; name != "" && !IsName(name) {
		return []Issue{NewIssue(path, "catalog/bad_column_name", NameProblem(name))}
	}
	return oneOf(path, "keep", cmp.Or(t.Keep, KeepFirst), []string{KeepFirst, KeepLast})
}

func (c *Catalog) checkProcessors() []Issue {
	issues := checkIDs("processors.processors", c.Processors.Processors, func(p Processor) string { return p.ID })
	for i, p := range c.Processors.Processors {
		path := fmt.Sprintf("processors.processors[%d]", i)
		if c.Source(p.Source) == nil {
			issues = append(issues, NewIssue(path+".source", "catalog/source_not_declared", p.Source))
		}
		if p.Time != nil {
			issues = append(issues, oneOf(path+".time", "grain", p.Time.Finest(), Grains)...)
		}
		if len(p.States) == 0 || len(p.States) > MaxStates {
			issues = append(issues, NewIssue(path+".states", "catalog/state_count", MaxStates))
		}
		seen := map[string]bool{}
		for _, name := range slices.Sorted(maps.Keys(p.States)) {
			if problem := NameProblem(name); !problem.IsZero() {
				issues = append(issues, NewIssue(path+".states", "catalog/bad_state_name", name, problem))
			} else if seen[strings.ToLower(name)] {
				issues = append(issues, NewIssue(path+".states", "catalog/state_name_used_twice", name))
			}
			seen[strings.ToLower(name)] = true
			issues = append(issues, p.States[name].check(path+".states."+name)...)
		}
	}
	return issues
}

func (s State) check(path string) []Issue {
	fraction, err := strconv.ParseFloat(string(cmp.Or(s.Quantile, "0")), 64)
	switch {
	case !slices.Contains(StateTypes, s.Type):
		return oneOf(path, "type", s.Type, StateTypes)
	case s.Column == "" && s.Type != "count":
		return []Issue{NewIssue(path, "catalog/state_needs_column", s.Type)}
	case s.Quantile != "" && s.Type != "quantile" || s.Sample && s.Type != "variance":
		return []Issue{NewIssue(path, "catalog/key_of_other_state")}
	case err != nil || !(fraction >= 0 && fraction <= 1):
		return []Issue{NewIssue(path+".quantile", "catalog/bad_quantile")}
	}
	return nil
}

func (c *Catalog) checkDashboards() []Issue {
	issues := checkIDs("dashboards.dashboards", c.Dashboards.Dashboards, func(d Dashboard) string { return d.ID })
	for i, dashboard := range c.Dashboards.Dashboards {
		path := fmt.Sprintf("dashboards.dashboards[%d]", i)
		ontology := c.OntologyOfDashboard(dashboard)
		own := dashboard.Check(path)
		dashboard.EachTile(path, func(path string, tile Tile) {
			metric := c.Metric(tile.Metric)
			isDeclared := metric != nil && strings.EqualFold(c.OntologyOfMetric(*metric), ontology)
			if tile.Metric != "" && !isDeclared {
				own = append(own, NewIssue(path+".metric", "catalog/metric_not_declared", tile.Metric))
			}
		})
		if len(own) == 0 && c.Ontology(ontology) == nil {
			own = append(own, NewIssue(path, "catalog/dashboard_ontology_not_declared", ontology))
		}
		issues = append(issues, own...)
	}
	return issues
}

// EachTile visits the tiles of a dashboard at path, each with its own path.
func (d Dashboard) EachTile(path string, visit func(path string, tile Tile)) {
	for i, page := range d.Pages {
		for j, tile := range page.Tiles {
			visit(fmt.Sprintf("%s.pages[%d].tiles[%d]", path, i, j), tile)
		}
	}
}

// Check finds the issues that show in the dashboard at path alone.
func (d Dashboard) Check(path string) []Issue {
	issues := checkIDs(path+".pages", d.Pages, func(p Page) string { return p.ID })
	if len(d.Pages) == 0 {
		issues = append(issues, NewIssue(path, "catalog/dashboard_needs_page"))
	}
	for i, page := range d.Pages {
		at := fmt.Sprintf("%s.pages[%d].tiles", path, i)
		issues = append(issues, checkIDs(at, page.Tiles, func(t Tile) string { return t.ID })...)
		if len(page.Tiles) > MaxTilesPerPage {
			issues = append(issues, NewIssue(at, "catalog/too_many_tiles", MaxTilesPerPage))
		}
	}
	d.EachTile(path, func(path string, tile Tile) {
		issues = append(issues, oneOf(path, "chart", tile.Chart, Charts)...)
		issues = append(issues, oneOf(path, "width", cmp.Or(tile.Width, "half"), Widths)...)
		issues = append(issues, oneOf(path, "grain", cmp.Or(tile.Grain, "day"), Grains)...)
		kinds := slices.DeleteFunc([]bool{tile.Metric != "", tile.Query != nil, tile.SQL != ""}, func(is bool) bool {
			return !is
		})
		switch {
		case len(kinds) != 1:
			issues = append(issues, NewIssue(path, "catalog/metric_or_query"))
		case tile.Metric == "" && (tile.X+tile.Series+tile.Grain != "" || tile.Top != 0 || len(tile.Filters) > 0):
			issues = append(issues, NewIssue(path, "catalog/query_tile_has_more"))
		case tile.Metric != "" && tile.X+tile.Grain == "" && tile.Chart != "kpi" && tile.Chart != "table":
			issues = append(issues, NewIssue(path, "catalog/chart_needs_x", tile.Chart))
		}
	})
	return issues
}
