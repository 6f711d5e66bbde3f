package ingest_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/engine/workspace/enginetest"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/store"
)

func versionFiles(w *enginetest.Workspace) int {
	return len(expect.Must(filepath.Glob(w.In(store.TablesDir + "/*.parquet"))))
}

func TestAReplacedVersionIsKeptForItsRetention(t *testing.T) {
	const retention = 48 * time.Hour
	w := enginetest.Open(t, func(o *workspace.Options) { o.Retention.TableVersions = retention })
	w.Import("t.csv", "n\n1\n")
	old := expect.Must(w.TryQuery(w.Admin, "SELECT n FROM t"))
	w.Clock.Advance(10 * retention) // it counts from the replacement
	w.Import("t.csv", "n\n2\n")

	w.Clock.Advance(retention)
	expect.OK(t, w.Ingest.Sweep(t.Context()))
	expect.Equal(t, versionFiles(w), 2)
	expect.OK(t, w.Query.Replay(t.Context(), old))

	w.Clock.Advance(time.Second)
	expect.OK(t, w.Ingest.Sweep(t.Context()))
	expect.Equal(t, versionFiles(w), 1)
	expect.Equal(t, w.Query.Replay(t.Context(), old) != nil, true)
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "2")
}

func TestAStartClearsWhatACrashLeft(t *testing.T) {
	w := enginetest.Open(t)
	w.Import("t.csv", "n\n1\n")
	left := []string{
		store.TablesDir + "/version_unpublished.parquet", store.TempDir + "/build/1", "data/.incoming/u.csv",
	}
	for _, path := range left {
		w.Write(w.In(path), "half")
	}
	w.Restart()
	for _, path := range left {
		_, err := os.Stat(w.In(path))
		expect.Equal(t, errors.Is(err, fs.ErrNotExist), true)
	}
	expect.Equal(t, w.Rows(w.Admin, "SELECT n FROM t"), "1")
}

func TestASourceThatStopsKeepingRowsKeepsNoOldOnes(t *testing.T) {
	const needle = "needle-in-a-row"
	w := enginetest.Open(t)
	holders := func() (paths []string) {
		expect.OK(t, filepath.WalkDir(w.In(store.StateDir), func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), needle) {
				paths = append(paths, path)
			}
			return err
		}))
		return paths
	}
	w.Write(w.In("data/a.csv"), "k,who\nx,"+needle+"\n")
	declare(w, lists{sources: allFiles("")})
	w.Run()
	expect.Equal(t, len(holders()), 1)
	declare(w, withState("{type: count}"))
	w.Run()
	expect.Equal(t, holders(), nil)
}
