package oauth

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

const maxStateBytes = 4096

var challengeForm = regexp.MustCompile(`^[\w-]{43}$`)

// ignoredScopes are those that clients add out of habit. A refresh token is always issued.
var ignoredScopes = []string{"offline_access", "openid", "profile", "email"}

// A Request is a client's checked request for a Grant.
type Request struct {
	Client   store.Client
	Endpoint engine.Endpoint
	// Scopes are those that the client asked for, or else the endpoint's defaults.
	Scopes []engine.Scope

	issuer, redirectURI, state, challenge string
}

// Destination names where the user's answer goes: a web host, or a program on their own computer.
func (q Request) Destination() (name string, local bool) {
	uri := parseURI(q.redirectURI)
	if uri.Scheme == "https" || isLoopback(uri) {
		return uri.Host, isLoopback(uri)
	}
	return uri.Scheme + "://" + uri.Host, true
}

// Publisher is the host that vouches for the client's name, or "" if the client named itself.
func (q Request) Publisher() string {
	if !isDocumentURL(q.Client.ID) {
		return ""
	}
	return parseURI(q.Client.ID).Host
}

// Read checks the authorization request in a URL. With an Error that has a Callback, the Request has its Destination.
func (s *Server) Read(r *http.Request) (q Request, err error) {
	params := r.URL.Query()
	if err := refuseRepeats(params); err != nil {
		return q, err
	}
	q.Client, err = s.client(r.Context(), params.Get("client_id"))
	if err != nil {
		return q, err
	}
	q.issuer, q.redirectURI = s.options.Site.URL(r), params.Get("redirect_uri")
	q.state, q.challenge = params.Get("state"), params.Get("code_challenge")
	isRegistered := slices.ContainsFunc(q.Client.RedirectURIs, func(uri string) bool {
		return sameCallback(uri, q.redirectURI)
	})
	if !s.acceptsCallback(q.redirectURI) || !isRegistered {
		return q, refuse("invalid_request", "The redirect_uri is not one that this client registered.")
	}
	if len(q.state) > maxStateBytes {
		return q, refuse("invalid_request", "The state is longer than %d bytes.", maxStateBytes)
	}
	var refusal *Error
	switch {
	case params.Get("response_type") != "code":
		refusal = refuse("unsupported_response_type", "The response_type must be code.")
	case params.Get("code_challenge_method") != "S256" || !challengeForm.MatchString(q.challenge):
		refusal = refuse("invalid_request", "PKCE is required: send a code_challenge with code_challenge_method=S256.")
	default:
		refusal = q.readTarget(params.Get("resource"), params.Get("scope"))
	}
	if refusal != nil {
		refusal.Callback = q.refusalURL(refusal)
		return q, refusal
	}
	return q, nil
}

func refuseRepeats(params url.Values) error {
	for name, values := range params {
		if len(values) > 1 {
			return refuse("invalid_request", "The parameter %.50s is repeated.", name)
		}
	}
	return nil
}

func parseScopes(text string) []engine.Scope {
	names := slices.DeleteFunc(strings.Fields(text), func(name string) bool {
		return slices.Contains(ignoredScopes, name)
	})
	return engine.Map(names, func(name string) engine.Scope { return engine.Scope(name) })
}

// endpointAt returns the endpoint that a resource indicator names, or "".
func endpointAt(issuer, resource string) engine.Endpoint {
	for endpoint, path := range engine.EndpointPaths {
		origin, found := strings.CutSuffix(strings.TrimSuffix(resource, "/"), path)
		if found && strings.EqualFold(origin, issuer) {
			return endpoint
		}
	}
	return ""
}

// readTarget settles the one resource of the Grant. A client that names none gets that of its scopes.
func (q *Request) readTarget(resource, scope string) *Error {
	q.Scopes, q.Endpoint = parseScopes(scope), endpointAt(q.issuer, resource)
	if resource != "" && q.Endpoint == "" {
		return refuse("invalid_target", "The resource must be %[1]s/mcp or %[1]s/mcp/business.", q.issuer)
	}
	for _, scope := range q.Scopes {
		i := slices.IndexFunc(engine.Scopes, func(info engine.ScopeInfo) bool { return info.Scope == scope })
		if i < 0 {
			return refuse("invalid_scope", "There is no scope %.50s. The resource's metadata lists them.", scope)
		}
		q.Endpoint = cmp.Or(q.Endpoint, engine.Scopes[i].Endpoint)
		if q.Endpoint != engine.Scopes[i].Endpoint {
			return refuse("invalid_scope", "The scope %s is not for %s. Authorize each resource on its own.",
				scope, engine.EndpointPaths[q.Endpoint])
		}
	}
	q.Endpoint = cmp.Or(q.Endpoint, engine.EndpointOntology)
	if len(q.Scopes) == 0 {
		q.Scopes = engine.DefaultScopes(q.Endpoint)
	}
	return nil
}

// Approve records a user's consent, and returns the URL that hands the client its code.
func (s *Server) Approve(q Request, user store.User, consent access.Consent) (string, error) {
	grant, err := s.Access.DraftGrant(user, q.Endpoint, consent)
	if err != nil {
		return "", err
	}
	grant.Client, grant.ClientID = q.Client.Name, q.Client.ID
	code := engine.NewID("code")
	record := store.AuthorizationCode{
		Grant: grant, RedirectURI: q.redirectURI, Challenge: q.challenge,
		ExpiresAt: s.Now().Add(s.options.CodeLifetime),
	}
	return q.callbackURL(url.Values{"code": {code}}), s.DB.Update(func(tx *store.Tx) error {
		err := store.AuthorizationCodes.Put(tx, keyOf(code), record)
		if isDocumentURL(q.Client.ID) {
			return err
		}
		return errors.Join(err, store.UnusedClients.Delete(tx, q.Client.ID),
			store.Clients.Put(tx, q.Client.ID, q.Client))
	})
}

// Deny returns the URL that tells the client of the user's refusal.
func (q Request) Deny() string { return q.refusalURL(refuse("access_denied", "The user declined.")) }

func (q Request) refusalURL(refusal *Error) string {
	return q.callbackURL(url.Values{"error": {refusal.Code}, "error_description": {refusal.Description}})
}

func (q Request) callbackURL(params url.Values) string {
	params.Set("iss", q.issuer)
	if q.state != "" {
		params.Set("state", q.state)
	}
	if strings.Contains(q.redirectURI, "?") {
		return q.redirectURI + "&" + params.Encode()
	}
	return q.redirectURI + "?" + params.Encode()
}
