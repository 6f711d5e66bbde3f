package audit

import (
	"context"
	"time"

	"github.com/otflash/flash/store"
)

// pruneBatch keeps each transaction of a pruning short.
const pruneBatch = 5000

// Prune replaces the entries from before a time with a signed checkpoint.
func (l *Log) Prune(ctx context.Context, before time.Time) (err error) {
	for pruned := pruneBatch; pruned == pruneBatch && err == nil && ctx.Err() == nil; {
		err = l.db.Update(func(tx *store.Tx) error {
			// A new signature must not cover up a forged one.
			_, err := l.checkpoint(tx)
			if err != nil {
				return err
			}
			pruned, err = tx.PruneAudit(before, pruneBatch, func(next *store.Checkpoint) error {
				next.PrunedAt, next.KeyID = l.now().UTC(), l.signer.KeyID()
				next.Signature, err = l.signer.Signature(next)
				return err
			})
			return err
		})
	}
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
