package extract

import (
	"slices"
	"strings"

	"github.com/otflash/flash/index/extract/plain"
)

// maxSpan is the most columns that one cell is taken to cover, as in a browser.
const maxSpan = 1000

// A builder writes the text of a format that has markup: blocks with a blank line between them.
type builder struct {
	doc  Document
	text strings.Builder
	// asides write the notes, text boxes and diagrams that the block in hand refers to.
	asides []func()
}

func (b *builder) paragraph(text string) {
	if !isBlank(text) {
		b.text.WriteString(strings.Trim(text, "\n") + "\n\n")
	}
}

func (b *builder) heading(level int, text string) {
	text = plain.OneLine(text)
	if text != "" {
		b.doc.Headings = append(b.doc.Headings, Heading{Level: level, Text: text, Start: b.text.Len()})
		b.paragraph(text)
	}
}

// note has a footnote written right after the block that marks it, so that one passage holds both.
func (b *builder) note(label string, text func() string) {
	b.aside(func() { b.paragraph(plain.NoteMark(label) + ": " + plain.OneLine(text())) })
}

func (b *builder) aside(write func()) { b.asides = append(b.asides, write) }

func (b *builder) writeAsides() {
	asides := b.asides
	b.asides = nil
	for _, write := range asides {
		write()
		b.writeAsides()
	}
}

// table writes a grid with bars between its cells. nested says that a cell holds a table of its own.
func (b *builder) table(grid plain.Grid, nested bool) {
	b.tableAs(grid, nested, func(row []string) string { return "| " + strings.Join(row, " | ") + " |" })
}

func (b *builder) tableAs(grid plain.Grid, irregular bool, format func(row []string) string) {
	grid = slices.DeleteFunc(grid, func(row []plain.Cell) bool { return len(row) == 0 })
	for len(grid) > 1 && plain.IsBanner(grid[0]) { // a title within the frame
		b.paragraph(grid[0][0].Text)
		grid = grid[1:]
	}
	var remarks plain.Grid
	for len(grid) > 1 && plain.IsBanner(grid[len(grid)-1]) {
		grid, remarks = grid[:len(grid)-1], slices.Insert(remarks, 0, grid[len(grid)-1])
	}
	if len(grid) == 0 {
		return
	}
	reading := grid.Read()
	lines := make([]string, len(reading.Shown))
	for i, row := range reading.Shown {
		lines[i] = format(row)
	}
	start := b.text.Len()
	b.paragraph(strings.Join(lines, "\n"))
	table := Table{Start: start, End: b.text.Len(), Rows: reading.Rows, Irregular: irregular || reading.Irregular}
	b.doc.Tables = append(b.doc.Tables, table)
	for _, row := range remarks {
		b.paragraph(row[0].Text)
	}
}

// writeMargins writes each different header and footer once, but not one that is only a page number.
func (b *builder) writeMargins(margins []string) {
	var texts []string
	for _, text := range margins {
		if strings.Trim(text, "0123456789/-– ") != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		b.heading(2, "Headers and footers")
		b.paragraph(strings.Join(texts, "\n"))
	}
	b.writeAsides()
}

func (b *builder) startPage() { b.doc.Pages = append(b.doc.Pages, b.text.Len()) }

func (b *builder) document() Document {
	b.doc.Text = b.text.String()
	return b.doc
}
