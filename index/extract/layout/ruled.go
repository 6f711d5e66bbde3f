package layout

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/index/extract/plain"
)

const (
	// ruleReach is the distance in points within which rules touch, or are one.
	ruleReach = 3
	// mostRules is more than a page of tables has. A page with more is a drawing.
	mostRules = 2000
)

// A rule is a line in a view: at some height if it is level, or at some distance from the left if it is upright.
type rule struct {
	span
	at float64
}

func (r rule) touches(across rule) bool {
	return r.overlap(span{across.at, across.at}) > -ruleReach && across.overlap(span{r.at, r.at}) > -ruleReach
}

// A lattice is rules that are joined to each other.
type lattice struct{ level, upright []rule }

func (v view) lattice(rules []Box) (all lattice) {
	for _, box := range rules {
		if across, down := v.box(box); across.length() > down.length() {
			all.level = append(all.level, rule{across, down.middle()})
		} else {
			all.upright = append(all.upright, rule{down, across.middle()})
		}
	}
	all.level, all.upright = continuous(all.level), continuous(all.upright)
	if len(all.level)+len(all.upright) > mostRules {
		return lattice{}
	}
	return all
}

// withRuledTables replaces the words of each ruled table with one that stands for the table.
func withRuledTables(words []word, all lattice) []word {
	for len(all.upright) > 0 {
		words = all.takeConnected().withTable(words)
	}
	return words
}

// continuous joins the rules that are drawn in pieces, or double.
func continuous(rules []rule) (joined []rule) {
	slices.SortFunc(rules, func(a, b rule) int { return cmp.Compare(a.at, b.at) })
	for i := 1; i < len(rules); i++ {
		if rules[i].at-rules[i-1].at < ruleReach {
			rules[i].at = rules[i-1].at
		}
	}
	slices.SortFunc(rules, func(a, b rule) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.from, b.from)) })
	for _, r := range rules {
		if last := len(joined) - 1; last >= 0 && joined[last].at == r.at && r.overlap(joined[last].span) > -ruleReach {
			joined[last].span = joined[last].with(r.span)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// takeConnected removes the first upright rule with all that are joined to it, and returns those.
func (l *lattice) takeConnected() (part lattice) {
	take := func(from, into *[]rule, touching rule) {
		*from = slices.DeleteFunc(*from, func(r rule) bool {
			if r.touches(touching) {
				*into = append(*into, r)
			}
			return r.touches(touching)
		})
	}
	part.upright, l.upright = []rule{l.upright[0]}, l.upright[1:]
	for u, h := 0, 0; u < len(part.upright); u++ {
		take(&l.level, &part.level, part.upright[u])
		for ; h < len(part.level); h++ {
			take(&l.upright, &part.upright, part.level[h])
		}
	}
	return part
}

// edges lists the places of rules in order. The ends of the rules across them stand in for a missing frame.
func edges(rules, across []rule) []float64 {
	extent := across[0].span
	for _, r := range across {
		extent = extent.with(r.span)
	}
	places := []float64{extent.from, extent.to}
	for _, r := range rules {
		places = append(places, r.at)
	}
	slices.Sort(places)
	return slices.CompactFunc(places, func(a, b float64) bool { return max(a-b, b-a) < ruleReach })
}

func isRuled(rules []rule, at float64, along span) bool {
	return slices.ContainsFunc(rules, func(r rule) bool {
		return max(r.at-at, at-r.at) < ruleReach && r.holds(along.middle())
	})
}

type place struct{ row, column int }

func (l lattice) withTable(words []word) []word {
	if len(l.level) < 2 {
		return words
	}
	xs, ys := edges(l.upright, l.level), edges(l.level, l.upright)
	if len(xs) < 3 || len(ys) < 3 {
		return words
	}
	grid := l.emptyGrid(xs, ys)
	inCell := map[place][]word{}
	var outside []word
	stand := word{span: span{xs[0], xs[len(xs)-1]}, base: ys[0], table: &Block{}}
	for _, w := range words {
		column, _ := slices.BinarySearch(xs, w.middle())
		row, _ := slices.BinarySearch(ys, w.base-0.3*w.size)
		if row == 0 || row == len(ys) || column == 0 || column == len(xs) || w.table != nil {
			outside = append(outside, w)
			continue
		}
		at := ownerOf(grid, place{row - 1, column - 1})
		inCell[at], stand.size, stand.order = append(inCell[at], w), w.size, w.order
	}
	lines := map[place][]line{}
	for at, own := range inCell {
		lines[at] = linesOf(own)
		for _, l := range lines[at] {
			grid[at.row][at.column].Text = joinLines(grid[at.row][at.column].Text, l.text())
		}
	}
	stand.table.Grid, stand.table.Size = withoutEmpty(grid), stand.size
	if len(stand.table.Grid) < 2 || len(stand.table.Grid[0]) < 2 || holdsMoreThanCells(lines, len(stand.table.Grid)) {
		return words
	}
	return append(outside, stand)
}

// emptyGrid merges each place with a neighbour that no rule parts it from.
func (l lattice) emptyGrid(xs, ys []float64) plain.Grid {
	grid := make(plain.Grid, len(ys)-1)
	for r := range grid {
		grid[r] = make([]plain.Cell, len(xs)-1)
		for c := range grid[r] {
			if c > 0 && !isRuled(l.upright, xs[c], span{ys[r], ys[r+1]}) {
				grid[r][c].Join = plain.WithLeft
			} else if r > 0 && !isRuled(l.level, ys[r], span{xs[c], xs[c+1]}) {
				grid[r][c].Join = plain.WithAbove
			}
		}
	}
	return grid
}

func ownerOf(grid plain.Grid, at place) place {
	for {
		switch grid[at.row][at.column].Join {
		case plain.WithLeft:
			at.column--
		case plain.WithAbove:
			at.row--
		default:
			return at
		}
	}
}

// withoutEmpty drops the rows and columns in which no text starts.
func withoutEmpty(grid plain.Grid) plain.Grid {
	hasText := func(c plain.Cell) bool { return c.Text != "" }
	grid = slices.DeleteFunc(grid, func(row []plain.Cell) bool { return !slices.ContainsFunc(row, hasText) })
	if len(grid) == 0 {
		return nil
	}
	for c := len(grid[0]) - 1; c >= 0; c-- {
		if !slices.ContainsFunc(grid, func(row []plain.Cell) bool { return hasText(row[c]) }) {
			for r := range grid {
				grid[r] = slices.Delete(grid[r], c, c+1)
			}
		}
	}
	return grid
}

// holdsMoreThanCells reports whether the rules only frame groups of rows or of columns, which white space then parts.
func holdsMoreThanCells(cells map[place][]line, rows int) bool {
	const fewRows, manyLines = 2, 4
	stacked, sideBySide := 0, 0
	for _, lines := range cells {
		figures := count(lines, line.isFigure)
		if figures > 2 || rows <= fewRows && len(lines) >= manyLines && !flows(lines, firstPhrase) {
			return true
		}
		if figures == 2 {
			stacked++
		}
		sideBySide += count(lines, func(l line) bool { return len(l.cells()) > 1 && row{l, l.cells()}.hasAmount() })
	}
	return stacked*2 >= rows || sideBySide*2 >= rows
}
