// Package whole writes a file that appears whole or not at all, and of which a kill leaves no hidden copy.
package whole

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/otflash/flash/store/catalog"
)

// Unfinished ends the name of what is not yet whole. It is plain to see, and the next try writes over it.
const Unfinished = ".unfinished"

// A File is on its way to a path. Where the system allows, it has no name until then.
type File struct {
	*os.File
	path    string
	hasName bool
}

// Create starts a file for a path. Call Discard when it is over.
func Create(path string, mode os.FileMode) (f *File, err error) {
	f = &File{path: path}
	if err := os.Remove(path + Unfinished); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if f.File, err = createUnnamed(filepath.Dir(path), mode); err != nil {
		f.File, err = os.OpenFile(path+Unfinished, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		f.hasName = true
	}
	return f, err
}

// Finish puts the file at its path, durably.
func (f *File) Finish() error {
	err := f.Sync()
	if err == nil && !f.hasName {
		err = giveName(f.File, f.path+Unfinished)
		f.hasName = err == nil
	}
	if err == nil {
		err = os.Rename(f.path+Unfinished, f.path)
	}
	if err != nil {
		return err
	}
	return catalog.SyncDir(filepath.Dir(f.path))
}

// Discard leaves a finished file alone.
func (f *File) Discard() {
	_ = f.Close() // it was synced, or is not wanted
	if f.hasName {
		_ = os.Remove(f.path + Unfinished)
	}
}
