package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/workspace/backup"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/pages"
)

// CheckState refuses a workspace that must not be taken for a new one: that would delete its tables' files, and
// start another audit chain. It writes nothing, and may run beside the workspace's owner.
func CheckState(root string) error {
	if backup.IsHalfRestored(root) {
		return message.Error(engine.CodeWorkspaceDamaged, "damage/restore_unfinished")
	}
	// An owner makes these folders only after the state file, so they are looked for first.
	wasUsed := slices.ContainsFunc([]string{store.TablesDir, store.IndexDir, store.TempDir}, func(dir string) bool {
		_, err := os.Lstat(filepath.Join(root, dir))
		return err == nil
	})
	info, err := os.Stat(filepath.Join(root, store.StateFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) && wasUsed:
		return store.ErrMissing
	case err == nil && info.Size() == 0:
		return store.FromPages(pages.ErrEmpty)
	}
	return nil
}
