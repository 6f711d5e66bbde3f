package layout

import (
	"math"
	"slices"
	"unicode"

	"github.com/otflash/flash/index/extract/plain"
)

// gridOf puts the lines of a table into its columns, and joins those that are one row.
func gridOf(rows []row, columns []span) *Block {
	pitch := pitchOf(rows)
	isClose := func(i int) bool { return rows[i].below(rows[i-1].line) < 0.9*pitch }
	depth := headerDepth(rows, columns, isClose)
	table := &Block{Size: rows[len(rows)-1].size()}
	for _, r := range rows[:depth] {
		table.Grid = append(table.Grid, headerCells(r, columns))
	}
	for i := depth; i < len(rows); {
		first, cells := i, bodyCells(rows[i], columns)
		for i++; i < len(rows) && isClose(i); i++ {
			cells = joinRows(cells, bodyCells(rows[i], columns))
		}
		if last := len(table.Grid) - 1; isWrapped(rows, first, cells) {
			table.Grid[last] = joinRows(table.Grid[last], cells)
			continue
		}
		table.Grid = append(table.Grid, cells)
		table.Irregular = table.Irregular || count(cells, func(c plain.Cell) bool { return c.Text != "" }) == 1
	}
	return table
}

// pitchOf is a distance between baselines that parts any two rows with amounts. Lines that are closer are of one row.
// It is 0 if there are no two such rows.
func pitchOf(rows []row) float64 {
	pitch, widest, isBetween := math.Inf(1), 0.0, false
	for i, r := range rows {
		if isBetween {
			widest = max(widest, r.below(rows[i-1].line))
		}
		if r.hasAmount() && isBetween {
			pitch = min(pitch, widest)
		}
		if r.hasAmount() {
			widest, isBetween = 0, true
		}
	}
	if math.IsInf(pitch, 1) {
		return 0
	}
	return pitch
}

// headerDepth counts the lines down to the first that names the first column, and those after it that do not.
func headerDepth(rows []row, columns []span, isClose func(i int) bool) int {
	hasFirst := func(r row) bool { return r.startsIn(columns) || len(r.cells) == len(columns) }
	depth := 1
	for depth < min(len(rows)-1, headerLines) && !rows[depth].hasAmount() && !rows[0].hasAmount() {
		if hasFirst(rows[depth]) && slices.ContainsFunc(rows[:depth], hasFirst) && !isClose(depth) {
			break
		}
		depth++
	}
	// The first row may begin above its amounts. A header that is merely set close has no wider gap within it.
	for start := depth; start > 0 && depth < len(rows); start-- {
		if !isClose(start) {
			return start
		}
	}
	return depth
}

// isWrapped reports whether the cells of a line are further lines of the cells above.
func isWrapped(rows []row, i int, cells []plain.Cell) bool {
	isFigure := func(c plain.Cell) bool { return plain.IsFigure(c.Text) }
	filled := slices.DeleteFunc(slices.Clone(cells), func(c plain.Cell) bool { return c.Text == "" })
	if slices.ContainsFunc(filled, isFigure) || rows[i].below(rows[i-1].line) > paragraphGap {
		return false
	}
	goOn := !slices.ContainsFunc(filled, func(c plain.Cell) bool { return !unicode.IsLower(firstRune(c.Text)) })
	isCloserAbove := i+1 < len(rows) && rows[i].below(rows[i-1].line) < 0.9*rows[i+1].below(rows[i].line)
	return len(filled) < len(cells) && (goOn || isCloserAbove || len(filled) == 1 && cells[0].Text == "")
}

func joinRows(above, cells []plain.Cell) []plain.Cell {
	for c, cell := range above {
		cells[c].Text, cells[c].IsHeader = joinLines(cell.Text, cells[c].Text), cell.IsHeader
	}
	return cells
}

func bodyCells(r row, columns []span) []plain.Cell {
	cells := make([]plain.Cell, len(columns))
	for _, piece := range r.cut(func(sofar line, next word, _ float64) bool {
		return columnAt(columns, sofar[0].middle()) != columnAt(columns, next.middle())
	}) {
		cell := &cells[columnAt(columns, piece[0].middle())]
		cell.Text = joinLines(cell.Text, piece.text())
	}
	return cells
}

// headerCells lets a cell cover every column that it reaches well into.
func headerCells(r row, columns []span) []plain.Cell {
	cells := make([]plain.Cell, len(columns))
	switch {
	case len(r.cells) == len(columns): // even if they are centred over columns that are not
		for c, cell := range r.cells {
			cells[c].Text = cell.text()
		}
		r.cells = nil
	case fills(r, columns):
		cells, r.cells = bodyCells(r, columns), nil
	}
	for _, cell := range r.cells {
		first, extent := -1, cell.extent()
		for c, column := range columns {
			if column.overlap(extent) < 0.3*min(column.length(), extent.length()) || cells[c].Text != "" {
				continue
			}
			if first < 0 {
				first = c
			} else {
				cells[c].Join = plain.WithLeft
			}
		}
		if first < 0 {
			first = columnAt(columns, extent.middle())
		}
		cells[first] = plain.Cell{Text: joinLines(cells[first].Text, cell.text())}
	}
	for c := range cells {
		cells[c].IsHeader = true
	}
	return cells
}
