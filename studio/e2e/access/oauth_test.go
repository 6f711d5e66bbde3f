package access

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// officialAgent is told only the URL. Its user signs in as ana and allows what is offered.
func officialAgent(t *testing.T, address string, transport http.RoundTripper) (agent *flashtest.Agent, handler *auth.AuthorizationCodeHandler, signIns *int) {
	signIns = new(0)
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: &http.Client{Transport: transport},
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Official", RedirectURIs: []string{callback}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			*signIns++
			ana := flashtest.NewPerson(t)
			ana.Client.Transport = transport
			consent := ana.Submit(ana.Open(args.URL), url.Values{"username": {"Ana"}, "password": {flashtest.Password}})
			answer := answerIn(t, ana.Submit(consent, allow))
			return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return flashtest.Connect(t, &sdk.StreamableClientTransport{Endpoint: address + "/mcp", OAuthHandler: handler, HTTPClient: &http.Client{Transport: transport}}, flashtest.Modern), handler, signIns
}

func TestTheOfficialClientSignsInAndRefreshes(t *testing.T) {
	// The client refreshes a token within ten seconds of its end, so here before every call.
	w, server := team(t, `oauth.access_token_ttl = "10s"`)
	agent, handler, signIns := officialAgent(t, server.URL, http.DefaultTransport)
	source, _ := handler.TokenSource(t.Context())
	before, _ := source.Token()
	expect.Equal(t, expect.Grid(agent.Query("SELECT SUM(amount) FROM sales")), "5430")
	after, _ := source.Token()
	expect.Equal(t, after.RefreshToken != before.RefreshToken && after.AccessToken != before.AccessToken, true)
	expect.Equal(t, *signIns, 1)

	grants := expect.Decode[engine.List[access.GrantInfo]](t, w.Run("grant", "list", "--json", "--user", "ana")).Items
	expect.Equal(t, len(grants), 1)
	expect.Equal(t, append(grants[0].Ontologies, grants[0].Client), []string{"shop", "Official"})

	audit := w.Run("audit", "--json")
	expect.Contains(t, audit, "user.signin", "grant.create", "rule.allow", "SUM(")
	expect.Contains(t, w.Run("audit", "--verify"), "The chain is whole")
	for _, secret := range []string{flashtest.Password, after.AccessToken, after.RefreshToken} {
		expect.Equal(t, strings.Contains(audit+server.Log()+w.ReadFile(w.In("state/flash.db")), secret), false)
	}
}

