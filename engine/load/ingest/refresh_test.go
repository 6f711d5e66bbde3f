package ingest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store/catalog"
)

func TestASourceIsRefreshedAtOnceAndThenAtItsInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := enginetest.Open(t)
		w.Write(w.In("data/a.csv"), "n\n1\n")
		w.Write(w.In("data/still.tsv"), "n\n1\n")
		declare(w, lists{sources: "[{id: t, refresh: 15m, reader: {kind: csv, files: data/*.csv}}," +
			" {id: still, reader: {kind: tsv, files: data/still.tsv}}]"})
		expect.OK(t, w.Ingest.Declare())
		// rowsAfter moves the workspace's clock, lets the refresher look once more, and counts each table's rows.
		rowsAfter := func(wait time.Duration) []int64 {
			w.Clock.Advance(wait)
			time.Sleep(catalog.MinRefresh)
			synctest.Wait()
			return engine.Map(expect.Must(w.Ingest.Status()), func(table ingest.TableStatus) int64 {
				return table.Rows
			})
		}
		go w.Load.Refresh(t.Context())
		expect.Equal(t, rowsAfter(0), []int64{1, 0})

		w.Write(w.In("data/b.csv"), "n\n2\n")
		expect.Equal(t, rowsAfter(15*time.Minute-time.Second), []int64{1, 0})
		expect.Equal(t, rowsAfter(time.Second), []int64{2, 0})

		// A failure leaves the table as it was, and does not end the refreshing.
		w.Write(w.In("data/c.csv"), "other\n3\n")
		expect.Equal(t, rowsAfter(15*time.Minute), []int64{2, 0})
		w.Write(w.In("data/c.csv"), "n\n3\n")
		expect.Equal(t, rowsAfter(15*time.Minute), []int64{3, 0})
	})
}
