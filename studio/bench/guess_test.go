package bench

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// An importTimer divides the time of imports by their steps of progress, which only a caller in the process sees.
type importTimer struct{ guessing, rest time.Duration }

// run imports files, and returns the number of links that were guessed.
func (timer *importTimer) run(w *enginetest.Workspace, paths ...string) (links int) {
	since, charged := time.Now(), &timer.rest
	step := func(progress engine.Progress) {
		*charged += time.Since(since)
		since, charged = time.Now(), &timer.rest
		if progress.Step.ID == "guess/guessing" {
			charged = &timer.guessing
		}
	}
	report := expect.Must(w.Ingest.Import(w.T.Context(), ingest.ImportRequest{Paths: paths}, step))
	step(engine.Progress{})
	expect.Equal(w.T, len(report.Tables), len(paths))
	for _, table := range report.Tables {
		links += len(table.Guesses.Links)
	}
	return links
}

// BenchmarkGuessLargeTable proves a key of text and a link on 5M rows.
func BenchmarkGuessLargeTable(b *testing.B) {
	folder, duck := b.TempDir(), bareDuckDB(b)
	sales, customers := filepath.Join(folder, "sales.csv"), filepath.Join(folder, "customers.csv")
	duck("COPY (%s) TO '%s'", salesRows(5_000_000), sales)
	duck("COPY (SELECT 'C' || i AS customer_id FROM range(5000) AS t(i)) TO '%s'", customers)

	var timer importTimer
	for b.Loop() {
		for range 3 {
			w := enginetest.Open(b)
			new(importTimer).run(w, customers)
			expect.Equal(b, timer.run(w, sales), 1)
		}
	}
	b.ReportMetric(100*timer.guessing.Seconds()/timer.rest.Seconds(), "added-%")
	b.ReportMetric(timer.guessing.Seconds()/float64(3*b.N), "guess-s")
}

// BenchmarkGuessManyTables imports 200 tables of 1,000 rows and 10 columns, each with links to two others.
func BenchmarkGuessManyTables(b *testing.B) {
	const tables = 200
	folder, duck := b.TempDir(), bareDuckDB(b)
	name := func(i int) string { return fmt.Sprintf("thing%c%cx", 'a'+i%tables/26, 'a'+i%tables%26) }
	var paths []string
	for i := range tables {
		paths = append(paths, filepath.Join(folder, name(i)+".csv"))
		duck(`COPY (SELECT i AS id, 'Name ' || i AS name, i %% 50 AS %s_id, i %% 70 AS %s_id, i %% 2 AS is_open,
			DATE '2024-01-01' + CAST(i AS INT) AS created_at, i * 0.25 AS amount, i %% 9 * 0.1 AS discount,
			i %% 7 AS quantity, 'Region ' || i %% 4 AS region FROM range(1000) AS t(i)) TO '%s'`,
			name(i+1), name(i+7), paths[i])
	}

	var atOnce, inTurn importTimer
	for b.Loop() {
		expect.Equal(b, atOnce.run(enginetest.Open(b), paths...), 2*tables)
		w, links := enginetest.Open(b), 0
		for _, path := range paths {
			links += inTurn.run(w, path)
		}
		expect.Equal(b, links, 2*tables)
	}
	b.ReportMetric(atOnce.guessing.Seconds()/float64(b.N), "at-once-s")
	b.ReportMetric(inTurn.guessing.Seconds()/float64(b.N), "in-turn-s")
	b.ReportMetric(atOnce.rest.Seconds()/float64(b.N), "rest-s")
}
