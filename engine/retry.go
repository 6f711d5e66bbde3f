package engine

import "regexp"

// CodeKeyReused reports an idempotency key that came with other input before.
const CodeKeyReused Code = "IDEMPOTENCY_KEY_REUSED"

var keyForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// CheckKey refuses an idempotency key of the wrong form, or shorter than least.
func CheckKey(key string, least int) error {
	if len(key) < least || !keyForm.MatchString(key) {
		return Errorf(CodeInvalidArgument, "%.140q cannot be an idempotency key.", key).
			Remedy("Use %d to 128 letters, digits and . _ : -, starting with a letter or digit.", least)
	}
	return nil
}

// KeyReused is the refusal of a key that came with other input before.
func KeyReused(key string) *Error {
	return Errorf(CodeKeyReused, "The key %q was used for a different request.", key).
		Remedy("Repeat the original request unchanged, or use a new key for a new one.")
}

// A Recovery tells a program what to do about a failure.
type Recovery struct {
	Outcome    string `json:"outcome,omitempty"`
	NextAction string `json:"nextAction,omitempty"`
	// Tool, called with Arguments, reads what became of the original request.
	Tool      string         `json:"recoveryTool,omitempty"`
	Arguments map[string]any `json:"recoveryArguments,omitempty"`
}

// Next names, for programs, the step that the remedy describes.
func (e *Error) Next(action string) *Error {
	e.NextAction = action
	return e
}

// OutcomeUnknown reports a write that may have taken effect.
func OutcomeUnknown(cause string) *Error {
	err := Errorf(CodeOutcomeUnknown, "%s, so it may or may not have taken effect.", cause).
		Remedy("Read the status of the original request first. Repeat it only with the same idempotency key.").Next("READ_ORIGINAL_STATUS")
	err.Outcome = "UNKNOWN"
	return err
}
