package ingest_test

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// habits saves a table as some program might, choosing each of its ways at random.
type habits struct{ *rand.Rand }

func pick[T any](h habits, choices ...T) T { return choices[h.IntN(len(choices))] }

// respell writes the dates, missing values and amounts below the header in one other way.
func (h habits) respell(table [][]string) [][]string {
	layout := pick(h, time.DateOnly, "02.01.2006", "1/2/2006", "02/01/2006", "2 Jan 2006", "2006/01/02", "Jan 2, 2006")
	missing := pick(h, "", "", "NULL", "n/a")
	marks := pick(h, [2]string{"", "."}, [2]string{",", "."}, [2]string{".", ","}, [2]string{"\u00a0", ","})
	symbol := pick(h, "", "¥")
	amountAt := slices.Index(table[0], "amount")
	respelled := [][]string{table[0]}
	for _, row := range table[1:] {
		row = slices.Clone(row)
		for i, value := range row {
			if day, err := time.Parse(time.DateOnly, value); err == nil {
				row[i] = day.Format(layout)
			} else if value == "" {
				row[i] = missing
			}
		}
		whole, cents, _ := strings.Cut(row[amountAt], ".")
		if cut := len(whole) - 3; cut > 0 {
			whole = whole[:cut] + marks[0] + whole[cut:]
		}
		row[amountAt] = symbol + whole + marks[1] + cents
		respelled = append(respelled, row)
	}
	return respelled
}

// frame adds a blank row, and perhaps a title and a note.
func (h habits) frame(table [][]string) [][]string {
	table = slices.Insert(table, 1+h.IntN(len(table)), pick(h, nil, make([]string, len(table[0]))))
	title := pick(h, nil, [][]string{{"Sales 2025"}}, [][]string{{"Sales"}, {"Exported", "2026-01-05"}, nil})
	return slices.Concat(title, table, pick(h, nil, [][]string{nil, {"Source: the shop"}}))
}

func (h habits) asCSV(t *testing.T, table [][]string) string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.Comma = pick(h, ',', ';', '\t', '|')
	expect.OK(t, out.WriteAll(h.frame(h.respell(table))))
	return pick(h, "", "\ufeff") + strings.ReplaceAll(text.String(), "\n", pick(h, "\n", "\r\n", "\r"))
}

func (h habits) asWorkbook(t *testing.T, table [][]string) string {
	return workbook(t, func(_ *excelize.File, write func(string, string, ...any)) {
		for number, row := range h.frame(h.respell(table)) {
			values := make([]any, len(row))
			for i, text := range row {
				if n, err := strconv.ParseFloat(text, 64); err == nil {
					values[i] = n
				} else if text != "" {
					values[i] = text
				}
			}
			write("Sheet1", fmt.Sprint("A", number+1), values...)
		}
	})
}

func (h habits) asJSON(_ *testing.T, table [][]string) string {
	var records []string
	for _, row := range h.respell(table)[1:] {
		var members []string
		for i, text := range row {
			members = append(members, fmt.Sprintf("%q: %s", table[0][i], expect.Must(json.Marshal(text))))
		}
		records = append(records, "{"+strings.Join(members, ", ")+"}")
	}
	return pick(h, "["+strings.Join(records, ",\n")+"]", strings.Join(records, "\n"))
}

func TestTheSampleIsTheSameTableHoweverItIsSaved(t *testing.T) {
	sample := contentOf(expect.Path("testdata/top3/en/data/sales.csv"))
	all := expect.Must(csv.NewReader(strings.NewReader(sample)).ReadAll())
	table := [][]string{all[0]}
	var rows []string
	for i := 1; i < len(all); i += 30 {
		table = append(table, all[i])
		rows = append(rows, strings.Join(engine.Map(all[i], func(value string) string {
			return cmp.Or(value, "NULL")
		}), "|"))
	}
	want := "order_no VARCHAR, order_date DATE, customer_id VARCHAR, region VARCHAR, category VARCHAR, " +
		"product VARCHAR, quantity BIGINT, amount DECIMAL(18,2), currency VARCHAR, status VARCHAR, channel VARCHAR, " +
		"return_date DATE: " + strings.Join(rows, "; ")

	h := habits{rand.New(rand.NewPCG(3, 4))}
	for _, format := range []struct {
		extension string
		files     int
		save      func(*testing.T, [][]string) string
	}{{".csv", 16, h.asCSV}, {".xlsx", 4, h.asWorkbook}, {".json", 4, h.asJSON}} {
		var cases []reading
		for i := range format.files {
			cases = append(cases, reading{fmt.Sprint(i, format.extension), format.save(t, table), want})
		}
		newImporter(t, format.extension).reads(t, cases)
	}
}
