package engine

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Seal returns a hex proof that this workspace issued a reference to the caller's Grant, for a purpose.
// Compare it in constant time.
func (s *Signer) Seal(caller Caller, purpose string, parts ...string) string {
	mac := hmac.New(sha256.New, s.secret.Seed())
	_, _ = fmt.Fprintf(mac, "%q %q %q", purpose, caller.GrantID, parts) // a hash takes every write
	return hex.EncodeToString(mac.Sum(nil))
}
