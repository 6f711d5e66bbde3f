package engine

import (
	"cmp"
	"errors"

	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// An Error is a failure as the caller may see it. Its cause stays private.
//
// Phrase and Remedy say what happened and what to do. Message and Remediation are those two in words:
// an agent's at first, and another reader's once a door has reworded them. No door sends the phrases on.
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

	Phrase phrase.Phrase `json:"phrase,omitzero"`
	Remedy phrase.Phrase `json:"remedy,omitzero"`

	cause error
}

// A Position is a place in a query. Lines and columns count characters from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// A Recovery tells a program what to do about a failure.
type Recovery struct {
	Outcome    string `json:"outcome,omitempty"`
	NextAction string `json:"nextAction,omitempty"`
	// Tool, called with Arguments, reads what became of the original request.
	Tool      string         `json:"recoveryTool,omitempty"`
	Arguments map[string]any `json:"recoveryArguments,omitempty"`
}

// Unworded returns an Error that has no words yet. The packages below this one call message.Error instead.
func Unworded(code Code, id phrase.ID, args ...any) *Error {
	return &Error{Code: code, Phrase: phrase.Of(id, args...), Remedy: phrase.Of(id.Remedy(), args...)}
}

// Class returns the class of the error's code.
func (e *Error) Class() Class { return e.Code.Class() }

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

// Next names, for programs, the step that the remedy describes.
func (e *Error) Next(action string) *Error {
	e.NextAction = action
	return e
}

// AsPhrase lets the error stand in another message. One that was stored without its phrase gives its words.
func (e *Error) AsPhrase() phrase.Phrase {
	if e.Phrase.IsZero() {
		return phrase.From(e.Message)
	}
	return e.Phrase
}

func (e *Error) Error() string { return cmp.Or(e.Message, e.Phrase.String()) }

func (e *Error) Unwrap() error { return e.cause }

// HasCode reports whether err is an Error with the code.
func HasCode(err error, code Code) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Code == code
}

// A Warning tells of an answer that may not mean what was asked. Message is Phrase in words, as in an Error.
type Warning struct {
	Code    Code          `json:"code"`
	Message string        `json:"message"`
	Phrase  phrase.Phrase `json:"phrase,omitzero"`
}

// Class returns Caution: whatever its code, a warning comes with an answer.
func (Warning) Class() Class { return Caution }

// Equal reports whether two warnings say the same.
func (w Warning) Equal(other Warning) bool { return w.Code == other.Code && w.Message == other.Message }
