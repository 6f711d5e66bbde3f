package daemon

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// creating runs write. If this Workspace stands in for one that does not exist, it makes that around
// the write, and hands it the stand-in's records, so that its Grants go on working.
func (w *Workspace) creating(write func() error) error {
	if !w.absent {
		return write()
	}
	if Exists(w.Root) {
		return catalog.ErrChanged
	}
	// state/ appears with the owner's lock already held, so nobody opens it before it is whole.
	staged, err := os.MkdirTemp(w.Root, ".state")
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(staged, ownerLock))
	defer lock.Close()
	if err := errors.Join(lock.Lock(), os.Rename(staged, filepath.Join(w.Root, store.StateDir))); err != nil {
		return errors.Join(catalog.ErrChanged, os.RemoveAll(staged))
	}
	return errors.Join(write(), w.Audit.Flush(), w.DB.CopyTo(filepath.Join(w.Root, store.StateFile)))
}
