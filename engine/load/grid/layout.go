package grid

// A Layout is what reading a table found out about its file. What is as usual is zero.
type Layout struct {
	Sheet, Delimiter, Escape        string
	HeaderRow, FirstRow, FooterRows int
	// Rows counts those of data.
	Rows int
	// SkippedTop and SkippedEnd are the labels of the first rows that the options FirstRow and FooterRows left out.
	SkippedTop, SkippedEnd string
}

// Layout tells how the table stands in its file.
func (t *Table) Layout() Layout {
	layout := t.layout
	layout.Sheet, layout.Delimiter, layout.Escape = t.sheet.worksheet, t.sheet.delimiter, t.sheet.escape
	layout.Rows = t.rows
	if t.header.Number > 1 {
		layout.HeaderRow = t.header.Number
	}
	if t.first > t.header.Number+1 {
		layout.FirstRow = t.first
	}
	return layout
}
