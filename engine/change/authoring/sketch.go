package authoring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A Sketch is a metric of the sampled source as a form gives it: one state, its dimensions and its time.
type Sketch struct {
	Name, Unit string
	State      catalog.State
	GroupBy    []string
	TimeColumn string
}

// AddMetric adds a metric with a processor of its own, and charts it on the source's overview. It is an Update.
func (s *Service) AddMetric(caller engine.Caller, id string, revision int, sketch Sketch) (Draft, error) {
	d, err := s.get(caller, id)
	if err != nil {
		return Draft{}, err
	}
	processor := catalog.Processor{
		ID:      sketch.Name + "_rollup",
		Source:  d.sourceID,
		GroupBy: append([]string{}, sketch.GroupBy...),
		States:  map[string]catalog.State{sketch.Name: sketch.State},
	}
	if problem := catalog.NameProblem(sketch.Name, processor.ID); !problem.IsZero() {
		return Draft{}, message.Error(engine.CodeInvalidArgument, "authoring/bad_metric_name", problem)
	}
	if d.catalog.Metric(sketch.Name) != nil || d.catalog.Processor(processor.ID) != nil {
		return Draft{}, message.Error(engine.CodeInvalidArgument, "authoring/metric_exists", sketch.Name)
	}
	if sketch.TimeColumn != "" {
		processor.Time = &catalog.Time{Column: sketch.TimeColumn}
	}
	metric := catalog.Metric{
		ID:          sketch.Name,
		Processor:   processor.ID,
		Expression:  sql.QuoteName(sketch.Name),
		Unit:        sketch.Unit,
		Description: sketch.formula(),
	}
	overview := d.overview()
	overview.Pages[0].Tiles = slices.Concat(overview.Pages[0].Tiles, sketch.tiles())
	return s.Update(caller, UpdateRequest{DraftID: id, ExpectedRevision: revision, Operations: []Operation{
		setting("processors", processor), setting("metrics", metric), setting("dashboards", overview),
	}})
}

// overview returns a copy of the sampled source's dashboard, with at least one page.
func (d draft) overview() catalog.Dashboard {
	fresh := newOverview(d.sourceID, d.titles)
	at := dashboardsSection.index(&d.catalog, fresh.ID)
	if at < 0 {
		return fresh
	}
	overview := d.catalog.Dashboards.Dashboards[at]
	overview.Pages = slices.Clone(overview.Pages)
	if len(overview.Pages) == 0 {
		overview.Pages = fresh.Pages
	}
	return overview
}

// formula says what the metric computes, in no one's language.
func (k Sketch) formula() string {
	formula := k.State.Type + "(" + cmp.Or(k.State.Column, "*") + ")"
	if k.State.Filter != "" {
		formula += " WHERE " + k.State.Filter
	}
	return formula
}

func (k Sketch) tiles() []catalog.Tile {
	tiles := []catalog.Tile{{ID: k.Name + "_total", Title: k.Name, Chart: "kpi", Metric: k.Name}}
	if k.TimeColumn != "" {
		tiles = append(tiles, catalog.Tile{
			ID:     k.Name + "_trend",
			Title:  k.Name + " · " + k.TimeColumn,
			Chart:  "line",
			Metric: k.Name,
			X:      k.TimeColumn,
			Grain:  "month",
		})
	}
	for _, field := range k.GroupBy {
		tiles = append(tiles, catalog.Tile{
			ID:     k.Name + "_by_" + field,
			Title:  k.Name + " · " + field,
			Chart:  "bar",
			Metric: k.Name,
			X:      field,
		})
	}
	return tiles
}

func setting(kind string, object any) Operation {
	value, _ := engine.Canonical(object) // the catalog's types always marshal
	return Operation{Op: opSet, Kind: kind, Value: value}
}

// RemoveMetric removes a metric with those over it and their tiles, and the
// dashboards and the processor that this leaves unused. It is an Update.
func (s *Service) RemoveMetric(caller engine.Caller, id string, revision int, name string) (Draft, error) {
	d, err := s.get(caller, id)
	if err != nil {
		return Draft{}, err
	}
	operations := []Operation{{Op: opRemove, Kind: "metrics", ID: name}}
	gone := d.catalog.WithMetricsOver(func(m catalog.Metric) bool { return strings.EqualFold(m.ID, name) })
	for _, over := range d.catalog.Metrics.Metrics {
		if gone[strings.ToLower(over.ID)] && !strings.EqualFold(over.ID, name) {
			operations = append(operations, Operation{Op: opRemove, Kind: "metrics", ID: over.ID})
		}
	}
	if metric := d.catalog.Metric(name); metric != nil && d.catalog.Processor(metric.Processor) != nil {
		shares := func(other catalog.Metric) bool {
			return other.ID != metric.ID && strings.EqualFold(other.Processor, metric.Processor)
		}
		if !slices.ContainsFunc(d.catalog.Metrics.Metrics, shares) {
			operations = append(operations, Operation{Op: opRemove, Kind: "processors", ID: metric.Processor})
		}
	}
	for _, dashboard := range d.catalog.Dashboards.Dashboards {
		rest := without(dashboard, gone)
		switch {
		case same(rest, dashboard):
		case len(rest.Pages) == 0:
			operations = append(operations, Operation{Op: opRemove, Kind: "dashboards", ID: dashboard.ID})
		default:
			operations = append(operations, setting("dashboards", rest))
		}
	}
	return s.Update(caller, UpdateRequest{DraftID: id, ExpectedRevision: revision, Operations: operations})
}

// without takes some metrics' tiles out of a dashboard, and the pages that this empties.
func without(dashboard catalog.Dashboard, metrics map[string]bool) catalog.Dashboard {
	pages := dashboard.Pages
	dashboard.Pages = nil
	for _, page := range pages {
		had := len(page.Tiles)
		page.Tiles = slices.DeleteFunc(slices.Clone(page.Tiles), func(tile catalog.Tile) bool {
			return metrics[strings.ToLower(tile.Metric)]
		})
		if len(page.Tiles) > 0 || had == 0 {
			dashboard.Pages = append(dashboard.Pages, page)
		}
	}
	return dashboard
}
