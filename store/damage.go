package store

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	bolt "go.etcd.io/bbolt"

	"github.com/otflash/flash/store/pages"
	"github.com/otflash/flash/store/phrase"
)

// A DamagedError reports a state file that cannot be trusted.
type DamagedError struct {
	How phrase.Phrase
	// IsRepairable says that `flash doctor --repair` can mend it.
	IsRepairable bool
	cause        error
}

func (e *DamagedError) Error() string { return fmt.Sprintf("%s is damaged: %v", StateFile, e.cause) }

func (e *DamagedError) Unwrap() error { return e.cause }

// ErrMissing reports a workspace that has lost its state file.
var ErrMissing = &DamagedError{How: phrase.Of("damage/missing"), cause: errors.New("it is gone")}

// ErrMoved reports that the open state file is no longer at its path, as when the workspace was moved.
var ErrMoved = errors.New("the workspace was moved while it was open")

// FromPages words what the package pages has found. Any other error stays as it is.
func FromPages(err error) error {
	switch {
	case errors.Is(err, pages.ErrEmpty):
		return &DamagedError{How: phrase.Of("damage/empty"), cause: err}
	case errors.Is(err, pages.ErrTruncated):
		return &DamagedError{How: phrase.Of("damage/truncated"), cause: err}
	case errors.Is(err, pages.ErrOneHeader):
		return &DamagedError{How: phrase.Of("damage/one_header"), IsRepairable: true, cause: err}
	case errors.Is(err, pages.ErrDamaged):
		return &DamagedError{How: phrase.Of("damage/bad_page"), cause: err}
	}
	return err
}

func damagedRecords(bucket []byte, cause error) error {
	how := phrase.Of("damage/bad_records", strings.ToValidUTF8(string(bucket), "?"))
	return &DamagedError{How: how, IsRepairable: rebuildable[string(bucket)], cause: cause}
}

// guarded runs a transaction. If the file is damaged under it, it fails, and so does every later one:
// bbolt may have been left holding its locks.
func (db *DB) guarded(transaction func() error) (err error) {
	if db.isBroken.Load() {
		return FromPages(pages.ErrDamaged)
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		if _, isFault := cause.(interface{ Addr() uintptr }); !isFault && !isPanicOfBolt() {
			panic(cause)
		}
		db.isBroken.Store(true)
		err = FromPages(fmt.Errorf("%w: %v", pages.ErrDamaged, cause))
	}()
	return transaction()
}

// isPanicOfBolt tells a deferred function whether the running panic began in bbolt.
func isPanicOfBolt() bool {
	const skipped = 3 // Callers, this function, and the deferred one
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return strings.HasPrefix(frame.Function, "go.etcd.io/bbolt")
		}
	}
}

// InPlace fails unless the file that is open is still the one at its path, and can still be read.
func (db *DB) InPlace() error {
	db.swapping.RLock()
	defer db.swapping.RUnlock()
	file := db.file.Load()
	if err := db.guarded(file.checkKept); err != nil || file.isScratch {
		return err
	}
	if there, err := os.Stat(db.path); err != nil || !os.SameFile(there, file.opened) {
		return ErrMoved
	}
	return nil
}

// Check reads every page and every record. The audit chain has a check of its own.
func (db *DB) Check() error {
	return db.View(func(tx *Tx) error {
		root := uint64(tx.bolt.Cursor().Bucket().Root())
		if err := pages.CheckTree(tx.file.handle, tx.file.pageSize, tx.bolt.Size(), root); err != nil {
			return FromPages(err)
		}
		return tx.checkBuckets(func(string, tally) bool { return true })
	})
}

// MendHeader gives a file that is whole but for one header a second one again. Nothing may have the file open.
func MendHeader(path string) error {
	file, err := openFile(path)
	if err != nil {
		return err
	}
	// Commits write the two headers in turn.
	return errors.Join(file.Update(func(*bolt.Tx) error { return nil }), file.Close())
}
