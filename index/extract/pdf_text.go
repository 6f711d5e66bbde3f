package extract

import (
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/index/extract/plain"
)

// headingScale is how much larger than the body text a heading is set.
const headingScale = 1.15

// A pdfText writes the blocks of a PDF's pages.
type pdfText struct {
	builder
	lines       []pdfLine
	bytesBySize map[float64]int
	furniture   furniture
	since       sinceTable
}

// A pdfLine is a line of text with the size of its type.
type pdfLine struct {
	layout.Line
	start int
}

func writePages(pages [][]layout.Block) Document {
	freeRunningHeads(pages)
	p := &pdfText{bytesBySize: map[float64]int{}, furniture: furnitureOf(pages)}
	for _, blocks := range pages {
		p.startPage()
		p.since.linesOnPage = 0
		for _, block := range blocks {
			if block.Grid != nil {
				p.writeTable(block)
			} else {
				p.writeLines(block.Lines)
			}
		}
	}
	p.doc.Headings = p.headings()
	return p.document()
}

func (p *pdfText) writeLines(lines []layout.Line) {
	for _, line := range lines {
		line.Size = math.Round(line.Size)
		p.lines = append(p.lines, pdfLine{line, p.text.Len()})
		p.bytesBySize[line.Size] += len(line.Text)
		p.text.WriteString(line.Text + "\n")
		p.afterTable(line)
	}
	p.text.WriteString("\n")
}

// headings are the short lines set larger than the body text; the larger, the higher their level.
func (p *pdfText) headings() (headings []Heading) {
	sizes := slices.Sorted(maps.Keys(p.bytesBySize))
	if len(sizes) == 0 {
		return nil
	}
	body := slices.MaxFunc(sizes, func(a, b float64) int { return p.bytesBySize[a] - p.bytesBySize[b] })
	slices.Reverse(sizes)
	inHeading := false
	for i, line := range p.lines {
		wraps := inHeading && p.lines[i-1].Size == line.Size &&
			line.start-p.lines[i-1].start <= len(p.lines[i-1].Text)+1
		inHeading = line.Size > body*headingScale && utf8.RuneCountInString(line.Text) <= maxTitleRunes
		if !inHeading {
			continue
		}
		if last := len(headings) - 1; wraps && len(headings[last].Text) < maxTitleRunes {
			headings[last].Text += " " + plain.OneLine(line.Text)
		} else {
			level := slices.Index(sizes, line.Size) + 1
			headings = append(headings, Heading{Level: level, Text: plain.OneLine(line.Text), Start: line.start})
		}
	}
	return headings
}
