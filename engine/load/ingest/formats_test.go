package ingest_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestJSON(t *testing.T) {
	const records = `{"region":"East","qty":1,"note":"x"},{"note":"y","Qty":"2","region":"West"},` +
		`{"region":"North","qty":4}`
	const arrays = `["East",1,"x"],["West",2,"y"],["North",4,null]`
	const columns = `{"region":{"0":"East","1":"West","2":"North"},"qty":{"0":1,"1":2,"2":4},` +
		`"note":{"0":"x","1":"y","2":null}}`
	im := newImporter(t, ".json")
	im.reads(t, []reading{
		{"a list", "\ufeff[" + records + "]", clean},
		{"lines", strings.ReplaceAll(records, "},", "}\r\n\r\n"), clean},
		{"a wrapped list", `{"count":3,"result":{"items":[` + records + `]}}`, clean},
		{"arrays below names", `[["region","qty","note"],` + arrays + `]`, clean},
		{"arrays beside names", `{"columns":["region","qty","note"],"index":[0,1,2],"data":[` + arrays + `]}`, clean},
		{"columns", columns, clean},
		{"records by key", `{"a":{"n":1},"b":{"n":2}}`, "key VARCHAR, n BIGINT: a|1; b|2"},
		{
			"one record with long numbers",
			`{"id":9007199254740993,"v":12345678901234567.89,"tags":[1, "a"],"ok":true}`,
			`id BIGINT, v DECIMAL(19,2), tags VARCHAR, ok BOOLEAN: 9007199254740993|12345678901234567.89|[1,"a"]|true`,
		},
		{"numbers beside text", `[{"v":1.234},{"v":"2,5"},{}]`, "v DECIMAL(18,3): 1.234; 2.500; NULL"},
	})
	im.refuses(t, []refusal{
		{"two lists", `{"a":[{"n":1}],"b":[{"n":2}]}`, ambiguous, []string{`"a", "b"`, "--sheet"}},
		{"cut short", `[{"n":1},{"n":`, unreadable, []string{"byte"}},
		{"no record among records", `[{"n":1},5]`, unreadable, []string{"record 2"}},
		{"an empty list", `[]`, unreadable, []string{"no records"}},
	})
}

func workbook(t *testing.T, fill func(*excelize.File, func(sheet, at string, values ...any))) string {
	file := excelize.NewFile()
	fill(file, func(sheet, at string, values ...any) {
		_, _ = file.NewSheet(sheet)
		expect.OK(t, file.SetSheetRow(sheet, at, &values))
	})
	content, err := file.WriteToBuffer()
	expect.OK(t, err)
	return content.String()
}

func TestWorkbooks(t *testing.T) {

	typed := func(epoch1904 bool) string {
		return workbook(t, func(file *excelize.File, row func(string, string, ...any)) {
			_ = file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &epoch1904})
			row("Sheet1", "A1", "Read me")
			row("Sheet1", "A2", "The data is on the next sheet.")
			row("Data", "B2", "Sales")
			row("Data", "B4", "region", "day", "at", "price", "zip", "ok", "code")
			day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
			at := time.Date(2024, 3, 1, 16, 12, 8, 0, time.UTC)
			row("Data", "B5", "East", day, at, 0.1+float64(len("xx"))/10, 501, true, "007")
			row("Data", "B6", nil, day, nil, 19.9, 12345, false)
			_ = file.MergeCell("Data", "B5", "B6")
			formats := map[string]string{"C": `[$-407]d. mmmm yyyy`, "E": `#,##0.00 "days"`, "F": "00000"}
			for column, code := range formats {
				style, _ := file.NewStyle(&excelize.Style{CustomNumFmt: &code})
				_ = file.SetCellStyle("Data", column+"5", column+"6", style)
			}
		})
	}
	const want = "region VARCHAR, day DATE, at DATETIME, price DECIMAL(18,2), zip VARCHAR, ok BOOLEAN, code VARCHAR: " +
		"East|2024-02-29|2024-03-01 16:12:08|0.30|00501|true|007; East|2024-02-29|NULL|19.90|12345|false|NULL"
	two := workbook(t, func(_ *excelize.File, row func(string, string, ...any)) {
		for i, sheet := range []string{"Sheet1", "Second"} {
			row(sheet, "A1", "k", "v")
			row(sheet, "A2", "a", i)
		}
	})
	uncalculated := workbook(t, func(file *excelize.File, row func(string, string, ...any)) {
		row("Sheet1", "A1", "k", "v")
		row("Sheet1", "A2", "a")
		_ = file.SetCellFormula("Sheet1", "B2", "1+1")
	})
	priced := func(codes ...string) string {
		return workbook(t, func(file *excelize.File, row func(string, string, ...any)) {
			row("Sheet1", "A1", "k", "v")
			for i, at := range []string{"2", "3"} {
				row("Sheet1", "A"+at, "a", 1.5-float64(2*i))
				style, _ := file.NewStyle(&excelize.Style{CustomNumFmt: &codes[i]})
				_ = file.SetCellStyle("Sheet1", "B"+at, "B"+at, style)
			}
		})
	}
	const prices = "k VARCHAR, v DECIMAL(18,2): a|1.50; a|-0.50"
	xlsx := newImporter(t, ".xlsx")
	xlsx.reads(t, []reading{
		{"types and formats", typed(false), want},
		{"dates from 1904", typed(true), want},
		{"one currency in two formats", priced(`"$"#,##0.00`, `[$$-409]#,##0.00`), prices},
		{"a currency and none", priced(`[$-407]0.00\ "€"`, `0.00`), prices},
		{"two currencies", priced(`"$"#,##0.00`, `[$€-2] #,##0.00`), "k VARCHAR, v VARCHAR: a|1.50 $; a|-0.50 €"},
	})
	xlsx.refuses(t, []refusal{
		{"two sheets", two, ambiguous, []string{`"Second"`, "--sheet"}},
		{"a formula without its result", uncalculated, unreadable, []string{"B2"}},
		{"cut short", two[:900], unreadable, []string{"workbook"}},
	})
	second := xlsx.with(catalog.ReadOptions{Sheet: "second"})
	second.reads(t, []reading{{"a named sheet", two, "k VARCHAR, v BIGINT: a|1"}})
	second.refuses(t, []refusal{{"no such sheet", typed(false), engine.CodeInvalidArgument, []string{`"Data"`}}})
}

