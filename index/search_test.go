package index

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// indexOf holds the texts in the group "g", each with itself as its id.
func indexOf(t *testing.T, texts ...string) *Index {
	x, err := Open(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	var entries []Entry
	for _, text := range texts {
		entries = append(entries, Entry{ID: text, Group: "g", Text: text})
	}
	must(t, x.Apply(nil, entries, "first"))
	return x
}

func hitsOf(t *testing.T, x *Index, query Query) []Hit {
	query.Groups = []string{"g"}
	query.Limit = cmp.Or(query.Limit, 10)
	hits, err := x.Search(t.Context(), query)
	must(t, err)
	return hits
}

func TestRanking(t *testing.T) {
	for name, c := range map[string]struct {
		query Query
		want  []string
		// others are in the index too, and are not found.
		others []string
	}{
		"a rare word counts more": {
			query: Query{Text: "tax freight"},
			want:  []string{"z freight", "a tax", "b tax"},
		},
		"a short text counts more": {query: Query{Text: "tax"}, want: []string{"z tax", "b c d tax"}},
		"a phrase counts more":     {query: Query{Text: "sales tax"}, want: []string{"z sales tax", "b tax sales"}},
		"words match by stem": {
			query:  Query{Text: "refunded"},
			want:   []string{"refunds"},
			others: []string{"funds"},
		},
		"stop words are dropped": {
			query:  Query{Text: "the tax"},
			want:   []string{"tax"},
			others: []string{"the fee"},
		},
		"an acronym is no stop word": {query: Query{Text: "IT costs"}, want: []string{"IT costs", "costs"}},
		"ties go by id": {
			query:  Query{Text: "tax", Limit: 1},
			want:   []string{"b tax"},
			others: []string{"c tax"},
		},
		"all words": {
			query:  Query{Text: "sales tax", AllWords: true},
			want:   []string{"tax sales"},
			others: []string{"tax"},
		},
		"among some": {
			query:  Query{Text: "tax", Among: []string{"b tax"}},
			want:   []string{"b tax"},
			others: []string{"tax"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, hit := range hitsOf(t, indexOf(t, slices.Concat(c.others, c.want)...), c.query) {
				got = append(got, hit.ID)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestScoresDependOnNoOtherGroupAndNoRemovedEntry(t *testing.T) {
	query := Query{Text: "sales tax"}
	want := hitsOf(t, indexOf(t, "sales tax", "tax"), query)
	x := indexOf(t, "sales tax", "tax", "sales of the past")
	must(t, x.Apply([]string{"sales of the past"}, []Entry{
		{ID: "hidden", Group: "other", Text: "tax tax tax"},
	}, "second"))
	if got := hitsOf(t, x, query); len(got) != 2 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if x.Holds("first") || !x.Holds("second") {
		t.Error("the index does not hold just its last stamp")
	}
}

func TestSplitWords(t *testing.T) {
	for text, want := range map[string]string{
		"sales.order_date": "sales order date",
		"Ann's 3.5 ＡＢ.":    "Ann 3.5 AB",
		"运行File流程":         "运 运行 行 File 流 流程 程",
	} {
		if got := strings.Join(splitWords(text), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAMentionIsOfWholeWords(t *testing.T) {
	for text, want := range map[string]bool{
		"the tax.": true, "含tax的": true, "taxi tax": true,
		"syntax": false, "taxi": false, "net_tax": false, "tax_rate": false,
	} {
		if got := Mentions(text, "tax"); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestAPreviewStartsAtTheSentenceWithTheQuerysWords(t *testing.T) {
	filler := strings.Repeat("Nothing here. ", 40)
	got := NewPreviewer("refunded").Preview(filler + "Refunds\ntake a week. " + filler)
	if !strings.HasPrefix(got, "…Refunds take a week.") || !strings.HasSuffix(got, "…") || len(got) > 310 {
		t.Errorf("got %q", got)
	}
}
