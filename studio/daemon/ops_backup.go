package daemon

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/store"
)

// Backup writes the workspace to the file at an absolute path.
var Backup = defineReportingOp("backup",
	func(ctx context.Context, h *Host, file string, progress engine.Reporter) (summary backup.Summary, err error) {
		err = h.Ingest.Exclusive(ctx, func() error {
			summary, err = backup.Write(ctx, h.Core, file, progress)
			return err
		})
		return summary, err
	})

// Restore makes root the workspace in a backup. It needs no owner, so it works on a workspace that cannot be opened.
func Restore(ctx context.Context, file, root string, options backup.RestoreOptions) (backup.Restored, error) {
	if _, err := os.Stat(statePath(root, store.OwnerLockName)); err == nil && options.Replace {
		lock := flock.New(statePath(root, store.OwnerLockName))
		defer lock.Close()
		// An idle owner is gone within this time.
		waiting, cancel := context.WithTimeout(ctx, 2*idleExit)
		defer cancel()
		if locked, _ := lock.TryLockContext(waiting, pollInterval); !locked {
			return backup.Restored{}, message.Error(CodeServing, "daemon/in_use", root)
		}
	}
	return backup.Restore(ctx, file, root, options, time.Now())
}
