package job

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Safely runs work, and gives an error in place of a panic. On a goroutine of Flash's own,
// nothing else stands between a panic and the end of the process.
func Safely[T any](what string, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a call panicked", "in", what, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}
