package typed_test

import (
	"fmt"
	"testing"
	"unicode"

	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func decode(t *testing.T, text string) (q catalog.Query) {
	t.Helper()
	expect.OK(t, yaml.UnmarshalWithOptions([]byte(text), &q, yaml.Strict()))
	return q
}

// answer compiles a query that is written in YAML, and runs it as a caller.
func answer(t *testing.T, w *enginetest.Workspace, caller engine.Caller, text string) string {
	t.Helper()
	result, err := w.Metrics.Run(t.Context(), caller, meaning.Of(w.View(caller)), decode(t, text), query.MaxRows)
	return expect.Answer(t, result, err)
}

func TestCases(t *testing.T) {
	t.Parallel()
	w := enginetest.Shop(t)
	expect.Cases(t, "testdata/*.txt", func(t *testing.T, c expect.Case) string { return answer(t, w, w.Admin, c.Input) })
}

func TestRowsWithoutADateHaveNoEarlierPeriod(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("sales.csv", "day,amount\n2025-01-05,10\n2025-02-05,15\n,7\n")
	expect.Equal(t, answer(t, w, w.Admin, `
table: sales
dimensions: [{name: month, field: day, grain: month}]
measures:
  - {name: a, aggregate: sum, field: amount}
  - {name: n, aggregate: count}
  - {show: growth, of: a}
  - {show: change, of: n}
having: [{field: a, op: "!=", value: 10}]
order: [{field: a}]`), "NULL|7|1|NULL|NULL; 2025-02-01|15|1|0.5|0")
}

func TestEveryOperatorHasACaseThatFindsRows(t *testing.T) {
	tried := map[catalog.Op]bool{}
	for _, c := range expect.ReadCases(t, "testdata/operators.txt") {
		if operator, _, _ := decode(t, c.Input).Filters[0].Test(); unicode.IsDigit(rune(c.Want[0])) {
			tried[operator.Op] = true
		}
	}
	for _, operator := range catalog.Operators {
		if !tried[operator.Op] {
			t.Errorf("no case has %s", operator.Op)
		}
	}
}

func TestWhichFiltersKeepWholeMonths(t *testing.T) {
	for _, c := range []struct {
		op     catalog.Op
		values []catalog.Scalar
		want   bool
	}{
		{catalog.OpEqual, []catalog.Scalar{"2025-Q1"}, true},
		{catalog.OpEqual, []catalog.Scalar{"2025-03-01"}, false},
		{catalog.OpAtLeast, []catalog.Scalar{"2025-03-01"}, true},
		{catalog.OpGreater, []catalog.Scalar{"2025-03-01"}, false},
		{catalog.OpAtMost, []catalog.Scalar{"2025-02-28"}, true},
		{catalog.OpAtMost, []catalog.Scalar{"2024-02-28"}, false},
		{catalog.OpBetween, []catalog.Scalar{"2025-01-01", "2025-02-28"}, true},
		{catalog.OpContains, []catalog.Scalar{"2025"}, false},
	} {
		t.Run(fmt.Sprint(c.op, c.values), func(t *testing.T) {
			expect.Equal(t, typed.CutsBetween(catalog.Filter{Op: c.op, Values: c.values}, "month", enginetest.Start),
				c.want)
		})
	}
}

func TestComposedSQLMayNotReadTheClock(t *testing.T) {
	resolve := func(text string) error {
		return expect.Failure(typed.ResolveFixed(expect.Must(sql.Parse(text)), &access.View{}))
	}
	expect.OK(t, resolve("SELECT DATE '2026-03-01'"))
	expect.Refused(t, engine.CodeInvalidArgument, resolve("SELECT NOW()"))
}
