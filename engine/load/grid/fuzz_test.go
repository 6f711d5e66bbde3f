package grid

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// readWhole goes through a sheet as an import does. Both passes must find the same number of rows.
func readWhole(t *testing.T, sheet *Sheet) {
	table, err := Read(sheet, Options{})
	if err != nil {
		expect.Explained(t, err)
		return
	}
	rows := 0
	expect.OK(t, table.Each(func(*Row) error { rows++; return nil }))
	expect.Equal(t, rows, table.rows)
}

func FuzzDelimitedTextIsReadOrRefused(f *testing.F) {
	f.Add("Sales 2024\n\nregion;amount;day\n;EUR;\nEast;1.234,5;01.02.2024\nWest;(7);13.02.2024\n" +
		"Total;1.227,5;\n\nNote\n")
	f.Add("\ufeffsep=|\n# made\na|b\r\n\"x\"\"y\"|=\"007\"\r\n\"two\nlines\"|2\r\na|b\r\n")
	f.Add("a\tb\n\"5\\\" disk\"\t1\n\n\nc\td\te\n1\t2\t3\n")
	f.Add(",2023,,2024,\nshop,H1,H2,H1,H2\nA,1,2,3,4\nB,1,2,3,4\nSubtotal,2,4,6,8\nC,1,1,1,1\n合计,3,5,7,9\n")
	f.Fuzz(func(t *testing.T, text string) {
		readWhole(t, sheetOf(text))
		checkAgainstEncodingCSV(t, text)
	})
}

// checkAgainstEncodingCSV makes cells of a text, has the standard library write them, and wants them back.
func checkAgainstEncodingCSV(t *testing.T, text string) {
	var want, got [][]string
	for line := range strings.SplitSeq(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""), "|") {
		want = append(want, append([]string{"first"}, strings.Split(line, ";")...))
	}
	var written strings.Builder
	expect.OK(t, csv.NewWriter(&written).WriteAll(want))
	rows := records{dialect: dialect{delimiter: ","}, from: strings.NewReader(written.String())}
	expect.OK(t, rows.each(func(row *Row) error { got = append(got, slices.Clone(row.Cells)); return nil }))
	expect.Equal(t, got, want)
}

func FuzzTheRecordsOfAnXLSAreReadOrRefused(f *testing.F) {
	opened := expect.Must(openXLS(BookFile{Path: "../ingest/testdata/stock.xls", Limit: 1 << 20}))
	f.Add(opened.(*xlsBook).stream)
	f.Fuzz(func(t *testing.T, stream []byte) {
		book := &xlsBook{stream: stream}
		if book.readGlobals() != nil {
			return
		}
		for _, name := range book.sheetNames() {
			err := book.eachRow(t.Context(), name, map[int]bool{}, func(cells []string) error {
				return CheckWidth(name, len(cells))
			})
			if err != nil && !errors.Is(err, errCutShort) {
				expect.Explained(t, err)
			}
		}
	})
}

func FuzzJSONAndODSAreReadOrRefused(f *testing.F) {
	f.Add([]byte(`{"meta": 1, "rows": [{"a": 1, "b": {"c": [1.5e3, null]}}, {"A": "x", "a": true}]}`))
	f.Add([]byte("[\"a\",\"b\"]\n[1,2]\n"))
	f.Add(expect.Must(fs.ReadFile(expect.Must(zip.OpenReader("../ingest/testdata/stock.ods")), odsContent)))
	f.Fuzz(func(t *testing.T, content []byte) {
		sheet, err := jsonOrODS(t, content)
		expect.Explained(t, err)
		if err == nil {
			readWhole(t, sheet)
		}
	})
}

func jsonOrODS(t *testing.T, content []byte) (*Sheet, error) {
	dir := t.TempDir()
	if !bytes.HasPrefix(content, []byte("<")) {
		return JSON(t.Context(), fileOf(string(content)), "", "", dir, 0)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member := expect.Must(archive.CreateHeader(&zip.FileHeader{Name: odsContent}))
	expect.Must(io.Copy(member, bytes.NewReader(content)))
	expect.OK(t, archive.Close())
	file := BookFile{Name: "t.ods", Path: filepath.Join(dir, "t.ods"), Dir: dir, Limit: 1 << 20}
	expect.OK(t, os.WriteFile(file.Path, packed.Bytes(), 0o600))
	return Workbook(t.Context(), file, "1")
}
