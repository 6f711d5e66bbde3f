package studio

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/studio/diagram"
)

// The most that the graph shows of each table, and of the documents.
const (
	drawnColumns   = 12
	drawnDocuments = 12
)

type graphPage struct {
	diagram.Drawing
	Links []engine.Link
	// MoreDocuments counts those that are left out.
	MoreDocuments int
}

// showGraph draws the caller's view: documents, the tables that they mention, their metrics, and the dashboards of those.
func (s *Studio) showGraph(v *visit) error {
	documents, err := s.Knowledge.ListDocuments(v.view)
	if err != nil {
		return err
	}
	boards, err := s.Metrics.Boards(v.view)
	if err != nil {
		return err
	}
	var graph diagram.Graph
	p := graphPage{Links: v.view.Links(), MoreDocuments: max(len(documents)-drawnDocuments, 0)}
	for _, document := range documents[:len(documents)-p.MoreDocuments] {
		if err := s.drawDocument(v, &graph, document); err != nil {
			return err
		}
	}
	for _, table := range v.view.Tables {
		graph.Add(tableBox(table, p.Links, v.In("tables/"+table.ID.String())))
	}
	for _, table := range v.view.Aggregated {
		graph.Add(tableBox(table, nil, v.In("dashboards")))
	}
	for _, l := range p.Links {
		graph.Join(diagram.Edge{
			Kind: "link", From: l.From.TableID.String(), FromRow: l.From.Column, To: l.To.TableID.String(), ToRow: l.To.Column,
			Label: v.Say("cardinality", l.Cardinality),
		})
	}
	for _, m := range metric.Visible(v.view) {
		graph.Add(diagram.Box{ID: metricKey(m.ID), Kind: "metric", Title: m.ID, Path: v.In("metric?name=" + url.QueryEscape(m.ID))})
		graph.Join(diagram.Edge{Kind: "feeds", From: m.TableID.String(), To: metricKey(m.ID)})
	}
	for _, board := range boards {
		id := board.ID.String()
		graph.Add(diagram.Box{ID: id, Kind: "dashboard", Title: cmp.Or(board.Title, board.Dashboard.ID), Path: v.In("dashboards/" + id)})
		board.EachTile("", func(_ string, tile catalog.Tile) {
			if tile.Query == nil {
				graph.Join(diagram.Edge{Kind: "feeds", From: metricKey(tile.Metric), To: id})
			} else if table := v.view.TableNamed(tile.Query.Table); table != nil {
				graph.Join(diagram.Edge{Kind: "feeds", From: table.ID.String(), To: id})
			}
		})
	}
	p.Drawing = graph.Draw()
	return v.page("graph", p)
}

func metricKey(name string) string { return "metric " + strings.ToLower(name) }

func (s *Studio) drawDocument(v *visit, graph *diagram.Graph, document engine.Resource) error {
	id := document.ID.String()
	graph.Add(diagram.Box{ID: id, Kind: "document", Title: document.Name, Path: v.In("documents/" + id)})
	near, err := s.Knowledge.Neighbors(v.r.Context(), v.caller, v.ontology(), knowledge.NeighborsRequest{NodeID: knowledge.KindDocument + ":" + id})
	for _, node := range near.Nodes {
		if node.Kind == knowledge.KindTable || node.Kind == knowledge.KindColumn {
			graph.Join(diagram.Edge{Kind: "mentions", From: id, To: node.ResourceID.String()})
		}
	}
	return err
}

// tableBox lists a table's first columns, and any later one that a link needs.
func tableBox(table engine.Table, links []engine.Link, path string) diagram.Box {
	linked := map[engine.LinkEnd]bool{}
	for _, l := range links {
		linked[l.From], linked[l.To] = true, true
	}
	box := diagram.Box{ID: table.ID.String(), Kind: "table", Title: table.Name, Path: path}
	for i, column := range table.Columns {
		if i < drawnColumns || linked[engine.LinkEnd{TableID: table.ID, Table: table.Name, Column: column.Name}] {
			kind, _, _ := strings.Cut(column.Type, "(")
			box.Rows = append(box.Rows, diagram.Row{Name: column.Name, Note: strings.ToLower(kind)})
		}
	}
	if more := len(table.Columns) - len(box.Rows); more > 0 {
		box.Rows = append(box.Rows, diagram.Row{Note: fmt.Sprintf("+%d", more)})
	}
	return box
}
