package layout

import (
	"cmp"
	"regexp"
	"slices"
	"unicode"

	"github.com/otflash/flash/index/extract/plain"
)

const (
	// rowGap is the greatest distance between the baselines of two rows of a table.
	rowGap = 4.5
	// headerLines is the most lines that a header has, and loneLines the most in a row that have only one cell.
	headerLines = 5
	loneLines   = 8
)

// A row is a line with its cells.
type row struct {
	line
	cells []line
}

func (r row) hasCells() bool { return len(r.cells) > 1 && !isForm(r.cells) }

func (r row) hasAmount() bool {
	return slices.ContainsFunc(r.cells[1:], func(cell line) bool { return plain.IsAmount(cell.text()) })
}

// startsIn reports whether the row has text in the first of some columns.
func (r row) startsIn(columns []span) bool { return r.line[0].from < columns[0].to }

// follows reports whether a row is near enough to the one above, and in like type, to be in its table.
func (r row) follows(above row) bool {
	// A header's type may differ a little. A title's, which stands alone, may not.
	likeSize := 1.3
	if !r.hasCells() || !above.hasCells() {
		likeSize = 1.12
	}
	isText := r.line[0].table == nil && above.line[0].table == nil
	isLike := max(r.size(), above.size()) < likeSize*min(r.size(), above.size())
	return isText && isLike && r.below(above.line) < rowGap
}

// blocksOf reads one column of a page.
func blocksOf(lines []line) (blocks []Block) {
	rows := make([]row, len(lines))
	for i, l := range lines {
		rows[i] = row{l, l.cells()}
	}
	done := 0
	for i := 0; i < len(rows); i++ {
		start, end, table := i, i+1, lines[i][0].table
		if table == nil && rows[i].hasCells() && !isAboveAmounts(rows[i:]) {
			start, end, table = spacedTableAt(rows[done:], i-done)
			start, end = start+done, end+done
		}
		if table != nil {
			blocks = append(append(blocks, paragraphsOf(lines[done:start])...), *table)
			done, i = end, end-1
		}
	}
	return append(blocks, paragraphsOf(lines[done:])...)
}

// isAboveAmounts reports whether the first row is likely a header. Columns are found from a table's body, since
// a header's cells may reach across them.
func isAboveAmounts(rows []row) bool {
	for i := 1; i < min(len(rows), headerLines+1) && !rows[0].hasAmount() && rows[i].follows(rows[i-1]); i++ {
		if rows[i].hasAmount() {
			return true
		}
	}
	return false
}

// spacedTableAt grows a table from the row at first: down while the columns stay apart, and then up to its header.
func spacedTableAt(rows []row, first int) (start, end int, table *Block) {
	end = first + 1
	columns, _ := columnsIn(rows[first:end])
	for next := end; next < len(rows) && next-end < loneLines && rows[next].follows(rows[next-1]); next++ {
		wider, holds := columnsIn(rows[first : next+1])
		if !holds || next == end && startsAnother(rows[first:end], rows[next:]) {
			break
		}
		isNear := next == end && rows[next].below(rows[next-1].line) < paragraphGap
		isTight := next == end && fills(rows[next], columns) && slices.ContainsFunc(rows[next].line, isFigure)
		if rows[next].hasCells() || isTight || isNear && isRest(rows[next], columns) {
			end, columns = next+1, wider
		}
	}
	start = headerStart(rows, first, columns)
	figures := count(rows[start:end], func(r row) bool { return slices.ContainsFunc(r.line, isFigure) })
	if len(columns) < 2 || end-start < 2 || count(rows[start:end], row.hasCells) < 2 && figures < 2 {
		return 0, 0, nil
	}
	widest := slices.MaxFunc(rows[start:end], func(a, b row) int { return len(a.cells) - len(b.cells) })
	wider, holds := columnsIn(rows[start:end])
	if holds && len(wider) == len(widest.cells) && len(wider) > len(columns) {
		columns = wider // a column may be empty but for its name
	}
	return start, end, gridOf(rows[start:end], columns)
}

// headerStart finds the first line of the header above a table's body.
func headerStart(rows []row, body int, columns []span) int {
	start := body
	for above := body - 1; above >= max(body-headerLines, 0) && rows[above+1].follows(rows[above]); above-- {
		r := rows[above]
		isTight := fills(r, columns) && len(r.line) <= 2*len(columns)
		// A tall cell of the first row may begin above that row's amounts.
		isInCell := !r.startsIn(columns) && count(columns, func(c span) bool { return c.overlap(r.extent()) > 0 }) == 1
		isProse := len(columns) > 1 && r.extent().holds(columns[1].from) && !isInCell
		isWhole := start < body && len(rows[start].cells) >= len(columns)
		switch {
		case isWhole && len(r.cells) < len(columns) && r.startsIn(columns): // other text, such as an address
			return start
		case isTight || r.hasCells() && !r.hasAmount():
			start = above
		case r.hasCells() || isProse:
			return start
		}
	}
	return start
}

