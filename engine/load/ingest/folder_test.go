package ingest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestAllSheetsAreATableEachOrOneTogether(t *testing.T) {
	w := enginetest.Open(t)
	year := sheets(t, "Jan", "k v; a 1", "Read me", "hello; there", "Feb", "k v; b 2")
	report := expect.Must(importFile(w, "y.xlsx", year, ingest.ImportRequest{AllSheets: true}))
	expect.Equal(t, len(report.Notes), 1)
	expect.Equal(t, w.Rows(w.Admin, "SELECT Jan.v, Feb.v FROM Jan, Feb"), "1|2")

	together := ingest.ImportRequest{AllSheets: true, Name: "t"}
	expect.Must(importFile(w, "y.xlsx", year, together))
	expect.Must(importFile(w, "y.xlsx", sheets(t, "Jan", "k v; a 1", "Feb", "k v; b 5", "Mar", "k v; c 3"), together))
	expect.Equal(t, w.Rows(w.Admin, "SELECT v FROM t"), "1; 5; 3")
	february := ingest.FileRequest{TableRequest: tableT, File: "y.xlsx", Sheet: "feb"}
	expect.Must(w.Ingest.RemoveFile(t.Context(), february, engine.Silent))
	expect.Equal(t, w.Rows(w.Admin, "SELECT v FROM t"), "1; 3")
}

func TestASheetIsNotAppendedTwice(t *testing.T) {
	w := enginetest.Open(t)
	book := sheets(t, "Jan", "k v; a 1")
	grow(w, file{name: "1.xlsx", content: book}, file{"1.xlsx", book, options{Sheet: "Jan"}})
	expect.Refused(t, engine.CodeNameTaken, expect.Failure(tryAppend(w, file{"2.xlsx", book, options{Sheet: "1"}})))
	// January is in February's workbook too, so its name is no guess.
	both := file{name: "3.xlsx", content: sheets(t, "Jan", "k v; a 1", "Feb", "k v; b 2")}
	expect.Refused(t, ambiguous, expect.Failure(tryAppend(w, both)))
	hasRows(w, "1")
}

func TestAFolderIsOneTableWithItsFoldersAsColumns(t *testing.T) {
	w := enginetest.Open(t)
	old := w.Write("lake/month=09/city=S%C3%A3o Paulo/part-0.csv", "v\n1\n")
	w.Write("lake/month=10/city=__HIVE_DEFAULT_PARTITION__/part-0.csv", "v\n1\n")
	w.Write("lake/_temporary/0/part-1.csv", "v\n99\n")
	w.Write("lake/README.md", "Sales")
	lake := ingest.ImportRequest{Name: "t", Paths: []string{filepath.Dir(w.Write("lake/_SUCCESS", ""))}}
	expect.Equal(t, expect.Must(w.TryImport(lake)).Tables[0].Version, 1)
	const query = "SELECT month, city, v FROM t"
	expect.Equal(t, w.Rows(w.Admin, query), "9|São Paulo|1; 10|NULL|1")

	// A partition that is written anew has files of other names.
	expect.OK(t, os.Remove(old))
	w.Write("lake/month=09/city=Lima/part-7.csv", "v\n2\n")
	report := expect.Must(w.TryImport(lake)).Tables[0]
	expect.Equal(t, []int64{int64(report.ReadFiles), report.Drops.Rows}, []int64{1, 1})
	grow(w, csvFile("more/month=11/city=Quito/part-0", "v\n3\n"))
	expect.Equal(t, w.Rows(w.Admin, query), "10|NULL|1; 9|Lima|2; 11|Quito|3")

	w.Write("lake/month=12/city=Lima/part-0.csv", "v\n4\nsoon\n5\n")
	expect.Refused(t, unreadable, expect.Failure(w.TryImport(lake)))
	hasRows(w, "1; 2; 3")
}

func TestATableWithALogIsRefusedByName(t *testing.T) {
	w := enginetest.Open(t)
	for format, log := range map[string]string{
		"Delta Lake": "_delta_log/00000000000000000000.json", "Iceberg": "metadata/v1.metadata.json",
	} {
		w.Write(format+"/"+log, "{}")
		data := filepath.Dir(w.Write(format+"/data/part.csv", "v\n1\n"))
		for _, folder := range []string{data, filepath.Dir(data)} {
			err := expect.Failure(w.TryImport(ingest.ImportRequest{Name: "t", Paths: []string{folder}}))
			expect.Contains(t, expect.Refused(t, unreadable, err).Message, "a table of "+format)
		}
	}
}
