// Package oauth is the authorization server: OAuth 2.1 for public clients, with PKCE and
// resource indicators. It writes no HTML; the Studio asks the user and calls Approve or Deny.
package oauth

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp"
)

// The paths of the endpoints.
const (
	AuthorizePath = "/oauth/authorize"
	tokenPath     = "/oauth/token"
	registerPath  = "/oauth/register"
	revokePath    = "/oauth/revoke"
)

const maxBodyBytes = 16 << 10

// Options configure a Server.
type Options struct {
	Site                                          mcp.Site
	AccessLifetime, RefreshLifetime, CodeLifetime time.Duration
	// RefreshGrace is how long a rotated refresh token still works, for windows that share one.
	RefreshGrace time.Duration
	// Schemes are the private URI schemes that a callback may have.
	Schemes []string
	// ClientDocuments lets a client's id be the HTTPS URL of its metadata.
	ClientDocuments      bool
	MaxUnusedClients     int
	RegistrationsPerHour int
	// Anonymous limits each address's requests.
	Anonymous *access.Limiter
}

// A Server is one workspace's authorization server.
type Server struct {
	trust.Core
	options       Options
	registrations *access.Limiter
	documents     *documents
}

// New returns a Server.
func New(core trust.Core, options Options) *Server {
	return &Server{
		Core: core, options: options, documents: newDocuments(),
		registrations: access.NewLimiter(options.RegistrationsPerHour, time.Hour, core.Now),
	}
}

// Route adds the metadata and every endpoint but AuthorizePath, which is a page.
func (s *Server) Route(mux *http.ServeMux) {
	mux.Handle("GET /.well-known/oauth-authorization-server", answer(http.StatusOK, s.metadata))
	mux.Handle("GET "+mcp.ResourceMetadataPath, answer(http.StatusOK, s.resourceMetadata(engine.EndpointOntology)))
	for endpoint, path := range engine.EndpointPaths {
		mux.Handle("GET "+mcp.ResourceMetadataPath+path, answer(http.StatusOK, s.resourceMetadata(endpoint)))
	}
	mux.Handle("POST "+registerPath, answer(http.StatusCreated, limited(s, s.registrations, s.register)))
	mux.Handle("POST "+tokenPath, answer(http.StatusOK, limited(s, s.options.Anonymous, s.token)))
	mux.Handle("POST "+revokePath, answer(http.StatusOK, limited(s, s.options.Anonymous, s.revoke)))
}

// An Error is a refusal in OAuth's terms.
type Error struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
	// Callback, for an authorization request, is the URL that tells the client.
	// It is empty if the client cannot be trusted with it.
	Callback string `json:"-"`

	retryAfter int
}

func (e *Error) Error() string { return e.Description }

func refuse(code, format string, args ...any) *Error {
	return &Error{Code: code, Description: fmt.Sprintf(format, args...)}
}

func limited[T any](s *Server, limiter *access.Limiter, handle func(
	*http.Request,
) (T, error)) func(*http.Request) (T, error) {
	return func(r *http.Request) (none T, err error) {
		if wait := limiter.Take(s.options.Site.Address(r)); wait > 0 {
			refusal := refuse("temporarily_unavailable",
				"Too many requests came from this address. Try again in %d seconds.", wait)
			refusal.retryAfter = wait
			return none, refusal
		}
		return handle(r)
	}
}

// answer is the one place where a result or an error becomes a response.
func answer[T any](success int, handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		result, err := handle(r)
		status, body := success, any(result)
		switch refusal, refused := errors.AsType[*Error](err); {
		case refused && refusal.retryAfter > 0:
			w.Header().Set("Retry-After", strconv.Itoa(refusal.retryAfter))
			status, body = http.StatusTooManyRequests, refusal
		case refused:
			status, body = http.StatusBadRequest, refusal
		case err != nil:
			status, body = http.StatusInternalServerError, refuse("server_error", "%s", message.Public(err).Message)
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
	})
}
