package web

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// A problem is an error with its own page.
type problem struct {
	status int
	// Phrase is the key of what the visitor is told. Detail adds the cause.
	Phrase, Detail string
	// Return is a URL that tells a client of the problem, and Destination is where it leads.
	Return, Destination string
}

func (p *problem) Error() string { return p.Phrase }

var errNoPage = &problem{status: http.StatusNotFound, Phrase: "problem.missing"}

func (v *visit) problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	public := v.Worded(err)
	p := &problem{status: public.Class().HTTPStatus(), Phrase: "problem.failed", Detail: strings.TrimSpace(public.Message + " " + public.Remediation)}
	if p.status == http.StatusNotFound {
		p.Phrase = errNoPage.Phrase
	}
	return p
}

// Worded is a failure as the visitor may see it, in their language.
func (v *visit) Worded(err error) *engine.Error { return v.reader().Error(message.Public(err)) }

// again shows a form's page once more, with what was typed and why it was refused.
func (v *visit) again(show page, refusal error) error {
	v.Failure = v.Worded(refusal)
	return show(v)
}

// mistake is a refusal in the visitor's language.
func (v *visit) mistake(phrase string, args ...any) error {
	text, err := v.T(phrase, args...)
	if err != nil {
		return err
	}
	return &engine.Error{Code: engine.CodeInvalidArgument, Message: text}
}

func (v *visit) showProblem(p *problem) {
	var err error
	if v.Failure = nil; !v.script {
		err = v.show(p.status, "problem", p)
	} else if p.Detail != "" {
		v.answer(p.status, scriptError{p.Detail})
	} else {
		v.answer(p.status, scriptError{phrases()[p.Phrase][v.Language]})
	}
	if err != nil {
		slog.Error("the error page failed", "error", err)
		http.Error(v.w, http.StatusText(p.status), p.status)
	}
}

type scriptError struct {
	Message string `json:"message"`
}
