package knowledge

import (
	"crypto/hmac"

	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// ProofLength is the hex digits of a seal that an agent has to copy.
const ProofLength = 32

// Seal binds parts to a purpose and to the caller's Grant.
func (r Reader) Seal(purpose string, parts ...string) string {
	return r.service.Signer.Seal(r.caller, purpose, parts...)
}

// Proof is a Seal that is short enough to copy.
func (r Reader) Proof(purpose string, parts ...string) string {
	return r.Seal(purpose, parts...)[:ProofLength]
}

// SameProof compares two proofs in a time that does not tell where they differ.
func SameProof(given, want string) bool { return hmac.Equal([]byte(given), []byte(want)) }

// NotIssued refuses an argument whose proof fails. tool is the one that issues such arguments.
func NotIssued(argument, tool string) error {
	return message.Error(CodeEvidenceInvalid, "knowledge/not_issued", argument, tool)
}

// Outdated refuses a reference to a version that has been replaced.
func Outdated(name string, version, current store.ID) error {
	return message.Error(CodeEvidenceStale, "knowledge/outdated", version, name, current)
}
