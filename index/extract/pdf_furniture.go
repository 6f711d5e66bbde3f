package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/index/extract/plain"
)

var (
	digits = regexp.MustCompile(`\d+`)
	// pageNumber matches a number that stands alone, or is called a page's.
	pageNumber = regexp.MustCompile(`(?i)(^|[\t|·•–—-]) ?\d+ ?($|[\t|·•–—-])|\d+ ?(/|of) ?\d+($|\t)|` +
		`\b(page|p\.|seite|p[aá]gina) ?\d+( \pL+ \d+)?|\d+ ?[页頁]`)
)

// furniture counts the pages that have a line, once less its page number and once less all its digits.
type furniture struct{ same, alike map[string]int }

func furnitureOf(pages [][]layout.Block) furniture {
	return furniture{same: pagesWith(pages, pageNumber), alike: pagesWith(pages, digits)}
}

func pagesWith(pages [][]layout.Block, ignored *regexp.Regexp) map[string]int {
	counts := map[string]int{}
	for _, blocks := range pages {
		seen := map[string]bool{}
		for _, block := range blocks {
			for _, line := range block.Lines {
				seen[ignored.ReplaceAllString(line.Text, "")] = true
			}
		}
		for text := range seen {
			counts[text]++
		}
	}
	return counts
}

// freeRunningHeads takes a page's head or foot out of a table that it stands close to.
// It is known by standing free on another page.
func freeRunningHeads(pages [][]layout.Block) {
	free := pagesWith(pages, pageNumber)
	asLine := func(row []plain.Cell, size float64) (line layout.Block, isFree bool) {
		var texts []string
		for _, cell := range row {
			if cell.Text != "" {
				texts = append(texts, cell.Text)
			}
		}
		text := strings.Join(texts, "\t")
		isFree = len(texts) < len(row) && free[pageNumber.ReplaceAllString(text, "")] > 0
		return layout.Block{Lines: []layout.Line{{Text: text, Size: size}}}, isFree
	}
	for p, blocks := range pages {
		if last := len(blocks) - 1; last >= 0 && len(blocks[last].Grid) > 1 {
			grid := blocks[last].Grid
			if foot, isFree := asLine(grid[len(grid)-1], blocks[last].Size); isFree {
				blocks[last].Grid = grid[:len(grid)-1]
				blocks = append(blocks, foot)
			}
		}
		if len(blocks) > 0 && len(blocks[0].Grid) > 1 {
			if head, isFree := asLine(blocks[0].Grid[0], blocks[0].Size); isFree {
				blocks[0].Grid = blocks[0].Grid[1:]
				blocks = slices.Insert(blocks, 0, head)
			}
		}
		pages[p] = blocks
	}
}
