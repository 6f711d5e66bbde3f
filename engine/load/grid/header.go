package grid

import (
	"cmp"
	"slices"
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
	header := t.options.HeaderRow
	first := t.options.FirstRow
	err = t.sheet.walk("progress/reading", func(row *Row) error {
		if row.Number > t.last {
			return errEnough
		}
		if header > 0 && header < row.Number && row.Number < first {
			t.layout.SkippedTop = cmp.Or(t.layout.SkippedTop, row.at(max(row.first(), 0)))
		}
		isBelowHeader := row.Number > header && row.Number >= first
		mayBeHeader := row.Number == header || header == 0 && row.Number >= first-headRows/2
		if (isBelowHeader || mayBeHeader) && row.first() >= 0 {
			head = append(head, row.clone())
		}
		if len(head) == headRows {
			return errEnough
		}
		return nil
	})
	return head, err
}

// findHeader sets the names of the columns, their classes and the first row of data. It looks at the head of the file
// alone, and follows the user's word on the header row or the first row wherever there is one.
//
// The main clue is that a header has text above numbers and dates. Table.compare counts such cells of a row as its
// labels, and the numbers and dates that fit their columns as its values.
//
//  1. Pass over titles: rows that are narrower than the table, and a block of pairs such as "Period, January".
//     The next row is the candidate.
//  2. Give each column the class that most of its cells below the candidate have.
//  3. If the candidate has no labels, try the row above it, which may be a header whose last names are blank.
//     Failing that, a candidate that has values is data without a header, and the file is refused.
//  4. Extend the header over the rows below that also have labels and no values: more names, or units.
//     A longer list of facts about each column is passed over whole (metadata.go).
//  5. Take the names from the header's most telling row, and fill the blank ones from its other rows.
func (t *Table) findHeader() error {
	head, err := t.readHead()
	if err != nil {
		return err
	}
	if t.sheet.names != nil {
		t.header = Row{Cells: t.sheet.names}
		t.first = max(t.options.FirstRow, 1)
		return nil
	}
	head = t.withoutComments(head)
	t.head = head
	at, err := t.headerIndex(head)
	if err != nil {
		return err
	}
	end := len(head)
	if t.options.FirstRow == 0 {
		start := at
		at, end, err = t.extendHeader(head, start)
		if count := metadataRows(head[start+1:], err != nil); count > 0 {
			t.nameAboveMetadata(head, start, count)
			return nil
		}
	} else if first := indexFrom(head, t.options.FirstRow); first >= 0 {
		end = first
		if at >= 0 && at+1 < end {
			t.layout.SkippedTop = head[at+1].label()
		}
	}
	if err != nil {
		return err
	}
	t.nameFrom(head, at, end)
	t.trimsRows = trimsRows(head[end:], len(t.header.Cells))
	return nil
}

// indexFrom finds the first of the rows that has the number or a later one, or returns -1.
func indexFrom(rows []Row, number int) int {
	return slices.IndexFunc(rows, func(row Row) bool { return row.Number >= number })
}

