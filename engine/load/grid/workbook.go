package grid

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

// A BookFile is a workbook to read. Work on it is kept in Dir, and no more than Limit bytes are unpacked.
type BookFile struct {
	Name, Path, Dir string
	Limit           int64
}

// A book is an open workbook of any format.
type book interface {
	io.Closer
	sheetNames() []string
	// hasTable reports whether a visible sheet has, near its top, two rows with that many filled cells.
	hasTable(ctx context.Context, sheet string, columns int) bool
	// eachRow writes a sheet's rows, blank ones too, and marks in elapsed the columns that are formatted as durations.
	eachRow(ctx context.Context, sheet string, elapsed map[int]bool, write func([]string) error) error
}

const (
	zipMagic      = "PK"
	compoundMagic = "\xD0\xCF\x11\xE0"
)

func startOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil // reading it tells why
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}

func isMarkup(start []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(start, "\xEF\xBB\xBF\xFF\xFE\x00 \t\r\n"), []byte("<")) ||
		bytes.HasPrefix(start, []byte("MIME-Version"))
}

// IsDelimited reports whether a file that is named as a workbook holds plain text, as many a site's export does.
func IsDelimited(path string) bool {
	start := startOf(path)
	isBinary := bytes.HasPrefix(start, []byte(zipMagic)) || bytes.HasPrefix(start, []byte(compoundMagic))
	return !isBinary && !isMarkup(start)
}

// open goes by what the file holds, since the extensions of workbooks are often wrong.
func (f BookFile) open(ctx context.Context) (opened book, err error) {
	start := startOf(f.Path)
	switch {
	case isMarkup(start):
		return nil, message.Error(engine.CodeFileUnreadable, "grid/workbook_is_markup", f.Name)
	case bytes.HasPrefix(start, []byte(compoundMagic)):
		opened, err = openXLS(f)
	case hasMember(f.Path, odsContent):
		opened, err = openODS(ctx, f)
	default:
		opened, err = openXLSX(f)
	}
	if IsFilesFault(ctx, err) {
		return nil, unreadableWorkbook(f.Name, err)
	}
	return opened, err
}

func hasMember(path, name string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	_, err = fs.Stat(archive, name)
	return err == nil
}

func unreadableWorkbook(name string, cause any) error {
	return message.Error(engine.CodeFileUnreadable, "grid/bad_workbook", name, cause)
}

// Workbook returns a sheet of an xlsx, xls or ods file: the named one, or else the only one with a table.
func Workbook(ctx context.Context, file BookFile, named string) (*Sheet, error) {
	opened, err := file.open(ctx)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	list := SheetList{book: file.Name, All: opened.sheetNames()}
	if named == "" {
		list.findTables(ctx, opened)
	}
	chosen, err := list.Choose(named)
	if err != nil {
		return nil, err
	}
	sheet := &Sheet{Name: file.Name, place: "grid/at_row", worksheet: chosen, elapsed: map[int]bool{}}
	sheet.decide("grid/sheet_read", chosen)
	err = sheet.spool(ctx, file.Dir, func(write func([]string) error) error {
		return opened.eachRow(ctx, chosen, sheet.elapsed, write)
	})
	if IsFilesFault(ctx, err) {
		return nil, unreadableWorkbook(file.Name, err)
	}
	return sheet, err
}

// A SheetList names the sheets of a workbook.
type SheetList struct {
	book string
	// Tables are those of All that are visible and hold a table.
	All, Tables []string
}

// ListSheets returns the sheets of a workbook.
func ListSheets(ctx context.Context, file BookFile) (SheetList, error) {
	opened, err := file.open(ctx)
	if err != nil {
		return SheetList{}, err
	}
	defer opened.Close()
	list := SheetList{book: file.Name, All: opened.sheetNames()}
	list.findTables(ctx, opened)
	return list, ctx.Err()
}

func (l *SheetList) findTables(ctx context.Context, opened book) {
	// Sheets of notes have one column, so they count only where there is nothing wider.
	for columns := 2; columns > 0 && len(l.Tables) == 0 && len(l.All) > 1; columns-- {
		l.Tables = slices.DeleteFunc(slices.Clone(l.All), func(name string) bool {
			return !opened.hasTable(ctx, name, columns)
		})
	}
	if len(l.Tables) == 0 {
		l.Tables = l.All[:min(len(l.All), 1)]
	}
}

// Choose returns the sheet with a name, the one at a place from 1, or the only one that matches a pattern.
// Without a name it returns the only one with a table.
func (l SheetList) Choose(named string) (string, error) {
	found := l.Tables
	place, _ := strconv.Atoi(named)
	switch at := engine.IndexFold(l.All, named); {
	case at >= 0:
		return l.All[at], nil
	case 1 <= place && place <= len(l.All) && named[0] != '0':
		return l.All[place-1], nil
	case named != "":
		found = slices.DeleteFunc(slices.Clone(l.All), func(name string) bool {
			matches, _ := path.Match(strings.ToLower(named), strings.ToLower(name)) // a bad pattern matches none
			return !matches
		})
	}
	switch len(found) {
	case 0:
		return "", message.Error(engine.CodeInvalidArgument, "grid/no_sheet",
			l.book, named, message.Commas(message.Quoted(l.All)))
	case 1:
		return found[0], nil
	}
	return "", message.Error(CodeAmbiguous, "grid/several_sheets", l.book, message.Commas(message.Quoted(found)))
}

// startsWithTable is hasTable for a format whose rows cost little to read.
func startsWithTable(ctx context.Context, opened book, sheet string, columns int) bool {
	rows, wide := 0, 0
	_ = opened.eachRow(ctx, sheet, map[int]bool{}, func(cells []string) error { // reading the sheet tells of a fault
		rows++
		if (&Row{Cells: cells}).filled() >= columns {
			wide++
		}
		if wide == 2 || rows == headRows {
			return errEnough
		}
		return nil
	})
	return wide == 2
}

// mergedTexts carries text that is merged down several rows to each of them. A number is not, or sums would grow.
type mergedTexts map[int]mergedText

type mergedText struct {
	text    string
	lastRow int
}

func (m mergedTexts) note(column int, text string, lastRow int) {
	if lastRow > 0 && !strings.HasPrefix(text, cell.Exact) {
		m[column] = mergedText{text, lastRow}
	}
}

func (m mergedTexts) fill(cells []string, row int) []string {
	for column, merged := range m {
		if row > merged.lastRow {
			delete(m, column)
		} else if (&Row{Cells: cells}).first() >= 0 {
			cells = append(cells, make([]string, max(column+1-len(cells), 0))...)
			cells[column] = merged.text
		}
	}
	return cells
}
