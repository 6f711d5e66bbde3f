package expect

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
)

// A PublicCase is a query of the public evaluation data, with the rows that another engine gave for it.
type PublicCase struct {
	Name    string
	DB      string
	SQL     string
	Rows    []engine.Row
	Ordered bool
}

// PublicCases returns the Spider and TPC-H cases and the files of their tables, or calls Missing.
func PublicCases(t testing.TB) (cases []PublicCase, tables []string) {
	t.Helper()
	dir := SharedData(t, "sql")
	for line := range strings.Lines(string(Must(os.ReadFile(filepath.Join(dir, "cases.jsonl"))))) {
		c := Decode[PublicCase](t, line)
		c.Name = fmt.Sprintf("%s line %d", c.DB, len(cases)+1)
		cases = append(cases, c)
	}
	return cases, Must(filepath.Glob(filepath.Join(dir, "*", "*.csv")))
}

// Check reports a result whose rows are not the case's. Of a truncated one, some may be missing.
func (c PublicCase) Check(t testing.TB, result engine.TableResult) {
	t.Helper()
	left := slices.Clone(c.Rows)
	for _, row := range result.Rows {
		i := slices.IndexFunc(left, func(want engine.Row) bool { return slices.EqualFunc(row, want, closeEnough) })
		if i < 0 || c.Ordered && i > 0 {
			t.Errorf("%s\nunexpected row %v; %d are left", c.SQL, row, len(left))
			return
		}
		left = slices.Delete(left, i, i+1)
	}
	if len(left) > 0 && !result.Truncated {
		t.Errorf("%s\n%d rows are missing", c.SQL, len(left))
	}
}

// closeEnough allows for the other engine's floating point, and for a mean that Doris cuts at four places.
func closeEnough(got, want any) bool {
	if number, isNumber := want.(float64); isNumber {
		value, err := strconv.ParseFloat(fmt.Sprint(got), 64)
		return err == nil && math.Abs(value-number) <= 1e-4+1e-12*math.Abs(number)
	}
	return got == want
}
