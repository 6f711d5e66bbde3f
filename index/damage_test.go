package index

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// atRest returns an index with one entry, whose files Bleve is no longer writing.
func atRest(t *testing.T) *Index {
	x, err := Open(t.TempDir())
	if err == nil {
		err = x.Apply(nil, []Entry{{ID: "1", Group: "g", Text: "Refunds take ten days."}}, "stamp")
	}
	if err != nil {
		t.Fatal(err)
	}
	counters := x.bleve.(interface{ StatsMap() map[string]any })
	// The merger wakes the writer once more after its own last step, so one quiet look is not enough.
	const quietLooks = 20
	for quiet, deadline := 0, time.Now().Add(time.Minute); quiet < quietLooks && time.Now().Before(deadline); quiet++ {
		time.Sleep(5 * time.Millisecond)
		now := counters.StatsMap()
		isWaiting := now["TotPersistLoopWait"].(uint64) > now["TotPersistLoopEnd"].(uint64)
		epoch := now["CurRootEpoch"]
		if !isWaiting || now["LastPersistedEpoch"] != epoch || now["LastMergedEpoch"] != epoch {
			quiet = 0
		}
	}
	return x
}

func TestAnOpenIndexNoticesThatAFileWasOverwritten(t *testing.T) {
	for _, pattern := range []string{"*.zap", rootName} {
		for _, keepsSize := range []bool{true, false} {
			x := atRest(t)
			files, _ := filepath.Glob(filepath.Join(x.dir, pattern))
			if !x.Holds("stamp") || len(files) != 1 {
				t.Fatalf("the whole index does not hold, or has the files %v", files)
			}
			whole, _ := os.ReadFile(files[0])
			file, _ := os.OpenFile(files[0], os.O_WRONLY, 0)
			if keepsSize {
				_, _ = file.Write(make([]byte, len(whole)))
			} else {
				_ = file.Truncate(int64(len(whole) / 8))
			}
			_ = file.Close()
			if x.Holds("stamp") {
				t.Errorf("%s: the damaged index still holds", pattern)
			}
			_ = x.Close()
			if _, err := Open(x.dir); err == nil {
				t.Errorf("%s: the damaged index opens", pattern)
			}
		}
	}
}

func TestAFileCutShortUnderBlevesWriterFailsTheChangeAndNotTheProcess(t *testing.T) {
	t.Parallel()
	x := atRest(t)
	if err := os.Truncate(filepath.Join(x.dir, rootName), 0); err != nil {
		t.Fatal(err)
	}
	err := x.Apply(nil, []Entry{{ID: "2", Group: "g", Text: "Returns are free."}}, "next")
	if !errors.Is(err, ErrDamaged) || x.Holds("stamp") {
		t.Errorf("got %v", err)
	}
	_ = x.Close()
}
