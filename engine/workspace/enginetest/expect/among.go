package expect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine"
)

// Among reports whether some of a result's columns are the wanted rows: in any order, repeats aside,
// and with numbers within 1e-4.
func Among(got engine.Rows, want [][]any) bool {
	if len(got) == 0 || len(want) == 0 {
		return false
	}
	var try func(columns []int) bool
	try = func(columns []int) bool {
		isSame := func(wanted []any, row engine.Row) bool {
			for i, column := range columns {
				if !sameCell(row[column], wanted[i]) {
					return false
				}
			}
			return true
		}
		isLacking := slices.ContainsFunc(want, func(wanted []any) bool {
			return !slices.ContainsFunc(got, func(row engine.Row) bool { return isSame(wanted, row) })
		})
		isUnwanted := slices.ContainsFunc(got, func(row engine.Row) bool {
			return !slices.ContainsFunc(want, func(wanted []any) bool { return isSame(wanted, row) })
		})
		if isLacking || isUnwanted || len(columns) == len(want[0]) {
			return !isLacking && !isUnwanted
		}
		for next := range got[0] {
			if try(append(slices.Clone(columns), next)) {
				return true
			}
		}
		return false
	}
	return try(nil)
}

func sameCell(got, want any) bool {
	a, b := strings.TrimSpace(fmt.Sprint(got)), strings.TrimSpace(fmt.Sprint(want))
	x, firstErr := strconv.ParseFloat(a, 64)
	y, secondErr := strconv.ParseFloat(b, 64)
	return a == b || firstErr == nil && secondErr == nil && math.Abs(x-y) <= 1e-4
}
