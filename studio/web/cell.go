package web

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
)

// This file writes cells as people read them. mcp/app/figures.js does the same for what scripts draw.

var (
	plainNumber = regexp.MustCompile(`^(-?)(\d+)(\.\d+)?$`)
	// labelName matches a column whose whole numbers name something, and so take no separators.
	labelName = regexp.MustCompile(`(?i)(^|[_ .])(id|no|nr|key|code|year|zip|phone|sku)s?$|[年号码]$`)
)

// keptDigits is how many decimals a figure keeps, not counting the zeros that lead a small one.
const keptDigits = 4

// formatDigits takes its place for a figure that has a format.
var formatDigits = map[string]int{"integer": 0, typed.Percent: 1, "currency": 2}

// grouped puts commas into a number's text, which keeps every digit.
func grouped(value any) string {
	parts := plainNumber.FindStringSubmatch(text(value))
	if parts == nil {
		return text(value)
	}
	whole := parts[2]
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return parts[1] + whole + parts[3]
}

// rounded writes a figure in its style, less the unit that follows it.
func rounded(value any, style engine.Style) (shown string, isRounded bool) {
	parts := plainNumber.FindStringSubmatch(text(value))
	if parts == nil {
		return text(value), false
	}
	number, _ := new(big.Rat).SetString(parts[0]) // it is a plain number
	fraction := strings.TrimPrefix(parts[3], ".")
	if style.Format == typed.Percent {
		number.Mul(number, big.NewRat(100, 1))
		fraction = fraction[min(len(fraction), 2):]
	}
	most, hasFormat := formatDigits[style.Format]
	if !hasFormat {
		most = keptDigits
	}
	if isSmall := number.Num().CmpAbs(number.Denom()) < 0; isSmall && style.Format != "integer" {
		most += max(strings.IndexAny(fraction, "123456789"), 0)
	}
	decimals := min(len(fraction), most)
	if style.Format == "currency" {
		decimals = max(decimals, formatDigits["currency"])
	}
	shown = grouped(number.FloatString(decimals))
	if typed.IsPercentage(style) {
		shown += "%"
	}
	return shown, len(strings.TrimRight(fraction, "0")) > most
}

// headline is rounded, and says so where that has dropped digits.
func headline(value any, style engine.Style) string {
	shown, isRounded := rounded(value, style)
	if isRounded {
		return "≈\u00a0" + shown
	}
	return shown
}

// unitAfter is the unit, unless that is the percent sign which the figure already has.
func unitAfter(style engine.Style) string {
	if style.Unit == "%" {
		return ""
	}
	return style.Unit
}

// Headline writes a cell that stands alone.
func (v *visit) Headline(column engine.ColumnContract, row engine.Row, at int) string {
	if !numericType.MatchString(column.SQLDataType) || namesSomething(column, row[at]) {
		return v.cell(column, row[at], true)
	}
	return headline(row[at], column.Style)
}

func namesSomething(column engine.ColumnContract, value any) bool {
	return labelName.MatchString(column.Name) && !strings.Contains(text(value), ".")
}

// cell writes a table's cell. Only a measure is rounded, and only its whole numbers are grouped: others may be ids.
func (v *visit) cell(column engine.ColumnContract, value any, isMeasure bool) string {
	exact := text(value)
	switch {
	case column.Grain != "":
		for _, layout := range []string{time.DateOnly, time.DateTime} {
			if start, err := time.Parse(layout, exact); err == nil {
				return v.period(start, column.Grain)
			}
		}
	case !numericType.MatchString(column.SQLDataType) || namesSomething(column, value):
	case isMeasure:
		shown, _ := rounded(value, column.Style)
		return shown
	case strings.Contains(exact, "."):
		return grouped(exact)
	}
	return exact
}

// period names the one of a grain that starts at a time.
func (v *visit) period(start time.Time, grain string) string {
	written := start.Format(v.Say("period", grain))
	if grain == "quarter" {
		return fmt.Sprintf(v.Say("period", "quarter_of"), written, (start.Month()+2)/3)
	}
	return written
}

// A grid is a result as a table shows it.
type grid struct {
	Columns []gridColumn
	Rows    [][]gridCell
	// IsCut says that the answer has more rows, and Of how many, if that is known.
	IsCut bool
	Of    any
	// IsReworded is set if some cell's text is not its exact value.
	IsReworded bool
}

// A gridColumn sorts in the browser, unless it has a SortLink. Then Sorted may be ascending or descending.
type gridColumn struct {
	Name, Type, Unit string
	IsNumber         bool
	SortLink, Sorted string
}

type gridCell struct {
	Text, Exact      string
	IsNumber, IsNull bool
}

// Grid writes out a result whose columns after the dimensions are measures.
func (v *visit) Grid(result engine.TableResult, dimensions int) grid {
	g := grid{IsCut: result.Truncated}
	g.Columns = engine.Map(result.Columns, func(c engine.ColumnContract) gridColumn {
		isNumber := numericType.MatchString(c.SQLDataType)
		return gridColumn{Name: c.Name, Type: c.SQLDataType, Unit: unitAfter(c.Style), IsNumber: isNumber}
	})
	for _, row := range result.Rows {
		cells := make([]gridCell, len(row))
		for i, value := range row {
			shown := v.cell(result.Columns[i], value, i >= dimensions)
			cells[i] = gridCell{Text: shown, Exact: text(value), IsNumber: g.Columns[i].IsNumber, IsNull: value == nil}
			g.IsReworded = g.IsReworded || shown != cells[i].Exact
		}
		g.Rows = append(g.Rows, cells)
	}
	return g
}
