package source

import (
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

func TestAFilesNameGivesItsKindAndItsTablesName(t *testing.T) {
	for path, want := range map[string][2]string{
		"in/Sales.CSV":      {"csv", "Sales"},
		"sales.2024.tsv.gz": {"tsv", "sales.2024"},
		"sales.csv.zip":     {Zip, "sales"},
		"sales .ndjson":     {"json", "sales"},
		"notes.md":          {"", "notes"},
	} {
		if got := [2]string{KindOf(path), TableNameOf(path)}; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

// folderWith returns a workspace with the file data/a.csv, which holds "abc".
func folderWith(t *testing.T) string {
	root := t.TempDir()
	expect.OK(t, os.CopyFS(root, fstest.MapFS{"data/a.csv": {Data: []byte("abc")}}))
	return root
}

func TestAFileIsHashedAgainOnlyIfItsSizeOrTimeHasChanged(t *testing.T) {
	const hashOfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	root := folderWith(t)
	paths := []string{"data/a.csv"}
	known := expect.Must(Fingerprints(root, paths, nil))[0]
	expect.Equal(t, known.SHA256, hashOfABC)

	known.SHA256 = "remembered"
	resized, touched := known, known
	resized.Size++
	touched.Modified = known.Modified.Add(time.Second)
	for before, want := range map[store.InputFile]string{known: "remembered", resized: hashOfABC, touched: hashOfABC} {
		expect.Equal(t, expect.Must(Fingerprints(root, paths, []store.InputFile{before}))[0].SHA256, want)
	}
}

func TestEveryPatternOfASourceMustMatch(t *testing.T) {
	root := folderWith(t)
	match := func(patterns ...string) ([]string, error) {
		return Match(root, catalog.Source{ID: "t", Reader: catalog.Reader{Files: patterns}})
	}
	expect.Equal(t, expect.Must(match("data/*.csv", "data/a.csv")), []string{"data/a.csv"})
	refused := expect.Refused(t, engine.CodeFileUnavailable, expect.Failure(match("data/a.csv", "data/gone.csv")))
	expect.Contains(t, refused.Message, "data/gone.csv")
}
