package store

import (
	"errors"
	"time"
)

// A Checkpoint stands for the audit entries up to Seq, which have been pruned. The chain goes on from its Hash.
type Checkpoint struct {
	Seq       ID        `json:"seq"`
	Hash      string    `json:"hash"`
	PrunedAt  time.Time `json:"prunedAt"`
	KeyID     string    `json:"keyId"`
	Signature string    `json:"signature,omitempty"`
}

var (
	checkpoints = NewBucket[Checkpoint]("audit_checkpoint")
	// queryUses maps a query's hash to the last entry that needs its text.
	queryUses = NewBucket[ID]("audit_query_uses")
)

// Checkpoint returns the zero Checkpoint while nothing has been pruned.
func (tx *Tx) Checkpoint() (Checkpoint, error) {
	checkpoint, _, err := checkpoints.Get(tx, headKey)
	return checkpoint, err
}

// PruneAudit deletes up to limit of the first entries, those before a time, and returns how many. It stops at a
// broken link, so that it never hides one. sign completes the checkpoint that takes their place.
func (tx *Tx) PruneAudit(before time.Time, limit int, sign func(*Checkpoint) error) (pruned int, err error) {
	entries, err := tx.ReadAudit()
	if err != nil {
		return 0, err
	}
	last := entries.checkpoint
	for ; pruned < limit; pruned++ {
		entry, isLinked, err := entries.after(auditHead{Seq: last.Seq, Hash: last.Hash})
		if err != nil {
			return 0, err
		}
		if !isLinked || !entry.Time.Before(before) {
			break
		}
		if err := tx.forget(entry); err != nil {
			return 0, err
		}
		last = Checkpoint{Seq: entry.Seq, Hash: entry.Hash}
	}
	if pruned == 0 {
		return 0, nil
	}
	if err := sign(&last); err != nil {
		return 0, err
	}
	return pruned, checkpoints.Put(tx, headKey, last)
}

// forget deletes an entry with its receipt, and with its query's text if no later entry needs that.
func (tx *Tx) forget(entry AuditEntry) error {
	query := entry.Query
	if err := tx.deleteEntry(entry.Seq); err != nil || query == nil {
		return err
	}
	lastUse, _, err := queryUses.Get(tx, query.SHA256)
	if lastUse == entry.Seq {
		err = errors.Join(Queries.Delete(tx, query.SHA256), queryUses.Delete(tx, query.SHA256))
	}
	if query.ReceiptID != "" {
		err = errors.Join(err, receiptIndex.Delete(tx, query.ReceiptID))
	}
	return err
}
