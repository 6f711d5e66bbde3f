package extract

import (
	"strings"
)

// A builder writes the text of a format that has markup: blocks with a blank line between them.
type builder struct {
	doc  Document
	text strings.Builder
}

func (b *builder) paragraph(text string) {
	if !isBlank(text) {
		b.text.WriteString(strings.Trim(text, "\n") + "\n\n")
	}
}

func (b *builder) heading(level int, text string) {
	text = oneLine(text)
	if text != "" {
		b.doc.Headings = append(b.doc.Headings, Heading{Level: level, Text: text, Start: b.text.Len()})
		b.paragraph(text)
	}
}

func (b *builder) table(table Table) {
	if len(table.Rows) == 0 {
		return
	}
	lines := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		lines[i] = "| " + strings.Join(row, " | ") + " |"
		table.Irregular = table.Irregular || len(row) != len(table.Rows[0])
	}
	table.Start = b.text.Len()
	b.paragraph(strings.Join(lines, "\n"))
	table.End = b.text.Len()
	b.doc.Tables = append(b.doc.Tables, table)
}

func (b *builder) document() Document {
	b.doc.Text = b.text.String()
	return b.doc
}
