package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// readQuestion does all that a call does before its query: the view, the model, the vocabulary and the reading.
func readQuestion(b *testing.B, w *enginetest.Workspace, text string) {
	view := w.View(w.Admin)
	vocabulary := expect.Must(w.Keywords.Vocabulary(b.Context(), w.Admin, view, view.Tables, keyword.Registry[0]))
	read := expect.Must(question.NewReader(b.Context(), vocabulary, nil, enginetest.Start).Read(text))
	if len(read.Parts) != 1 || len(read.Parts[0].Readings) == 0 {
		b.Fatalf("%s has no reading", text)
	}
}

func importFolder(w *enginetest.Workspace) {
	expect.Must(w.TryImport(ingest.ImportRequest{Paths: []string{w.Outside}}))
}

// The tables make a tree, and all have the same twelve kinds of column, so most words have fifty senses.
func BenchmarkReadQuestionOn50Tables(b *testing.B) {
	w := enginetest.Open(b)
	name := func(i int) string { return fmt.Sprintf("%c%cbox", 'b'+i/10, 'k'+i%10) }
	for i := range 50 {
		var rows strings.Builder
		fmt.Fprintf(&rows, "%s_id,%s_id,name,status,region,city,kind,created,amount,quantity,price,is_open\n", name(i),
			name(max(i/3, 1-i)))
		for row := range 200 {
			fmt.Fprintf(&rows, "%d,%d,%s %d,%s,%s,City %c,Kind %c,2025-%02d-01,%d.50,%d,%d.25,%t\n", row+1, row%50+1,
				name(i), row,
				[]string{"active", "closed"}[row%2], []string{"East", "West", "North"}[row%3], 'A'+row%26, 'A'+row%7,
				1+row%12, row, row%9, row%40, row%2 == 0)
		}
		w.Write(w.Outside+"/"+name(i)+".csv", rows.String())
	}
	importFolder(w)
	forms := []string{
		"How many %ses are there?", "total amount of %ses by region in 2025", "Which %s has the highest price?",
		"What are the name and the city of the active %ses in the East with a quantity above 5?",
		"What percentage of %ses are closed?",
	}
	readQuestion(b, w, fmt.Sprintf(forms[0], name(0)))
	var readings samples
	for b.Loop() {
		for i := range 50 {
			readings.time(func() { readQuestion(b, w, fmt.Sprintf(forms[i%len(forms)], name(i))) })
		}
	}
	b.ReportMetric(readings.p50(), "p50-ms")
}

func BenchmarkSuggest5MValues(b *testing.B) {
	w := enginetest.Open(b)
	columns := make([]string, 34)
	for i := range columns {
		columns[i] = fmt.Sprintf("'name ' || left(md5(i || '-%d'), 10) AS text_%c%c", i, 'a'+i/10, 'a'+i%10)
	}
	bareDuckDB(b)("COPY (SELECT %s, i AS sales FROM range(150000) AS t(i)) TO '%s/wide.parquet'",
		strings.Join(columns, ", "), w.Outside)
	importFolder(w)
	suggest := func(i int) {
		found := expect.Must(w.Keywords.Complete(b.Context(), w.Admin, enginetest.Only, "",
			fmt.Sprintf("sales name %03x", i*97)))
		expect.Equal(b, len(found), keyword.MaxSuggestions)
	}
	start := time.Now()
	suggest(0)
	first := time.Since(start)
	var suggestions samples
	for b.Loop() {
		for i := range 20 {
			suggestions.time(func() { suggest(i) })
		}
	}
	b.ReportMetric(suggestions.p50(), "p50-ms")
	b.ReportMetric(first.Seconds(), "first-s")
}

func BenchmarkFirstQuestionOn2000Columns(b *testing.B) {
	columns := make([]string, 1999)
	for i := range columns {
		columns[i] = fmt.Sprintf("'answer ' || (i * %d %% 7) AS item_%d", i+1, i)
	}
	var first samples
	for b.Loop() {
		w := enginetest.Open(b)
		bareDuckDB(b)("COPY (SELECT %s, i AS sales FROM range(1000) AS t(i)) TO '%s/wide.parquet'",
			strings.Join(columns, ", "), w.Outside)
		importFolder(w)
		first.time(func() { readQuestion(b, w, "sales by item 7") })
	}
	b.ReportMetric(first.p50(), "p50-ms")
}
