package artifact

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/dashboard"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/meaning/release"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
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

// A ViewSpec is a saved typed query, or saved SQL.
type ViewSpec struct {
	ID          string        `json:"id" required:"true" doc:"Its name."`
	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Chart       string        `json:"chart,omitempty" enum:"kpi,bar,line,area,pie,table"`
	Query       catalog.Query `json:"query,omitzero"`
	SQL         string        `json:"sql,omitempty" doc:"One SELECT, in place of query. Each reader's own rules apply."`
}

func (v ViewSpec) hasQuery() bool { return !reflect.ValueOf(v.Query).IsZero() }

// Tile is the tile that shows the same.
func (v ViewSpec) Tile() catalog.Tile {
	tile := catalog.Tile{ID: v.ID, Title: v.Title, Chart: cmp.Or(v.Chart, "table"), SQL: v.SQL}
	if v.SQL == "" {
		tile.Query = &v.Query
	}
	return tile
}

// A format is what differs between the types.
type format struct {
	// noun names the type in a plan's title.
	noun      phrase.ID
	contract  string
	candidate reflect.Type
	// examine is given a pointer to a candidate. A query that could not be run is its error.
	examine   func(examiner, context.Context, any) (findings, error)
	example   func(e examiner, ctx context.Context, name string) (any, error)
	isVisible func(view *access.View, effect json.RawMessage) bool
}

var formats = map[string]format{
	Panel: {
		noun:      "artifact/noun_panel",
		contract:  "control-panel-spec-v1",
		candidate: reflect.TypeFor[catalog.Dashboard](),
		examine:   examiner.panel,
		example:   examiner.panelExample,
		isVisible: isPanelVisible,
	},
	View: {
		noun:      "artifact/noun_view",
		contract:  "view-spec-v1",
		candidate: reflect.TypeFor[ViewSpec](),
		examine:   examiner.savedView,
		example:   examiner.viewExample,
		isVisible: isViewVisible,
	},
	Model: {
		noun:      "artifact/noun_model",
		contract:  "ontology-model-v1",
		candidate: reflect.TypeFor[release.Candidate](),
		examine:   examiner.model,
		example:   examiner.modelExample,
		isVisible: isModelVisible,
	},
}

func isPanelVisible(view *access.View, stored json.RawMessage) bool {
	whole := effect[catalog.Dashboard](stored)
	return countTiles(dashboard.VisiblePart(meaning.Of(view), whole)) == countTiles(whole)
}

func isViewVisible(view *access.View, stored json.RawMessage) bool {
	return metric.Shows(meaning.Of(view), effect[ViewSpec](stored).Tile())
}

func isModelVisible(view *access.View, stored json.RawMessage) bool {
	return release.IsVisible(view, effect[store.Model](stored))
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
		Table:      table.Name,
		Dimensions: []catalog.Dimension{dimension},
		Measures:   []catalog.Measure{{Name: "rows", Aggregate: "count"}},
		Top:        &catalog.Top{N: 10},
	}
}

func (e examiner) panelExample(_ context.Context, name string) (any, error) {
	tile := catalog.Tile{ID: "rows", Title: "Rows", Chart: "bar", Query: new(e.exampleQuery())}
	return catalog.Dashboard{
		ID:    name,
		Title: "Example",
		Pages: []catalog.Page{{ID: "main", Tiles: []catalog.Tile{tile}}},
	}, nil
}

func (e examiner) viewExample(_ context.Context, name string) (any, error) {
	return ViewSpec{ID: name, Title: "Example", Chart: "bar", Query: e.exampleQuery()}, nil
}

func (e examiner) modelExample(ctx context.Context, name string) (any, error) {
	example, err := e.models.Example(ctx, e.caller, e.view)
	example.Name = name
	return example, err
}
