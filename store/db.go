// Package store holds what a workspace remembers: typed records in one bbolt
// file, the migrations between its formats, and the audit chain.
package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/google/renameio/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	bolt "go.etcd.io/bbolt"

	"github.com/otflash/flash/store/pages"
)

// DB is an open state file. It is safe for concurrent use.
type DB struct {
	path string
	// file changes only in Compact, which holds writing throughout, and swapping while the path changes hands.
	file     atomic.Pointer[openedFile]
	writing  sync.Mutex
	swapping sync.RWMutex
	// isBroken is set once bbolt has met damage.
	isBroken atomic.Bool
	// checkedLater holds the buckets that are checked when they are first read, and whether they have been.
	checkedLater map[string]*atomic.Bool

	// generation counts the commits that changed the Directory.
	generation atomic.Uint64
	directory  atomic.Pointer[Directory]
	memo       memo
	shapesSeen *lru.Cache[shapeKey, struct{}]
	reads      *AuditLog
}

// Tx is a transaction. What is read through it is a copy and outlives it.
type Tx struct {
	db   *DB
	file *openedFile
	bolt *bolt.Tx
	// grants holds those that ClientOf has read.
	grants map[string]Grant
	// readsWritten counts the waiting entries of the AuditLog that it has written.
	readsWritten int
	// tallies holds those of the buckets that it has changed.
	tallies                       map[string]tally
	changedDirectory, changedMemo bool
}

// What is read of each bucket when a file is opened, so that the start of a large workspace stays quick.
const (
	pagesCheckedAtOpen = 256
	bytesCheckedAtOpen = 1 << 20
)

// Open opens or creates the state file at path and brings it to the current format. It leaves a damaged one
// untouched, and returns a *DamagedError.
func Open(path string) (*DB, error) {
	return open(path, migrations)
}

// OpenScratch opens a store that no path leads to, for a process without a workspace.
func OpenScratch() (*DB, error) {
	dir, err := os.MkdirTemp("", "flash-")
	if err != nil {
		return nil, err
	}
	db, err := Open(filepath.Join(dir, "scratch.db"))
	if err == nil {
		db.file.Load().isScratch = true
	}
	return db, errors.Join(err, os.RemoveAll(dir))
}

func open(path string, steps []migration) (*DB, error) {
	err := pages.Check(path, pagesCheckedAtOpen)
	if errors.Is(err, fs.ErrNotExist) {
		err = createFile(path)
	}
	if err != nil {
		return nil, FromPages(err)
	}
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, checkedLater: map[string]*atomic.Bool{}}
	db.reads = &AuditLog{db: db}
	db.file.Store(file)
	db.memo.records, _ = lru.New[memoKey, any](memoSize) // fails only for a size below one
	db.shapesSeen, _ = lru.New[shapeKey, struct{}](recentShapes)
	if err := db.migrate(steps); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// checkAtOpen checks the records of the small buckets, and notes the others for later.
func (db *DB) checkAtOpen(tx *Tx) error {
	return tx.checkBuckets(func(name string, wanted tally) bool {
		isForLater := wanted.Bytes > bytesCheckedAtOpen || rebuildable[name]
		if isForLater {
			db.checkedLater[name] = new(atomic.Bool)
		}
		return !isForLater
	})
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error {
	file := db.file.Load()
	if db.isBroken.Load() { // its locks may never be given back
		return errors.Join(syscall.Flock(int(file.handle.Fd()), syscall.LOCK_UN), file.handle.Close())
	}
	return file.Close()
}

// CopyTo writes a consistent copy of the store, which appears at path whole or not at all.
func (db *DB) CopyTo(path string) error {
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600),
		renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it does nothing once the file is in place
	if _, err := db.WriteTo(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// View runs fn on a consistent snapshot.
func (db *DB) View(fn func(*Tx) error) error {
	file := db.file.Load()
	for !file.readers.TryRLock() { // Compact has just replaced it
		file = db.file.Load()
	}
	defer file.readers.RUnlock()
	return db.guarded(func() error {
		return file.View(func(tx *bolt.Tx) error { return fn(&Tx{db: db, file: file, bolt: tx}) })
	})
}

// Update runs fn and commits all of its writes durably, or none if it fails.
func (db *DB) Update(fn func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	tx := Tx{db: db, file: db.file.Load()}
	if err := tx.file.checkKept(); err != nil {
		return err
	}
	err := db.guarded(func() error {
		return tx.file.Update(func(btx *bolt.Tx) error {
			tx.bolt = btx
			if err := fn(&tx); err != nil {
				return err
			}
			return tx.saveTallies()
		})
	})
	if err == nil && tx.readsWritten > 0 {
		db.reads.committed(tx.readsWritten)
	}
	if tx.changedMemo {
		db.memo.generation.Add(1)
	}
	if tx.changedDirectory {
		db.generation.Add(1)
	}
	return err
}
