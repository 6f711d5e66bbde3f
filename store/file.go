package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/pages"
)

// An openedFile is a bbolt file that is open.
type openedFile struct {
	*bolt.DB
	handle   *os.File
	opened   fs.FileInfo
	pageSize int
	// isScratch marks a file that was deleted on purpose.
	isScratch bool
	// readers is read-locked by each reading transaction, and locked for good once Compact has replaced the file.
	readers sync.RWMutex
}

func openFile(path string) (file *openedFile, err error) {
	file = &openedFile{}
	file.DB, err = bolt.Open(path, 0o600, &bolt.Options{
		Timeout: 5 * time.Second, FreelistType: bolt.FreelistMapType,
		OpenFile: func(name string, flags int, mode fs.FileMode) (handle *os.File, err error) {
			handle, err = os.OpenFile(name, flags, mode)
			if file.handle == nil {
				file.handle = handle
			}
			return handle, err
		},
	})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	file.pageSize = file.Info().PageSize
	file.opened, err = file.handle.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// createFile makes an empty store, which appears whole: a file that is empty or short is always a damaged one.
func createFile(path string) error {
	unfinished := path + ".new"
	if err := os.RemoveAll(unfinished); err != nil {
		return err
	}
	file, err := openFile(unfinished)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return errors.Join(os.Rename(unfinished, path), catalog.SyncDir(filepath.Dir(path)))
}

// checkKept fails if the file was deleted or cut short since it was opened. What was written to it would be lost.
func (f *openedFile) checkKept() error {
	info, err := f.handle.Stat()
	switch {
	case err != nil:
		return err
	case info.Sys().(*syscall.Stat_t).Nlink == 0 && !f.isScratch:
		return ErrMissing
	case info.Size() < f.opened.Size():
		return FromPages(pages.ErrTruncated)
	}
	return nil
}

// WriteTo writes a consistent copy of the store. A change that makes the file grow waits for it.
func (db *DB) WriteTo(out io.Writer) (written int64, err error) {
	err = db.View(func(tx *Tx) error {
		written, err = tx.bolt.WriteTo(out)
		return err
	})
	if err != nil {
		return written, fmt.Errorf("copy the store: %w", err)
	}
	return written, nil
}

// Compact replaces the file with a copy that has no free pages, which it makes in the folder scratch.
// Reads go on meanwhile, and writes wait.
func (db *DB) Compact(scratch string) error {
	if err := errors.Join(db.InPlace(), db.Check()); err != nil {
		return err
	}
	old, err := db.swapForCopy(filepath.Join(scratch, "compacted.db"))
	if old == nil {
		return err
	}
	old.readers.Lock()
	return errors.Join(err, old.Close())
}

// swapForCopy returns the file that it has replaced, if it got that far.
func (db *DB) swapForCopy(path string) (old *openedFile, err error) {
	const bytesPerCommit = 16 << 20
	db.writing.Lock()
	defer db.writing.Unlock()
	defer os.Remove(path)
	next, err := openFile(path)
	if err != nil {
		return nil, err
	}
	next.AllocSize = next.pageSize // or else the file would grow in large steps
	err = db.guarded(func() error { return bolt.Compact(next.DB, db.file.Load().DB, bytesPerCommit) })
	if err == nil {
		next.opened, err = next.handle.Stat()
	}
	db.swapping.Lock()
	defer db.swapping.Unlock()
	if err == nil {
		err = os.Rename(path, db.path)
	}
	if err != nil {
		return nil, errors.Join(err, next.Close())
	}
	next.AllocSize = db.file.Load().AllocSize
	return db.file.Swap(next), catalog.SyncDir(filepath.Dir(db.path))
}
