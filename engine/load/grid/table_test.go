package grid

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/otflash/flash/store/phrase"
)

func fileOf(text string) File {
	read := func(_ phrase.ID, use func(io.Reader) error) error { return use(strings.NewReader(text)) }
	return File{Name: "t.csv", Read: read}
}

func sheetOf(text string) *Sheet { return Delimited(fileOf(text), Spelling{}, ",") }

func rowsOf(text string) (header []string, rows [][]string, err error) {
	table, err := Read(sheetOf(text), Options{})
	if err != nil {
		return nil, nil, err
	}
	for _, column := range table.Columns {
		header = append(header, column.Header)
	}
	err = table.Each(func(row *Row) error {
		rows = append(rows, slices.Clone(row.Cells))
		return nil
	})
	return header, rows, err
}

// Guessing at titles, units, totals and notes must leave a plain table alone, however small or sparse.
func TestAPlainTableKeepsEveryRow(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	kinds := [][]string{
		{"1", "2", "3", "5", "8", "100", "2023", "2024"}, {"0.5", "1.5", "-2.25", "n/a"},
		{"2024-01-01", "2024-02-13"}, {"true", "false"},
		{"East", "West", "New York", "a, b", "two\nlines", `5" disk`, "x;y", "Total Energies"},
		{"A1", "B2", "007", "C", "D", "E", "F"},
	}
	refused := 0
	const tables = 2000
	for range tables {
		width := 1 + random.IntN(5)
		gaps := []int{0, 0, 10, 50}[random.IntN(4)]
		header := make([]string, width)
		columns := make([][]string, width)
		for i := range header {
			header[i] = fmt.Sprint("name ", i)
			columns[i] = kinds[random.IntN(len(kinds))]
		}
		var want [][]string
		for range 1 + random.IntN(12) {
			row := make([]string, width)
			for i, values := range columns {
				if random.IntN(100) >= gaps {
					row[i] = values[random.IntN(len(values))]
				}
			}
			if strings.Join(row, "") != "" {
				want = append(want, row)
			}
		}
		var text strings.Builder
		_ = csv.NewWriter(&text).WriteAll(append([][]string{header}, want...))
		names, rows, err := rowsOf(text.String())
		if err != nil {
			refused++
			t.Logf("%v\n%s", err, &text)
		} else if !slices.Equal(names, header) || !slices.EqualFunc(rows, want, slices.Equal) {
			t.Errorf("%s\ngives %q and %d rows", &text, names, len(rows))
		}
	}
	if refused > tables/100 {
		t.Errorf("%d of %d were refused", refused, tables)
	}
}

func TestRowsAcrossBlocksAreReadAsEncodingCSVWroteThem(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var want [][]string
	for i := range 30_000 {
		want = append(want, []string{
			fmt.Sprint(i), strings.Repeat([]string{"x", `"`, "é,", "\r\n", `="`}[random.IntN(5)], random.IntN(20)),
		})
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(append([][]string{{"n", "text"}}, want...))
	if _, rows, err := rowsOf(text.String()); err != nil || !slices.EqualFunc(rows, want, slices.Equal) {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestARowJustPastTheLimitIsRefused(t *testing.T) {
	rows := records{dialect: dialect{delimiter: ","}, text: `"` + strings.Repeat("x", MaxRowBytes) + `"`, ended: true}
	if err := rows.each(func(*Row) error { return nil }); !errors.Is(err, errLongRow) {
		t.Errorf("got %v", err)
	}
}

// Splitting runs ahead of checking, and must not change which fault is reported.
func TestTheFirstFaultOfALongFileIsReported(t *testing.T) {
	rows := func(n int) string { return strings.Repeat("1,2\r\n", n) }
	for want, text := range map[string]string{
		"line 50002 has 3 values":     rows(50_000) + "1,2,3\n" + rows(20_000) + "\xff",
		"line 50002 is not UTF-8":     rows(50_000) + "\xff,2\n" + rows(20_000) + "1,2,3\n",
		"line 70002: a quote is open": rows(70_000) + "\"1,2\n",
		"line 1002 has 4 values":      rows(1000) + "1,2,3,4\n" + rows(500_000),
	} {
		if _, _, err := rowsOf("a,b\n" + text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
