package grid

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/richardlehane/mscfb"
)

// An xlsBook is a workbook of Excel 97 to 2003. Its records are read here because shakinm/xlsReader passes over
// formulas, whose results would be missing from sums in silence, and over the 1904 epoch and merged cells.
type xlsBook struct {
	stream    []byte
	sheets    []xlsSheet
	strings   []string
	epoch1904 bool
	// formats holds each style's number format.
	formats []numberFormat
}

type xlsSheet struct {
	name      string
	offset    int
	isVisible bool
}

var (
	errPassword = errors.New("it has a password")
	errTooOld   = errors.New("it is from Excel 95 or earlier")
)

func openXLS(f BookFile) (_ book, err error) {
	defer func() {
		if recover() != nil { // the container's reader panics on some damaged files
			err = errCutShort
		}
	}()
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	container, err := mscfb.New(file)
	if err != nil {
		return nil, err
	}
	for _, entry := range container.File {
		switch {
		case len(entry.Path) > 0: // it belongs to an embedded object
		case entry.Name == "EncryptedPackage":
			return nil, errPassword
		case entry.Name == "Book":
			err = errTooOld
		case entry.Name == "Workbook" || entry.Name == "WORKBOOK":
			b := &xlsBook{}
			b.stream, err = io.ReadAll(io.LimitReader(entry, f.Limit))
			if err != nil {
				return nil, err
			}
			return b, b.readGlobals()
		}
	}
	return nil, cmp.Or(err, errCutShort)
}

func (b *xlsBook) readGlobals() error {
	const excel97, worksheet = 0x0600, 0
	codes := map[int]string{}
	var styles []int
	err := eachRecord(b.stream, 0, func(r *xlsRecord) error {
		switch r.kind {
		case xlsBOF:
			if r.number(2) != excel97 {
				return errTooOld
			}
		case xlsFilePass:
			return errPassword
		case xlsDate1904:
			b.epoch1904 = r.number(2) == 1
		case xlsFormat:
			id := r.number(2)
			codes[id] = r.text(2)
		case xlsXF:
			r.skip(2)
			styles = append(styles, r.number(2))
		case xlsBoundSheet:
			offset, state, kind := r.number(4), r.number(1), r.number(1)
			if kind == worksheet {
				b.sheets = append(b.sheets, xlsSheet{name: r.text(1), offset: offset, isVisible: state&3 == 0})
			}
		case xlsSST:
			r.skip(4)
			for count := r.number(4); count > 0 && len(r.data)+len(r.more) > 0; count-- {
				b.strings = append(b.strings, r.text(2))
			}
		}
		return nil
	})
	for _, id := range styles {
		b.formats = append(b.formats, parseFormat(cmp.Or(codes[id], builtInCode(id))))
	}
	return err
}

func (b *xlsBook) Close() error { return nil }

func (b *xlsBook) sheetNames() (names []string) {
	for _, sheet := range b.sheets {
		names = append(names, sheet.name)
	}
	return names
}

func (b *xlsBook) sheetNamed(name string) xlsSheet {
	return b.sheets[slices.IndexFunc(b.sheets, func(s xlsSheet) bool { return s.name == name })]
}

func (b *xlsBook) hasTable(ctx context.Context, sheet string, columns int) bool {
	return b.sheetNamed(sheet).isVisible && startsWithTable(ctx, b, sheet, columns)
}

type xlsCell struct {
	row, column int
	text        string
}

// xlsCells gathers the cells of one sheet, whose records may come in any order.
type xlsCells struct {
	*xlsBook
	cells   []xlsCell
	elapsed map[int]bool
	// mergedDown maps the row and column of a merged range's first cell to the range's last row.
	mergedDown map[[2]int]int
}

