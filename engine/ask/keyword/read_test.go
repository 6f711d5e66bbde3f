package keyword_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func TestASearchGivesTheRowsOfItsSQL(t *testing.T) {
	t.Parallel()
	w := shop(t)
	for _, c := range expect.ReadCases(t, "testdata/searches.txt") {
		t.Run(c.Name, func(t *testing.T) {
			want := w.Rows(w.Admin, c.Want)
			if want == "" || want == "NULL" {
				t.Fatalf("%s finds nothing, so it proves nothing", c.Want)
			}
			for line := range strings.SplitSeq(c.Input, "\n") {
				language, search := cutLanguage(line)
				if got := rows(t, w, vocabulary(w, w.Admin, language), search); got != want {
					t.Errorf("%s\n got %.300s\nwant %.300s", line, got, want)
				}
			}
		})
	}
}

// The case "a threshold on a sum" would pass with the threshold ignored, were every product above it.
func TestAThresholdOnASumKeepsSomeGroupsAndDropsOthers(t *testing.T) {
	t.Parallel()
	w := shop(t)
	v := vocabulary(w, w.Admin, "en-US")
	products := func(search string) []string {
		return engine.Map(strings.Split(rows(t, w, v, search), "; "), func(row string) string {
			product, _, _ := strings.Cut(row, "|")
			return product
		})
	}
	expect.Equal(t, products("by product sum sales > 30,000"), []string{"green tea", "rice"})
	expect.Equal(t, products("by product sum sales <= 30,000"), []string{"<b>honey</b>", "bread", "salt"})
}

func TestReadings(t *testing.T) {
	t.Parallel()
	w := shop(t)
	v := vocabulary(w, w.Admin, "en-US")
	expect.Cases(t, "testdata/readings/*.txt", func(t *testing.T, c expect.Case) string {
		lines := strings.Split(c.Input, "\n")
		choices := engine.Map(lines[1:], func(line string) keyword.Choice {
			word, id, _ := strings.Cut(line, " = ")
			return keyword.Choice{Word: word, ID: id}
		})
		reading, err := v.Read(lines[0], choices)
		if err != nil {
			return expect.Refusal(t, err)
		}
		return describe(reading)
	})
}

func TestQuestions(t *testing.T) {
	t.Parallel()
	w := shop(t)
	v := vocabulary(w, w.Admin, "en-US")
	expect.Cases(t, "testdata/questions.txt", func(t *testing.T, c expect.Case) string {
		question := expect.Must(v.Split(c.Input, nil))
		var text string
		for _, part := range question.Parts {
			if part.Err != nil {
				return expect.Refusal(t, part.Err)
			}
			text += describe(part.Reading)
		}
		for _, word := range question.Unused {
			text += "unused: " + word + "\n"
		}
		if question.Documents != "" {
			text += "documents: " + question.Documents
		}
		return text
	})
}

// describe writes a line for each ambiguity, measure, filter, absent value and caution.
func describe(reading keyword.Reading) string {
	var text strings.Builder
	for _, open := range reading.Ambiguities {
		ids := engine.Map(open.Candidates, func(c keyword.Candidate) string { return c.ID })
		fmt.Fprintf(&text, "%s: %s\n", open.Word, strings.Join(ids, ", "))
	}
	for _, m := range reading.Query.Measures {
		if m.Show != "" {
			fmt.Fprintf(&text, "%s of %s\n", m.Show, m.Of)
		} else {
			fmt.Fprintf(&text, "%s of %s.%s\n", m.Aggregate, m.Table, m.Field)
		}
	}
	for _, f := range reading.Query.Filters {
		fmt.Fprintf(&text, "where %s.%s %s %v\n", f.Table, f.Field, f.Op, f.Values)
	}
	for _, value := range reading.Absent {
		fmt.Fprintf(&text, "absent: %s\n", value)
	}
	for _, caution := range reading.Cautions {
		fmt.Fprintf(&text, "%s: %s\n", caution.Code, caution.Message)
	}
	return text.String()
}

func TestRelativePeriodsFollowTheClock(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "day,sales\n2026-01-01,1\n")
	// From Monday 15 June 2026 to Wednesday 31 March 2027, a date that February lacks.
	w.Clock.Advance(289 * 24 * time.Hour)
	v := vocabulary(w, w.Admin, "en-US")
	for words, want := range map[string][]catalog.Scalar{
		"today":           {"2027-03-31"},
		"this week":       {"2027-03-29", "2027-04-04"},
		"last month":      {"2027-02"},
		"last quarter":    {"2026-Q4"},
		"year to date":    {"2027-01-01", "2027-03-31"},
		"last 1 month":    {"2027-03-01", "2027-03-31"},
		"last 1 year":     {"2026-04-01", "2027-03-31"},
		"last 2 quarters": {"2026-10-01", "2027-03-31"},
	} {
		t.Run(words, func(t *testing.T) {
			reading := expect.Must(v.Read("sales "+words, nil))
			expect.Equal(t, reading.Query.Filters[0].Values, want)
		})
	}
}

func TestASearchHasAtMostSoManyWords(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "sales\n1\n")
	v := vocabulary(w, w.Admin, "en-US")
	longest := strings.Repeat("sales ", keyword.MaxWords)
	expect.Equal(t, rows(t, w, v, longest), "1")
	expect.Refused(t, engine.CodeInvalidArgument, expect.Failure(v.Read(longest+"sales", nil)))
}

func TestWhatIsHiddenIsNeitherReadNorSuggested(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "region,sales,salary\nEast,1,7\nWest,2,8\n")
	// The admin's values are cached first.
	expect.Equal(t, rows(t, w, vocabulary(w, w.Admin, "en-US"), "West salary"), "8")
	rule := access.Permission{Table: "t", Columns: []string{"region", "sales"}, Rows: "region = 'East'"}
	v := vocabulary(w, w.AddUser("ana", store.RoleReader, rule), "en-US")
	for nearly, hidden := range map[string]string{"Wes": "West", "salar": "salary"} {
		expect.Refused(t, keyword.CodeUnknownWord, expect.Failure(v.Read("sales "+hidden, nil)))
		refusal := expect.Refused(t, keyword.CodeUnknownWord, expect.Failure(v.Read("sales "+nearly, nil)))
		expect.Equal(t, strings.Contains(refusal.Message, hidden), false)
		expect.Equal(t, expect.Must(v.Suggest("sales "+nearly)), []keyword.Suggestion{})
	}
}

func TestValuesFollowANewVersion(t *testing.T) {
	t.Parallel()
	w := enginetest.Open(t)
	w.Import("t.csv", "region,sales\nEast,1\n")
	expect.Refused(t, keyword.CodeUnknownWord, expect.Failure(vocabulary(w, w.Admin, "en-US").Read("sales West", nil)))
	w.Import("t.csv", "region,sales\nEast,1\nWest,2\n")
	expect.Equal(t, rows(t, w, vocabulary(w, w.Admin, "en-US"), "sales West"), "2")
}
