package bench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

func bytesIn(b *testing.B, folder string) (size float64) {
	expect.OK(b, filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			size += float64(expect.Must(entry.Info()).Size())
		}
		return err
	}))
	return size
}

// BenchmarkAppend appends eleven files, so one of them also merges the small parts.
func BenchmarkAppend(b *testing.B) {
	const held, added, appends = 5_000_000, 1000, 11
	folder, duck := b.TempDir(), bareDuckDB(b)
	duck("CREATE TABLE rows AS %s", salesRows(held+added*appends))
	duck("COPY (FROM rows LIMIT %d) TO '%s/sales.csv'", held, folder)
	for i := range appends {
		duck("COPY (FROM rows LIMIT %d OFFSET %d) TO '%s/%d.csv'", added, held+i*added, folder, i)
	}
	duck("DROP TABLE rows")

	var whole, one samples
	var growth float64
	for b.Loop() {
		w := flashtest.New(b)
		w.Run("init")
		w.Serve()
		whole.time(func() { w.Run("import", folder+"/sales.csv") })
		for i := range appends {
			before := bytesIn(b, w.In("state"))
			one.time(func() { w.Run("import", fmt.Sprintf("%s/%d.csv", folder, i), "--name", "sales", "--append") })
			growth = max(growth, bytesIn(b, w.In("state"))/before-1)
		}
	}
	b.ReportMetric(one.p50(), "append-ms")
	b.ReportMetric(one.p50()/whole.p50(), "of-import")
	b.ReportMetric(100*growth, "state-growth-%")
}

// BenchmarkDailyFiles imports most days as a folder and appends the last ones singly, so small parts are left unmerged.
func BenchmarkDailyFiles(b *testing.B) {
	const days, appended, rowsOfDay = 1000, 16, 2000
	folder, duck := b.TempDir(), bareDuckDB(b)
	expect.OK(b, os.Mkdir(folder+"/days", 0o755))
	duck("CREATE TABLE rows AS %s", salesRows(days*rowsOfDay))
	duck("COPY rows TO '%s/sales.csv'", folder)
	var late []string
	for day := range days {
		path := fmt.Sprintf("%s/days/%04d.csv", folder, day)
		if day >= days-appended {
			path = fmt.Sprintf("%s/%04d.csv", folder, day)
			late = append(late, path)
		}
		duck("COPY (FROM rows WHERE rowid >= %d AND rowid < %d) TO '%s'", day*rowsOfDay, (day+1)*rowsOfDay, path)
	}
	serve := func(path string) (*flashtest.Workspace, func() string) {
		w := flashtest.New(b)
		w.Write(w.In("flash.toml"), `query.cache_size = "0"`)
		w.Run("import", path, "--name", "sales")
		return w, toolCall(b, w.Serve(), "/mcp", w.Token("admin"), "dfc_table", mcptest.SQL(top3(w)))
	}
	_, askOne := serve(folder + "/sales.csv")
	w, askDaily := serve(folder + "/days")

	var appends, one, daily samples
	for _, path := range late {
		appends.time(func() { w.Run("import", path, "--name", "sales", "--append") })
	}
	for b.Loop() {
		one.time(func() { askOne() })
		daily.time(func() { askDaily() })
	}
	b.ReportMetric(daily.p50(), "query-ms")
	b.ReportMetric(daily.p50()/one.p50(), "ratio")
	b.ReportMetric(appends.p50(), "append-ms")
}

func BenchmarkManyTables(b *testing.B) {
	importOf := func(tables int) func() {
		w := flashtest.New(b)
		for i := range tables {
			rows := fmt.Sprintf("id,day,amount\n1,2031-01-01,%d.50\n2,2031-01-02,3.25\n", i)
			w.Write(fmt.Sprintf("all/shop_%d.csv", i), rows)
		}
		w.Run("init")
		w.Serve()
		return func() { w.Run("import", filepath.Join(w.Outside, "all")) }
	}
	var few, many samples
	for b.Loop() {
		for range 3 {
			few.time(importOf(50))
			many.time(importOf(500))
		}
	}
	b.ReportMetric(many.p50(), "500-tables-ms")
	b.ReportMetric(many.p50()/few.p50(), "growth")
}
