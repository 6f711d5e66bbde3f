package query

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

const (
	// sheetDigits is how many digits of a number a spreadsheet keeps.
	sheetDigits = 15
	// firstSheetDay is the first day that all spreadsheets count alike.
	firstSheetDay = "1900-03-01"
	columnWidth   = 20
)

// exportXLSX writes nothing until it has every row, since a workbook is an archive.
func (s *Service) exportXLSX(ctx context.Context, stmt *sql.Statement, out io.Writer) (Exported, error) {
	book := excelize.NewFile(excelize.Options{TmpDir: filepath.Join(s.Root, store.TempDir)})
	defer book.Close()
	writer, err := newSheetWriter(book, stmt.Columns)
	if err != nil {
		return Exported{}, fmt.Errorf("start the workbook: %w", err)
	}
	written, err := s.eachRow(ctx, stmt, writer.write)
	if err != nil {
		return Exported{}, err
	}
	if err := writer.sheet.Flush(); err != nil {
		return Exported{}, fmt.Errorf("finish the workbook: %w", err)
	}
	if err := book.Write(out); err != nil {
		return Exported{}, fmt.Errorf("write the workbook: %w", err)
	}
	return written, nil
}

type sheetWriter struct {
	sheet   *excelize.StreamWriter
	columns []sql.Column
	// styles holds each column's, and textStyle keeps a cell text even when someone edits it.
	styles    []int
	textStyle int
	rows      int
}

func newSheetWriter(book *excelize.File, columns []sql.Column) (w *sheetWriter, err error) {
	w = &sheetWriter{columns: columns, styles: make([]int, len(columns)), rows: 1}
	if w.sheet, err = book.NewStreamWriter(book.GetSheetName(0)); err != nil {
		return nil, err
	}
	if w.textStyle, err = book.NewStyle(&excelize.Style{CustomNumFmt: new("@")}); err != nil {
		return nil, err
	}
	bold, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("@"), Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, err
	}
	header := make([]any, len(columns))
	for i, column := range columns {
		header[i] = excelize.Cell{StyleID: bold, Value: column.Name}
		if w.styles[i], err = book.NewStyle(&excelize.Style{CustomNumFmt: new(sheetFormat(column.Type))}); err != nil {
			return nil, err
		}
	}
	if err := w.sheet.SetColWidth(1, len(columns), columnWidth); err != nil {
		return nil, err
	}
	return w, w.sheet.SetRow("A1", header)
}

func sheetFormat(typ sql.Type) string {
	switch {
	case typ.Kind == sql.Date:
		return "yyyy-mm-dd"
	case typ.Kind == sql.DateTime:
		return "yyyy-mm-dd hh:mm:ss"
	case typ.Kind == sql.Decimal && typ.Scale > 0:
		return "#,##0." + strings.Repeat("0", min(typ.Scale, sheetDigits))
	case typ.IsNumeric() && typ.Kind <= sql.Decimal:
		return "0"
	}
	return "General"
}

func (w *sheetWriter) write(row engine.Row) error {
	w.rows++
	if w.rows > excelize.TotalRows {
		return message.Error(engine.CodeInvalidArgument, "export/too_many_rows", excelize.TotalRows-1)
	}
	cells := make([]any, len(row))
	for i, cell := range row {
		text, isString := cell.(string)
		if !isString {
			cells[i] = cell
			continue
		}
		if value, isExact := sheetValue(text, w.columns[i].Type); isExact {
			cells[i] = excelize.Cell{StyleID: w.styles[i], Value: value}
			continue
		}
		// The library would cut such a text without a word.
		if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
			return message.Error(engine.CodeInvalidArgument, "export/text_too_long",
				w.columns[i].Name, excelize.TotalCellChars)
		}
		cells[i] = excelize.Cell{StyleID: w.textStyle, Value: text}
	}
	return w.sheet.SetRow("A"+strconv.Itoa(w.rows), cells)
}

// sheetValue is a cell as a number or a date, if a spreadsheet can hold that without changing it.
func sheetValue(text string, typ sql.Type) (value any, isExact bool) {
	switch {
	case typ.IsNumeric():
		number, err := strconv.ParseFloat(text, 64)
		mantissa, _, _ := strings.Cut(text, "e")
		digits := strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
		isFinite := !math.IsInf(number, 0) && !math.IsNaN(number)
		return number, err == nil && isFinite && len(digits) <= sheetDigits
	case typ.Kind == sql.Date:
		day, err := time.Parse(time.DateOnly, text)
		return day, err == nil && text >= firstSheetDay
	case typ.Kind == sql.DateTime:
		at, err := time.Parse(time.DateTime, text)
		return at, err == nil && text >= firstSheetDay && at.Nanosecond() == 0
	}
	return nil, false
}
