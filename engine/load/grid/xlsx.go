package grid

import (
	"context"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

type workbook struct {
	*excelize.File
	name, path string
	epoch1904  bool
	formats    map[int]numberFormat
}

// Workbook returns a worksheet of an xlsx file: the named one, or else the only one with a table.
// It keeps its work in dir, and unpacks no more than limit bytes.
func Workbook(ctx context.Context, name, path, worksheet, dir string, limit int64) (*Sheet, error) {
	options := excelize.Options{
		RawCellValue:      true,
		TmpDir:            dir,
		UnzipSizeLimit:    limit,
		UnzipXMLSizeLimit: min(limit, 64<<20),
	}
	file, err := excelize.OpenFile(path, options)
	if err != nil {
		return nil, unreadableWorkbook(name, err)
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, unreadableWorkbook(name, err)
	}
	book := &workbook{File: file, name: name, path: path, formats: map[int]numberFormat{}}
	book.epoch1904 = properties.Date1904 != nil && *properties.Date1904
	worksheet, err = book.choose(worksheet)
	if err != nil {
		return nil, err
	}
	sheet := &Sheet{Name: name, place: "grid/at_row"}
	sheet.decide("grid/sheet_read", worksheet)
	err = sheet.spool(ctx, dir, func(write func([]string) error) error { return book.eachRow(ctx, worksheet, write) })
	if IsFilesFault(ctx, err) {
		return nil, unreadableWorkbook(name, err)
	}
	return sheet, err
}

func unreadableWorkbook(name string, cause any) error {
	return message.Error(engine.CodeFileUnreadable, "grid/bad_workbook", name, cause)
}

func (b *workbook) choose(named string) (string, error) {
	all := b.GetSheetList()
	if i := engine.IndexFold(all, named); i >= 0 {
		return all[i], nil
	}
	if named != "" || len(all) == 0 {
		return "", message.Error(engine.CodeInvalidArgument, "grid/no_sheet",
			b.name, named, message.Commas(message.Quoted(all)))
	}
	if len(all) == 1 {
		return all[0], nil
	}
	// Sheets of notes have one column, so they count only where there is nothing wider.
	for _, columns := range []int{2, 1} {
		tables := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !b.hasTable(name, columns) })
		if len(tables) > 1 {
			return "", message.Error(CodeAmbiguous, "grid/several_sheets",
				b.name, message.Commas(message.Quoted(tables)))
		}
		if len(tables) == 1 {
			return tables[0], nil
		}
	}
	return all[0], nil
}

// hasTable reports whether a visible sheet has, near its top, two rows with that many filled cells.
func (b *workbook) hasTable(name string, columns int) bool {
	rows, err := b.Rows(name)
	if visible, _ := b.GetSheetVisible(name); err != nil || !visible {
		return false
	}
	defer rows.Close()
	wide := 0
	for i := 0; i < headRows && wide < 2 && rows.Next(); i++ {
		if cells, _ := rows.Columns(); (&Row{Cells: cells}).filled() >= columns {
			wide++
		}
	}
	return wide == 2
}

func (b *workbook) eachRow(ctx context.Context, worksheet string, write func([]string) error) error {
	traits, err := b.scanTraits(ctx, worksheet)
	if err != nil {
		return err
	}
	rows, err := b.Rows(worksheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	// Text merged down several rows belongs to each. A number does not, or sums would grow.
	type carry struct {
		text  string
		until int
	}
	carried := map[int]carry{}
	for number := 1; number <= traits.lastFilledRow && rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for column, raw := range cells {
			trait := traits.at(number, column)
			cells[column] = b.spell(raw, trait)
			until := traits.mergedDown[[2]int{number, column}]
			if until > 0 && !strings.HasPrefix(cells[column], cell.Exact) {
				carried[column] = carry{cells[column], until}
			}
		}
		for column, merged := range carried {
			if number > merged.until {
				delete(carried, column)
			} else if (&Row{Cells: cells}).first() >= 0 {
				cells = append(cells, make([]string, max(column+1-len(cells), 0))...)
				cells[column] = merged.text
			}
		}
		if err := write(cells); err != nil {
			return err
		}
	}
	return rows.Error()
}
