// Package diagram lays out boxes in lanes, one for each kind, and routes the edges between them.
package diagram

import (
	"fmt"
	"slices"

	"golang.org/x/text/width"
)

// The measures of a drawing, in pixels.
const (
	boxWidth    = 200
	titleHeight = 36
	rowHeight   = 22
	laneGap     = 76
	boxGap      = 20
	margin      = 12
	// loop is how far an edge between boxes of one lane swings out.
	loop = 52
)

// The room for text, in half-width characters.
const (
	titleRoom = 23
	rowRoom   = 17
)

// A Box is a node. Boxes of one Kind share a lane, and the lanes are in the order of their first boxes.
type Box struct {
	ID, Kind, Title, Path string
	Rows                  []Row
	X, Y, Width, Height   int
}

// A Row is a line in a Box. Y is its middle, from the top of the Box.
type Row struct {
	Name, Note string
	Y          int
}

// An Edge joins two boxes by their ids, at their titles unless it names rows.
type Edge struct{ Kind, Label, From, FromRow, To, ToRow string }

// A Curve is an Edge as an SVG path, with the place of its label.
type Curve struct {
	Kind, Label, Path string
	X, Y              int
}

// A Graph is boxes and edges. The zero value is empty.
type Graph struct {
	lanes [][]Box
	edges []Edge
}

// A Drawing is a Graph with its places.
type Drawing struct {
	Width, Height int
	Boxes         []Box
	Curves        []Curve
}

// Add adds a box.
func (g *Graph) Add(box Box) {
	at := slices.IndexFunc(g.lanes, func(lane []Box) bool { return lane[0].Kind == box.Kind })
	if at < 0 {
		at = len(g.lanes)
		g.lanes = append(g.lanes, nil)
	}
	g.lanes[at] = append(g.lanes[at], box)
}

// Join adds an edge, once. One with a missing end is not drawn.
func (g *Graph) Join(edge Edge) {
	if !slices.Contains(g.edges, edge) {
		g.edges = append(g.edges, edge)
	}
}

// Draw places the graph.
//
//  1. Lanes stand side by side, and each stacks its boxes from the top.
//  2. An edge is a curve from the right of one box to the left of another, or a loop on the right within a lane.
func (g *Graph) Draw() Drawing {
	var d Drawing
	placed := map[string]Box{}
	for i, lane := range g.lanes {
		y := margin
		for _, box := range lane {
			box.X, box.Y = margin+i*(boxWidth+laneGap), y
			box.Width, box.Height = boxWidth, titleHeight
			for n := range box.Rows {
				box.Rows[n].Y = titleHeight + n*rowHeight + rowHeight/2 + 4
				box.Height = box.Rows[n].Y + rowHeight/2 + 4
			}
			y += box.Height + boxGap
			placed[box.ID] = box
			d.Boxes = append(d.Boxes, box)
			d.Width = box.X + boxWidth + margin
			d.Height = max(d.Height, box.Y+box.Height+margin)
		}
	}
	for _, edge := range g.edges {
		from, hasFrom := placed[edge.From]
		to, hasTo := placed[edge.To]
		if hasFrom && hasTo {
			curve := route(edge, from, to)
			d.Curves = append(d.Curves, curve)
			d.Width = max(d.Width, curve.X+loop)
		}
	}
	return d
}

func route(edge Edge, from, to Box) Curve {
	x1, y1 := from.X+boxWidth, from.port(edge.FromRow)
	x2, y2 := to.X, to.port(edge.ToRow)
	bend := (x1 + x2) / 2
	curve := Curve{Kind: edge.Kind, Label: edge.Label, X: bend, Y: (y1 + y2) / 2}
	if from.X == to.X {
		x2 = x1
		bend = x1 + loop
		curve.X = x1 + loop*3/4
	}
	curve.Path = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, bend, y1, bend, y2, x2, y2)
	return curve
}

func (b Box) port(row string) int {
	if at := slices.IndexFunc(b.Rows, func(r Row) bool { return r.Name == row }); at >= 0 && row != "" {
		return b.Y + b.Rows[at].Y
	}
	return b.Y + titleHeight/2
}

// Short is the title, cut to fit.
func (b Box) Short() string { return fit(b.Title, titleRoom) }

// Short is the name, cut to fit.
func (r Row) Short() string { return fit(r.Name, rowRoom) }

func fit(text string, room int) string {
	for at, r := range text {
		room--
		if width.LookupRune(r).Kind() == width.EastAsianWide {
			room--
		}
		if room < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
