package store

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	auditInterval = 100 * time.Millisecond
	// maxAuditBacklog bounds memory when entries arrive faster than they commit.
	maxAuditBacklog = 20_000
)

// An AuditLog commits the entries of reads in groups, so that a read never waits for the disk.
// A crash loses at most the last auditInterval of them. Changes use Tx.Audit and lose nothing.
// That writes the waiting reads first, so the chain is in the order in which things happened.
type AuditLog struct {
	db *DB

	mu sync.Mutex
	// pending holds each entry until the transaction that wrote it has committed.
	pending []AuditEntry
	timer   *time.Timer
	failing bool
}

// AuditLog returns the store's one log of reads. Flush it before closing db.
func (db *DB) AuditLog() *AuditLog { return db.reads }

// Record queues an entry. It fails while the log cannot be written, so that reads do not go unrecorded.
func (l *AuditLog) Record(entry AuditEntry) error {
	l.mu.Lock()
	blocked := l.failing || len(l.pending) >= maxAuditBacklog
	l.mu.Unlock()
	if blocked {
		if err := l.Flush(); err != nil {
			return err
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, entry)
	if l.timer == nil {
		// A failed group stays queued, and the next Record reports the failure.
		l.timer = time.AfterFunc(auditInterval, func() { _ = l.Flush() })
	}
	return nil
}

// Flush commits everything recorded so far.
func (l *AuditLog) Flush() error {
	l.mu.Lock()
	if l.timer != nil {
		l.timer.Stop()
	}
	l.timer = nil
	l.mu.Unlock()

	var err error
	if len(l.waiting()) > 0 {
		err = l.db.Update(func(tx *Tx) error { return tx.Audit() })
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.failing = err != nil
	if l.failing {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

func (l *AuditLog) waiting() []AuditEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.pending)
}

// committed drops the oldest waiting entries.
func (l *AuditLog) committed(count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = slices.Clone(l.pending[count:])
}
