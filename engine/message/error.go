package message

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"syscall"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// Error returns a failure with the message that id names, and that message's remedy. Both take the arguments.
func Error(code engine.Code, id phrase.ID, args ...any) *engine.Error {
	failure := engine.Unworded(code, id, args...)
	if _, hasRemedy := findText(failure.Remedy.ID); !hasRemedy {
		failure.Remedy = phrase.Phrase{}
	}
	return Agent.Error(failure)
}

// Warning returns a warning with the message that id names.
func Warning(code engine.Code, id phrase.ID, args ...any) engine.Warning {
	said := phrase.Of(id, args...)
	return engine.Warning{Code: code, Message: Agent.Say(said), Phrase: said}
}

// WithRemedy returns a copy of a failure with other advice.
func WithRemedy(failure *engine.Error, id phrase.ID, args ...any) *engine.Error {
	changed := *failure
	changed.Remedy = phrase.Of(id, args...)
	return Agent.Error(&changed)
}

const atPosition phrase.ID = "common/at_position"

// At returns a copy of a failure that says where in a query it is.
func At(failure *engine.Error, position engine.Position) *engine.Error {
	placed := *failure
	placed.Position = &position
	placed.Phrase = phrase.Of(atPosition, position.Line, position.Column, failure)
	return Agent.Error(&placed)
}

// WithoutPosition undoes At, for a query that its reader never saw. Any other error stays as it is.
func WithoutPosition(err error) error {
	placed, ok := errors.AsType[*engine.Error](err)
	if !ok || placed.Phrase.ID != atPosition {
		return err
	}
	plain := *placed
	plain.Position, plain.Phrase = nil, placed.Phrase.Args[len(placed.Phrase.Args)-1]
	return Agent.Error(&plain)
}

// Explained is an error as one phrase: its message, and then its remedy if it has one.
func Explained(err error) phrase.Phrase {
	known, ok := errors.AsType[*engine.Error](err)
	if !ok || known.Remedy.IsZero() {
		return phrase.From(err)
	}
	return Sentences(known.AsPhrase(), known.Remedy)
}

// IssueAt turns an error into an issue of the catalog.
func IssueAt(path string, err error) catalog.Issue {
	return catalog.Issue{Path: path, Message: Explained(err)}
}

// OutcomeUnknown reports a write that may have taken effect. cause says what cut it short.
func OutcomeUnknown(cause phrase.ID) *engine.Error {
	err := Error(engine.CodeOutcomeUnknown, "common/outcome_unknown", phrase.Of(cause)).Next("READ_ORIGINAL_STATUS")
	err.Outcome = "UNKNOWN"
	return err
}

// Public turns any error into what a remote caller may see. An unexpected one is logged and told vaguely.
func Public(err error) *engine.Error {
	if known := recognize(err); known != nil {
		return known
	}
	id := engine.NewID("failure")
	slog.Error("unexpected failure", "correlationId", id, "error", err)
	vague := Error(engine.CodeInternal, "common/unexpected", id).Because(err)
	vague.CorrelationID = id
	return vague
}

// Candid is Public for the workspace's operator, who may see causes and paths.
func Candid(err error) *engine.Error {
	if known := recognize(err); known != nil {
		return known
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return Error(engine.CodeFileUnavailable, "common/file_unavailable", err).Because(err)
	}
	return Error(engine.CodeInternal, "common/unexpected_cause", err).Because(err)
}

// recognize returns nil for an error that nothing expects.
func recognize(err error) *engine.Error {
	if known, ok := errors.AsType[*engine.Error](err); ok {
		return Agent.Error(known)
	}
	if invalid, ok := errors.AsType[*catalog.Error](err); ok {
		known := Error(engine.CodeCatalogInvalid, "common/catalog_invalid", invalid)
		known.Issues = invalid.Issues
		return known
	}
	if newer, ok := errors.AsType[*store.NewerFormatError](err); ok {
		return Error(engine.CodeWorkspaceTooNew, "common/workspace_too_new", newer)
	}
	if damage := recognizeDamage(err); damage != nil {
		return damage.Because(err)
	}
	unwritable, isOfCatalog := errors.AsType[*catalog.WriteError](err)
	switch {
	case errors.Is(err, catalog.ErrChanged):
		return Error(engine.CodeCatalogChanged, "common/catalog_changed")
	case errors.Is(err, syscall.ENOSPC):
		return Error(engine.CodeDiskFull, "common/disk_full").Retry()
	case isOfCatalog:
		return Error(engine.CodeFileUnavailable, "common/catalog_unwritable", unwritable.File).Because(err)
	case errors.Is(err, context.DeadlineExceeded):
		return Error(engine.CodeTimeout, "common/timeout")
	case errors.Is(err, context.Canceled):
		return Error(engine.CodeCancelled, "common/cancelled").Retry()
	}
	return nil
}
