package web

import (
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"strings"

	"github.com/otflash/flash/engine"
)

// A problem is an error with its own page.
type problem struct {
	status int
	// Phrase is the key of what the visitor is told. Detail adds the cause, in English.
	Phrase, Detail string
	// Return is a URL that tells a client of the problem, and Destination is where it leads.
	Return, Destination string
}

func (p *problem) Error() string { return p.Phrase }

var errNoPage = &problem{status: http.StatusNotFound, Phrase: "problem.missing"}

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	public := forPeople(err)
	p := &problem{status: statusOf(public), Phrase: "problem.failed", Detail: strings.TrimSpace(public.Message + " " + public.Remediation)}
	if p.status == http.StatusNotFound {
		p.Phrase = errNoPage.Phrase
	}
	return p
}

func statusOf(failure *engine.Error) int {
	switch {
	case failure.Code == engine.CodeInternal:
		return http.StatusInternalServerError
	case failure.Code == engine.CodeInsufficientScope:
		return http.StatusForbidden
	case strings.HasSuffix(string(failure.Code), "_NOT_FOUND"):
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

// notForPeople matches advice that only an agent, or someone at a terminal, can follow.
var notForPeople = regexp.MustCompile("`flash |\\b(dfc|dfb|catalog|metric)_[a-z]|[a-z](Id|Key)\\b")

// optionFields renames the import's flags after the fields that take their place.
var optionFields = strings.NewReplacer(
	"--encoding", "“Encoding”", "--delimiter", "“Delimiter”", "--decimal", "“Decimal mark”", "--date-order", "“Date order”",
	"--header-row", "“Header row”", "--first-row", "“First data row”", "--footer-rows", "“Footer rows”", "--sheet", "“Sheet”",
	"--member", "“Files in the archive”", "--pad-rows", "“Fill short rows”", "--type", "“Type”", "--name", "“Name”",
	"--ontology", "“Ontology”", "--replace", "“Replace”", "--append", "“Append”", "--cascade", "“Also remove its metrics”",
)

// forPeople is engine.Public, with only the advice that someone in a browser can follow.
func forPeople(err error) *engine.Error {
	public := *engine.Public(err)
	if public.Remediation = optionFields.Replace(public.Remediation); notForPeople.MatchString(public.Remediation) {
		public.Remediation = ""
	}
	return &public
}

// again shows a form's page once more, with what was typed and why it was refused.
func (v *visit) again(show page, refusal error) error {
	v.Failure = forPeople(refusal)
	return show(v)
}

// mistake is a refusal in the visitor's language.
func (v *visit) mistake(phrase string, args ...any) error {
	text, err := v.T(phrase, args...)
	if err != nil {
		return err
	}
	return engine.Errorf(engine.CodeInvalidArgument, "%s", text)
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
