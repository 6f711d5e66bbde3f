package receipt

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

func (s KeySet) find(id string) (ed25519.PublicKey, error) {
	for _, public := range s.Keys {
		if public.ID != id {
			continue
		}
		key, err := base64.RawURLEncoding.DecodeString(public.X)
		if err == nil && len(key) == ed25519.PublicKeySize {
			return key, nil
		}
	}
	return nil, message.Error(CodeInvalid, "receipt/unknown_key", id)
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

// Vouches reports whether signature is what Signer.Signature gave for value under one of the keys.
func (s KeySet) Vouches(keyID string, value any, signature string) bool {
	key, keyErr := s.find(keyID)
	signed, valueErr := engine.Canonical(value)
	decoded, signatureErr := base64.RawURLEncoding.Strict().DecodeString(signature)
	return errors.Join(keyErr, valueErr, signatureErr) == nil && ed25519.Verify(key, signed, decoded)
}
