package extract

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/index/extract/plain"
)

// writeGraphic writes the table, diagram or chart in a frame of a DOCX or PPTX file.
func (b *builder) writeGraphic(a *archive, own links, frame *element) {
	for _, e := range frame.elements() {
		switch e.name {
		case "tbl":
			b.table(drawnGrid(e), false)
		case "relIds":
			var lines []string
			for _, point := range a.required(own.byID[e.attr("dm")]).all("pt") {
				if text := plain.OneLine(drawnText(point)); text != "" {
					lines = append(lines, text)
				}
			}
			b.paragraph(strings.Join(lines, "\n"))
		case "chart":
			chart := a.part(own.byID[e.attr("id")])
			for _, title := range chart.all("title") {
				b.paragraph(drawnText(title))
			}
			b.table(chartGrid(chart), false)
		}
	}
}

// drawnText is the text of a shape, with a line for each paragraph.
func drawnText(shape *element) string {
	var lines []string
	var count counter
	for _, paragraph := range shape.all("p") {
		var line plain.Line
		for _, e := range paragraph.all("r", "fld", "br", "oMath") {
			switch e.name {
			case "br":
				line.Add("\n", plain.Normal)
			case "oMath":
				line.Add(officeFormula(e), plain.Apart)
			default:
				line.Add(drawnCharacters(e), drawnStyle(e.at("rPr")))
			}
		}
		if text := line.String(); !isBlank(text) {
			lines = append(lines, labelled(drawnNumber(paragraph.at("pPr"), &count), text))
		}
	}
	return strings.Join(lines, "\n")
}

// drawnCharacters is a run's text. The run's font for symbols draws only the private characters.
func drawnCharacters(run *element) string {
	font := run.at("rPr", "latin").attr("typeface")
	var out strings.Builder
	for _, r := range run.at("t").content() {
		if isSymbolCode(r) {
			out.WriteString(fromSymbolFont(cmp.Or(run.at("rPr", "sym").attr("typeface"), font), r))
		} else {
			out.WriteRune(r)
		}
	}
	return withSymbols(out.String(), font)
}

func drawnStyle(settings *element) plain.Style {
	shift := numberOr(strings.TrimSuffix(settings.attr("baseline"), "%"), 0)
	switch {
	case cmp.Or(settings.attr("strike"), "noStrike") != "noStrike":
		return plain.Struck
	case shift > 0:
		return plain.Raised
	case shift < 0:
		return plain.Lowered
	}
	return plain.Normal
}

// drawnNumber counts a paragraph of a shape. A scheme is named as in romanUcPeriod or arabicParenR.
func drawnNumber(settings *element, count *counter) string {
	level, automatic := levelWithin(numberOr(settings.attr("lvl"), 0)), settings.at("buAutoNum")
	if automatic == nil {
		clear(count.begun[level:])
		return ""
	}
	count.step(level, numberOr(automatic.attr("startAt"), 1))
	scheme, format := automatic.attr("type"), ""
	for prefix, first := range map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"} {
		if strings.HasPrefix(scheme, prefix) {
			format = first
		}
	}
	number := numeral(count.numbers[level], format)
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + number + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return number + ")"
	}
	return number + "."
}

func drawnGrid(table *element) (grid plain.Grid) {
	for _, row := range table.all("tr") {
		var cells []plain.Cell
		for _, cell := range row.all("tc") {
			switch {
			case isTrue(cell.attr("hMerge")):
				cells = append(cells, plain.Cell{Join: plain.WithLeft})
			case isTrue(cell.attr("vMerge")):
				cells = append(cells, plain.Cell{Join: plain.WithAbove})
			default:
				cells = append(cells, plain.Cell{Text: plain.OneLine(drawnText(cell))})
			}
		}
		grid = append(grid, cells)
	}
	return grid
}

func isTrue(value string) bool { return value == "1" || value == "true" }

// chartGrid gives a row for each category of a chart, and a column for each series.
func chartGrid(chart *element) plain.Grid {
	all := chart.all("ser")
	grid := plain.Grid{make([]plain.Cell, len(all)+1)}
	// Series may differ in their categories, and a category may repeat.
	type place struct{ index, category string }
	rowOf := map[place]int{}
	for s, series := range all {
		grid[0][s+1].Text = plain.OneLine(series.at("tx").first("v").content())
		categories, values := cmp.Or(series.at("cat"), series.at("xVal")), cmp.Or(series.at("val"), series.at("yVal"))
		names := byAttr(cmp.Or(categories.first("lvl"), categories).all("pt"), "idx")
		nameFormat, valueFormat := categories.first("formatCode").content(), values.first("formatCode").content()
		for _, point := range values.all("pt") {
			at := place{point.attr("idx"), chartValue(names[point.attr("idx")], nameFormat)}
			if rowOf[at] == 0 {
				rowOf[at], grid = len(grid), append(grid, make([]plain.Cell, len(all)+1))
				grid[rowOf[at]][0].Text = at.category
			}
			grid[rowOf[at]][s+1].Text = chartValue(point, valueFormat)
		}
	}
	if len(grid) == 1 {
		return nil
	}
	return grid
}

// chartValue writes a point as a spreadsheet would: to 15 digits, and as a date or a percentage if its format says so.
func chartValue(point *element, format string) string {
	text := plain.OneLine(point.at("v").content())
	number, err := strconv.ParseFloat(text, 64)
	suffix := ""
	switch {
	case err != nil || format == "":
		return text
	case strings.Contains(format, "yy"):
		return time.Date(1899, time.December, 30+int(math.Floor(number)), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case strings.HasSuffix(format, "%") && !strings.HasSuffix(format, `\%`):
		number, suffix = number*100, "%"
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64) // it was just written as a number
	return strconv.FormatFloat(number, 'f', -1, 64) + suffix
}
