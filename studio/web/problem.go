package web

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// A problem is an error with its own page.
type problem struct {
	class engine.Class
	// Key names what the visitor is told. Detail adds the cause, in their language.
	Key, Detail string
	// Return is a URL that tells a client of the problem, and Destination is where it leads.
	Return, Destination string
	// Back is the page to try again from, if it is not the start page.
	Back string
}

func (p *problem) Error() string { return p.Key }

var errNoPage = &problem{class: engine.NotFound, Key: "problem.missing"}

func (v *visit) problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	public := v.Worded(err)
	detail := strings.TrimSpace(public.Message + " " + public.Remediation)
	if public.Class() == engine.NotFound {
		return &problem{class: engine.NotFound, Key: errNoPage.Key, Detail: detail}
	}
	return &problem{class: public.Class(), Key: "problem.failed", Detail: detail}
}

// Worded is a failure as the visitor may see it, in their language.
func (v *visit) Worded(err error) *engine.Error { return v.reader().Error(message.Public(err)) }

// again shows a form's page once more, with what was typed and why it was refused.
func (v *visit) again(show page, refusal error) error {
	if errors.Is(refusal, errAtProvider) {
		return nil
	}
	v.Failure = v.Worded(refusal)
	return show(v)
}

// mistake is a refusal in the visitor's language.
func (v *visit) mistake(key string, args ...any) error {
	text, err := v.T(key, args...)
	if err != nil {
		return err
	}
	return &engine.Error{Code: engine.CodeInvalidArgument, Message: text}
}

func (v *visit) showProblem(p *problem) {
	status := p.class.HTTPStatus()
	if v.script {
		v.answer(status, scriptError{cmp.Or(p.Detail, labels()[p.Key][v.Language])})
		return
	}
	v.Failure = nil
	if err := v.show(status, "problem", p); err != nil {
		slog.Error("the error page failed", "error", err)
		http.Error(v.w, http.StatusText(status), status)
	}
}

type scriptError struct {
	Message string `json:"message"`
}
