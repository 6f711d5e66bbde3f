package grid

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestADamagedXLSIsReadOrRefused(t *testing.T) {
	whole, err := os.ReadFile("../ingest/testdata/stock.xls")
	if err != nil {
		t.Fatal(err)
	}
	random, dir := rand.New(rand.NewPCG(5, 6)), t.TempDir()
	file := BookFile{Name: "t.xls", Path: filepath.Join(dir, "t.xls"), Dir: dir, Limit: 1 << 20}
	refused := 0
	for range 300 {
		damaged := slices.Clone(whole)
		for range 30 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		if err := os.WriteFile(file.Path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Workbook(t.Context(), file, "")
		if IsFilesFault(t.Context(), err) {
			t.Fatalf("a failure is not explained: %v", err)
		}
		if err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
