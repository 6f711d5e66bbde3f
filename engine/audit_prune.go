package engine

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"time"

	"github.com/otflash/flash/store"
)

// pruneBatch keeps each transaction of a pruning short.
const pruneBatch = 5000

// PruneAudit replaces the entries from before a time with a signed checkpoint.
func (c Core) PruneAudit(ctx context.Context, before time.Time) (err error) {
	for pruned := pruneBatch; pruned == pruneBatch && err == nil && ctx.Err() == nil; {
		err = c.DB.Update(func(tx *store.Tx) error {
			// A new signature must not cover up a forged one.
			_, err := c.checkpoint(tx)
			if err != nil {
				return err
			}
			pruned, err = tx.PruneAudit(before, pruneBatch, func(next *store.Checkpoint) error {
				next.PrunedAt, next.KeyID = c.Now().UTC(), c.Signer.keyID
				message, err := Canonical(next)
				next.Signature = base64.RawURLEncoding.EncodeToString(ed25519.Sign(c.Signer.secret, message))
				return err
			})
			return err
		})
	}
	return err
}

// checkpoint returns the checkpoint, having checked its signature.
func (c Core) checkpoint(tx *store.Tx) (store.Checkpoint, error) {
	signed, err := tx.Checkpoint()
	if err != nil || signed.Seq == 0 {
		return signed, err
	}
	covered := signed
	covered.Signature = ""
	message, err := Canonical(covered)
	key, keyErr := c.Signer.Keys().find(signed.KeyID)
	signature, signatureErr := base64.RawURLEncoding.DecodeString(signed.Signature)
	if err == nil && (keyErr != nil || signatureErr != nil || !ed25519.Verify(key, message, signature)) {
		err = &store.BrokenChainError{Seq: signed.Seq}
	}
	return signed, err
}
