package tools

import (
	"errors"

	"github.com/otflash/flash/engine"
)

// A recovery is how to learn what became of a write: a tool, and those of the write's arguments that it takes.
type recovery struct {
	tool      string
	arguments []string
}

// WithRecovery adds the way to recover to an uncertain outcome.
func (t *Tool) WithRecovery(err error, given arguments) error {
	known, ok := errors.AsType[*engine.Error](err)
	if !ok || known.Code != engine.CodeOutcomeUnknown || t.recovery.tool == "" {
		return err
	}
	known.Tool, known.Arguments = t.recovery.tool, map[string]any{}
	for _, name := range t.recovery.arguments {
		if value := given[name]; value != nil {
			known.Arguments[name] = value
		}
	}
	return err
}
