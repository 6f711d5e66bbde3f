package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"syscall"

	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Code names a kind of failure. Programs depend on codes, so a released one never changes.
type Code string

// The codes that any part may return. Each package declares its own beside them.
const (
	CodeInvalidArgument   Code = "INVALID_ARGUMENT"
	CodeUnauthenticated   Code = "UNAUTHENTICATED"
	CodeInsufficientScope Code = "INSUFFICIENT_SCOPE"
	CodeUserNotFound      Code = "USER_NOT_FOUND"
	CodeOntologyNotFound  Code = "ONTOLOGY_NOT_FOUND"
	CodeOntologyRequired  Code = "ONTOLOGY_REQUIRED"
	CodeTableNotFound     Code = "TABLE_NOT_FOUND"
	CodeNoRows            Code = "ROWS_NOT_RETAINED"
	CodeCatalogInvalid    Code = "CATALOG_INVALID"
	CodeCatalogChanged    Code = "CATALOG_CHANGED"
	CodeWorkspaceTooNew   Code = "WORKSPACE_TOO_NEW"
	CodeFileUnavailable   Code = "FILE_UNAVAILABLE"
	CodeDiskFull          Code = "DISK_FULL"
	CodeTimeout           Code = "TIMEOUT"
	CodeOverflow          Code = "VALUE_OUT_OF_RANGE"
	CodeQueryMemory       Code = "QUERY_MEMORY_EXCEEDED"
	CodeQueryTimeout      Code = "QUERY_TIMEOUT"
	CodeQueryFailed       Code = "QUERY_FAILED"
	CodeCancelled         Code = "CANCELLED"
	CodeOutcomeUnknown    Code = "MCP_OPERATION_OUTCOME_UNKNOWN"
	CodeOwnerUnavailable  Code = "OWNER_UNAVAILABLE"
	CodeTooLarge          Code = "REQUEST_TOO_LARGE"
	CodeInternal          Code = "INTERNAL_ERROR"
)

// An Error is a failure as the caller may see it. Its cause stays private.
type Error struct {
	Code        Code            `json:"errorCode"`
	Message     string          `json:"message"`
	Retryable   bool            `json:"retryable"`
	Remediation string          `json:"remediation"`
	Position    *Position       `json:"position,omitempty"`
	Issues      []catalog.Issue `json:"issues,omitempty"`
	// CorrelationID finds the private cause of an unexpected failure in the log.
	CorrelationID string `json:"correlationId,omitempty"`
	Recovery

	cause error
}

// A Position is a place in a query. Lines and columns count characters from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Errorf starts an Error. Finish it with Remedy.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Remedy says what the caller should do next.
func (e *Error) Remedy(format string, args ...any) *Error {
	e.Remediation = fmt.Sprintf(format, args...)
	return e
}

// Retry marks a failure that the same call may get past later.
func (e *Error) Retry() *Error {
	e.Retryable = true
	return e
}

// Because keeps the private cause.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// HasCode reports whether err is an Error with the code.
func HasCode(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// Public turns any error into what a remote caller may see. An unexpected one is logged and told vaguely.
func Public(err error) *Error {
	if known := recognize(err); known != nil {
		return known
	}
	vague := Errorf(CodeInternal, "Flash failed unexpectedly.").Because(err)
	vague.CorrelationID = NewID("failure")
	slog.Error("unexpected failure", "correlationId", vague.CorrelationID, "error", err)
	return vague.Remedy("Ask an admin to look for %s in the server's log.", vague.CorrelationID)
}

// Candid is Public for the person at the workspace's terminal, who may see causes and paths.
func Candid(err error) *Error {
	if known := recognize(err); known != nil {
		return known
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return Errorf(CodeFileUnavailable, "%v", err).Because(err).Remedy("Check the path and its permissions.")
	}
	return Errorf(CodeInternal, "%v", err).Because(err).Remedy("Try again; state/owner.log may say more.")
}

func recognize(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if invalid, ok := errors.AsType[*catalog.Error](err); ok {
		known := Errorf(CodeCatalogInvalid, "%v", invalid).Remedy("Correct the catalog, then check it with `flash validate`.")
		known.Issues = invalid.Issues
		return known
	}
	if newer, ok := errors.AsType[*store.NewerFormatError](err); ok {
		return Errorf(CodeWorkspaceTooNew, "Nothing was changed: %v.", newer).Remedy("Upgrade Flash.")
	}
	switch {
	case errors.Is(err, catalog.ErrChanged):
		return Errorf(CodeCatalogChanged, "The catalog changed while this change was being prepared.").Remedy("Repeat it on the present catalog.")
	case errors.Is(err, syscall.ENOSPC):
		return Errorf(CodeDiskFull, "The disk that holds the workspace is full.").Retry().Remedy("Free some space and try again.")
	case errors.Is(err, context.DeadlineExceeded):
		return Errorf(CodeTimeout, "The call ran out of time.").Remedy("Ask for less at once.")
	case errors.Is(err, context.Canceled):
		return Errorf(CodeCancelled, "The call was cancelled.").Retry().Remedy("Send it again if you still need the answer.")
	}
	return nil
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