func TestOAuthRefusals(t *testing.T) {
	w, server := team(t, `oauth.refresh_grace = "0s"`)
	const web = "https://app.example.com/back?x=1"
	c, other, ana := register(t, server, "One", web, "cursor://editor/oauth"), register(t, server, "Other"), server.SignIn("ana")

	t.Run("registration", func(t *testing.T) {
		for _, uri := range []string{"http://app.example.com/cb", "javascript://x/%0aalert(1)", "https://a.example.com/#x", "https://u@a.example.com/", "/cb", "http://127.0.0.1.example.com/"} {
			expect.Contains(t, server.Do("POST", "/oauth/register", `{"redirect_uris":["`+uri+`"]}`).Body, "invalid_redirect_uri")
		}
		expect.Contains(t, server.Do("POST", "/oauth/register", `{"client_name":"`+strings.Repeat("x", 20<<10)+`"}`).Body, "invalid_client_metadata")
	})
	t.Run("no redirect for a wrong client or callback", func(t *testing.T) {
		for _, change := range [][]string{
			{"client_id", "client_x"}, {"redirect_uri", ""}, {"redirect_uri", callback + "/x"}, {"redirect_uri", "http://localhost:8765/callback"},
			{"redirect_uri", "https://app.example.com:8443/back?x=1"},
		} {
			page := ana.Open(c.authorizeURL(change...))
			expect.Equal(t, []any{page.Status, page.Header.Get("Location")}, []any{400, ""})
		}
		expect.Equal(t, flashtest.NewPerson(t).Open(c.authorizeURL("redirect_uri", web, "scope", "nope")).Status, 400)
	})
	t.Run("errors reach the callback with iss and state", func(t *testing.T) {
		for _, change := range [][]string{
			{"invalid_request", "code_challenge", ""}, {"invalid_request", "code_challenge_method", "plain"},
			{"unsupported_response_type", "response_type", "token"}, {"invalid_target", "resource", "https://other.example.com/mcp"},
			{"invalid_scope", "scope", "business.system:read"}, {"invalid_scope", "scope", "nope", "redirect_uri", web},
			{"invalid_scope", "scope", "ontology.metadata:read business.system:read", "resource", ""},
		} {
			answer := answerIn(t, ana.Open(c.authorizeURL(change[1:]...)))
			expect.Equal(t, []string{answer.Get("error"), answer.Get("iss"), answer.Get("state")}, []string{change[0], server.URL, "a b&c"})
		}
		expect.Equal(t, answerIn(t, ana.Submit(ana.Open(c.authorizeURL()), url.Values{"decision": {"deny"}})).Get("error"), "access_denied")
	})
	t.Run("forged consent", func(t *testing.T) {
		page := ana.Open(c.authorizeURL())
		strangers := flashtest.NewPerson(t).Open(server.URL + "/signin").Form.Get("csrf")
		expect.Equal(t, ana.Submit(page, with(allow, "csrf", strangers)).Status, 403)
		expect.Equal(t, ana.Submit(page, url.Values{"decision": {"allow"}, "csrf": nil}).Status, 403)
		expect.Equal(t, flashtest.NewPerson(t).Submit(page, allow).Status, 403)
		expect.Equal(t, ana.Submit(page, with(allow, "scope", "authoring.catalog:write")).Status, 400)
		expect.Equal(t, ana.Submit(page, with(allow, "scope", "business.system:read")).Status, 400)
		hidden := flashtest.Call[engine.List[engine.Resource]](server.Agent(flashtest.Modern, "/mcp", w.Token("admin")), "dfc_ontologies", nil).Items[0]
		expect.Equal(t, hidden.Name, "default")
		expect.Equal(t, ana.Submit(page, with(allow, "ontology", hidden.ID.String())).Status, 400)

		action, _ := url.Parse(page.Action)
		send := func(header, value string) int {
			return server.Do("POST", action.RequestURI(), with(page.Form, "decision", "allow").Encode(), "Content-Type", "application/x-www-form-urlencoded",
				"Cookie", ana.Client.Jar.Cookies(action)[0].String(), header, value).Status
		}
		expect.Equal(t, []int{send("Origin", "https://other.example.com"), send("Origin", "null"), send("Sec-Fetch-Site", "same-site"), send("Host", "other.example.com"), send("Origin", server.URL)},
			[]int{403, 403, 403, 403, 303})
	})
	t.Run("code", func(t *testing.T) {
		code := c.code(ana)
		expect.Equal(t, c.redeem(code, "code_verifier", verifier+"x").Error, "invalid_grant")
		expect.Equal(t, c.redeem(code, "code_verifier", "").Error, "invalid_grant")
		expect.Equal(t, c.redeem(code, "redirect_uri", "http://127.0.0.1:9/callback").Error, "invalid_grant")
		expect.Equal(t, c.redeem(code, "resource", server.URL+"/mcp/business").Error, "invalid_target")
		expect.Equal(t, other.redeem(code).Error, "invalid_grant")
		first := c.redeem(code, "resource", server.URL+"/mcp")
		expect.Equal(t, []int{first.ExpiresIn, status(server, "/mcp", first.Access), status(server, "/mcp/business", first.Access), status(server, "/mcp", first.Refresh)}, []int{3600, 200, 401, 401})
		expect.Equal(t, c.redeem(code).Error, "invalid_grant")
		expect.Equal(t, status(server, "/mcp", first.Access), 401)

		const anotherPort = "http://127.0.0.1:50123/callback"
		expect.Equal(t, c.redeem(c.code(ana, "redirect_uri", anotherPort), "redirect_uri", anotherPort).Error, "")
	})
	t.Run("refresh", func(t *testing.T) {
		first, sibling := c.redeem(c.code(ana)), c.redeem(c.code(ana))
		expect.Equal(t, other.refresh(first.Refresh).Error, "invalid_grant")
		expect.Equal(t, c.refresh(first.Refresh, "scope", "etl:operate").Error, "invalid_scope")
		second := c.refresh(first.Refresh)
		expect.Equal(t, status(server, "/mcp", second.Access), 200)
		expect.Equal(t, c.refresh(first.Refresh).Error, "invalid_grant")
		expect.Equal(t, c.refresh(second.Refresh).Error, "invalid_grant")
		expect.Equal(t, []int{status(server, "/mcp", second.Access), status(server, "/mcp", sibling.Access)}, []int{401, 200})

		expect.Equal(t, other.post("/oauth/revoke", url.Values{"token": {sibling.Refresh}, "client_id": {other.id}}).Error, "invalid_grant")
		expect.Equal(t, c.post("/oauth/revoke", url.Values{"token": {"unknown"}}).Error, "")
		expect.Equal(t, c.post("/oauth/revoke", url.Values{"token": {sibling.Refresh}, "client_id": {c.id}}).Error, "")
		expect.Equal(t, status(server, "/mcp", sibling.Access), 401)
	})
	t.Run("token in a URL", func(t *testing.T) {
		issued := c.redeem(c.code(ana))
		expect.Equal(t, server.Do("POST", "/mcp?access_token="+issued.Access, listing).Status, 401)
		expect.Equal(t, status(server, "/mcp?access_token="+issued.Access, issued.Access), 401)
		expect.Equal(t, c.post("/oauth/token?refresh_token="+issued.Refresh, url.Values{"grant_type": {"refresh_token"}, "client_id": {c.id}}).Error, "invalid_request")
	})
	t.Run("business is a resource of its own", func(t *testing.T) {
		w.Run("system", "publish", expect.Path("testdata/top3/en/systems/returns.yaml"))
		w.Run("allow", "ana", "--system", "returns", "--role", "clerk")
		consent := ana.Open(c.authorizeURL("resource", server.URL+"/mcp/business"))
		issued := c.redeem(answerIn(t, ana.Submit(consent, url.Values{"decision": {"allow"}, "system": {"returns"}})).Get("code"))
		expect.Equal(t, issued.Scope, "business.system:read business.action:write")
		expect.Equal(t, []int{status(server, "/mcp/business", issued.Access), status(server, "/mcp", issued.Access)}, []int{200, 401})
		expect.Contains(t, server.Do("POST", "/mcp/business", listing).Header.Get("WWW-Authenticate"), server.URL+"/.well-known/oauth-protected-resource/mcp/business", issued.Scope)
	})
	t.Run("a metadata document on loopback is not fetched", func(t *testing.T) {
		var dialled atomic.Bool
		host := httptest.NewUnstartedServer(http.NotFoundHandler())
		host.Config.ConnState = func(net.Conn, http.ConnState) { dialled.Store(true) }
		host.StartTLS()
		defer host.Close()
		expect.Contains(t, ana.Open(c.authorizeURL("client_id", host.URL+"/client.json")).Body, "public address")
		expect.Equal(t, dialled.Load(), false)
	})
	t.Run("a removed user's code and session", func(t *testing.T) {
		code := c.code(ana)
		w.Run("user", "remove", "ana")
		expect.Equal(t, c.redeem(code).Error, "invalid_grant")
		expect.Equal(t, ana.Open(server.URL).Action, server.URL+"/signin")
	})
}
