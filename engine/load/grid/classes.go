package grid

import (
	"slices"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
)

// classesOf finds the class of each column. It passes over rows of a single cell, which may be notes.
func classesOf(rows []Row) []cell.Class {
	wide := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.filled() < 2 })
	if len(wide) > 0 {
		rows = wide
	}
	width := 0
	for i := range rows {
		width = max(width, min(rows[i].reach(), MaxColumns))
	}
	classes := make([]cell.Class, width)
	for column := range classes {
		classes[column] = classOfColumn(rows, column)
	}
	return classes
}

// classOfColumn is the class that two thirds of a column's values have, or else Text. The texts at its top do not count
// against a class, since they may be more of the header.
func classOfColumn(rows []Row, column int) cell.Class {
	var counts [cell.Text + 1]int
	textsAtTop, values := 0, 0
	for i := range rows {
		switch class := cell.ClassOf(rows[i].at(column)); {
		case class == cell.Text && values == 0 && i < maxHeaderRows:
			textsAtTop++
		case class > cell.Missing:
			counts[class]++
			values++
		}
	}
	if textsAtTop+values == 0 {
		return cell.Blank
	}
	for class := cell.Number; class < cell.Text; class++ {
		if values > textsAtTop && counts[class]*3 >= values*2 {
			return class
		}
	}
	return cell.Text
}

func (t *Table) classAt(column int) cell.Class {
	if column >= len(t.classes) {
		return cell.Blank
	}
	return t.classes[column]
}

func (t *Table) isTyped(column int) bool {
	return cell.Number <= t.classAt(column) && t.classAt(column) < cell.Text
}

// compare looks at a row's cells in the columns of numbers, dates and booleans. values counts those that are of their
// column's class, and labels the others. If the rows below are given, numbers that name their columns are labels too.
func (t *Table) compare(row *Row, below []Row) (labels, values int) {
	var numbers []int
	for column := range row.Cells {
		switch class := cell.ClassOf(row.at(column)); {
		case !t.isTyped(column) || class <= cell.Missing:
		case class != t.classAt(column):
			labels++
		default:
			values++
			if class == cell.Number {
				numbers = append(numbers, column)
			}
		}
	}
	if len(below) > 0 && len(numbers) == values && areHeadings(row, &below[0], numbers) {
		return labels + values, 0
	}
	return labels, values
}

// areHeadings reports whether numbers name their columns: years above what are not, or 1, 2, 3….
func areHeadings(row, below *Row, columns []int) bool {
	own := integersAt(row, columns)
	next := integersAt(below, columns)
	if len(own) == 0 {
		return false
	}
	numbersColumns := own[0] <= 1 && len(own) > 3
	onlyItCounts := isCounting(own) && !isCounting(next)
	return areYears(own) && !areYears(next) || onlyItCounts && (numbersColumns || areYears(own))
}

// integersAt reads some cells of a row as whole numbers, with -1 for one that is none.
func integersAt(row *Row, columns []int) []int {
	return engine.Map(columns, func(column int) int {
		n, err := strconv.Atoi(cell.Plain(row.at(column)))
		if err != nil {
			return -1
		}
		return n
	})
}

func areYears(values []int) bool {
	return !slices.ContainsFunc(values, func(n int) bool { return n < 1900 || n > 2100 })
}

// isCounting reports whether each value is one more than the last, and there are too many for that to be chance.
func isCounting(values []int) bool {
	for i := range values {
		if values[i] != values[0]+i || values[0] < 0 {
			return false
		}
	}
	return len(values) > 2 || len(values) == 2 && areYears(values)
}
