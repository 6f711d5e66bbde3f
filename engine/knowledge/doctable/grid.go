package doctable

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/index/extract/plain"
	"github.com/otflash/flash/store/phrase"
)

var (
	// figure is a number as tables print it: a sign, a currency, digits that may be grouped by commas, a unit.
	figure = regexp.MustCompile(`^([-+−]?)(\p{Sc}?) ?` +
		`((?:0|[1-9]\d{0,29}|[1-9]\d{0,2}(?:,\d{3}){1,9})(?:\.\d{1,18})?)` +
		` ?(%|\p{Sc}|[\pL]{1,8})?$`)
	// summaryLabel starts a row that repeats the rows above it.
	summaryLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt|totale` +
		`|合\s*计|总\s*计|小\s*计|合計|總計|小計|总额|汇总)\s*([:：]|[(（].*[)）])?$`)
	// summaryWord may label such a row, as in "East total", or be part of a name.
	summaryWord = regexp.MustCompile(`(?i)\b(sub)?totals?\b|[合总總小][计計]`)
	emptyCells  = []string{"", "-", "–", "—"}
	// noteMarks end a cell that has footnotes. A digit that is merely raised may be a power, and is no such mark.
	noteMarks = regexp.MustCompile(`( ?\[\^[^\]]+\])+$`)
)

const (
	dateType = "DATE"
	// maxDigits leaves a sum and an average room within SQL's 38.
	maxDigits = 30
)

// A value is a cell. It is null if its text is empty, and has a number in a numeric column.
type value struct {
	text   string
	number *apd.Decimal
}

func (v value) isNull() bool { return v.text == "" }

// A Column is a column of a table in a document.
type Column struct {
	Name        string `json:"name"`
	SQLDataType string `json:"sqlDataType"`
	// Unit is the currency sign or unit that every cell carries.
	Unit string `json:"unit,omitempty"`

	numeric bool
	scale   int32
	// obstacle says which cell keeps the column from being numeric.
	obstacle phrase.Phrase
}

func (c Column) isOrdered() bool { return c.numeric || c.SQLDataType == dateType }

func (c Column) refuse(op string) error {
	return message.Error(CodeInvalid, "doctable/needs_numbers", op, c.Name, c.obstacle)
}

func decimalColumn(name string, scale int32) Column {
	return Column{Name: name, SQLDataType: fmt.Sprintf("DECIMAL(38,%d)", scale), numeric: true, scale: scale}
}

// A grid is a document's table with typed columns. warnings tell how it was read.
type grid struct {
	columns  []Column
	rows     [][]value
	warnings []engine.Warning
}

func newGrid(table extract.Table) grid {
	var g grid
	if table.FromLayout {
		g.warn("TABLE_READ_FROM_LAYOUT", "doctable/read_from_layout")
	}
	for _, cells := range table.Rows[1:] {
		row := engine.Map(cells, func(cell string) value {
			if slices.Contains(emptyCells, cell) {
				return value{}
			}
			return value{text: cell}
		})
		switch first := slices.IndexFunc(row, func(v value) bool { return !v.isNull() }); {
		case first < 0 || slices.Equal(cells, table.Rows[0]): // blank, or the header again on a new page
		case summaryLabel.MatchString(noteMarks.ReplaceAllString(cells[first], "")):
			g.warn("SUMMARY_ROW_EXCLUDED", "doctable/summary_row_left_out", strings.Join(cells, " | "))
		default:
			g.rows = append(g.rows, row)
			if slices.ContainsFunc(cells, summaryWord.MatchString) {
				g.warn("POSSIBLE_SUMMARY_ROW", "doctable/possible_summary_row", strings.Join(cells, " | "))
			}
		}
	}
	taken := map[string]bool{}
	for i, name := range table.Rows[0] {
		name = engine.UniqueName(cmp.Or(name, fmt.Sprintf("column_%d", i+1)), taken)
		g.columns = append(g.columns, g.typeColumn(i, name))
	}
	g.warnOfUnlabelledSums()
	namesFigures := func(c Column) bool { return c.numeric && plain.IsAmount(c.Name) }
	if slices.ContainsFunc(g.columns, namesFigures) {
		g.warn("FIRST_ROW_IS_HEADER", "doctable/first_row_is_header", strings.Join(table.Rows[0], " | "))
	}
	return g
}

func (g *grid) warn(code engine.Code, id phrase.ID, args ...any) {
	const maxOfOneKind = 10
	ofKind := 0
	for _, warning := range g.warnings {
		if warning.Code == code {
			ofKind++
		}
	}
	if ofKind < maxOfOneKind {
		g.warnings = append(g.warnings, message.Warning(code, id, args...))
	}
}

// parseFigure reads 12% as 0.12, and returns nil for what is no number.
func parseFigure(text string) (number *apd.Decimal, unit string) {
	parts := figure.FindStringSubmatch(noteMarks.ReplaceAllString(text, ""))
	if parts == nil {
		return nil, ""
	}
	number, _, _ = apd.NewFromString(strings.ReplaceAll(parts[3], ",", "")) // the pattern admits only decimals
	number.Negative = parts[1] != "" && parts[1] != "+" && !number.IsZero()
	if parts[4] == "%" {
		number.Exponent -= 2
	}
	return number, parts[2] + parts[4]
}

// typeColumn makes a column numeric if every cell is a number in one unit, and a date if every cell is an ISO date.
func (g *grid) typeColumn(i int, name string) Column {
	var cells []*value
	for _, row := range g.rows {
		if !row[i].isNull() {
			cells = append(cells, &row[i])
		}
	}
	numbers, unit, obstacle := parseFigures(cells)
	if !obstacle.IsZero() {
		column := Column{Name: name, SQLDataType: "VARCHAR", obstacle: obstacle}
		if len(cells) > 0 && !slices.ContainsFunc(cells, func(v *value) bool { return !isDate(v.text) }) {
			column.SQLDataType = dateType
		}
		return column
	}
	scale := int32(0)
	commas := false
	points := false
	for n, number := range numbers {
		scale = max(scale, -number.Exponent)
		commas = commas || strings.Contains(cells[n].text, ",")
		points = points || strings.Contains(cells[n].text, ".")
	}
	for n, number := range numbers {
		if atScale(number, scale).NumDigits() > maxDigits {
			return Column{Name: name, SQLDataType: "VARCHAR", obstacle: phrase.Of("doctable/too_long", cells[n].text)}
		}
	}
	for n, number := range numbers {
		if noteMarks.MatchString(cells[n].text) {
			g.warn("FIGURE_HAS_NOTE", "doctable/figure_has_note", cells[n].text, name)
		}
		*cells[n] = value{text: atScale(number, scale).Text('f'), number: number}
	}
	if commas && !points {
		g.warn("NUMBER_FORMAT_ASSUMED", "doctable/thousands_assumed", name)
	}
	column := decimalColumn(name, scale)
	if unit != "%" {
		column.Unit = unit
	}
	return column
}

// parseFigures reads cells as numbers in one unit, or says why they are not.
func parseFigures(cells []*value) (numbers []*apd.Decimal, unit string, obstacle phrase.Phrase) {
	if len(cells) == 0 {
		return nil, "", phrase.Of("doctable/column_empty")
	}
	_, unit = parseFigure(cells[0].text)
	for _, cell := range cells {
		number, own := parseFigure(cell.text)
		if number == nil || own != unit {
			return nil, "", phrase.Of("doctable/not_a_figure", cell.text)
		}
		numbers = append(numbers, number)
	}
	return numbers, unit, phrase.Phrase{}
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// exact has room for the sum of any table's figures.
var exact = apd.BaseContext.WithPrecision(100)

func atScale(d *apd.Decimal, scale int32) *apd.Decimal {
	scaled := new(apd.Decimal)
	_, _ = exact.Quantize(scaled, d, -scale) // figures are far shorter than the precision
	scaled.Negative = scaled.Negative && !scaled.IsZero()
	return scaled
}

func columnNamed(columns []Column, name string) (Column, error) {
	names := engine.Map(columns, func(c Column) string { return c.Name })
	if i := engine.IndexFold(names, name); i >= 0 {
		return columns[i], nil
	}
	return Column{}, message.Error(CodeInvalid, "doctable/no_column", name, message.Suggest(name, names))
}
