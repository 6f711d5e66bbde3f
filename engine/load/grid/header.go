package grid

import (
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

const (
	// headRows is how many filled rows the header is looked for in.
	headRows = 300
	// maxHeaderRows is how many rows of names and units may stand above the data.
	maxHeaderRows = 5
)

// readHead returns the first filled rows that can be header or data.
func (t *Table) readHead() (head []Row, err error) {
	header, first := t.options.HeaderRow, t.options.FirstRow
	err = t.sheet.walk("Reading", func(row *Row) error {
		wanted := row.Number == header || row.Number > header && row.Number >= first || header == 0 && row.Number >= first-headRows/2
		if wanted && row.first() >= 0 {
			head = append(head, row.clone())
		}
		if len(head) == headRows {
			return errEnough
		}
		return nil
	})
	return head, err
}

// findHeader sets the names of the columns, their classes and the first row of data.
func (t *Table) findHeader() error {
	head, err := t.readHead()
	if err != nil {
		return err
	}
	if t.sheet.names != nil {
		t.header, t.first = Row{Cells: t.sheet.names}, max(t.options.FirstRow, 1)
		return nil
	}
	at, err := t.headerIndex(head)
	if err != nil {
		return err
	}
	end := len(head)
	if first := t.options.FirstRow; first > 0 {
		if i := slices.IndexFunc(head, func(row Row) bool { return row.Number >= first }); i >= 0 {
			end = i
		}
	} else if at, end, err = t.extendHeader(head, at); err != nil {
		return err
	}
	t.nameFrom(head, at, end)
	t.trimsRows = trimsRows(head[end:], len(t.header.Cells))
	return nil
}

// headerIndex finds the first row of the header, or -1 where the user says that there is none.
func (t *Table) headerIndex(head []Row) (int, error) {
	given, first := t.options.HeaderRow, t.options.FirstRow
	switch {
	case len(head) == 0 && given == 0:
		return 0, message.Error(engine.CodeFileUnreadable, "grid/empty", t.sheet.Name)
	case given > 0 && (len(head) == 0 || head[0].Number != given):
		return 0, message.Error(engine.CodeFileUnreadable, "grid/nothing_row_header", t.sheet.Name, given)
	case given > 0:
		t.classes = classesOf(head[1:])
		return 0, nil
	}
	at := firstSpanning(head)
	at += t.preambleRows(head[at:])
	t.classes = classesOf(head[at+1:])
	if at > 0 && at == len(head)-1 && head[at-1].filled() > 1 {
		t.classes = classesOf(head[at:]) // it may be the only row of data
	}
	labels, values := t.compare(&head[at], head[at+1:])
	// A header whose last names are blank does not span the table, and the first row of data does.
	if at > 0 && labels == 0 {
		above := &head[at-1]
		aboveLabels, aboveValues := t.compare(above, head[at:])
		adjacent, mostlyFilled := above.Number+1 == head[at].Number, 2*above.filled() > head[at].reach()-head[at].first()
		if aboveValues == 0 && (values > 0 && aboveLabels > 0 && above.filled() > 1 || adjacent && mostlyFilled && above.filled() > 1) {
			return at - 1, nil
		}
	}
	switch {
	case first > 0 && head[at].Number >= first:
		return slices.IndexFunc(head, func(row Row) bool { return row.Number >= first }) - 1, nil
	case labels == 0 && values > 0 && first == 0:
		row := &head[at]
		refusal := message.Error(CodeAmbiguous, "grid/looks_like_data", t.sheet.Place(row.Line), row.Number)
		if at > 0 && t.sheet.delimiter == "," && len(head[at-1].Cells) == 1 {
			refusal = message.WithRemedy(refusal, "grid/header_data_or_delimiter", refusal.Remedy)
		}
		return 0, refusal
	}
	return at, nil
}

// preambleRows counts the pairs such as "Period, January" above a blank row and the header of a table that is no wider.
func (t *Table) preambleRows(rows []Row) int {
	gap := 1
	for gap < len(rows) && rows[gap].Number == rows[gap-1].Number+1 {
		gap++
	}
	if gap < 2 || gap > 2*maxHeaderRows || gap >= len(rows)-1 || t.options.FirstRow > 0 || rows[0].filled() != 2 {
		return 0
	}
	below := &Table{classes: classesOf(rows[gap+1:])}
	isData := func(row Row) bool {
		labels, values := below.compare(&row, nil)
		return values > 0 && labels == 0 && !strings.HasSuffix(row.at(row.first()), ":")
	}
	if labels, values := below.compare(&rows[gap], nil); labels == 0 || values > 0 || rows[gap].filled() < rows[0].filled() || slices.ContainsFunc(rows[1:gap], isData) {
		return 0
	}
	return gap
}

// firstSpanning finds the first row that is as wide as the table. Those above it are titles.
func firstSpanning(head []Row) int {
	var reaches []int
	for i := range head {
		if head[i].filled() > 1 {
			reaches = append(reaches, head[i].reach())
		}
	}
	if len(reaches) == 0 || len(reaches)*8 < len(head) || len(reaches) == 1 && head[len(head)-1].filled() > 1 {
		return 0 // one column, with a stray delimiter at most
	}
	slices.Sort(reaches)
	usual := reaches[len(reaches)/2]
	return slices.IndexFunc(head, func(row Row) bool { return row.filled() > 1 && row.reach() >= usual })
}

// classesOf finds the class that most of each column has, passing over further header rows and notes.
func classesOf(rows []Row) []cell.Class {
	if wide := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.filled() < 2 }); len(wide) > 0 {
		rows = wide
	}
	width := 0
	for i := range rows {
		width = max(width, min(rows[i].reach(), MaxColumns))
	}
	classes := make([]cell.Class, width)
	for column := range classes {
		var counts [cell.Text + 1]int
		above, values := 0, 0
		for i := range rows {
			switch class := cell.ClassOf(rows[i].at(column)); {
			case class == cell.Text && values == 0 && i < maxHeaderRows:
				above++
			case class > cell.Missing:
				counts[class], values = counts[class]+1, values+1
			}
		}
		if above+values > 0 {
			classes[column] = cell.Text
		}
		for class := cell.Number; class < cell.Text; class++ {
			if values > above && counts[class]*3 >= values*2 {
				classes[column] = class
			}
		}
	}
	return classes
}

