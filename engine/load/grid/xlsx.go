package grid

import (
	"context"
	"errors"

	"github.com/xuri/excelize/v2"
)

// An xlsxBook is a workbook of Excel 2007 or later.
type xlsxBook struct {
	*excelize.File
	name, path string
	epoch1904  bool
	formats    map[int]numberFormat
}

func openXLSX(f BookFile) (book, error) {
	options := excelize.Options{
		RawCellValue:      true,
		TmpDir:            f.Dir,
		UnzipSizeLimit:    f.Limit,
		UnzipXMLSizeLimit: min(f.Limit, 64<<20),
	}
	file, err := excelize.OpenFile(f.Path, options)
	if err != nil {
		return nil, err
	}
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	b := &xlsxBook{File: file, name: f.Name, path: f.Path, formats: map[int]numberFormat{}}
	b.epoch1904 = properties.Date1904 != nil && *properties.Date1904
	return b, nil
}

func (b *xlsxBook) sheetNames() []string { return b.GetSheetList() }

func (b *xlsxBook) hasTable(_ context.Context, name string, columns int) bool {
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

func (b *xlsxBook) eachRow(
	ctx context.Context, worksheet string, elapsed map[int]bool, write func([]string) error,
) error {
	traits, err := b.scanTraits(ctx, worksheet)
	if err != nil {
		return err
	}
	rows, err := b.Rows(worksheet)
	if err != nil {
		return err
	}
	defer rows.Close()
	merged := mergedTexts{}
	for number := 1; number <= traits.lastFilledRow && rows.Next(); number++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		for column, raw := range cells {
			trait := traits.at(number, column)
			cells[column] = b.spell(raw, trait)
			merged.note(column, cells[column], traits.mergedDown[[2]int{number, column}])
			if raw != "" && b.formatOf(int(trait.style)).elapsed {
				elapsed[column] = true
			}
		}
		if err := write(merged.fill(cells, number)); err != nil {
			return err
		}
	}
	return rows.Error()
}
