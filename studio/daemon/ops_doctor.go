package daemon

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/pages"
)

// The Ops that look after state/.
var (
	// Doctor's request says whether to repair.
	Doctor = defineReportingOp("doctor",
		func(ctx context.Context, h *Host, repair bool, progress engine.Reporter) (workspace.Checkup, error) {
			if repair {
				return h.Repair(ctx, progress)
			}
			return h.Check(ctx, progress)
		})
	Compact = defineOp("compact", func(ctx context.Context, h *Host, _ None) (workspace.Compacted, error) {
		return h.Compact(ctx)
	})
)

// MendHeader repairs the one damage that keeps an owner from starting and that can be repaired. It returns what it
// has mended, or nil.
func MendHeader(root string) (mended, err error) {
	lock := flock.New(statePath(root, store.OwnerLockName))
	defer lock.Close()
	if locked, _ := lock.TryLock(); !locked {
		return nil, nil // there is an owner, or no workspace
	}
	path := filepath.Join(root, store.StateFile)
	found := pages.Check(path, pages.All)
	if !errors.Is(found, pages.ErrOneHeader) {
		return nil, nil
	}
	// The header that is left may lack the last change, and with it the newest file.
	err = os.RemoveAll(filepath.Join(root, store.NewestFile))
	return store.FromPages(found), errors.Join(err, store.MendHeader(path))
}
