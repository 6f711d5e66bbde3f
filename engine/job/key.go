package job

import (
	"regexp"

	"github.com/otflash/flash/engine"
)

// CodeKeyReused reports an idempotency key that came with other input before.
const CodeKeyReused engine.Code = "IDEMPOTENCY_KEY_REUSED"

var keyForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// CheckKey refuses an idempotency key of the wrong form, or shorter than least.
func CheckKey(key string, least int) error {
	if len(key) < least || !keyForm.MatchString(key) {
		return engine.Errorf(engine.CodeInvalidArgument, "%.140q cannot be an idempotency key.", key).
			Remedy("Use %d to 128 letters, digits and . _ : -, starting with a letter or digit.", least)
	}
	return nil
}

// KeyReused is the refusal of a key that came with other input before.
func KeyReused(key string) *engine.Error {
	return engine.Errorf(CodeKeyReused, "The key %q was used for a different request.", key).
		Remedy("Repeat the original request unchanged, or use a new key for a new one.")
}
