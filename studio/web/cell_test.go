package web

import (
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
)

func TestGroupingKeepsEveryDigit(t *testing.T) {
	for number, want := range map[any]string{
		"999":                     "999",
		"-1000":                   "-1,000",
		"123456.78901":            "123,456.78901",
		"12345678901234567890.10": "12,345,678,901,234,567,890.10",
		"1e+21":                   "1e+21",
		nil:                       "—",
	} {
		if got := grouped(number); got != want {
			t.Errorf("%v: got %s", number, got)
		}
	}
}

func TestAHeadlineSaysWhenItRounds(t *testing.T) {
	for _, c := range []struct{ number, format, unit, want string }{
		{"1234.50", "", "", "1,234.50"},
		{"2.500000", "", "", "2.5000"},
		{"5.220858895705521", "", "", "≈ 5.2209"},
		{"-999.99999", "", "", "≈ -1,000.0000"},
		{"0.0000123456", "", "", "≈ 0.00001235"},
		{"12345678901234567.89", "", "", "12,345,678,901,234,567.89"},
		{"0.12", "percent", "", "12%"},
		{"0.12345", "percent", "%", "≈ 12.3%"},
		{"-0.00012", "percent", "", "≈ -0.01%"},
		{"12", "percent", "", "1,200%"},
		{"12.5", "", "%", "12.5%"},
		{"7", "currency", "EUR", "7.00"},
		{"1234.5", "integer", "", "≈ 1,235"},
	} {
		got := headline(c.number, engine.Style{Format: c.format, Unit: c.unit})
		if strings.ReplaceAll(got, "\u00a0", " ") != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestCellsAreWordedByWhatTheyAre(t *testing.T) {
	for _, c := range []struct {
		name, sqlType, grain, value string
		isMeasure                   bool
		en, zh                      string
	}{
		{"orders", "BIGINT", "", "12025", true, "12,025", "12,025"},
		{"plz", "BIGINT", "", "50667", false, "50667", "50667"},
		{"customer_id", "BIGINT", "", "12025", true, "12025", "12025"},
		{"price", "DOUBLE", "", "1234.567891", false, "1,234.567891", "1,234.567891"},
		{"note", "VARCHAR", "", "1234.5", true, "1234.5", "1234.5"},
		{"day", "DATE", "", "2026-06-01", false, "2026-06-01", "2026-06-01"},
		{"day", "DATE", "month", "2026-06-01", false, "Jun 2026", "2026年6月"},
		{"day", "DATE", "quarter", "2026-10-01", false, "Q4 2026", "2026年第4季度"},
		{"day", "DATE", "week", "2026-06-08", false, "Week of Jun 8, 2026", "2026年6月8日起一周"},
		{"at", "DATETIME", "hour", "2026-06-08 14:00:00", false, "Jun 8, 2026 14:00", "2026年6月8日 14:00"},
	} {
		column := engine.ColumnContract{Name: c.name, SQLDataType: c.sqlType, Style: engine.Style{Grain: c.grain}}
		for language, want := range map[string]string{"en": c.en, "zh": c.zh} {
			if got := (&visit{Language: language}).cell(column, c.value, c.isMeasure); got != want {
				t.Errorf("%v: got %s", c, got)
			}
		}
	}
}