func isFigure(w word) bool { return plain.IsFigure(w.text) }

// startsAnother reports whether the next rows are a header, perhaps with a title, that stands apart from a table.
func startsAnother(table, rest []row) bool {
	last, next := len(table)-1, rest[0]
	isApart := last > 0 && next.below(table[last].line) > 1.3*table[last].below(table[last-1].line)
	isHeader := func(r row) bool { return r.hasCells() && !r.hasAmount() }
	if isHeader(next) {
		return isApart && table[last].hasAmount()
	}
	isTitle := !next.hasCells() && len(rest) > 1 && isHeader(rest[1])
	isLeftmost := next.line[0].from < table[0].cells[0].extent().to && !unicode.IsLower(firstRune(next.text()))
	return isTitle && (isApart || isLeftmost && table[last].hasAmount())
}

// columnsIn finds the strips that rows' words lie in. holds is false if some row has two cells in one of them.
func columnsIn(rows []row) (columns []span, holds bool) {
	var words []word
	var gaps, needed []span
	for _, r := range rows {
		for _, piece := range r.cut(mayPartColumns) {
			words = append(words, word{span: piece.extent(), size: piece[0].size})
		}
		for i := 1; i < len(r.cells); i++ {
			gap := span{r.cells[i-1].extent().to, r.cells[i][0].from}
			gaps = append(gaps, gap)
			// Within text, a gap may be just two spaces.
			if gap.length() > phraseGap*r.size() || r.cells[i].isFigure() || r.cells[i-1].isFigure() {
				needed = append(needed, gap)
			}
		}
	}
	slices.SortFunc(words, func(a, b word) int { return cmp.Compare(a.from, b.from) })
	var strips []span
	for _, w := range words {
		if last := len(strips) - 1; last >= 0 && w.from < strips[last].to+wordGap*w.size {
			strips[last] = strips[last].with(w.span)
		} else {
			strips = append(strips, w.span)
		}
	}
	// The spaces of a long cell also leave strips. Only a gap between cells that ends in a strip makes it a column.
	for _, strip := range strips {
		last := len(columns) - 1
		endsHere := func(gap span) bool { return strip.holds(gap.to) && gap.from < strip.from }
		if last < 0 || slices.ContainsFunc(gaps, endsHere) {
			columns = append(columns, strip)
		} else {
			columns[last] = columns[last].with(strip)
		}
	}
	isInOneColumn := func(gap span) bool { return columnAt(columns, gap.from) == columnAt(columns, gap.to) }
	return columns, len(columns) > 1 && !slices.ContainsFunc(needed, isInOneColumn)
}

var thousands = regexp.MustCompile(`^\d{3}\b`)

// mayPartColumns is false for the space within a cell: one that is written, or the one in 13 369.
func mayPartColumns(sofar line, next word, gap float64) bool {
	const widestSpace = 0.45
	isGroup := unicode.IsDigit(lastRune(sofar[len(sofar)-1].text)) && thousands.MatchString(next.text) && !next.isPlaced
	return gap > widestSpace || next.after != WrittenSpace && !isGroup
}

// columnAt returns the column that holds x, or else the nearest.
func columnAt(columns []span, x float64) (nearest int) {
	for i, column := range columns {
		if column.overlap(span{x, x}) > columns[nearest].overlap(span{x, x}) {
			nearest = i
		}
	}
	return nearest
}

// fills reports whether a row has words in every column and none across two, as the widest row of a tight table does.
func fills(r row, columns []span) bool {
	filled := map[int]int{}
	for _, w := range r.line {
		if count(columns, func(column span) bool { return column.overlap(w.span) > 0 }) != 1 {
			return false
		}
		filled[columnAt(columns, w.middle())]++
	}
	return len(columns) > 1 && len(filled) == len(columns) && filled[len(columns)-1] <= 3
}

// isRest reports whether a row of one cell seems the last line of a cell above.
func isRest(r row, columns []span) bool {
	first, last := columnAt(columns, r.extent().from), columnAt(columns, r.extent().to)
	return first == last && (first > 0 || unicode.IsLower(firstRune(r.text())))
}
