// Package store holds what a workspace remembers: typed records in one bbolt
// file, the migrations between its formats, and the audit chain.
package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	bolt "go.etcd.io/bbolt"
)

// DB is an open state file. It is safe for concurrent use.
type DB struct {
	bolt *bolt.DB

	// generation counts the commits that changed the Directory.
	generation atomic.Uint64
	directory  atomic.Pointer[Directory]
	memo       memo
	shapesSeen *lru.Cache[shapeKey, struct{}]
}

// Tx is a transaction. What is read through it is a copy and outlives it.
type Tx struct {
	db   *DB
	bolt *bolt.Tx
	// grants holds those that ClientOf has read.
	grants                        map[string]Grant
	changedDirectory, changedMemo bool
}

// Open opens or creates the state file at path and brings it to the current format.
func Open(path string) (*DB, error) {
	return open(path, migrations)
}

// OpenScratch opens a store that no path leads to, for a process without a workspace.
func OpenScratch() (*DB, error) {
	file, err := os.CreateTemp("", "flash-*.db")
	if err != nil {
		return nil, err
	}
	db, err := Open(file.Name())
	return db, errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func open(path string, steps []migration) (*DB, error) {
	file, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: 5 * time.Second, FreelistType: bolt.FreelistMapType})
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	db := &DB{bolt: file}
	db.memo.records, _ = lru.New[memoKey, any](memoSize) // fails only for a size below one
	db.shapesSeen, _ = lru.New[shapeKey, struct{}](recentShapes)
	if err := db.migrate(steps); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return db, nil
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error { return db.bolt.Close() }

// CopyTo writes a consistent copy of the store, which appears at path whole or not at all.
func (db *DB) CopyTo(path string) error {
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o600),
		renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it does nothing once the file is in place
	err = db.bolt.View(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(file)
		return err
	})
	if err != nil {
		return fmt.Errorf("copy the store: %w", err)
	}
	return file.CloseAtomicallyReplace()
}

// View runs fn on a consistent snapshot.
func (db *DB) View(fn func(*Tx) error) error {
	return db.bolt.View(func(tx *bolt.Tx) error { return fn(&Tx{db: db, bolt: tx}) })
}

// Update runs fn and commits all of its writes durably, or none if it fails.
func (db *DB) Update(fn func(*Tx) error) error {
	tx := Tx{db: db}
	err := db.bolt.Update(func(btx *bolt.Tx) error {
		tx.bolt = btx
		return fn(&tx)
	})
	if tx.changedMemo {
		db.memo.generation.Add(1)
	}
	if tx.changedDirectory {
		db.generation.Add(1)
	}
	return err
}
