package grid

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
)

// maxMetadataRows is how many rows may describe the columns between their names and their data.
const maxMetadataRows = 40

func (s *Sheet) isComment(row *Row) bool { return s.hasComments && strings.HasPrefix(row.at(0), "#") }

// withoutComments leaves out the comments that a file starts with, unless the last of them must be the header.
func (t *Table) withoutComments(head []Row) []Row {
	first := slices.IndexFunc(head, func(row Row) bool { return !t.sheet.isComment(&row) })
	if first <= 0 || t.options.HeaderRow > 0 || head[first].hasValues() {
		return head
	}
	return head[first:]
}

// metadataRows counts the rows such as "Unit, kg, kg" and "Series start, 2011, 2014" that statistics offices put
// between the names of series and their dates. A few rows that are all text may be more names or units,
// so they count only as a last resort.
func metadataRows(below []Row, isLastResort bool) int {
	count := slices.IndexFunc(below, func(row Row) bool { return cell.ClassOf(row.at(0)) != cell.Text })
	if count < 2 || count > maxMetadataRows {
		return 0
	}
	data := &Table{classes: classesOf(below[count:])}
	firstRows := below[count:min(count+3, len(below))]
	starts := engine.Map(firstRows, func(row Row) int { return integersAt(&row, []int{0})[0] })
	if len(starts) < 2 || data.classAt(0) != cell.Date && !areYears(starts) {
		return 0
	}
	described, valued := 0, 0
	for _, row := range below[:count] {
		labels, values := data.compare(&row, nil)
		if labels > 1 { // its own label is one
			described++
		}
		valued += values
	}
	isLong := valued > 0 || count >= maxHeaderRows || isLastResort
	if last := &below[count-1]; described > 1 && isLong || described > 0 && last.filled() == 1 && headsDates(last) {
		return count
	}
	return 0
}

// headsDates reports whether a row starts with a word such as Date, and holds no values.
func headsDates(row *Row) bool {
	return !strings.Contains(row.label(), " ") && cell.NamesDate(row.label()) && !row.hasValues()
}

// nameAboveMetadata takes the names from the row at, or from the last of the rows below it if that heads the dates.
func (t *Table) nameAboveMetadata(head []Row, at, count int) {
	last := at + count
	t.classes = classesOf(head[last+1:])
	isHeading := headsDates(&head[last]) && t.options.HeaderRow == 0
	if isHeading && head[last].filled() > 1 {
		t.nameFrom(head[last:], 0, 1)
		return
	}
	t.nameFrom(head, at, at+1)
	if isHeading { // pandas writes the name of its index so
		t.header.Cells[0] = head[last].label()
	}
	t.first = head[last].Number + 1
	t.sheet.decide("grid/metadata_rows", skippedRows(head[at+1].Number, head[last].Number))
}

// looksLikeData judges a file's only row, which has none below it to differ from. Years and 1, 2, 3 may be names.
func looksLikeData(row *Row) bool {
	var numbers []int
	for column := range row.Cells {
		switch cell.ClassOf(row.at(column)) {
		case cell.Date:
			return true
		case cell.Number:
			numbers = append(numbers, column)
		}
	}
	whole := integersAt(row, numbers)
	return !areYears(whole) && !isCounting(whole)
}
