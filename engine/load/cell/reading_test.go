package cell

import (
	"path"
	"testing"
	"time"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

func profileOf(values ...string) *Profile {
	var p Profile
	for i, value := range values {
		p.Add(value, i+1)
	}
	return &p
}

func TestClassOf(t *testing.T) {
	for class, values := range map[Class][]string{
		Blank:   {"", "  "},
		Missing: {"N/A", "-", "#DIV/0!", "0000-00-00"},
		Number:  {"1", "-1.5", "(7)", "7-", "1.234,5 €", "12%", "1e3", Exact + "1.234"},
		Date:    {"2024-02-29", "1/2/2024", "Feb 1st, 2024", "2024年2月1日", "2024-03-01T00:30:00Z"},
		Boolean: {"true", "FALSE"},
		Text:    {"yes", "+-3", "1,2,3", "$1€", "2023-02-29", "1.2.10", "2024-03-01 24:00"},
	} {
		for _, value := range values {
			if got := ClassOf(value); got != class {
				t.Errorf("%q: got class %d, want %d", value, got, class)
			}
		}
	}
}

func TestOneValueKeepsAColumnAsText(t *testing.T) {
	for why, values := range map[phrase.ID][]string{
		"cell/not_a_number":    {"1", "2", "x"},
		"cell/not_a_date":      {"2024-01-01", "2024-01-02", "3"},
		"cell/code":            {"1", "2", "007"},
		"cell/long_id":         {"1", "2", "9223372036854775808"},
		"cell/other_unit":      {"$1", "$2", "€3"},
		"cell/no_percent_sign": {"1%", "0", "3"},
		"cell/date_in_words":   {"2024-01-01", "2024-01-02", "March 5, 2024"},
		"cell/time_too_fine":   {"2024-01-01", "2024-01-02", "2024-01-03 00:00:00.1234567"},
	} {
		t.Run(path.Base(string(why)), func(t *testing.T) {
			r := profileOf(values...).Reading(Hints{})
			if r.Kind != sql.Varchar || r.Why.ID != why || r.NotTyped != (Sample{Value: values[2], Line: 3}) {
				t.Errorf("got %v, because of %v: %v", r.Kind, r.NotTyped, r.Why)
			}
		})
	}
}

func provedBy(values ...string) (e Evidence) {
	e.Gather(profileOf(values...))
	return e
}

func TestAValueWithTwoReadings(t *testing.T) {
	const doubted = ""
	for name, c := range map[string]struct {
		value string
		hints Hints
		want  string
	}{
		"a point between commas":        {"1.234", Hints{Delimiter: ","}, "1.234"},
		"a comma between commas":        {"1,234", Hints{Delimiter: ","}, "1234"},
		"a point between semicolons":    {"1.234", Hints{Delimiter: ";"}, doubted},
		"a comma in a workbook":         {"1,234", Hints{}, doubted},
		"a mark that the user gave":     {"1.234", Hints{Delimiter: ",", Mark: new(Comma)}, "1234"},
		"a mark that is proved":         {"1.234", Hints{Delimiter: ";", Evidence: provedBy("0,5")}, "1234"},
		"a comma proved between commas": {"1.234", Hints{Delimiter: ",", Evidence: provedBy("0,5")}, doubted},
		"a date with slashes":           {"01/02/2024", Hints{}, doubted},
		"a date with dots":              {"01.02.2024", Hints{}, "2024-02-01"},
		"an order that the user gave":   {"01.02.2024", Hints{Order: new(MDY)}, "2024-01-02"},
		"an order that is proved":       {"01/02/2024", Hints{Evidence: provedBy("12/31/2024")}, "2024-01-02"},
	} {
		t.Run(name, func(t *testing.T) {
			r := profileOf(c.value).Reading(c.hints)
			got := doubted
			if r.Doubt == nil {
				got, _ = r.Spell(c.value, TypeOf([]Shape{r.Shape}), time.UTC)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheTypeHoldsTheColumnOfEveryFile(t *testing.T) {
	for name, c := range map[string]struct {
		values []string // one for each file
		want   string
	}{
		"the largest BIGINT":           {[]string{"9223372036854775807"}, "BIGINT"},
		"an integer and a decimal":     {[]string{"1", "0.25"}, "DECIMAL(18,2)"},
		"a long integer and a decimal": {[]string{"123456789012345678", "0.5"}, "DECIMAL(19,1)"},
		"a date and a time":            {[]string{"2024-01-01", "2024-01-01 10:00:00.5"}, "DATETIME(1)"},
		"a number and a date":          {[]string{"1", "2024-01-01"}, "VARCHAR"},
		"two currencies":               {[]string{"$1", "€1"}, "VARCHAR"},
		"a blank and a number":         {[]string{"", "1"}, "BIGINT"},
		"only blanks":                  {[]string{""}, "VARCHAR"},
	} {
		t.Run(name, func(t *testing.T) {
			var shapes []Shape
			for _, value := range c.values {
				shapes = append(shapes, profileOf(value).Reading(Hints{}).Shape)
			}
			if got := TypeOf(shapes).String(); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
