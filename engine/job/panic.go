package job

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Panicked logs the stack of a panic that was just recovered, and returns an error in its place.
func Panicked(where string, cause any) error {
	slog.Error("a call panicked", "in", where, "stack", string(debug.Stack()))
	return fmt.Errorf("panic: %v", cause)
}
