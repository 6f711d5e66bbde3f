package query_test

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func export(w *enginetest.Workspace, caller engine.Caller, format query.Format, sql string) (string, query.Exported) {
	var out strings.Builder
	written := expect.Must(w.Query.Export(w.T.Context(), caller, query.Request{SQL: sql}, format, &out))
	return out.String(), written
}

func TestAnExportHasEveryRowThatTheCallerSees(t *testing.T) {
	t.Parallel()
	w := numbers(t, 300)
	ana := w.AddUser("ana", store.RoleReader, access.Permission{Table: "t", Rows: "n <= 201"})
	text, written := export(w, ana, query.CSV, "SELECT n FROM t")
	expect.Equal(t, []any{strings.Count(text, "\n"), written.Rows}, []any{1 + 201, int64(201)})
}

func TestExportedTextCannotRunAsAFormula(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	text, _ := export(w, w.Admin, query.CSV, `SELECT '=1+1' AS "@f", -1 AS n, '-1' AS s, NULL AS e`)
	expect.Equal(t, text, "'@f,n,s,e\n'=1+1,-1,'-1,\n")
}

func TestAParquetExportKeepsValuesAndTellsNamesApart(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	const values = `SELECT 12345678901234567.89 AS x, 'a"b' AS x, CAST(NULL AS DATE) AS d, CAST(7 AS LARGEINT) AS n`
	file, _ := export(w, w.Admin, query.Parquet, values)
	w.Import("copy.parquet", file)
	expect.Equal(t, w.Rows(w.Admin, "SELECT x, x_2, d, n FROM copy"), `12345678901234567.89|a"b|NULL|7`)
}

func TestAnExportHasTheWarningsOfItsQuery(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "shop,amount\na,5\nb,about 7\n")
	_, summed := export(w, w.Admin, query.CSV, "SELECT SUM(amount) FROM t")
	expect.Equal(t, codes(summed.Warnings), "TEXT_NOT_NUMERIC")
	_, empty := export(w, w.Admin, query.Parquet, "SELECT shop FROM t WHERE shop = 'c'")
	expect.Equal(t, codes(empty.Warnings), "FILTER_VALUE_NOT_FOUND")
}