func TestArrow(t *testing.T) {

	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "k", Type: dictionary, Nullable: true},
		{Name: "v", Type: &arrow.Decimal128Type{Precision: 20, Scale: 2}, Nullable: true},
		{Name: "at", Type: arrow.FixedWidthTypes.Timestamp_ms, Nullable: true},
		{Name: "list", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32), Nullable: true},
		{Name: "d", Type: arrow.FixedWidthTypes.Date32, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"k":"a,\"b","v":"12345678901234567.89","at":"2024-03-01T16:12:08.5Z","list":[1,2],"d":"2024-02-29"},`+
			`{"k":""}]`))
	expect.OK(t, err)
	var file, stream bytes.Buffer
	asFile, _ := ipc.NewFileWriter(&file, ipc.WithSchema(schema), ipc.WithZstd())
	asStream := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	expect.OK(t, errors.Join(asFile.Write(batch), asFile.Close(), asStream.Write(batch), asStream.Close()))
	const want = `k VARCHAR, v DECIMAL(20,2), at DATETIME(3), list VARCHAR, d DATE: ` +
		`a,"b|12345678901234567.89|2024-03-01 16:12:08.500|[1,2]|2024-02-29; |NULL|NULL|NULL|NULL`
	im := newImporter(t, ".arrow")
	im.reads(t, []reading{{"a file", file.String(), want}, {"a stream", stream.String(), want}})
	im.refuses(t, []refusal{
		{"cut short", stream.String()[:stream.Len()-60], unreadable, nil},
		{"text", "k,v\n", unreadable, []string{"Arrow"}},
	})
	// A file with types of its own is checked against a given type in DuckDB.
	im.with(catalog.ReadOptions{Types: map[string]string{"v": "BIGINT"}}).refuses(t, []refusal{
		{"a type that loses digits", file.String(), unreadable, []string{"row 1", "12345678901234567.89"}},
	})
	im.with(catalog.ReadOptions{Types: map[string]string{"k": "DATE"}}).refuses(t, []refusal{
		{"a type that text does not have", file.String(), unreadable, []string{"row 1", `column "k"`}},
	})
}

func zipped(namesAndContents ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndContents); i += 2 {
		member, _ := archive.Create(namesAndContents[i])
		_, _ = io.WriteString(member, namesAndContents[i+1])
	}
	_ = archive.Close()
	return packed.String()
}

func gzipped(content string) string {
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	_, _ = io.WriteString(out, content)
	_ = out.Close()
	return packed.String()
}

func TestArchives(t *testing.T) {

	const one, want = "k,v\na,1\n", "k VARCHAR, v BIGINT: a|1"
	bomb := strings.Repeat(gzipped(strings.Repeat("0", 1<<20)), 300)
	gz := newImporter(t, ".CSV.gz")
	gz.reads(t, []reading{{"gzip", gzipped(one), want}})
	gz.refuses(t, []refusal{
		{"gzip cut short", gzipped(one)[:20], unreadable, []string{"unpacked"}},
		{"gzip that unpacks too far", bomb, ingest.CodeUnsupported, []string{"256 MiB"}},
	})

	var claiming bytes.Buffer
	archive := zip.NewWriter(&claiming)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	_ = archive.Close()
	several := zipped("2023/a.csv", one, "2024/a.csv", "v,k\n2,b\n")
	amongOthers := zipped("README.md", "hello", "__MACOSX/._a.json", "x", "../a.json", `[{"k":"a","v":1}]`, "a.xls", "x")
	im := newImporter(t, ".zip")
	im.reads(t, []reading{{"one table among other members", amongOthers, want}})
	im.refuses(t, []refusal{
		{"several tables", several, ambiguous, []string{`"2024/a.csv"`, "--member"}},
		{"no table", zipped("README.md", "hello"), ingest.CodeUnsupported, []string{"no table"}},
		{"a member that claims too much", claiming.String(), ingest.CodeUnsupported, []string{"256 MiB"}},
	})
	im.with(catalog.ReadOptions{Member: "*.csv"}).reads(t, []reading{{"members by pattern", several, want + "; b|2"}})
}
