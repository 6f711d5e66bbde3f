package keyword_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAFormulaCanUseAnother(t *testing.T) {
	t.Parallel()
	w := shop(t)
	v := vocabulary(w, w.Admin, "en-US")
	expect.OK(t, v.Define(keyword.Formula{Name: "gross", Expression: "sales * 3"}))
	expect.OK(t, v.Define(keyword.Formula{Name: "unit price", Expression: "SUM(gross) / SUM(units)"}))
	expect.Equal(t, rows(t, w, v, "unit price"), w.Rows(w.Admin, "SELECT SUM(sales * 3) / SUM(units) FROM t"))
	expect.Equal(t, rows(t, w, v, "max gross"), w.Rows(w.Admin, "SELECT MAX(sales * 3) FROM t"))
}

func TestFormulas(t *testing.T) {
	t.Parallel()
	w := shop(t)
	expect.Cases(t, "testdata/formulas.txt", func(t *testing.T, c expect.Case) string {
		name, expression, _ := strings.Cut(c.Input, " := ")
		v := vocabulary(w, w.Admin, "en-US")
		if err := v.Define(keyword.Formula{Name: name, Expression: expression}); err != nil {
			return expect.Refusal(t, err)
		}
		return rows(t, w, v, name)
	})
}
