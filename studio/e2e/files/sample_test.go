package files

import (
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

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Whatever habits a program has in saving the sample, its table is the same.
func TestTheSampleHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	im := newImporter(t)
	all, err := csv.NewReader(strings.NewReader(im.ReadFile(expect.Path("testdata/top3/en/data/sales.csv")))).ReadAll()
	expect.Equal(t, err, nil)
	header, amountAt := all[0], slices.Index(all[0], "amount")
	var rows [][]string
	for i := 1; i < len(all); i += 30 {
		rows = append(rows, all[i])
	}
	want := "order_no VARCHAR, order_date DATE, customer_id VARCHAR, region VARCHAR, category VARCHAR, product VARCHAR, quantity BIGINT, " +
		"amount DECIMAL(18,2), currency VARCHAR, status VARCHAR, channel VARCHAR, return_date DATE: "
	for i, row := range rows {
		want += strings.Repeat("; ", min(i, 1)) + strings.Join(row, "|") + strings.Repeat("NULL", 1-min(len(row[len(row)-1]), 1))
	}

	random := rand.New(rand.NewPCG(3, 4))
	respell := func() [][]string {
		layout, missing := pick(random, time.DateOnly, "02.01.2006", "1/2/2006", "02/01/2006", "2 Jan 2006", "2006/01/02", "Jan 2, 2006"), pick(random, "", "", "NULL", "n/a")
		marks, symbol := pick(random, [2]string{"", "."}, [2]string{",", "."}, [2]string{".", ","}, [2]string{"\u00a0", ","}), pick(random, "", "¥")
		respelled := [][]string{header}
		for _, row := range rows {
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
	framed := func(table [][]string) [][]string {
		table = slices.Insert(table, 1+random.IntN(len(table)), pick(random, nil, make([]string, len(header))))
		return slices.Concat(pick(random, nil, [][]string{{"Sales 2025"}}, [][]string{{"Sales"}, {"Exported", "2026-01-05"}, nil}), table,
			pick(random, nil, [][]string{nil, {"Source: the shop"}}))
	}

	files := map[string][]string{}
	for range 16 {
		var text strings.Builder
		out := csv.NewWriter(&text)
		out.Comma = pick(random, ',', ';', '\t', '|')
		expect.Equal(t, out.WriteAll(framed(respell())), nil)
		files[".csv"] = append(files[".csv"], pick(random, "", "\ufeff")+strings.ReplaceAll(text.String(), "\n", pick(random, "\n", "\r\n", "\r")), want)
	}
	for range 4 {
		files[".xlsx"] = append(files[".xlsx"], workbook(t, func(_ *excelize.File, write func(string, string, ...any)) {
			for number, row := range framed(respell()) {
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
		}), want)

		var records []string
		for _, row := range respell()[1:] {
			var members []string
			for i, text := range row {
				value, _ := json.Marshal(text)
				members = append(members, fmt.Sprintf("%q: %s", header[i], value))
			}
			records = append(records, "{"+strings.Join(members, ", ")+"}")
		}
		files[".json"] = append(files[".json"], pick(random, "["+strings.Join(records, ",\n")+"]", strings.Join(records, "\n")), want)
	}
	for extension, pairs := range files {
		im.expect(extension, "", pairs...)
	}
}
