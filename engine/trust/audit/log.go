// Package audit reads, checks and prunes the hash chain that records every call and change.
package audit

import (
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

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

	// longTexts and shortReads count what each user adds, but for repeats of the recent reads.
	longTexts, shortReads *access.Limiter
	recent                *lru.Cache[readKey, struct{}]
}

// NewLog returns the Log of a store. signer signs the checkpoints that stand for pruned entries.
func NewLog(db *store.DB, rules *access.Service, signer *receipt.Signer, now engine.Clock) *Log {
	recent, _ := lru.New[readKey, struct{}](recentReads) // fails only for a size below one
	return &Log{
		AuditLog: db.AuditLog(), db: db, access: rules, signer: signer, now: now,
		longTexts:  access.NewLimiter(MaxLongTextBytes>>10, AllowancePeriod, now),
		shortReads: access.NewLimiter(MaxShortReads, AllowancePeriod, now), recent: recent,
	}
}

// A Check reports a whole chain. Head, if kept elsewhere, shows later that the chain was not rewritten.
type Check struct {
	OK      bool   `json:"ok"`
	Entries int    `json:"entries"`
	Head    string `json:"head"`
	// Checkpoint stands for the entries that were pruned, if any were.
	Checkpoint store.Checkpoint `json:"checkpoint,omitzero"`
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
		entries, err := tx.ReadAudit()
		check.Head = entries.Head
		return err
	})
	if broken, ok := errors.AsType[*store.BrokenChainError](err); ok {
		return check, message.Error(CodeBroken, "audit/chain_broken", broken.Seq)
	}
	check.OK = err == nil
	return check, err
}
