package bench

import (
	"path/filepath"
	"testing"

	"github.com/otflash/flash/studio/e2e/flashtest"
)

func BenchmarkImportCSV(b *testing.B) {
	folder, duck := b.TempDir(), bareDuckDB(b)
	small, large := filepath.Join(folder, "small.csv"), filepath.Join(folder, "large.csv")
	duck("COPY (%s) TO '%s'", salesRows(500_000), small)
	duck("COPY (%s) TO '%s'", salesRows(5_000_000), large)

	var tenth, flash, bare samples
	var peak float64
	for b.Loop() {
		for range 3 {
			w := flashtest.New(b) // a workspace that has the files already would skip them
			w.Run("init")
			server := w.Serve()
			tenth.time(func() { w.Run("import", small) })
			flash.time(func() { w.Run("import", large) })
			bare.time(func() { duck("COPY (FROM '%s') TO '%[1]s.parquet'", large) })
			peak = max(peak, megabytes(b, server.PID, "VmHWM"))
		}
	}
	b.ReportMetric(flash.p50(), "flash-ms")
	b.ReportMetric(flash.p50()/bare.p50(), "ratio")
	b.ReportMetric(flash.p50()/tenth.p50(), "growth")
	b.ReportMetric(peak, "peak-MB")
}
