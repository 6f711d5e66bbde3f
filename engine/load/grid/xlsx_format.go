package grid

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine/load/cell"
)

// excelDigits is the precision to which Excel shows and compares numbers.
const excelDigits = 15

func (b *xlsxBook) spell(raw string, trait trait) string {
	value, err := strconv.ParseFloat(raw, 64)
	switch {
	case trait.kind == booleanCell && raw != "":
		return strconv.FormatBool(raw == "1" || raw == "true")
	case trait.kind == textualCell || err != nil:
		return textCell(raw)
	}
	return b.formatOf(int(trait.style)).spell(raw, value, b.epoch1904)
}

// spell writes a cell as Excel shows it: a date as a date, and a number to fifteen digits, padded as its format says.
func (format numberFormat) spell(raw string, value float64, epoch1904 bool) string {
	if format.date || format.time {
		return format.spellTime(value, epoch1904)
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

// spellClock writes a time of day or a duration, to the second.
func spellClock(span time.Duration) string {
	if span < 0 {
		return "-" + spellClock(span.Abs())
	}
	span = span.Round(time.Second)
	hours := int(span.Hours())
	return strconv.Itoa(hours/10) + strconv.Itoa(hours%10) + time.Time{}.Add(span).Format(":04:05")
}

func (format numberFormat) spellTime(serial float64, epoch1904 bool) string {
	const day = 24 * time.Hour
	days := math.Floor(serial)
	clock := time.Duration((serial - days) * float64(day)).Round(time.Millisecond)
	if !format.date {
		return spellClock(clock + time.Duration(days)*day)
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if epoch1904 {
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
	// elapsed marks a time that goes on past a day, as [h]:mm does.
	date, time, elapsed bool
	// scale is the number of decimals shown, and width that of a code padded with zeros.
	scale, width int
	// currency follows the number, so that a column that mixes currencies is not added up.
	currency string
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^hms\]][^\]]*\]|\[magenta\]|general|g/通用格式`)
	formatDecimals = regexp.MustCompile(`\.(0+)`)
	formatCurrency = regexp.MustCompile(`\[\$([^-\]]*)[^\]]*\]|(\p{Sc})`)
	// builtInCodes stands in for the formats that a workbook names by number alone. builtInCode has the ranges of them.
	builtInCodes = map[int]string{
		2: "0.00", 4: "0.00", 7: "0.00", 8: "0.00", 39: "0.00", 40: "0.00", 43: "0.00", 44: "0.00", 22: "y h",
		46: "[h]",
	}
)

func builtInCode(id int) string {
	switch {
	case builtInCodes[id] != "":
		return builtInCodes[id]
	case 18 <= id && id <= 21 || 32 <= id && id <= 35 || 45 <= id && id <= 47:
		return "h"
	case 14 <= id && id <= 17 || 27 <= id && id <= 36 || 50 <= id && id <= 58:
		return "y"
	}
	return ""
}

func (b *xlsxBook) formatOf(styleID int) numberFormat {
	format, known := b.formats[styleID]
	if known {
		return format
	}
	if style, err := b.GetStyle(styleID); err == nil {
		code := builtInCode(style.NumFmt)
		if style.CustomNumFmt != nil {
			code = *style.CustomNumFmt
		}
		format = parseFormat(code)
	}
	b.formats[styleID] = format
	return format
}

func parseFormat(code string) (format numberFormat) {
	for _, match := range formatCurrency.FindAllStringSubmatch(code, -1) {
		unit := " " + strings.ReplaceAll(match[1]+match[2], "￥", "¥")
		if unit != " " && cell.ClassOf("1"+unit) == cell.Number {
			format.currency = unit
			break
		}
	}
	code, _, _ = strings.Cut(formatLiterals.ReplaceAllString(strings.ToLower(code), ""), ";")
	format.time = strings.ContainsAny(code, "hs") || strings.Contains(code, "[m")
	format.elapsed = strings.Contains(code, "[")
	format.date = strings.ContainsAny(code, "yd") || !format.time && strings.Contains(code, "m")
	if decimals := formatDecimals.FindStringSubmatch(code); decimals != nil && !strings.ContainsAny(code, "%e") {
		format.scale = min(len(decimals[1]), excelDigits)
	}
	if strings.Trim(code, "0") == "" {
		format.width = len(code)
	}
	return format
}