func (t *Table) classAt(column int) cell.Class {
	if column >= len(t.classes) {
		return cell.Blank
	}
	return t.classes[column]
}

func (t *Table) isTyped(column int) bool {
	return cell.Number <= t.classAt(column) && t.classAt(column) < cell.Text
}

// compare counts a row's cells above numbers, dates and booleans: those that name them, and those that are of their kind.
func (t *Table) compare(row *Row, below []Row) (labels, values int) {
	var numbers []int
	for column := range row.Cells {
		switch class := cell.ClassOf(row.at(column)); {
		case !t.isTyped(column) || class <= cell.Missing:
		case class != t.classAt(column):
			labels++
		default:
			values++
			if class == cell.Number {
				numbers = append(numbers, column)
			}
		}
	}
	if len(below) > 0 && len(numbers) == values && areHeadings(row, &below[0], numbers) {
		return labels + values, 0
	}
	return labels, values
}

// areHeadings reports whether numbers name their columns: years above what are not, or 1, 2, 3….
func areHeadings(row, below *Row, columns []int) bool {
	integers := func(r *Row) []int {
		return engine.Map(columns, func(column int) int {
			n, err := strconv.Atoi(cell.Plain(r.at(column)))
			if err != nil {
				return -1
			}
			return n
		})
	}
	allYears := func(values []int) bool {
		return !slices.ContainsFunc(values, func(n int) bool { return n < 1900 || n > 2100 })
	}
	counts := func(values []int) bool {
		for i := range values {
			if values[i] != values[0]+i || values[0] < 0 {
				return false
			}
		}
		return len(values) > 2 || len(values) == 2 && allYears(values)
	}
	own, next := integers(row), integers(below)
	return len(own) > 0 && (allYears(own) && !allYears(next) || counts(own) && !counts(next) && (own[0] <= 1 && len(own) > 3 || allYears(own)))
}

