package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The types of artifact.
const (
	Panel = "CONTROL_PANEL_SPEC"
	View  = "VIEW_SPEC"
	Model = "ONTOLOGY_MODEL"
)

// Types lists them.
var Types = []string{Panel, View, Model}

const (
	maxTiles    = 50
	previewRows = 20
)

// A ViewSpec is a saved typed query.
type ViewSpec struct {
	ID          string        `json:"id" required:"true" doc:"Its name."`
	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Chart       string        `json:"chart,omitempty" enum:"kpi,bar,line,area,pie,table"`
	Query       catalog.Query `json:"query" required:"true"`
}

// A format is what differs between the types.
type format struct {
	noun, contract string
	candidate      reflect.Type
	// examine is given a pointer to a candidate. A query that could not be run is its error.
	examine   func(examiner, context.Context, any) (findings, error)
	example   func(e examiner, ctx context.Context, name string) (any, error)
	isVisible func(view *access.View, effect json.RawMessage) bool
}

var formats = map[string]format{
	Panel: {"panel", "control-panel-spec-v1", reflect.TypeFor[catalog.Dashboard](), examiner.panel, examiner.panelExample, func(view *access.View, stored json.RawMessage) bool {
		whole := effect[catalog.Dashboard](stored)
		return countTiles(dashboard.VisiblePart(view, whole)) == countTiles(whole)
	}},
	View: {"view", "view-spec-v1", reflect.TypeFor[ViewSpec](), examiner.savedView, examiner.viewExample, func(view *access.View, stored json.RawMessage) bool {
		_, err := typed.Compile(view, view.Links(), effect[ViewSpec](stored).Query)
		return err == nil
	}},
	Model: {"model", "ontology-model-v1", reflect.TypeFor[release.Candidate](), examiner.model, examiner.modelExample, func(view *access.View, stored json.RawMessage) bool {
		return release.IsVisible(view, effect[store.Model](stored))
	}},
}

// An examiner checks candidates as one caller.
type examiner struct {
	*Service
	caller engine.Caller
	view   *access.View
	// filters narrow previews only.
	filters []catalog.Filter
}

type findings struct {
	name             string
	effect           any
	issues, unproven []catalog.Issue
	previews         []approval.Preview
	// tables are the sources that no preview shows.
	tables []store.ID
}

func countTiles(d catalog.Dashboard) (n int) {
	d.EachTile("", func(string, catalog.Tile) { n++ })
	return n
}

// nameTable fixes the table that a query leaves to its author's only one, since readers may see others.
func (e examiner) nameTable(q *catalog.Query) {
	if q != nil && q.Table == "" && len(e.view.Tables) == 1 {
		q.Table = e.view.Tables[0].Name
	}
}

func (e examiner) panel(ctx context.Context, candidate any) (findings, error) {
	panel := *candidate.(*catalog.Dashboard)
	found := findings{name: panel.ID, effect: panel, issues: panel.Check("candidate")}
	if n := countTiles(panel); n == 0 || n > maxTiles || len(panel.Pages) > maxTiles || panel.Ontology != "" && panel.Ontology != e.view.Ontology.Name {
		found.issues = append(found.issues, catalog.NewIssue("candidate", "artifact/panel_from_tiles", maxTiles))
	}
	if len(found.issues) > 0 {
		return found, nil
	}
	panel.EachTile("candidate", func(path string, tile catalog.Tile) {
		e.nameTable(tile.Query)
		if err := metric.CheckTile(e.view, tile); err != nil {
			found.issues = append(found.issues, message.IssueAt(path, err))
		}
	})
	for i := 0; i < len(panel.Pages) && len(found.issues) == 0; i++ {
		page, err := e.dashboards.Render(ctx, e.caller, e.view, panel, panel.Pages[i].ID, metric.Selection{Filters: e.filters})
		if err != nil {
			return found, err
		}
		for _, tile := range page.Tiles {
			if tile.Error != nil {
				return found, tile.Error
			}
			found.previews = append(found.previews, approval.Preview{Title: tile.Title, Chart: tile.Chart, Dimensions: tile.Dimensions, Result: *tile.Result})
		}
	}
	return found, nil
}

func (e examiner) savedView(ctx context.Context, candidate any) (findings, error) {
	spec := *candidate.(*ViewSpec)
	e.nameTable(&spec.Query)
	found, chart := findings{name: spec.ID, effect: spec}, cmp.Or(spec.Chart, "table")
	if !slices.Contains(catalog.Charts, chart) {
		found.issues = append(found.issues, catalog.NewIssue("candidate.chart", "artifact/chart_one", engine.QuoteList(catalog.Charts, ", ")))
	}
	if err := metric.CheckTile(e.view, catalog.Tile{Query: &spec.Query}); err != nil {
		found.issues = append(found.issues, message.IssueAt("candidate.query", err))
	}
	if len(found.issues) > 0 {
		return found, nil
	}
	narrowed := spec.Query
	narrowed.Filters = slices.Concat(narrowed.Filters, e.filters)
	result, err := e.metrics.Run(ctx, e.caller, e.view, e.view.Links(), narrowed, previewRows)
	found.previews = []approval.Preview{{Title: cmp.Or(spec.Title, spec.ID), Chart: chart, Dimensions: len(spec.Query.Dimensions), Result: result}}
	return found, err
}

func (e examiner) model(ctx context.Context, candidate any) (findings, error) {
	c := *candidate.(*release.Candidate)
	validated, err := e.models.Validate(ctx, e.caller, e.view, c)
	found := findings{name: c.Name, effect: validated.Model, issues: validated.Issues, unproven: validated.Unproven, previews: validated.Previews}
	for _, table := range e.view.Tables {
		if slices.ContainsFunc(validated.Model.Objects, func(o store.ModelObject) bool { return o.Source == release.SourceRef(table.ID) }) {
			found.tables = append(found.tables, table.ID)
		}
	}
	return found, err
}

// exampleQuery counts the rows of the first table by its last text column, which is seldom an id.
func (e examiner) exampleQuery() catalog.Query {
	table := e.view.Tables[0]
	dimension := catalog.Dimension{Field: table.Columns[0].Name, Name: "group"}
	for _, column := range table.Columns {
		if column.Type == "VARCHAR" {
			dimension.Field = column.Name
		}
	}
	return catalog.Query{
		Table: table.Name, Dimensions: []catalog.Dimension{dimension}, Measures: []catalog.Measure{{Name: "rows", Aggregate: "count"}}, Top: &catalog.Top{N: 10},
	}
}

func (e examiner) panelExample(_ context.Context, name string) (any, error) {
	tile := catalog.Tile{ID: "rows", Title: "Rows", Chart: "bar", Query: new(e.exampleQuery())}
	return catalog.Dashboard{ID: name, Title: "Example", Pages: []catalog.Page{{ID: "main", Tiles: []catalog.Tile{tile}}}}, nil
}

func (e examiner) viewExample(_ context.Context, name string) (any, error) {
	return ViewSpec{ID: name, Title: "Example", Chart: "bar", Query: e.exampleQuery()}, nil
}

func (e examiner) modelExample(ctx context.Context, name string) (any, error) {
	example, err := e.models.Example(ctx, e.caller, e.view)
	example.Name = name
	return example, err
}