// headerIndex finds the first row of the header, or -1 where the user says that there is none.
func (t *Table) headerIndex(head []Row) (int, error) {
	given := t.options.HeaderRow
	first := t.options.FirstRow
	switch {
	case len(head) == 0 && given == 0:
		return 0, message.Error(engine.CodeFileUnreadable, "grid/empty", t.sheet.Name)
	case given > 0 && (len(head) == 0 || head[0].Number != given):
		return 0, message.Error(engine.CodeFileUnreadable, "grid/blank_header_row", t.sheet.Name, given)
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
	if at == len(head)-1 && labels+values == 0 && looksLikeData(&head[at]) {
		values++
	}
	if at > 0 && labels == 0 && t.isHeaderAbove(&head[at-1], head[at:], values > 0) {
		return at - 1, nil
	}
	switch {
	case first > 0 && head[at].Number >= first:
		return indexFrom(head, first) - 1, nil
	case labels == 0 && values > 0 && first == 0:
		row := &head[at]
		refusal := message.Error(CodeAmbiguous, "grid/looks_like_data", t.sheet.Place(row.Line), row.Number)
		if at > 0 && t.sheet.delimiter == "," && len(head[at-1].Cells) == 1 {
			refusal = message.WithRemedy(refusal, "grid/or_one_column", refusal.Remedy)
		}
		return 0, refusal
	}
	return at, nil
}

// isHeaderAbove reports whether a row that does not span the table is its header, with its last names blank.
// overValues says that the first of the rows below it has numbers or dates.
func (t *Table) isHeaderAbove(row *Row, below []Row, overValues bool) bool {
	labels, values := t.compare(row, below)
	if values > 0 || row.filled() < 2 {
		return false
	}
	next := &below[0]
	mostlyFilled := 2*row.filled() > next.reach()-next.first()
	return overValues && labels > 0 || next.follows(row) && mostlyFilled
}

// preambleRows counts the pairs such as "Period, January" that stand above a blank row and the real header.
// They span a table that has just two columns.
func (t *Table) preambleRows(rows []Row) int {
	pairs := 1
	for pairs < len(rows) && rows[pairs].follows(&rows[pairs-1]) {
		pairs++
	}
	isShortBlock := 2 <= pairs && pairs <= 2*maxHeaderRows && pairs < len(rows)-1
	if !isShortBlock || t.options.FirstRow > 0 || rows[0].filled() != 2 {
		return 0
	}
	below := &Table{classes: classesOf(rows[pairs+1:])}
	header := &rows[pairs]
	if labels, values := below.compare(header, nil); labels == 0 || values > 0 || header.filled() < 2 {
		return 0
	}
	for _, row := range rows[1:pairs] {
		labels, values := below.compare(&row, nil)
		if values > 0 && labels == 0 && !strings.HasSuffix(row.label(), ":") {
			return 0 // it is data
		}
	}
	return pairs
}

// firstSpanning finds the first row that is as wide as the table. Those above it are titles.
func firstSpanning(head []Row) int {
	var reaches []int
	for i := range head {
		if head[i].filled() > 1 {
			reaches = append(reaches, head[i].reach())
		}
	}
	onlyLastIsWide := len(reaches) == 1 && head[len(head)-1].filled() > 1
	if len(reaches) == 0 || len(reaches)*8 < len(head) || onlyLastIsWide {
		return 0 // one column, with a stray delimiter at most
	}
	slices.Sort(reaches)
	usual := reaches[len(reaches)/2]
	return slices.IndexFunc(head, func(row Row) bool { return row.filled() > 1 && row.reach() >= usual })
}

// extendHeader takes in the rows of further names and of units, and returns where the header starts and ends.
func (t *Table) extendHeader(head []Row, at int) (start, end int, err error) {
	for end = at + 1; end < len(head)-1 && end-at < maxHeaderRows; end++ {
		row, above := &head[end], &head[end-1]
		if isRule(row) {
			continue
		}
		// Years are names only below a row that does not name each column itself.
		below := head[end+1:]
		if row.distinct() <= above.distinct() {
			below = nil
		}
		labels, values := t.compare(row, below)
		if labels == 0 || values > 0 {
			break
		}
		guessing := t.options.HeaderRow == 0
		switch {
		case guessing && !row.follows(above) && row.filled() >= above.filled():
			at = end // what stood above the gap was a title
		case t.holdsUnits(row, above, head[end+1:], labels), guessing && row.filled() > above.filled():
		// It is more of the header.
		case labels == 1: // it is data with one odd value
			return at, end, nil
		default:
			return 0, 0, message.Error(CodeAmbiguous, "grid/header_or_data", t.sheet.Place(row.Line))
		}
	}
	return at, end, nil
}

// isRule reports whether a row has only dashes, which underline the names or say that a column has no unit.
func isRule(row *Row) bool {
	return row.filled() > 1 && strings.Trim(strings.Join(row.Cells, ""), "-–—= ") == ""
}

// holdsUnits reports whether a row with so many labels only qualifies the names above it. Such a row has no text of its
// own in a column of text, where data would.
func (t *Table) holdsUnits(row, above *Row, below []Row, labels int) bool {
	hasTextColumn := false
	for column, class := range t.classes {
		if class != cell.Text {
			continue
		}
		hasTextColumn = true
		text := row.at(column)
		isOwn := cell.ClassOf(text) > cell.Missing && text != above.at(column)
		if isOwn && !strings.ContainsAny(text[:1], "([") {
			return false
		}
	}
	return labels > 1 || hasTextColumn && !t.hasMoreText(row, below)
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
		t.sheet.decide("grid/no_header")
		return
	}
	named := head[at]
	others := []Row(nil)
	if t.options.HeaderRow == 0 {
		others = slices.Clone(head[at:end])
		named = slices.MaxFunc(others, func(a, b Row) int { return a.distinct() - b.distinct() })
		if at > 0 && head[at].follows(&head[at-1]) && head[at-1].filled() > 1 {
			others = append(others, head[at-1])
		}
	}
	t.header = named.clone()
	t.first = max(t.options.FirstRow, head[end-1].Number+1)
	t.repeated = named.Cells
	for column := range t.header.Cells {
		for i := 0; i < len(others) && t.header.at(column) == ""; i++ {
			t.header.Cells[column] = others[i].at(column)
		}
	}
	if named.Number > 1 {
		t.sheet.decide("grid/header_row", named.Number, skippedRows(1, named.Number-1))
	}
	if last := head[end-1].Number; last > named.Number {
		t.sheet.decide("grid/more_header", skippedRows(named.Number+1, last))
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
