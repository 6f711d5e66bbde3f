// Package studio is the person's door: the web pages. They hold no rules, and need no script.
package studio

import (
	"embed"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/oauth"
)

const maxFormBytes = 64 << 10

//go:embed pages assets
var files embed.FS

// A Studio serves one workspace's pages.
type Studio struct {
	Access          *engine.Access
	OAuth           *oauth.Server
	Site            mcp.Site
	SessionLifetime time.Duration
	// Anonymous limits the requests of each address that is not signed in.
	Anonymous *engine.Limiter
}

// Route adds the pages.
func (s *Studio) Route(mux *http.ServeMux) {
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=300")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
	})
	for pattern, handle := range map[string]page{
		"GET /{$}":                    signedIn(s.home),
		"POST /grants/{id}/revoke":    signedIn(s.revokeGrant),
		"GET /language":               chooseLanguage,
		"GET " + signInPath:           showSignIn,
		"POST " + signInPath:          s.signIn,
		"POST /signout":               signedIn(s.signOut),
		"GET " + SetupPath:            s.showSetup,
		"POST " + SetupPath:           s.finishSetup,
		"GET " + oauth.AuthorizePath:  s.authorize,
		"POST " + oauth.AuthorizePath: s.authorize,
	} {
		mux.Handle(pattern, s.serve(handle))
	}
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

// serve gives a page its session, its guards and its error page.
func (s *Studio) serve(handle page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		v, err := s.newVisit(w, r)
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
