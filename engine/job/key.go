package job

import (
	"fmt"
	"regexp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

// CodeKeyReused reports an idempotency key that came with other input before.
var CodeKeyReused = engine.Invalid.Code("IDEMPOTENCY_KEY_REUSED")

// A KeyForm is the form that a family of tools asks of its idempotency keys.
type KeyForm struct {
	pattern *regexp.Regexp
	refusal phrase.ID
}

// The forms of key.
var (
	// UsualKey is that of plans, proposals, tasks and knowledge inputs.
	UsualKey = KeyForm{regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`), "job/bad_key"}
	// AnalysisKey is that of refinements and reports.
	AnalysisKey = KeyForm{regexp.MustCompile(`^[A-Za-z0-9._:-]{8,128}$`), "job/bad_analysis_key"}
)

// A Keyed is a request that is safe to repeat: the same Key must always come with the same input.
type Keyed struct {
	Key       string
	InputHash string
}

// With checks a key, and ties it to the input that came with it.
func (f KeyForm) With(key string, input any) (Keyed, error) {
	if !f.pattern.MatchString(key) {
		return Keyed{}, message.Error(engine.CodeInvalidArgument, f.refusal, key)
	}
	hash, err := engine.CanonicalSHA256(input)
	if err != nil {
		return Keyed{}, fmt.Errorf("hash a keyed request: %w", err)
	}
	return Keyed{Key: key, InputHash: hash}, nil
}

// Repeats refuses a request whose key came first with another input.
func (k Keyed) Repeats(firstInputHash string) error {
	if k.InputHash != firstInputHash {
		return message.Error(CodeKeyReused, "job/key_reused", k.Key)
	}
	return nil
}
