package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// Exists reports whether there is a workspace at root.
func Exists(root string) bool {
	return slices.ContainsFunc([]string{store.StateDir, store.CatalogDir}, func(dir string) bool {
		info, err := os.Stat(filepath.Join(root, dir))
		return err == nil && info.IsDir()
	})
}

// Create makes root a workspace, if it is not one.
func Create(root string) error {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	// Whoever can reach state/ is fully trusted, so nobody else may.
	state := filepath.Join(root, store.StateDir)
	return errors.Join(os.MkdirAll(state, 0o700), os.Chmod(state, 0o700))
}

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
	lock := flock.New(filepath.Join(staged, store.OwnerLockName))
	defer lock.Close()
	if err := errors.Join(lock.Lock(), os.Rename(staged, filepath.Join(w.Root, store.StateDir))); err != nil {
		return errors.Join(catalog.ErrChanged, os.RemoveAll(staged))
	}
	return errors.Join(write(), w.Audit.Flush(), w.DB.CopyTo(filepath.Join(w.Root, store.StateFile)))
}

// Establish makes the workspace that w stands in for, once a person has set its admin's password.
func (w *Workspace) Establish(ctx context.Context) error {
	if !w.absent {
		return nil
	}
	if err := os.MkdirAll(w.Root, 0o755); err != nil {
		return err
	}
	return w.creating(func() error { return w.Ingest.Init(ctx) })
}
