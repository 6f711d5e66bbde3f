// Package studio is the person's door: the web pages. They hold no rules: each calls the engine as the signed-in user.
package studio

import (
	"embed"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/agent"
	"github.com/otflash/flash/engine/analysis"
	"github.com/otflash/flash/engine/artifact"
	"github.com/otflash/flash/engine/authoring"
	"github.com/otflash/flash/engine/business"
	"github.com/otflash/flash/engine/intake"
	"github.com/otflash/flash/engine/keyword"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/metric"
	"github.com/otflash/flash/engine/plan"
	"github.com/otflash/flash/engine/query"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/oauth"
)

// The largest request bodies. Only an admin may send the last two.
const (
	maxFormBytes   = 64 << 10
	maxDraftBytes  = 4 * authoring.MaxDraftBytes
	maxUploadBytes = 2 << 30
)

const uploadTime = time.Hour

//go:embed pages assets
var files embed.FS

// A Studio serves one workspace's pages.
type Studio struct {
	engine.Core
	Services
	OAuth           *oauth.Server
	Site            mcp.Site
	SessionLifetime time.Duration
	// Anonymous limits the requests of each address that is not signed in.
	Anonymous *engine.Limiter
	// FrameAncestors are the origins that may embed the conversation, besides the server's own.
	FrameAncestors []string
}

// Services are what the pages call.
type Services struct {
	Features  mcp.Features
	Query     *query.Service
	Metrics   *metric.Service
	Keywords  *keyword.Service
	Analysis  *analysis.Service
	Authoring *authoring.Service
	Knowledge *knowledge.Service
	Plans     *plan.Service
	Artifacts *artifact.Service
	Business  *business.Service
	// Agent is nil unless a model endpoint is set.
	Agent *agent.Service
	// Intake acts with the operator's rights, so only admins' pages call it.
	Intake intake.Service
}

// A page answers a visit. A POST has passed the CSRF check before it gets here.
type page func(*visit) error

// signedIn sends a visitor who is not signed in to do so, and back.
func signedIn(handle page) page {
	return func(v *visit) error {
		if v.SignedIn() {
			return handle(v)
		}
		if !v.Revisitable() {
			return v.redirect(signInPath)
		}
		return v.redirect(signInFor(v.Here()))
	}
}

// adminOnly is signedIn for what only an admin may see or do.
func adminOnly(handle page) page {
	return signedIn(func(v *visit) error {
		if !v.IsAdmin() {
			return &problem{status: http.StatusForbidden, Phrase: "problem.role"}
		}
		return handle(v)
	})
}

// change runs a form's action and goes on to its next page. A refusal is shown on the page again.
func change(act, again page) page {
	return func(v *visit) error {
		if v.failed(act(v)) {
			return again(v)
		}
		return v.redirect(v.next())
	}
}

// withPassword asks for the password again: a browser also sends its cookie to the host's other ports, where an agent may listen.
func (s *Studio) withPassword(act page) page {
	return func(v *visit) error {
		if _, err := s.Access.CheckPassword(v.User.Name, v.r.PostFormValue("password"), s.Site.Address(v.r)); err != nil {
			return err
		}
		return act(v)
	}
}

// serve gives a page its session, its guards and its error page.
func (s *Studio) serve(handle page, adminBytes int64) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		v, err := s.newVisit(w, r)
		if v.IsAdmin() {
			v.maxBytes = adminBytes
		}
		if v.maxBytes == maxUploadBytes {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime)) // else the server's own holds
		}
		r.Body = http.MaxBytesReader(w, r.Body, v.maxBytes)
		if err == nil {
			err = s.admit(v)
		}
		if err == nil {
			err = handle(v)
		}
		if err != nil {
			v.showProblem(problemOf(err))
		}
	})
}

func (s *Studio) admit(v *visit) error {
	if !v.SignedIn() {
		if wait := s.Anonymous.Take(s.Site.Address(v.r)); wait > 0 {
			v.w.Header().Set("Retry-After", strconv.Itoa(wait))
			return &problem{status: http.StatusTooManyRequests, Phrase: "problem.busy"}
		}
	}
	if v.r.ContentLength > v.maxBytes && v.SignedIn() {
		return &problem{status: http.StatusRequestEntityTooLarge, Phrase: "problem.large"}
	}
	if v.r.Method == http.MethodPost && !v.isOwnForm() {
		return &problem{status: http.StatusForbidden, Phrase: "problem.forged"}
	}
	return nil
}

// A problem is an error with its own page.
type problem struct {
	status int
	// Phrase is the key of what the visitor is told. Detail adds the cause, in English.
	Phrase, Detail string
	// Return is a URL that tells a client of the problem, and Destination is where it leads.
	Return, Destination string
}

func (p *problem) Error() string { return p.Phrase }

func problemOf(err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	public, status := engine.Public(err), http.StatusBadRequest
	if public.Code == engine.CodeInternal {
		status = http.StatusInternalServerError
	}
	return &problem{status: status, Phrase: "problem.failed", Detail: public.Message + " " + public.Remediation}
}
