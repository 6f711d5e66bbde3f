package bench

import (
	"path/filepath"
	"testing"

	. "github.com/otflash/flash/studio/flashtest"
)

func BenchmarkImportCSV(b *testing.B) {
	w, duck := New(b), bareDuckDB(b)
	small, large := filepath.Join(w.Outside, "small.csv"), filepath.Join(w.Outside, "large.csv")
	duck("COPY (%s) TO '%s'", salesRows(500_000), small)
	duck("COPY (%s) TO '%s'", salesRows(5_000_000), large)
	w.Run("init")
	server := w.Serve()

	var tenth, flash, bare samples
	for b.Loop() {
		tenth.time(func() { w.Run("import", small) })
		flash.time(func() { w.Run("import", large) })
		bare.time(func() { duck("COPY (FROM '%s') TO '%[1]s.parquet'", large) })
	}
	b.ReportMetric(flash.p50(), "flash-ms")
	b.ReportMetric(flash.p50()/bare.p50(), "ratio")
	b.ReportMetric(flash.p50()/tenth.p50(), "growth")
	b.ReportMetric(megabytes(b, server.PID, "VmHWM"), "peak-MB")
}
