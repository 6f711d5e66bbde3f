package store

import (
	"cmp"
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
	last, err := tx.Checkpoint()
	for ; err == nil && pruned < limit; pruned++ {
		entry, found, getErr := Audit.Get(tx, (last.Seq + 1).Key())
		digest, digestErr := entry.digest()
		if err = cmp.Or(getErr, digestErr); err != nil || !found || !entry.Time.Before(before) || entry.Previous != last.Hash || entry.Hash != digest {
			break
		}
		last, err = Checkpoint{Seq: entry.Seq, Hash: entry.Hash}, tx.forget(entry)
	}
	if err != nil || pruned == 0 {
		return 0, err
	}
	if err := sign(&last); err != nil {
		return 0, err
	}
	return pruned, checkpoints.Put(tx, headKey, last)
}

func (tx *Tx) forget(entry AuditEntry) error {
	err := Audit.Delete(tx, entry.Seq.Key())
	if query := entry.Query; query != nil && err == nil {
		var lastUse ID
		if lastUse, _, err = queryUses.Get(tx, query.SHA256); lastUse == entry.Seq {
			err = errors.Join(Queries.Delete(tx, query.SHA256), queryUses.Delete(tx, query.SHA256))
		}
		if query.ReceiptID != "" {
			err = errors.Join(err, receiptIndex.Delete(tx, query.ReceiptID))
		}
	}
	return err
}
