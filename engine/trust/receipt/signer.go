// Package receipt signs table results and references, and checks a saved result against its receipt.
package receipt

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// A Signer signs receipts with the workspace's current key.
type Signer struct {
	now    engine.Clock
	keyID  string
	secret ed25519.PrivateKey
	public KeySet
}

// NewSigner loads the workspace's keys, making the first if there is none.
func NewSigner(db *store.DB, now engine.Clock) (*Signer, error) {
	var keys []store.SigningKey
	err := db.View(func(tx *store.Tx) (err error) {
		keys, err = store.SigningKeys.List(tx, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(keys, func(k store.SigningKey) bool { return k.RetiredAt.IsZero() }) {
		key := store.SigningKey{ID: engine.NewID("key"), Seed: make([]byte, ed25519.SeedSize), CreatedAt: now()}
		_, _ = rand.Read(key.Seed) // documented never to fail
		if err := db.Update(func(tx *store.Tx) error { return store.SigningKeys.Put(tx, key.ID, key) }); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}

	signer := &Signer{now: now}
	for _, key := range keys {
		secret := ed25519.NewKeyFromSeed(key.Seed)
		x := base64.RawURLEncoding.EncodeToString(secret[ed25519.SeedSize:])
		signer.public.Keys = append(signer.public.Keys, PublicKey{
			ID: key.ID, Type: "OKP", Curve: "Ed25519", X: x, Retired: !key.RetiredAt.IsZero(),
		})
		if key.RetiredAt.IsZero() {
			signer.keyID, signer.secret = key.ID, secret
		}
	}
	return signer, nil
}

// Keys returns the public keys that receipts can be checked against.
func (s *Signer) Keys() KeySet { return s.public }

// Sign completes the result's receipt. The signature covers everything but the rows, for which their hash stands.
func (s *Signer) Sign(result *engine.TableResult) error {
	// Time-ordered ids keep the audit log's receipt index append-only.
	id, err := uuid.NewV7()
	if err != nil {
		return fmt.Errorf("make a receipt's id: %w", err)
	}
	receipt := &result.Receipt
	receipt.Version = engine.ReceiptVersion
	receipt.ID = id.String()
	receipt.KeyID = s.keyID
	receipt.Signature = ""
	receipt.IssuedAt = s.now().UTC().Format(time.RFC3339Nano)

	covered := result.AsSigned()
	covered.Rows = nil
	receipt.Signature, err = s.Signature(covered)
	return err
}

// KeyID names the key that signs now.
func (s *Signer) KeyID() string { return s.keyID }

// Signature signs the canonical JSON of a value with the current key.
func (s *Signer) Signature(value any) (string, error) {
	signed, err := engine.Canonical(value)
	if err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(ed25519.Sign(s.secret, signed)), nil
}

// Seal returns a hex proof that this workspace issued a reference to the caller's Grant, for a purpose.
// Compare it in constant time.
func (s *Signer) Seal(caller engine.Caller, purpose string, parts ...string) string {
	mac := hmac.New(sha256.New, s.secret.Seed())
	_, _ = fmt.Fprintf(mac, "%q %q %q", purpose, caller.GrantID, parts) // a hash takes every write
	return hex.EncodeToString(mac.Sum(nil))
}
