package grid

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/message"
)

// excelDigits is the precision to which Excel shows and compares numbers.
const excelDigits = 15

type workbook struct {
	*excelize.File
	name, path string
	epoch1904  bool
	formats    map[int]numberFormat
}

// Workbook returns a worksheet of an xlsx file: the named one, or else the only one with a table.
// It keeps its work in dir, and unpacks no more than limit bytes.
func Workbook(ctx context.Context, name, path, worksheet, dir string, limit int64) (*Sheet, error) {
	file, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true, TmpDir: dir, UnzipSizeLimit: limit, UnzipXMLSizeLimit: min(limit, 64<<20)})
	if err != nil {
		return nil, unreadableWorkbook(name, err)
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, unreadableWorkbook(name, err)
	}
	book := &workbook{File: file, name: name, path: path, epoch1904: properties.Date1904 != nil && *properties.Date1904, formats: map[int]numberFormat{}}
	if worksheet, err = book.choose(worksheet); err != nil {
		return nil, err
	}
	sheet := &Sheet{Name: name, rowWord: "row"}
	sheet.decide("The sheet %q is read.", worksheet)
	err = sheet.spool(ctx, dir, func(write func([]string) error) error { return book.eachRow(ctx, worksheet, write) })
	if IsFilesFault(ctx, err) {
		return nil, unreadableWorkbook(name, err)
	}
	return sheet, err
}

func unreadableWorkbook(name string, err error) error {
	return message.Error(engine.CodeFileUnreadable, "grid/cannot_read_workbook", name, err)
}

func (b *workbook) choose(named string) (string, error) {
	all := b.GetSheetList()
	if i := slices.IndexFunc(all, func(name string) bool { return strings.EqualFold(name, named) }); i >= 0 {
		return all[i], nil
	}
	if named != "" || len(all) == 0 {
		return "", message.Error(engine.CodeInvalidArgument, "grid/no_sheet", b.name, named, engine.QuoteList(all, ", "))
	}
	// Sheets of notes have one column, so they count only where there is nothing wider.
	for _, columns := range []int{2, 1} {
		tables := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return len(all) > 1 && !b.hasTable(name, columns) })
		if len(tables) > 1 {
			return "", message.Error(CodeAmbiguous, "grid/several_sheets_data", b.name, engine.QuoteList(tables, ", "))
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
			if until := traits.mergedDown[[2]int{number, column}]; until > 0 && !strings.HasPrefix(cells[column], cell.Exact) {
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

func (b *workbook) spell(raw string, trait trait) string {
	value, err := strconv.ParseFloat(raw, 64)
	switch {
	case trait.kind == booleanCell && raw != "":
		return strconv.FormatBool(raw == "1" || raw == "true")
	case trait.kind == textualCell || err != nil:
		return textCell(raw)
	}
	format := b.formatOf(int(trait.style))
	if format.date || format.time {
		return b.spellTime(value, format)
	}
	if strings.ContainsAny(raw, ".eE") {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', excelDigits, 64), 64)
		raw = strconv.FormatFloat(value, 'f', -1, 64)
	}
	whole, fraction, _ := strings.Cut(raw, ".")
	switch {
	case len(raw) > 2*excelDigits+8:
		raw = strconv.FormatFloat(value, 'e', -1, 64)
	case len(raw) < format.width && fraction == "" && value >= 0:
		return strings.Repeat("0", format.width-len(raw)) + raw
	case len(fraction) < format.scale:
		raw = whole + "." + fraction + strings.Repeat("0", format.scale-len(fraction))
	}
	return cell.Exact + raw + format.currency
}

func (b *workbook) spellTime(serial float64, format numberFormat) string {
	const day = 24 * time.Hour
	days := math.Floor(serial)
	clock := time.Duration((serial - days) * float64(day)).Round(time.Millisecond)
	if !format.date {
		clock = clock.Round(time.Second) + time.Duration(days)*day
		return strconv.Itoa(int(clock.Hours())/10) + strconv.Itoa(int(clock.Hours())%10) + time.Time{}.Add(clock).Format(":04:05")
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if b.epoch1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if 0 < days && days < 60 {
		days++ // Excel counts a 29 February 1900
	}
	at := epoch.AddDate(0, 0, int(days)).Add(clock)
	if clock == 0 && !format.time {
		return at.Format(time.DateOnly)
	}
	return at.Format(time.DateTime + ".999")
}

// A numberFormat is what a cell's format says about its value.
type numberFormat struct {
	date, time bool
	// scale is the number of decimals shown, and width that of a code padded with zeros.
	scale, width int
	// currency follows the number, so that a column that mixes currencies is not added up.
	currency string
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|\[magenta\]|general|g/通用格式`)
	formatDecimals = regexp.MustCompile(`\.(0+)`)
	formatCurrency = regexp.MustCompile(`\[\$([^-\]]*)[^\]]*\]|(\p{Sc})`)
	builtInCodes   = map[int]string{2: "0.00", 4: "0.00", 7: "0.00", 8: "0.00", 39: "0.00", 40: "0.00", 43: "0.00", 44: "0.00", 22: "y h"}
)

func (b *workbook) formatOf(styleID int) numberFormat {
	format, known := b.formats[styleID]
	if known {
		return format
	}
	if style, err := b.GetStyle(styleID); err == nil {
		id, code := style.NumFmt, builtInCodes[style.NumFmt]
		switch {
		case style.CustomNumFmt != nil:
			code = *style.CustomNumFmt
		case 18 <= id && id <= 21 || 32 <= id && id <= 35 || 45 <= id && id <= 47:
			code = "h"
		case 14 <= id && id <= 17 || 27 <= id && id <= 36 || 50 <= id && id <= 58:
			code = "y"
		}
		format = parseFormat(code)
	}
	b.formats[styleID] = format
	return format
}

func parseFormat(code string) (format numberFormat) {
	for _, match := range formatCurrency.FindAllStringSubmatch(code, -1) {
		if unit := " " + strings.ReplaceAll(match[1]+match[2], "￥", "¥"); unit != " " && cell.ClassOf("1"+unit) == cell.Number {
			format.currency = unit
			break
		}
	}
	code, _, _ = strings.Cut(formatLiterals.ReplaceAllString(strings.ToLower(code), ""), ";")
	format.time = strings.ContainsAny(code, "hs")
	format.date = strings.ContainsAny(code, "yd") || !format.time && strings.Contains(code, "m")
	if decimals := formatDecimals.FindStringSubmatch(code); decimals != nil && !strings.ContainsAny(code, "%e") {
		format.scale = min(len(decimals[1]), excelDigits)
	}
	if strings.Trim(code, "0") == "" {
		format.width = len(code)
	}
	return format
}
