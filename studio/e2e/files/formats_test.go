package files

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func TestJSON(t *testing.T) {
	t.Parallel()
	const records = `{"region":"East","qty":1,"note":"x"},{"note":"y","Qty":"2","region":"West"},{"region":"North","qty":4}`
	newImporter(t).expect(".json", "",
		"\ufeff["+records+"]", clean,
		strings.ReplaceAll(records, "},", "}\r\n\r\n"), clean,
		`{"count":3,"result":{"items":[`+records+`]}}`, clean,
		`[["region","qty","note"],["East",1,"x"],["West",2,"y"],["North",4,null]]`, clean,
		`{"columns":["region","qty","note"],"index":[0,1,2],"data":[["East",1,"x"],["West",2,"y"],["North",4,null]]}`, clean,
		`{"region":{"0":"East","1":"West","2":"North"},"qty":{"0":1,"1":2,"2":4},"note":{"0":"x","1":"y","2":null}}`, clean,
		`{"a":{"n":1},"b":{"n":2}}`, "key VARCHAR, n BIGINT: a|1; b|2",
		`{"id":9007199254740993,"v":12345678901234567.89,"tags":[1, "a"],"ok":true}`, `id BIGINT, v DECIMAL(19,2), tags VARCHAR, ok BOOLEAN: 9007199254740993|12345678901234567.89|[1,"a"]|true`,
		`[{"v":1.234},{"v":"2,5"},{}]`, "v DECIMAL(18,3): 1.234; 2.500; NULL",
		`{"a":[{"n":1}],"b":[{"n":2}]}`, `FILE_AMBIGUOUS…"a", "b"…--sheet`,
		`[{"n":1},{"n":`, "FILE_UNREADABLE…byte",
		`[{"n":1},5]`, "FILE_UNREADABLE…record 2",
		`[]`, "FILE_UNREADABLE…no records",
	)
}

func workbook(t *testing.T, fill func(*excelize.File, func(sheet, at string, values ...any))) string {
	file := excelize.NewFile()
	fill(file, func(sheet, at string, values ...any) {
		_, _ = file.NewSheet(sheet)
		expect.Equal(t, file.SetSheetRow(sheet, at, &values), nil)
	})
	content, err := file.WriteToBuffer()
	expect.Equal(t, err, nil)
	return content.String()
}

func TestWorkbooks(t *testing.T) {
	t.Parallel()
	typed := func(epoch1904 bool) string {
		return workbook(t, func(file *excelize.File, row func(string, string, ...any)) {
			_ = file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &epoch1904})
			row("Sheet1", "A1", "Read me")
			row("Sheet1", "A2", "The data is on the next sheet.")
			row("Data", "B2", "Sales")
			row("Data", "B4", "region", "day", "at", "price", "zip", "ok", "code")
			day, at := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), time.Date(2024, 3, 1, 16, 12, 8, 0, time.UTC)
			row("Data", "B5", "East", day, at, 0.1+float64(len("xx"))/10, 501, true, "007")
			row("Data", "B6", nil, day, nil, 19.9, 12345, false)
			_ = file.MergeCell("Data", "B5", "B6")
			for column, code := range map[string]string{"C": `[$-407]d. mmmm yyyy`, "E": `#,##0.00 "days"`, "F": "00000"} {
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
	im := newImporter(t)
	im.expect(".xlsx", "", priced(`"$"#,##0.00`, `[$$-409]#,##0.00`), "k VARCHAR, v DECIMAL(18,2): a|1.50; a|-0.50",
		priced(`[$-407]0.00\ "€"`, `0.00`), "k VARCHAR, v DECIMAL(18,2): a|1.50; a|-0.50",
		priced(`"$"#,##0.00`, `[$€-2] #,##0.00`), "k VARCHAR, v VARCHAR: a|1.50 $; a|-0.50 €")
	im.expect(".xlsx", "", typed(false), want, typed(true), want, two, `FILE_AMBIGUOUS…"Second"…--sheet`, uncalculated, "FILE_UNREADABLE…B2", two[:900], "FILE_UNREADABLE…workbook")
	im.expect(".xlsx", "--sheet second", two, "k VARCHAR, v BIGINT: a|1", typed(false), `INVALID_ARGUMENT…"Data"`)
}

func TestArrow(t *testing.T) {
	t.Parallel()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "k", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, Nullable: true},
		{Name: "v", Type: &arrow.Decimal128Type{Precision: 20, Scale: 2}, Nullable: true},
		{Name: "at", Type: arrow.FixedWidthTypes.Timestamp_ms, Nullable: true},
		{Name: "list", Type: arrow.ListOf(arrow.PrimitiveTypes.Int32), Nullable: true},
		{Name: "d", Type: arrow.FixedWidthTypes.Date32, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(
		`[{"k":"a,\"b","v":"12345678901234567.89","at":"2024-03-01T16:12:08.5Z","list":[1,2],"d":"2024-02-29"},{"k":""}]`))
	expect.Equal(t, err, nil)
	var file, stream bytes.Buffer
	asFile, _ := ipc.NewFileWriter(&file, ipc.WithSchema(schema), ipc.WithZstd())
	asStream := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	expect.Equal(t, []error{asFile.Write(batch), asFile.Close(), asStream.Write(batch), asStream.Close()}, make([]error, 4))
	const want = `k VARCHAR, v DECIMAL(20,2), at DATETIME(3), list VARCHAR, d DATE: a,"b|12345678901234567.89|2024-03-01 16:12:08.500|[1,2]|2024-02-29; |NULL|NULL|NULL|NULL`
	newImporter(t).expect(".arrow", "", file.String(), want, stream.String(), want, stream.String()[:stream.Len()-60], "FILE_UNREADABLE…", "k,v\n", "FILE_UNREADABLE…Arrow")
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
	t.Parallel()
	im := newImporter(t)
	const one, want = "k,v\na,1\n", "k VARCHAR, v BIGINT: a|1"
	bomb := strings.Repeat(gzipped(strings.Repeat("0", 1<<20)), 300)
	im.expect(".CSV.gz", "", gzipped(one), want, gzipped(one)[:20], "FILE_UNREADABLE…unpacked", bomb, "FILE_UNSUPPORTED…256 MiB")

	var claiming bytes.Buffer
	archive := zip.NewWriter(&claiming)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: 1 << 30})
	_ = archive.Close()
	several := zipped("2023/a.csv", one, "2024/a.csv", "v,k\n2,b\n")
	im.expect(".zip", "",
		zipped("README.md", "hello", "__MACOSX/._a.json", "x", "../a.json", `[{"k":"a","v":1}]`), want,
		several, `FILE_AMBIGUOUS…"2024/a.csv"…--member`,
		claiming.String(), "FILE_UNSUPPORTED…256 MiB",
	)
	im.expect(".zip", "--member *.csv", several, want+"; b|2")
}
