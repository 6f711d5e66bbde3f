package sql

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// answer runs a query that may fail, so that one case does not hide the others.
func answer(t *testing.T, agent *flashtest.Agent, sql string) (result engine.TableResult, ok bool) {
	t.Helper()
	args := flashtest.SQL(sql)
	args["maxRows"] = 200
	text, failed := agent.Try("dfc_table", args)
	if failed {
		t.Errorf("%s\n%s", sql, text)
		return result, false
	}
	return expect.Decode[engine.TableResult](t, text), true
}

func closeEnough(got, want any) bool {
	if number, isNumber := want.(float64); isNumber {
		value, err := strconv.ParseFloat(fmt.Sprint(got), 64)
		return err == nil && math.Abs(value-number) <= 1e-4+1e-12*math.Abs(number)
	}
	return got == want
}

func TestSpiderAndTPCH(t *testing.T) {
	t.Parallel()
	data, w := expect.SharedData(t, "sql"), flashtest.New(t)
	tables, _ := filepath.Glob(data + "/*/*.csv")
	w.Run(append([]string{"import"}, tables...)...)
	agent := w.Stdio(flashtest.Modern)
	for line := range strings.Lines(w.ReadFile(data + "/cases.jsonl")) {
		c := expect.Decode[struct {
			SQL     string
			Rows    []engine.Row
			Ordered bool
		}](t, line)
		result, ok := answer(t, agent, c.SQL)
		left := c.Rows
		for _, row := range result.Rows {
			i := slices.IndexFunc(left, func(want engine.Row) bool { return slices.EqualFunc(row, want, closeEnough) })
			if i < 0 || c.Ordered && i > 0 {
				t.Errorf("%s\nunexpected row %v; %d are left", c.SQL, row, len(left))
				break
			}
			left = slices.Delete(left, i, i+1)
		}
		if ok && len(left) > 0 && !result.Truncated {
			t.Errorf("%s\n%d rows are missing", c.SQL, len(left))
		}
		// These sums of TPC-H are over its lines, which no join repeats.
		if strings.Contains(c.SQL, "sum(l_extendedprice") && slices.ContainsFunc(result.Columns, func(c engine.ColumnContract) bool { return !c.SemanticsVerified }) {
			t.Errorf("%s\nis unverified: %v", c.SQL, result.Warnings)
		}
	}
}

func TestValuesFromDorisDocs(t *testing.T) {
	t.Parallel()
	path, w := expect.SharedData(t, "doris-functions.jsonl"), flashtest.New(t)
	w.Run("init")
	agent := w.Stdio(flashtest.Modern)
	for line := range strings.Lines(w.ReadFile(path)) {
		c := expect.Decode[struct{ SQL, Expect string }](t, line)
		if result, ok := answer(t, agent, c.SQL); ok {
			if got := expect.Grid(result); cmp.Or(map[string]string{"true": "1", "false": "0"}[got], got) != c.Expect {
				t.Errorf("%s = %q, want %q", c.SQL, got, c.Expect)
			}
		}
	}
}
