package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/otflash/flash/engine"
)

// Paths maps each endpoint to its URL path.
var Paths = map[engine.Endpoint]string{engine.EndpointOntology: "/mcp", engine.EndpointBusiness: "/mcp/business"}

// Options configure a Front.
type Options struct {
	Version string
	// Deadline bounds every tool call.
	Deadline time.Duration
}

// A Front serves one endpoint. It is stateless: each request is authorized on its own, from its body.
type Front struct {
	access    *engine.Access
	servers   *servers
	transport http.Handler
}

// NewFront returns the Front of an endpoint.
func NewFront(endpoint engine.Endpoint, services *Services, options Options) *Front {
	return &Front{
		access:  services.Access,
		servers: &servers{endpoint: endpoint, tools: services.tools(endpoint), version: options.Version, deadline: options.Deadline},
		transport: sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server { return callOf(r.Context()).server }, &sdk.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true, PropagateRequestCancellation: true,
			DisableLocalhostProtection: true, // Guard does this, and knows the public hosts
		}),
	}
}

// WithBearer serves the endpoint to holders of a token. authoring is the listener's --enable-authoring.
func (f *Front) WithBearer(authoring bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "This endpoint is stateless and takes only POST.", http.StatusMethodNotAllowed)
			return
		}
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			f.refuse(w, r, message{}, engine.Errorf(engine.CodeUnauthenticated, "The request has no Bearer token.").
				Remedy("Send one in the Authorization header; `flash token create` makes one."), nil)
			return
		}
		caller, err := f.access.Authenticate(strings.TrimSpace(token), f.servers.endpoint)
		if err != nil {
			f.refuse(w, r, message{}, err, nil)
			return
		}
		caller.Origin, caller.Authoring = r.Header.Get("Origin"), authoring
		f.Serve(w, r, caller)
	})
}

// Serve answers one request of a caller whose identity is already established.
func (f *Front) Serve(w http.ResponseWriter, r *http.Request, caller engine.Caller) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequestBytes))
	if err != nil {
		tooLarge.write(w, nil)
		return
	}
	m, malformed := parseMessage(body)
	if malformed != nil {
		malformed.write(w, m.ID)
		return
	}
	c := &call{request: r.Context(), caller: caller, arguments: m.arguments()}
	if c.rights, err = f.access.Rights(caller); err != nil {
		f.refuse(w, r, m, err, nil)
		return
	}
	if scopes := f.scopesFor(m, c); !c.rights.Has(scopes...) {
		f.refuse(w, r, m, c.rights.Need(scopes...), scopes)
		return
	}
	if t := f.servers.plainCall(r.Header, m, c); t != nil {
		f.servers.answerDirectly(w, m, t, c)
		return
	}
	c.server = f.servers.serverFor(caller, c.rights)
	r.Body = io.NopCloser(bytes.NewReader(body))
	f.transport.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callKey{}, c)))
}

// scopesFor returns the scopes that a message needs, so that a missing one is a 403 and not an unknown tool.
func (f *Front) scopesFor(m message, c *call) []engine.Scope {
	t := f.servers.tool(m.Params.Name)
	if m.Method != "tools/call" || t == nil || !t.isOffered(c.caller) {
		return nil
	}
	if chosen := t.choose(c.arguments); chosen != nil {
		return chosen.scopes
	}
	if len(t.usableActions(c.rights)) == 0 {
		return t.actions[0].scopes
	}
	return nil
}

func (f *Front) refuse(w http.ResponseWriter, r *http.Request, m message, err error, needed []engine.Scope) {
	refusal := rejectionOf(err)
	switch refusal.status {
	case http.StatusUnauthorized:
		challenge := fmt.Sprintf("Bearer scope=%q", strings.Join(engine.ScopeNames(engine.DefaultScopes(f.servers.endpoint)), " "))
		if r.Header.Get("Authorization") != "" {
			challenge += `, error="invalid_token"`
		}
		w.Header().Set("WWW-Authenticate", challenge)
	case http.StatusForbidden:
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, strings.Join(engine.ScopeNames(needed), " ")))
	}
	refusal.write(w, m.ID)
}
