package extract

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/index/extract/plain"
)

// headingScale is how much larger than the body text a heading is set.
const headingScale = 1.15

var (
	digits       = regexp.MustCompile(`\d+`)
	continuation = regexp.MustCompile(`(?i)\bcont(inued|'d|\.)|续表|（续）|\(续\)`)
)

// A pdfText writes the blocks of a PDF's pages.
type pdfText struct {
	builder
	lines       []pdfLine
	bytesBySize map[float64]int
	// pagesWith counts the pages that have a line, less its digits.
	pagesWith map[string]int

	// tablePage is the page of the last table, and between counts the lines since that are no page's furniture.
	tablePage, between int
}

// A pdfLine is a line of text with the size of its type.
type pdfLine struct {
	layout.Line
	start int
}

func writePages(pages [][]layout.Block) Document {
	p := &pdfText{bytesBySize: map[float64]int{}, pagesWith: map[string]int{}}
	for _, blocks := range pages {
		seen := map[string]bool{}
		for _, block := range blocks {
			for _, line := range block.Lines {
				seen[digits.ReplaceAllString(line.Text, "")] = true
			}
		}
		for text := range seen {
			p.pagesWith[text]++
		}
	}
	for _, blocks := range pages {
		p.startPage()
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
		isFurniture := p.pagesWith[digits.ReplaceAllString(line.Text, "")] > 1 && !isCaption(line.Text)
		if !isFurniture && !continuation.MatchString(line.Text) {
			p.afterTable(line.Text)
		}
	}
	p.text.WriteString("\n")
}

// afterTable counts a line. One with cells and an amount may be a row that was parted from the last table.
func (p *pdfText) afterTable(line string) {
	cells := strings.Split(line, "\t")
	if p.mayGoOn() && slices.ContainsFunc(cells[1:], plain.IsAmount) {
		table := &p.doc.Tables[len(p.doc.Tables)-1]
		if p.between == 0 && len(cells) == len(table.Rows[0]) {
			table.Rows, table.End = append(table.Rows, cells), p.text.Len()
			return
		}
		table.Irregular = table.Irregular || len(cells) == len(table.Rows[0]) || len(p.doc.Pages) > p.tablePage
	}
	p.between++
}

// mayGoOn reports whether the last table is near enough for what comes next to be more of it.
func (p *pdfText) mayGoOn() bool {
	const fewLines = 3
	return len(p.doc.Tables) > 0 && len(p.doc.Pages) <= p.tablePage+1 && p.between <= fewLines
}

// caption matches the title of a new table, which differs from the one before only by its number.
var caption = regexp.MustCompile(`(?i)^(table|tab\.|表|exhibit|schedule|invoice|quarter|q)\s*\d`)

func isCaption(text string) bool { return caption.MatchString(text) && !continuation.MatchString(text) }

// writeTable parts cells with tabs. A table that goes on from the page before becomes one with it, since a sum over
// a part would pass for the whole.
func (p *pdfText) writeTable(block layout.Block) {
	known, mayGoOn, between := len(p.doc.Tables), p.mayGoOn(), p.between
	isAfterBreak := len(p.doc.Pages) > p.tablePage && between == 0
	p.tableAs(block.Grid, block.Irregular, func(row []string) string {
		return strings.TrimRight(strings.Join(row, "\t"), "\t")
	})
	table := &p.doc.Tables[known]
	table.FromLayout = true
	for _, row := range table.Rows {
		p.bytesBySize[math.Round(block.Size)] += len(strings.Join(row, ""))
	}
	hasNoHeader := slices.ContainsFunc(table.Rows[0], plain.IsAmount)
	p.tablePage, p.between = len(p.doc.Pages), 0
	if !mayGoOn {
		table.Irregular = table.Irregular || hasNoHeader
		return
	}
	before := &p.doc.Tables[known-1]
	repeatsHeader := slices.Equal(table.Rows[0], before.Rows[0])
	// In a table without figures, nothing tells a header from a row.
	isAllText := !slices.ContainsFunc(slices.Concat(table.Rows...), plain.IsFigure)
	fits := len(table.Rows[0]) == len(before.Rows[0])
	switch {
	case isAfterBreak && repeatsHeader, between == 0 && hasNoHeader && fits:
		if repeatsHeader {
			table.Rows = table.Rows[1:]
		}
		before.Rows, before.End = append(before.Rows, table.Rows...), table.End
		before.Irregular = before.Irregular || table.Irregular
		p.doc.Tables = p.doc.Tables[:known]
	case hasNoHeader || isAfterBreak && isAllText && fits:
		before.Irregular, table.Irregular = true, true
	}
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
