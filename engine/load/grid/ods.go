package grid

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

const (
	odsContent = "content.xml"
	// maxSheetRows is the most rows that LibreOffice lets a sheet have.
	maxSheetRows = 1 << 24
)

var errTooLarge = errors.New("it unpacks to more than a file of its size may")

// An odsBook is an OpenDocument spreadsheet, whose sheets are all in one XML file.
type odsBook struct {
	*zip.ReadCloser
	BookFile
	names    []string
	isHidden map[string]bool
}

func openODS(ctx context.Context, file BookFile) (book, error) {
	archive, err := zip.OpenReader(file.Path)
	if err != nil {
		return nil, err
	}
	b := &odsBook{ReadCloser: archive, BookFile: file, isHidden: map[string]bool{}}
	style, hides := "", map[string]bool{}
	err = b.eachElement(ctx, func(decoder *xml.Decoder, element xml.StartElement) error {
		switch element.Name.Local {
		case "style":
			style = attribute(element, "name")
		case "table-properties":
			hides[style] = attribute(element, "display") == "false"
		case "table":
			name := attribute(element, "name")
			b.names, b.isHidden[name] = append(b.names, name), hides[attribute(element, "style-name")]
			return decoder.Skip()
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	return b, nil
}

func (b *odsBook) eachElement(ctx context.Context, visit func(*xml.Decoder, xml.StartElement) error) error {
	content, err := b.Open(odsContent)
	if err != nil {
		return err
	}
	defer content.Close()
	// The zip reader fails a member that is longer than it claims.
	if info, err := content.Stat(); err != nil || info.Size() > b.Limit {
		return cmp.Or(err, errTooLarge)
	}
	for decoder := xml.NewDecoder(content); ctx.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if element, starts := token.(xml.StartElement); starts {
			err = visit(decoder, element)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (b *odsBook) sheetNames() []string { return b.names }

func (b *odsBook) hasTable(ctx context.Context, sheet string, columns int) bool {
	return !b.isHidden[sheet] && startsWithTable(ctx, b, sheet, columns)
}

// odsRows writes the rows of one sheet.
type odsRows struct {
	*odsBook
	write  func([]string) error
	merged mergedTexts
	// row counts the rows so far, and written those up to the last filled one. bytes is what those hold.
	row, written int
	bytes        int64
}

func (b *odsBook) eachRow(ctx context.Context, sheet string, _ map[int]bool, write func([]string) error) error {
	rows := &odsRows{odsBook: b, write: write, merged: mergedTexts{}}
	return b.eachElement(ctx, func(decoder *xml.Decoder, element xml.StartElement) error {
		switch name := element.Name.Local; {
		case name == "table" && attribute(element, "name") != sheet, name == "shapes", name == "dde-links":
			return decoder.Skip()
		case name == "table-row":
			return rows.read(decoder, countIn(element, "number-rows-repeated"))
		}
		return nil
	})
}

// countIn reads an attribute that counts rows, cells or spaces, and is one where it is absent.
func countIn(element xml.StartElement, name string) int {
	count, _ := strconv.Atoi(attribute(element, name))
	return min(max(count, 1), maxSheetRows)
}

// read reads a row. Blank rows and cells are written only before a filled one, as a sheet ends in a million of them.
func (r *odsRows) read(decoder *xml.Decoder, repeats int) error {
	var cells []string
	for column := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		if _, ends := token.(xml.EndElement); ends {
			break
		}
		element, starts := token.(xml.StartElement)
		if !starts {
			continue
		}
		text, err := r.readCell(decoder, element, column)
		if err != nil {
			return err
		}
		if spanned := countIn(element, "number-rows-spanned"); spanned > 1 && text != "" {
			r.merged.note(column, text, r.row+spanned)
		}
		end := column + countIn(element, "number-columns-repeated")
		if text != "" {
			if err := CheckWidth(r.Name, end); err != nil {
				return err
			}
			cells = append(cells, make([]string, end-len(cells))...)
			for ; column < end; column++ {
				cells[column] = text
				r.bytes += int64(len(text) * repeats)
			}
		}
		column = end
	}
	first := r.row + 1
	r.row += repeats
	r.bytes += int64(len(cells) * repeats)
	if cells != nil && (r.bytes > r.Limit || r.row > maxSheetRows) {
		return errTooLarge
	}
	for ; cells != nil && r.written < r.row; r.written++ {
		var row []string
		if r.written+1 >= first {
			row = r.merged.fill(cells, r.written+1)
		}
		if err := r.write(row); err != nil {
			return err
		}
	}
	return nil
}

var (
	zeroPadded   = regexp.MustCompile(`^0\d+$`)
	isoDuration  = strings.NewReplacer("PT", "", "H", "h", "M", "m", "S", "s")
	shownAsPlain = regexp.MustCompile(`^-?\d+\.(\d+)$`)
)

// readCell spells a cell as one of an xlsx file is.
func (r *odsRows) readCell(decoder *xml.Decoder, element xml.StartElement, column int) (string, error) {
	shown, hasParagraph, err := shownText(decoder)
	if err != nil || element.Name.Local == "covered-table-cell" {
		return "", err
	}
	// LibreOffice saves another program's booleans as these formulas, with numbers for results.
	switch attribute(element, "formula") {
	case "of:=TRUE()":
		return "true", nil
	case "of:=FALSE()":
		return "false", nil
	}
	switch kind := attribute(element, "value-type"); kind {
	case "float", "percentage", "currency":
		raw := attribute(element, "value")
		value, err := strconv.ParseFloat(raw, 64)
		if err != nil || zeroPadded.MatchString(shown) || strings.HasPrefix(shown, "#") {
			return textCell(shown), nil //nolint:nilerr // a code or an error stays as it is shown
		}
		var format numberFormat
		if unit := " " + attribute(element, "currency"); kind == "currency" && cell.ClassOf("1"+unit) == cell.Number {
			format.currency = strings.TrimRight(unit, " ")
		}
		if sign := currencySigns[format.currency]; sign != "" && strings.Contains(shown, sign) {
			format.currency = " " + sign
		}
		// The decimals that are shown count, unless the point may stand between thousands.
		if decimals := shownAsPlain.FindStringSubmatch(shown); decimals != nil && len(decimals[1]) != 3 {
			format.scale = min(len(decimals[1]), excelDigits)
		}
		return format.spell(raw, value, false), nil
	case "date":
		return strings.Replace(attribute(element, "date-value"), "T", " ", 1), nil
	case "time":
		if span, err := time.ParseDuration(isoDuration.Replace(attribute(element, "time-value"))); err == nil {
			return spellClock(span), nil
		}
	case "boolean":
		return attribute(element, "boolean-value"), nil
	case "":
		if !hasParagraph && attribute(element, "formula") != "" {
			name, _ := excelize.CoordinatesToCellName(column+1, r.row+1)
			return "", message.Error(engine.CodeFileUnreadable, "grid/formula_without_result", r.Name, name)
		}
	}
	return textCell(shown), nil
}

// currencySigns are the signs that other kinds of file have for the same cells. Any other dollar or pound keeps its
// code, so that it is not added to these.
var currencySigns = map[string]string{" EUR": "€", " USD": "$", " GBP": "£"}

// shownText reads to the end of a cell, and returns its paragraphs without its comments and drawings.
func shownText(decoder *xml.Decoder) (shown string, hasParagraph bool, err error) {
	var text strings.Builder
	for depth := 0; depth >= 0 && err == nil; {
		var token xml.Token
		token, err = decoder.Token()
		switch token := token.(type) {
		case xml.EndElement:
			depth--
		case xml.CharData:
			if depth > 0 {
				text.Write(token)
			}
		case xml.StartElement:
			switch name := token.Name.Local; {
			case depth == 0 && name != "p", name == "annotation":
				err = decoder.Skip()
				continue
			case name == "p" && hasParagraph, name == "line-break":
				text.WriteByte('\n')
			case name == "tab":
				text.WriteByte('\t')
			case name == "s":
				text.WriteString(strings.Repeat(" ", countIn(token, "c")))
			}
			depth, hasParagraph = depth+1, true
		}
		if text.Len() > MaxRowBytes {
			err = errTooLarge
		}
	}
	return text.String(), hasParagraph, err
}
