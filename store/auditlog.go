package store

import (
	"fmt"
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
type AuditLog struct {
	db *DB

	commit sync.Mutex // keeps groups in order

	mu      sync.Mutex
	pending []AuditEntry
	timer   *time.Timer
	failing bool
}

// NewAuditLog returns a log that writes to db. Flush it before closing db.
func NewAuditLog(db *DB) *AuditLog { return &AuditLog{db: db} }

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
	l.commit.Lock()
	defer l.commit.Unlock()

	l.mu.Lock()
	group := l.pending
	if l.timer != nil {
		l.timer.Stop()
	}
	l.pending, l.timer = nil, nil
	l.mu.Unlock()
	if len(group) == 0 {
		return nil
	}

	err := l.db.Update(func(tx *Tx) error { return tx.Audit(group...) })

	l.mu.Lock()
	defer l.mu.Unlock()
	l.failing = err != nil
	if l.failing {
		l.pending = append(group, l.pending...)
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}
