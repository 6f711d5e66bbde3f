package query_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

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

func TestAWorkbookKeepsTextAsTextAndNumbersExact(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	file, _ := export(w, w.Admin, query.XLSX, `SELECT '=1+1' AS "=f", '007', '_x0041_', -1234567890123.45,
		12345678901234567.89, CAST(0.1 AS DOUBLE) + 0.2, CAST('2026-03-01' AS DATE), CAST('1899-01-01' AS DATE),
		CAST('2026-03-01 12:00:00.5' AS DATETIME(3)), TRUE, NULL`)
	book := expect.Must(excelize.OpenReader(strings.NewReader(file)))
	defer book.Close()
	sheet := book.GetSheetName(0)
	rows := expect.Must(book.GetRows(sheet, excelize.Options{RawCellValue: true}))
	var cells []string
	for i, value := range rows[1] {
		name := expect.Must(excelize.CoordinatesToCellName(i+1, 2))
		expect.Equal(t, expect.Must(book.GetCellFormula(sheet, name)), "")
		if expect.Must(book.GetCellType(sheet, name)) == excelize.CellTypeInlineString {
			value = "text " + value
		}
		cells = append(cells, value)
	}
	expect.Equal(t, rows[0][0], "=f")
	expect.Equal(t, cells, []string{
		"text =1+1", "text 007", "text _x0041_", "-1234567890123.45", "text 12345678901234567.89",
		"text 0.30000000000000004", "46082", "text 1899-01-01", "text 2026-03-01 12:00:00.500", "1",
	})

	long := query.Request{SQL: "SELECT REPEAT('a', 32768) AS note"}
	var out strings.Builder
	refusal := expect.Refused(t, engine.CodeInvalidArgument,
		expect.Failure(w.Query.Export(t.Context(), w.Admin, long, query.XLSX, &out)))
	expect.Contains(t, refusal.Message, `"note"`, "32767")
	expect.Equal(t, out.Len(), 0)
}
