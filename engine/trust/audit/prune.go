package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/otflash/flash/store"
)

// pruneBatch keeps each transaction of a pruning short.
const pruneBatch = 5000

// Prune replaces the entries from before a time with a signed checkpoint.
func (l *Log) Prune(ctx context.Context, before time.Time) error {
	for ctx.Err() == nil {
		pruned, err := l.pruneSome(before)
		if err != nil {
			return fmt.Errorf("prune the audit log: %w", err)
		}
		if pruned < pruneBatch {
			break
		}
	}
	return nil
}

func (l *Log) pruneSome(before time.Time) (pruned int, err error) {
	err = l.db.Update(func(tx *store.Tx) error {
		// A new signature must not cover up a forged one.
		if _, err := l.checkpoint(tx); err != nil {
			return err
		}
		pruned, err = tx.PruneAudit(before, pruneBatch, l.sign)
		return err
	})
	return pruned, err
}

func (l *Log) sign(next *store.Checkpoint) (err error) {
	next.PrunedAt = l.now().UTC()
	next.KeyID = l.signer.KeyID()
	next.Signature, err = l.signer.Signature(next)
	return err
}

// checkpoint returns the checkpoint, having checked its signature.
func (l *Log) checkpoint(tx *store.Tx) (store.Checkpoint, error) {
	signed, err := tx.Checkpoint()
	if err != nil || signed.Seq == 0 {
		return signed, err
	}
	covered := signed
	covered.Signature = ""
	if !l.signer.Keys().Vouches(signed.KeyID, covered, signed.Signature) {
		return signed, &store.BrokenChainError{Seq: signed.Seq}
	}
	return signed, nil
}
