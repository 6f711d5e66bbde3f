package web

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge/graph"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/studio/web/diagram"
)

// The most that the graph shows of each table, and of the documents.
const (
	drawnColumns   = 12
	drawnDocuments = 12
)

type graphPage struct {
	diagram.Drawing
	Links []access.Link
	// MoreDocuments counts those that are left out.
	MoreDocuments int
}

// showGraph draws the caller's view: documents, the tables that they mention, their metrics, and the
// dashboards of those.
func (s *Studio) showGraph(v *visit) error {
	documents, err := s.Knowledge.ListDocuments(v.view)
	if err != nil {
		return err
	}
	boards, err := s.Dashboards.Boards(v.view)
	if err != nil {
		return err
	}
	var drawing diagram.Graph
	p := graphPage{Links: meaning.Of(v.view).LinkEnds(), MoreDocuments: max(len(documents)-drawnDocuments, 0)}
	for _, document := range documents[:len(documents)-p.MoreDocuments] {
		if err := s.drawDocument(v, &drawing, document); err != nil {
			return err
		}
	}
	for _, table := range v.view.Tables {
		drawing.Add(tableBox(table, p.Links, v.In("tables/"+table.ID.String())))
	}
	for _, table := range v.view.Aggregated {
		drawing.Add(tableBox(table, nil, v.In("dashboards")))
	}
	for _, l := range p.Links {
		drawing.Join(diagram.Edge{
			Kind:    "link",
			From:    l.From.TableID.String(),
			FromRow: l.From.Column,
			To:      l.To.TableID.String(),
			ToRow:   l.To.Column,
			Label:   v.Say("cardinality", l.Cardinality),
		})
	}
	for _, m := range metric.Visible(v.view) {
		drawing.Add(diagram.Box{
			ID:    metricKey(m.ID),
			Kind:  "metric",
			Title: m.ID,
			Path:  v.In("metric?name=" + url.QueryEscape(m.ID)),
		})
		for _, table := range m.Metric.Tables() {
			drawing.Join(diagram.Edge{Kind: "feeds", From: table.ID.String(), To: metricKey(m.ID)})
		}
	}
	for _, board := range boards {
		id := board.ID.String()
		drawing.Add(diagram.Box{
			ID:    id,
			Kind:  "dashboard",
			Title: cmp.Or(board.Title, board.Dashboard.ID),
			Path:  v.In("dashboards/" + id),
		})
		board.EachTile("", func(_ string, tile catalog.Tile) {
			if tile.Query == nil {
				drawing.Join(diagram.Edge{Kind: "feeds", From: metricKey(tile.Metric), To: id})
			} else if table := v.view.TableNamed(tile.Query.Table); table != nil {
				drawing.Join(diagram.Edge{Kind: "feeds", From: table.ID.String(), To: id})
			}
		})
	}
	p.Drawing = drawing.Draw()
	return v.page("graph", p)
}

func metricKey(name string) string { return "metric " + strings.ToLower(name) }

func (s *Studio) drawDocument(v *visit, drawing *diagram.Graph, document engine.Resource) error {
	id := document.ID.String()
	drawing.Add(diagram.Box{ID: id, Kind: "document", Title: document.Name, Path: v.In("documents/" + id)})
	req := graph.NeighborsRequest{NodeID: graph.KindDocument + ":" + id}
	near, err := s.Graph.Neighbors(v.r.Context(), v.caller, v.ontology(), req)
	for _, node := range near.Nodes {
		if node.Kind == graph.KindTable || node.Kind == graph.KindColumn {
			drawing.Join(diagram.Edge{Kind: "mentions", From: id, To: node.ResourceID.String()})
		}
	}
	return err
}

// tableBox lists a table's first columns, and any later one that a link needs.
func tableBox(table access.Table, links []access.Link, path string) diagram.Box {
	linked := map[access.LinkEnd]bool{}
	for _, l := range links {
		linked[l.From], linked[l.To] = true, true
	}
	box := diagram.Box{ID: table.ID.String(), Kind: "table", Title: table.Name, Path: path}
	for i, column := range table.Columns {
		if i < drawnColumns || linked[access.LinkEnd{TableID: table.ID, Table: table.Name, Column: column.Name}] {
			kind, _, _ := strings.Cut(column.Type, "(")
			box.Rows = append(box.Rows, diagram.Row{Name: column.Name, Note: strings.ToLower(kind)})
		}
	}
	if more := len(table.Columns) - len(box.Rows); more > 0 {
		box.Rows = append(box.Rows, diagram.Row{Note: fmt.Sprintf("+%d", more)})
	}
	return box
}
