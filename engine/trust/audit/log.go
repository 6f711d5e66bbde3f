// Package audit reads, checks and prunes the hash chain that records every call and change.
package audit

import (
	"errors"
	"fmt"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/receipt"
	"github.com/otflash/flash/store"
)

// CodeBroken reports an audit chain that was tampered with or damaged.
var CodeBroken = engine.Invalid.Code("AUDIT_CHAIN_BROKEN")

// A Log is a workspace's audit chain. It takes entries through the store's AuditLog.
type Log struct {
	*store.AuditLog
	db     *store.DB
	access *access.Service
	signer *receipt.Signer
	now    engine.Clock
}

// NewLog returns the Log of a store. signer signs the checkpoints that stand for pruned entries.
func NewLog(db *store.DB, rules *access.Service, signer *receipt.Signer, now engine.Clock) *Log {
	return &Log{AuditLog: store.NewAuditLog(db), db: db, access: rules, signer: signer, now: now}
}

// A Request asks for the latest entries, of everyone or of one user.
type Request struct {
	User  string `json:"user,omitempty"`
	Limit int    `json:"limit"`
}

// A Line is an entry with its user's name, while they exist, and its query's text.
type Line struct {
	store.AuditEntry
	User string `json:"user,omitempty"`
	SQL  string `json:"sql,omitempty"`
}

// A Check reports a whole chain. Head, if kept elsewhere, shows later that the chain was not rewritten.
type Check struct {
	OK      bool   `json:"ok"`
	Entries int    `json:"entries"`
	Head    string `json:"head"`
	// Checkpoint stands for the entries that were pruned, if any were.
	Checkpoint store.Checkpoint `json:"checkpoint,omitzero"`
}

// Read returns the latest entries, oldest first.
func (l *Log) Read(req Request) (lines []Line, err error) {
	dir, err := l.db.Directory()
	if err := errors.Join(err, l.Flush()); err != nil {
		return nil, err
	}
	var only store.User
	if req.User != "" {
		only, err = access.UserNamed(dir, req.User)
		if err != nil {
			return nil, err
		}
	}
	err = l.db.View(func(tx *store.Tx) error {
		isWanted := func(e store.AuditEntry) bool { return only.ID == 0 || e.UserID == only.ID }
		entries, err := tx.LatestAudit(req.Limit, isWanted)
		lines = engine.Map(entries, func(entry store.AuditEntry) Line {
			user, _ := dir.User(entry.UserID)
			line := Line{AuditEntry: entry, User: user.Name}
			if entry.Query != nil {
				line.SQL = entry.Query.Text
			}
			return line
		})
		return err
	})
	return lines, err
}

// Verify checks every link of the chain.
func (l *Log) Verify() (check Check, err error) {
	if err := l.Flush(); err != nil {
		return check, fmt.Errorf("flush the audit log before checking it: %w", err)
	}
	err = l.db.View(func(tx *store.Tx) error {
		check.Checkpoint, err = l.checkpoint(tx)
		if err != nil {
			return err
		}
		check.Entries, err = tx.VerifyAudit()
		if err != nil {
			return err
		}
		last, err := tx.LatestAudit(1, func(store.AuditEntry) bool { return true })
		check.Head = check.Checkpoint.Hash
		if len(last) == 1 {
			check.Head = last[0].Hash
		}
		return err
	})
	if broken, ok := errors.AsType[*store.BrokenChainError](err); ok {
		return check, message.Error(CodeBroken, "audit/chain_broken", broken.Seq)
	}
	check.OK = err == nil
	return check, err
}
