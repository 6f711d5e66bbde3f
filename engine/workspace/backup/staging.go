package backup

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/whole"
)

const (
	// stagingDir is the folder, within the workspace, that a restore works in and keeps locked.
	stagingDir = "restore" + whole.Unfinished
	// switchingName is in that folder from before the first part of the workspace moves until the last has.
	switchingName = "switching"
)

// A staging is the folder of a running restore.
type staging struct {
	root string
	lock *flock.Flock
}

// lockStaging fails if there is no such folder, or if a restore is at work in it.
func lockStaging(root string) (*staging, error) {
	s := &staging{root: root, lock: flock.New(filepath.Join(root, stagingDir), flock.SetFlag(os.O_RDONLY))}
	locked, err := s.lock.TryLock()
	if err == nil && !locked {
		err = message.Error(CodeOccupied, "backup/another_restore", root)
	}
	return s, err
}

// beginStaging clears away what a killed restore has unpacked.
func beginStaging(root string) (*staging, error) {
	err := errors.Join(os.MkdirAll(root, 0o755), os.MkdirAll(filepath.Join(root, stagingDir), 0o700))
	if err != nil {
		return nil, err
	}
	s, err := lockStaging(root)
	if err == nil {
		s.clear()
	}
	return s, err
}

// unpacked is where the archive's workspace goes first.
func (s *staging) unpacked() string { return filepath.Join(s.root, stagingDir, "workspace") }

func (s *staging) clear() {
	// Format 1 unpacked into hidden folders.
	hidden, _ := fs.Glob(os.DirFS(s.root), ".restore_*")
	for _, name := range hidden {
		_ = os.RemoveAll(filepath.Join(s.root, name)) // the next start tries again
	}
	_ = os.RemoveAll(s.unpacked())
}

// switching runs move, and leaves its mark unless that succeeds.
func (s *staging) switching(move func() error) error {
	dir := filepath.Join(s.root, stagingDir)
	mark := filepath.Join(dir, switchingName)
	if err := errors.Join(os.WriteFile(mark, nil, 0o600), catalog.SyncDir(dir)); err != nil {
		return err
	}
	if err := move(); err != nil {
		return err
	}
	return errors.Join(os.Remove(mark), catalog.SyncDir(dir))
}

func (s *staging) end() {
	s.clear()
	_ = os.Remove(filepath.Join(s.root, stagingDir)) // it stays if it has the mark
	_ = s.lock.Close()
}

// IsHalfRestored reports whether a restore has moved only some parts of the workspace at root.
func IsHalfRestored(root string) bool {
	_, err := os.Stat(filepath.Join(root, stagingDir, switchingName))
	return err == nil
}

// ClearUnfinished deletes what a killed restore has left in the workspace at root.
func ClearUnfinished(root string) {
	s, err := lockStaging(root)
	if err == nil {
		s.end()
	} else if errors.Is(err, fs.ErrNotExist) {
		s.clear()
	}
}
