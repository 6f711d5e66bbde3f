package engine

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/otflash/flash/store"
)

// A Signer signs receipts with the workspace's current key.
type Signer struct {
	now    Clock
	keyID  string
	secret ed25519.PrivateKey
	public KeySet
}

// A KeySet is a JSON Web Key Set of receipt keys, retired ones included.
type KeySet struct {
	Keys []PublicKey `json:"keys"`
}

// A PublicKey is an Ed25519 key as RFC 8037 writes it.
type PublicKey struct {
	ID      string `json:"kid"`
	Type    string `json:"kty"`
	Curve   string `json:"crv"`
	X       string `json:"x"`
	Retired bool   `json:"retired"`
}

// NewSigner loads the workspace's keys, making the first if there is none.
func NewSigner(db *store.DB, now Clock) (*Signer, error) {
	var keys []store.SigningKey
	err := db.View(func(tx *store.Tx) (err error) {
		keys, err = store.SigningKeys.List(tx, "")
		return err
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(keys, func(k store.SigningKey) bool { return k.RetiredAt.IsZero() }) {
		key := store.SigningKey{ID: NewID("key"), Seed: make([]byte, ed25519.SeedSize), CreatedAt: now()}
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
		signer.public.Keys = append(signer.public.Keys, PublicKey{ID: key.ID, Type: "OKP", Curve: "Ed25519", X: x, Retired: !key.RetiredAt.IsZero()})
		if key.RetiredAt.IsZero() {
			signer.keyID, signer.secret = key.ID, secret
		}
	}
	return signer, nil
}

// Keys returns the public keys that receipts can be checked against.
func (s *Signer) Keys() KeySet { return s.public }

// Sign completes the result's receipt. The signature covers everything but the rows, for which their hash stands.
func (s *Signer) Sign(result *TableResult) error {
	// Time-ordered ids keep the audit log's receipt index append-only.
	id, err := uuid.NewV7()
	if err != nil {
		return err
	}
	receipt := &result.Receipt
	receipt.Version, receipt.ID, receipt.KeyID, receipt.Signature = ReceiptVersion, id.String(), s.keyID, ""
	receipt.IssuedAt = s.now().UTC().Format(time.RFC3339Nano)

	covered := *result
	covered.Rows = nil
	message, err := Canonical(covered)
	if err != nil {
		return err
	}
	receipt.Signature = base64.RawURLEncoding.EncodeToString(ed25519.Sign(s.secret, message))
	return nil
}
