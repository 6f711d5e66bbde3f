package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/otflash/flash/index/extract/layout"
	"github.com/otflash/flash/index/extract/plain"
)

var (
	continuation = regexp.MustCompile(`(?i)\bcont(inued|'d|\.)|续表|（续）|\(续\)`)
	// caption matches the title of a new table, which differs from the one before only by its number.
	caption = regexp.MustCompile(`(?i)^(table|tab\.|表|exhibit|schedule|invoice|quarter|q)\s*\d`)
)

// sinceTable describes the last table, and what has been written since.
type sinceTable struct {
	page int
	size float64
	// lines counts those that are no page's furniture, and linesOnPage those of them on the page in hand.
	lines, linesOnPage int
	// isUnsure is set by a line such as "Depot 2", which may be a running head or the title of another table.
	isUnsure bool
	// hasCaption is set by a line such as "Table 2", which ends one table or starts the next.
	hasCaption bool
}

// afterTable counts a line. One with cells and an amount may be a row that was parted from the last table.
func (p *pdfText) afterTable(line layout.Line) {
	isSame := p.furniture.same[pageNumber.ReplaceAllString(line.Text, "")] > 1
	isAlike := p.furniture.alike[digits.ReplaceAllString(line.Text, "")] > 1 && line.Size <= p.since.size*headingScale
	switch {
	case continuation.MatchString(line.Text):
		return
	case (isSame || isAlike) && !caption.MatchString(line.Text):
		p.since.isUnsure = p.since.isUnsure || !isSame
		return
	}
	cells := strings.Split(line.Text, "\t")
	if p.mayGoOn() && slices.ContainsFunc(cells[1:], plain.IsAmount) {
		table := &p.doc.Tables[len(p.doc.Tables)-1]
		if p.since.lines == 0 && len(cells) == len(table.Rows[0]) {
			table.Rows, table.End = append(table.Rows, cells), p.text.Len()
			return
		}
		table.Irregular = table.Irregular || len(cells) == len(table.Rows[0]) || len(p.doc.Pages) > p.since.page
	}
	p.since.hasCaption = p.since.hasCaption || caption.MatchString(line.Text)
	p.since.lines++
	p.since.linesOnPage++
}

// fewLines is how many lines may stand between two parts of a table, such as a note or the rest of a row.
const fewLines = 3

// mayGoOn reports whether the last table is near enough for what comes next to be more of it.
// Any number of footnotes may stand below it on its own page.
func (p *pdfText) mayGoOn() bool {
	return len(p.doc.Tables) > 0 && len(p.doc.Pages) <= p.since.page+1 && p.since.linesOnPage <= fewLines
}

// writeTable parts cells with tabs. A table that goes on from the page before becomes one with it, since a sum over
// a part would pass for the whole. Where that is in doubt, both are irregular.
func (p *pdfText) writeTable(block layout.Block) {
	known, mayGoOn, since := len(p.doc.Tables), p.mayGoOn(), p.since
	p.tableAs(block.Grid, block.Irregular, func(row []string) string {
		return strings.TrimRight(strings.Join(row, "\t"), "\t")
	})
	table := &p.doc.Tables[known]
	table.FromLayout = true
	for _, row := range table.Rows {
		p.bytesBySize[math.Round(block.Size)] += len(strings.Join(row, ""))
	}
	hasNoHeader := slices.ContainsFunc(table.Rows[0], plain.IsAmount)
	p.since = sinceTable{page: len(p.doc.Pages), size: block.Size}
	// A filter would miss a cell that could not be decoded.
	isUndecoded := strings.ContainsRune(p.text.String()[table.Start:], utf8.RuneError)
	isIrregularWithin := table.Irregular || isUndecoded
	table.Irregular = isIrregularWithin || hasNoHeader
	if known == 0 || len(p.doc.Pages) > since.page+1 {
		return
	}
	before := &p.doc.Tables[known-1]
	startsPage := len(p.doc.Pages) > since.page && since.linesOnPage == 0
	isNext := since.lines == 0 && !since.isUnsure
	repeatsHeader := slices.Equal(table.Rows[0], before.Rows[0])
	fits := len(table.Rows[0]) == len(before.Rows[0])
	// A row of tall cells, or one that the page break cut, may be taken for a header, or for a part of one.
	isOddHeader := slices.ContainsFunc(table.Rows[0][1:], func(name string) bool { return name == "" })
	looksAlike := fits || isOddHeader || before.Irregular || table.Irregular
	switch {
	case isNext && startsPage && repeatsHeader, since.lines == 0 && hasNoHeader && fits:
		if repeatsHeader {
			table.Rows = table.Rows[1:]
		}
		before.Rows, before.End = append(before.Rows, table.Rows...), table.End
		before.Irregular = before.Irregular || isIrregularWithin
		p.doc.Tables = p.doc.Tables[:known]
	case hasNoHeader && (since.lines <= fewLines || (mayGoOn || fits) && !since.hasCaption),
		isOddHeader && since.lines <= 1 && !since.hasCaption,
		startsPage && (repeatsHeader || since.lines <= fewLines && looksAlike && !since.hasCaption):
		before.Irregular, table.Irregular = true, true
	}
}
