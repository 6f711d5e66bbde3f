// Package web is the person's door: the web pages. They hold no rules, and call the engine as the signed-in user.
package web

import (
	"embed"
	"errors"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/app"
	"github.com/otflash/flash/mcp/oauth"
)

// The limits on a form. A signed-in user's may hold a catalog's files or a saved result.
const (
	maxAnonymousBytes = 64 << 10
	maxFormBytes      = 4 << 20
)

//go:embed pages assets
var files embed.FS

// A Studio serves one workspace's pages.
type Studio struct {
	*workspace.Workspace
	OAuth *oauth.Server

	Site            mcp.Site
	SessionLifetime time.Duration
	MaxUploadBytes  int64
	// FrameAncestors are the other origins that may embed the conversation.
	FrameAncestors []string
	// Anonymous limits the requests of each address that is not signed in.
	Anonymous *access.Limiter

	// pages gets a form again once its sender has proved who they are.
	pages http.Handler
}

// Route adds the pages.
func (s *Studio) Route(mux *http.ServeMux) {
	s.pages = mux
	assets, _ := fs.Sub(files, "assets") // the name is valid
	mux.Handle("GET /assets/{name}", serveAssets(assets))
	mux.Handle("GET /assets/charts/{name}", serveAssets(app.Assets))
	for _, r := range s.routes() {
		mux.Handle(r.pattern, s.serve(r))
	}
}

func serveAssets(assets fs.FS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=300")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeFileFS(w, r, assets, r.PathValue("name"))
	}
}

// serve gives a page its session, its guards and its error page.
func (s *Studio) serve(route route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		v, err := s.newVisit(w, r)
		v.script = route.section == forScript
		if err == nil {
			err = s.admit(v, route)
		}
		if err == nil {
			err = s.open(v, route)
		} else if errors.Is(err, errOutOfDate) {
			err = v.outOfDate()
		}
		if err != nil && !errors.Is(err, errAtProvider) {
			v.showProblem(v.problemOf(err))
		}
	})
}

// admit applies the rate limit and, to a POST, the CSRF check. A script's body is bounded where it is read.
func (s *Studio) admit(v *visit, route route) error {
	limit := int64(maxFormBytes)
	if !v.SignedIn() {
		if wait := s.Anonymous.Take(s.Site.Address(v.r)); wait > 0 {
			v.w.Header().Set("Retry-After", strconv.Itoa(wait))
			return &problem{class: engine.TooFrequent, Key: "problem.busy"}
		}
		limit = maxAnonymousBytes
	}
	if route.section != forScript {
		if v.r.ContentLength > limit {
			return &problem{class: engine.TooLarge, Key: "problem.large"}
		}
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	}
	if v.r.Method == http.MethodPost && !v.isOwnForm() {
		return errOutOfDate
	}
	return nil
}

// open checks the visitor's role, and hands the page its caller and its ontology.
func (s *Studio) open(v *visit, route route) (err error) {
	switch {
	case route.role == anyone:
		return route.handle(v)
	case !v.SignedIn() && v.script:
		return &problem{class: engine.Unauthenticated, Key: "problem.signed_out"}
	case !v.SignedIn() && v.Revisitable():
		return v.redirect(signInFor(v.Here()))
	case !v.SignedIn():
		return v.redirect(signInPath)
	}
	v.caller, err = s.Access.InPerson(v.User, engine.EndpointOntology)
	if err != nil {
		return err
	}
	v.caller.Draws, v.neverPublishes = true, s.Features.NeverPublishes
	v.r = v.r.WithContext(v.caller.Actor().In(v.r.Context()))
	if !v.script {
		v.Frame, err = s.frameFor(v, route.section)
		if err != nil {
			return err
		}
	}
	if !engine.HasRole(v.User, route.role) {
		return &problem{class: engine.Forbidden, Key: "problem.role." + string(route.role)}
	}
	if route.role == author && v.neverPublishes { // all that needs an author publishes
		return errSwitchedOff
	}
	if v.r.PathValue("ontology") != "" {
		v.view, err = s.Access.View(v.caller, v.ontology())
		if err != nil {
			return err
		}
	}
	return route.handle(v)
}