func (b *xlsBook) eachRow(_ context.Context, sheet string, elapsed map[int]bool, write func([]string) error) error {
	found := &xlsCells{xlsBook: b, elapsed: elapsed, mergedDown: map[[2]int]int{}}
	if err := eachRecord(b.stream, b.sheetNamed(sheet).offset, found.read); err != nil {
		return err
	}
	left := slices.DeleteFunc(found.cells, func(c xlsCell) bool { return c.text == "" })
	slices.SortStableFunc(left, func(a, b xlsCell) int { return a.row - b.row })
	merged := mergedTexts{}
	for row := 1; len(left) > 0; row++ {
		var cells []string
		for ; len(left) > 0 && left[0].row == row; left = left[1:] {
			c := left[0]
			if c.column >= MaxColumns {
				return errCutShort
			}
			cells = append(cells, make([]string, max(c.column+1-len(cells), 0))...)
			cells[c.column] = c.text
			merged.note(c.column, c.text, found.mergedDown[[2]int{row, c.column}])
		}
		if err := write(merged.fill(cells, row)); err != nil {
			return err
		}
	}
	return nil
}

func (s *xlsCells) read(r *xlsRecord) error {
	switch r.kind {
	case xlsMergeCells:
		for count := r.number(2); count > 0; count-- {
			first, last, column := r.number(2)+1, r.number(2)+1, r.number(2)
			r.skip(2)
			s.mergedDown[[2]int{first, column}] = last
		}
	case xlsString: // the result of the formula before it
		if len(s.cells) > 0 {
			s.cells[len(s.cells)-1].text = textCell(r.text(2))
		}
	case xlsMulRK:
		const cellSize = 6
		row := r.number(2) + 1
		for column := r.number(2); len(r.data) >= cellSize; column++ {
			style := r.number(2)
			s.cells = append(s.cells, xlsCell{row, column, s.spell(unpackRK(r.bits(4)), style, column)})
		}
	case xlsLabelSST, xlsLabel, xlsRichLabel, xlsNumber, xlsRK, xlsBoolErr, xlsFormula:
		row, column, style := r.number(2)+1, r.number(2), r.number(2)
		s.cells = append(s.cells, xlsCell{row, column, s.valueOf(r, style, column)})
	}
	return nil
}

func (s *xlsCells) valueOf(r *xlsRecord, style, column int) string {
	switch r.kind {
	case xlsLabelSST:
		index := r.number(4)
		if index >= len(s.strings) {
			r.isShort = true
			return ""
		}
		return textCell(s.strings[index])
	case xlsLabel, xlsRichLabel:
		return textCell(r.text(2))
	case xlsRK:
		return s.spell(unpackRK(r.bits(4)), style, column)
	case xlsBoolErr:
		value := r.number(1)
		return boolOrError(value, r.number(1) == 1)
	}
	bits := r.bits(8)
	// A formula's result that is no number starts with its kind, and ends in two bytes that no number has.
	const boolean, failure = 1, 2
	switch kind := bits & 0xFF; {
	case r.kind == xlsNumber || bits>>48 != 0xFFFF:
		return s.spell(math.Float64frombits(bits), style, column)
	case kind == boolean || kind == failure:
		return boolOrError(int(bits>>16&0xFF), kind == failure)
	}
	return ""
}

var xlsErrors = map[int]string{0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}

func boolOrError(value int, isError bool) string {
	if isError {
		return cmp.Or(xlsErrors[value], "#N/A")
	}
	return strconv.FormatBool(value != 0)
}

// unpackRK reads a number in thirty bits: a whole one or the start of a double, and either perhaps in hundredths.
func unpackRK(bits uint64) float64 {
	const inHundredths, isWhole = 1, 2
	value := math.Float64frombits(bits &^ 3 << 32)
	if bits&isWhole != 0 {
		value = float64(int32(bits) >> 2)
	}
	if bits&inHundredths != 0 {
		value /= 100
	}
	return value
}

func (s *xlsCells) spell(value float64, style, column int) string {
	var format numberFormat
	if style < len(s.formats) {
		format = s.formats[style]
	}
	s.elapsed[column] = s.elapsed[column] || format.elapsed
	return format.spell(strconv.FormatFloat(value, 'f', -1, 64), value, s.epoch1904)
}
