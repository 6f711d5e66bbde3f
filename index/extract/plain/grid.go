package plain

import (
	"slices"
	"strings"
)

// ditto stands where a figure reaches down from the row above. Written again, it would be counted again.
const ditto = "〃"

// A Join says which neighbour a place in a grid is merged with.
type Join uint8

// The joins.
const (
	Alone Join = iota
	WithLeft
	WithAbove
)

// A Cell is one place in a grid. One that has a Join has no text of its own.
type Cell struct {
	Text string
	Join Join
	// IsHeader is set where the file says so.
	IsHeader bool
}

// A Grid is a table with a Cell for each column of each row.
type Grid [][]Cell

// Place puts a cell in the first free column of a row, and returns that column.
// The rows that it reaches down into must exist. free is where to start looking.
func (g Grid) Place(row, free int, cell Cell, across, down int) int {
	for free < len(g[row]) && g[row][free].Join != Alone {
		free++
	}
	for r := row; r < min(row+down, len(g)); r++ {
		g[r] = append(g[r], make([]Cell, max(0, free+across-len(g[r])))...)
		for c := free; c < free+across; c++ {
			g[r][c].Join = WithLeft
		}
		g[r][free].Join = WithAbove
	}
	g[row][free] = cell
	return free
}

// IsBanner reports whether a row is one cell across several columns.
func IsBanner(row []Cell) bool {
	return len(row) > 1 && !slices.ContainsFunc(row[1:], func(c Cell) bool { return c.Join != WithLeft })
}

// covering returns the text of the merged cell that covers each place.
func (g Grid) covering() [][]string {
	texts := make([][]string, len(g))
	for r, row := range g {
		texts[r] = make([]string, len(row))
		for c, cell := range row {
			switch {
			case cell.Join == WithLeft && c > 0:
				texts[r][c] = texts[r][c-1]
			case cell.Join == WithAbove && r > 0 && c < len(texts[r-1]):
				texts[r][c] = texts[r-1][c]
			default:
				texts[r][c] = cell.Text
			}
		}
	}
	return texts
}

func has(row []Cell, join Join) bool {
	return slices.ContainsFunc(row, func(c Cell) bool { return c.Join == join })
}

// headerRows counts the rows that name the columns.
func (g Grid) headerRows() int {
	count := 1
	for ; count < len(g)-1; count++ {
		row := g[count]
		isMarked := !slices.ContainsFunc(row, func(c Cell) bool { return !c.IsHeader && c.Text != "" })
		isUnderGroup := has(g[count-1], WithLeft) && len(row) > 0 && row[0].Text == ""
		if HasAmount(row) || !isMarked && !isUnderGroup && !has(row, WithAbove) {
			break
		}
	}
	return count
}

// A Reading is a grid as text and as data.
type Reading struct {
	// Shown has the grid's own rows. A label that reaches down is repeated.
	Shown [][]string
	// Rows has one row that names the columns, and then the rest.
	Rows [][]string
	// Irregular is set when it is open which row or column a value belongs to.
	Irregular bool
}

// Read resolves the merged cells of a grid that has rows.
func (g Grid) Read() (reading Reading) {
	texts, headers := g.covering(), g.headerRows()
	for r, row := range g {
		shown := make([]string, len(row))
		for c, cell := range row {
			isSharedFigure := r >= headers && cell.Join != Alone && IsFigure(texts[r][c])
			switch {
			case cell.Join == WithAbove && isSharedFigure:
				shown[c] = ditto
			case cell.Join == Alone || cell.Join == WithAbove && r >= headers:
				shown[c] = texts[r][c]
			}
			// A year that labels several rows is no amount.
			isLabel := c == 0 && cell.Join == WithAbove && !IsAmount(texts[r][c])
			if isLabel && isSharedFigure {
				shown[c] = texts[r][c]
			}
			reading.Irregular = reading.Irregular || isSharedFigure && !isLabel
		}
		reading.Shown = append(reading.Shown, shown)
		reading.Irregular = reading.Irregular || len(row) != len(g[0]) || r >= headers && IsBanner(row)
	}
	reading.Irregular = reading.Irregular || has(g[headers-1], WithLeft)
	reading.Rows = append([][]string{columnNames(texts[:headers])}, reading.Shown[headers:]...)
	return reading
}

// columnNames joins what the header's rows say above each column.
func columnNames(header [][]string) []string {
	names := make([]string, len(header[0]))
	for c := range names {
		var parts []string
		for _, row := range header {
			if c < len(row) {
				parts = append(parts, row[c])
			}
		}
		names[c] = OneLine(strings.Join(slices.Compact(parts), " "))
	}
	return names
}
