// Package watch remembers that a file was found whole, for as long as it does not change.
package watch

import (
	"errors"
	"io/fs"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick bounds how coarse a file's times are. A second change within it may leave them as they were.
const clockTick = 20 * time.Millisecond

// A state differs after any write to a file, even one that puts its time of modification back.
type state struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

type verdict struct {
	mu    sync.Mutex
	whole state
}

// Verdicts is safe for concurrent use, and its zero value is ready.
type Verdicts struct{ byPath sync.Map }

// Check calls examine, unless that has passed the file as it is now. Callers for one file share one examination.
func (v *Verdicts) Check(path string, examine func() error) error {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	now := state{inode: stat.Ino, size: stat.Size, changed: stat.Ctim}
	held, _ := v.byPath.LoadOrStore(path, new(verdict))
	last := held.(*verdict)
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.whole == now {
		return nil
	}
	isSettled := time.Since(time.Unix(now.changed.Unix())).Abs() > clockTick
	err := examine()
	if err == nil && isSettled {
		last.whole = now
	}
	return err
}

// Forget makes the next Check examine the file.
func (v *Verdicts) Forget(path string) { v.byPath.Delete(path) }

// IsOfDisk reports whether reading failed because the disk cannot give the bytes back.
func IsOfDisk(err error) bool { return errors.Is(err, unix.EIO) }
