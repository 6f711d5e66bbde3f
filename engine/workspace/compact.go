package workspace

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/otflash/flash/store"
)

// Compacted gives the size of state/ in bytes.
type Compacted struct {
	BytesBefore int64 `json:"bytesBefore"`
	BytesAfter  int64 `json:"bytesAfter"`
}

// Compact deletes what is past its retention, and gives the state file's free pages back to the disk.
func (w *Workspace) Compact(ctx context.Context) (Compacted, error) {
	if err := w.Audit.Flush(); err != nil {
		return Compacted{}, err
	}
	done := Compacted{BytesBefore: w.stateBytes()}
	if err := w.Sweep(ctx); err != nil {
		return done, err
	}
	err := w.Ingest.Exclusive(ctx, func() error { return w.DB.Compact(filepath.Join(w.Root, store.TempDir)) })
	done.BytesAfter = w.stateBytes()
	return done, err
}

func (w *Workspace) stateBytes() (total int64) {
	// A file that goes meanwhile counts for nothing.
	_ = filepath.WalkDir(filepath.Join(w.Root, store.StateDir)+"/", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // see above
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}
