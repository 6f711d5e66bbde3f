package flashtest

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
)

// Callback is the redirect URI that every client here registers. Nothing listens at it.
const Callback = "http://127.0.0.1:8765/callback"

const verifier = "a-verifier-of-at-least-forty-three-characters"

// Allow is the field that says yes on the consent page.
var Allow = url.Values{"decision": {"allow"}}

// An OAuthReply is what the token, registration and revocation endpoints answer.
type OAuthReply struct {
	Error, Scope string
	ClientID     string `json:"client_id"`
	Access       string `json:"access_token"`
	Refresh      string `json:"refresh_token"`
	ExpiresIn    int    `json:"expires_in"`
}

// An OAuthClient speaks OAuth by hand, so that it can get any step wrong. The changes that its
// methods take are pairs of a parameter and its value, as for With.
type OAuthClient struct {
	mcptest.Site
	ID string
}

// Register registers a client with Callback and any further redirect URIs.
func Register(site mcptest.Site, name string, callbacks ...string) OAuthClient {
	site.T.Helper()
	body := expect.Must(json.Marshal(map[string]any{"client_name": name, "redirect_uris": append(callbacks, Callback)}))
	res := site.Do("POST", "/oauth/register", string(body))
	expect.Equal(site.T, res.Status, http.StatusCreated)
	return OAuthClient{site, expect.Decode[OAuthReply](site.T, res.Body).ClientID}
}

// With returns values with some replaced. An empty value removes its name.
func With(values url.Values, pairs ...string) url.Values {
	values = maps.Clone(values)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		values.Del(pairs[0])
		if pairs[1] != "" {
			values.Set(pairs[0], pairs[1])
		}
	}
	return values
}

// AuthorizeURL is where the client sends its user.
func (c OAuthClient) AuthorizeURL(changes ...string) string {
	return c.URL + "/oauth/authorize?" + With(url.Values{
		"response_type": {"code"}, "client_id": {c.ID}, "redirect_uri": {Callback},
		"state": {"a b&c"}, "resource": {c.URL + "/mcp"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}, changes...).Encode()
}

// CallbackOf returns the parameters with which a page sends its reader back to a client.
func CallbackOf(t testing.TB, page Page) url.Values {
	t.Helper()
	location, err := url.Parse(page.Header.Get("Location"))
	if err != nil || page.Status != http.StatusSeeOther {
		t.Fatalf("want a callback, got %d %s", page.Status, page.Body)
	}
	return location.Query()
}

// Code has a signed-in user allow what is offered, and returns the authorization code.
func (c OAuthClient) Code(user *Person, changes ...string) string {
	c.T.Helper()
	return CallbackOf(c.T, user.Submit(user.Open(c.AuthorizeURL(changes...)), Allow)).Get("code")
}

// Post sends a form.
func (c OAuthClient) Post(path string, form url.Values) OAuthReply {
	c.T.Helper()
	res := c.Do("POST", path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	return expect.Decode[OAuthReply](c.T, res.Body)
}

// Redeem asks for the tokens of a code.
func (c OAuthClient) Redeem(code string, changes ...string) OAuthReply {
	return c.Post("/oauth/token", With(url.Values{
		"grant_type": {"authorization_code"}, "code": {code}, "client_id": {c.ID},
		"redirect_uri": {Callback}, "code_verifier": {verifier},
	}, changes...))
}

// Refresh asks for new tokens.
func (c OAuthClient) Refresh(token string, changes ...string) OAuthReply {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token}, "client_id": {c.ID}}
	return c.Post("/oauth/token", With(form, changes...))
}

// An OfficialAgent is the official client with its own OAuth flow, which is told only the URL.
type OfficialAgent struct {
	*mcptest.Agent
	Handler *auth.AuthorizationCodeHandler
	// SignIns counts how often its user was sent to sign in.
	SignIns int
}

// SignInOfficially connects an OfficialAgent. Its user signs in with Password, and allows what is offered.
func SignInOfficially(site mcptest.Site, name string) *OfficialAgent {
	t, client, official := site.T, &http.Client{Transport: site.Transport}, new(OfficialAgent)
	signIn := func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		official.SignIns++
		user := PersonAt(site)
		consent := user.Submit(user.Open(args.URL), url.Values{"username": {name}, "password": {Password}})
		answer := CallbackOf(t, user.Submit(consent, Allow))
		return &auth.AuthorizationResult{
			Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss"),
		}, nil
	}
	official.Handler = expect.Must(auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: client, AuthorizationCodeFetcher: signIn,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Official", RedirectURIs: []string{Callback}},
		},
	}))
	transport := &sdk.StreamableClientTransport{
		Endpoint: site.URL + "/mcp", OAuthHandler: official.Handler, HTTPClient: client,
	}
	official.Agent = mcptest.Connect(t, transport, mcptest.Modern)
	return official
}
