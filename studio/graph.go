package studio

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// The drawing has three columns: tables, with their links to the left; the ontology; and all else.
const (
	nodeWidth, nodeHeight, rowHeight = 180, 48, 76
	tablesX, ontologyX, othersX      = 130, 390, 650
	linkReach                        = 150
)

type graphNode struct {
	Name, Kind, Address string
	X, Y                int
}

type drawing struct {
	Height       int
	Nodes        []graphNode
	Spokes, Arcs []string
	Links        []engine.Link
}

func (s *Studio) graph(v *visit, at standpoint) error {
	boards, err := s.Metrics.Boards(at.view)
	if err != nil {
		return err
	}
	address := func(path string) string { return path + "?o=" + url.QueryEscape(v.Ontology) }
	var tables, others []graphNode
	rows := map[store.ID]int{}
	for i, table := range slices.Concat(at.view.Tables, at.view.Aggregated) {
		rows[table.ID] = i
		tables = append(tables, graphNode{Name: table.Name, Kind: "table", Address: address("/dashboards")})
		if i < len(at.view.Tables) {
			tables[i].Address = address("/data/tables/" + table.ID.String())
		}
	}
	for _, base := range at.view.KnowledgeBases {
		others = append(others, graphNode{Name: base.Name, Kind: "base", Address: address("/data")})
	}
	for _, board := range boards {
		others = append(others, graphNode{Name: cmp.Or(board.Title, board.Dashboard.ID), Kind: "dashboard", Address: address("/dashboards/" + board.ID.String())})
	}
	d := drawing{Height: max(len(tables), len(others), 2) * rowHeight, Links: at.view.Links()}
	d.Nodes = []graphNode{{Name: v.Ontology, Kind: "ontology", Address: address("/data"), X: ontologyX, Y: (d.Height - nodeHeight) / 2}}
	d.place(tables, tablesX, tablesX+nodeWidth, ontologyX)
	d.place(others, othersX, othersX, ontologyX+nodeWidth)
	for _, link := range d.Links {
		from, to := tables[rows[link.From.TableID]].Y+nodeHeight/3, tables[rows[link.To.TableID]].Y+2*nodeHeight/3
		d.Arcs = append(d.Arcs, curve(tablesX, from, tablesX, to, tablesX-min(linkReach, 40+max(from-to, to-from)/3)))
	}
	return v.page("graph", d)
}

// place spreads nodes down the column at x, each with a spoke from its edge to the ontology's.
func (d *drawing) place(nodes []graphNode, x, edge, hub int) {
	for i := range nodes {
		middle := d.Height * (2*i + 1) / (2 * len(nodes))
		nodes[i].X, nodes[i].Y = x, middle-nodeHeight/2
		d.Spokes = append(d.Spokes, curve(edge, middle, hub, d.Height/2, (edge+hub)/2))
	}
	d.Nodes = append(d.Nodes, nodes...)
}

func curve(x1, y1, x2, y2, bend int) string {
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, bend, y1, bend, y2, x2, y2)
}