// extendHeader takes in the rows of further names and of units, and returns where the header starts and ends.
func (t *Table) extendHeader(head []Row, at int) (start, end int, err error) {
	for end = at + 1; end < len(head)-1 && end-at < maxHeaderRows; end++ {
		row, above := &head[end], &head[end-1]
		// Years are names only below a row that does not name each column itself.
		below := head[end+1:]
		if row.distinct() <= above.distinct() {
			below = nil
		}
		labels, values := t.compare(row, below)
		if labels == 0 || values > 0 {
			break
		}
		textColumns, ownTexts := 0, 0
		for column := range t.classes {
			if t.classes[column] == cell.Text {
				textColumns++
				if text := row.at(column); cell.ClassOf(text) > cell.Missing && text != above.at(column) && !strings.ContainsAny(text[:1], "([") {
					ownTexts++
				}
			}
		}
		free := t.options.HeaderRow == 0
		switch {
		case free && row.Number > above.Number+1 && row.filled() >= above.filled():
			at = end // what stood above the gap was a title
		case ownTexts == 0 && (labels > 1 || textColumns > 0 && !t.hasMoreText(row, head[end+1:])) || free && row.filled() > above.filled():
		case labels == 1:
			return at, end, nil
		default:
			return 0, 0, message.Error(CodeAmbiguous, "grid/text_where_rows", t.sheet.Place(row.Line))
		}
	}
	return at, end, nil
}

// hasMoreText reports whether a column of numbers or dates that has text in row has some below it too.
func (t *Table) hasMoreText(row *Row, below []Row) bool {
	for column := range row.Cells {
		isText := func(r Row) bool { return cell.ClassOf(r.at(column)) == cell.Text }
		if t.isTyped(column) && isText(*row) && slices.ContainsFunc(below, isText) {
			return true
		}
	}
	return false
}

// nameFrom takes the names from the most telling row of head[at:end], and blank ones from the rows around it.
func (t *Table) nameFrom(head []Row, at, end int) {
	if at < 0 || at >= end {
		t.first = t.options.FirstRow
		if end < len(head) {
			t.header.Cells = make([]string, len(head[end].Cells))
		}
		t.sheet.decide("There is no header row.")
		return
	}
	named, others := head[at], []Row(nil)
	if t.options.HeaderRow == 0 {
		others = slices.Clone(head[at:end])
		named = slices.MaxFunc(others, func(a, b Row) int { return a.distinct() - b.distinct() })
		if at > 0 && head[at-1].Number+1 == head[at].Number && head[at-1].filled() > 1 {
			others = append(others, head[at-1])
		}
	}
	t.header, t.first = named.clone(), max(t.options.FirstRow, head[end-1].Number+1)
	t.repeated = named.Cells
	for column := range t.header.Cells {
		for i := 0; i < len(others) && t.header.at(column) == ""; i++ {
			t.header.Cells[column] = others[i].at(column)
		}
	}
	if named.Number > 1 {
		t.sheet.decide("The header is row %d. %s skipped.", named.Number, rowRange(1, named.Number-1))
	}
	if last := head[end-1].Number; last > named.Number {
		t.sheet.decide("%s skipped, as more of the header.", rowRange(named.Number+1, last))
	}
}

// trimsRows reports whether a file's writer leaves out the empty cells at a row's end, and always does.
func trimsRows(rows []Row, width int) bool {
	short := 0
	for i := range rows {
		if len(rows[i].Cells) > rows[i].reach() {
			return false
		}
		if len(rows[i].Cells) < width && rows[i].filled() > 1 {
			short++
		}
	}
	return short > 1 && short*20 >= len(rows)
}
