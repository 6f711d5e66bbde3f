package daemon

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

const webCallback = "https://app.example.com/back?x=1"

func TestTheOfficialClientSignsInOnceAndRefreshes(t *testing.T) {
	// The client refreshes a token within ten seconds of its end, so here before every call.
	s := serveTeam(t, `oauth.access_token_ttl = "10s"`)
	agent := flashtest.SignInOfficially(s.Site, "Ana")
	source := expect.Must(agent.Handler.TokenSource(t.Context()))
	before := expect.Must(source.Token())
	s.Clock.Advance(time.Minute)
	expect.Equal(t, expect.Grid(agent.Query("SELECT SUM(amount) FROM sales")), "30")
	after := expect.Must(source.Token())
	expect.Equal(t, after.RefreshToken != before.RefreshToken && after.AccessToken != before.AccessToken, true)
	expect.Equal(t, agent.SignIns, 1)
}

func TestARegistrationNeedsSafeCallbacks(t *testing.T) {
	s := serveTeam(t, "")
	for _, uri := range []string{
		"http://app.example.com/cb", "javascript://x/%0aalert(1)", "https://a.example.com/#x",
		"https://u@a.example.com/", "/cb", "http://127.0.0.1.example.com/",
	} {
		expect.Contains(t, s.Do("POST", "/oauth/register", `{"redirect_uris":["`+uri+`"]}`).Body,
			"invalid_redirect_uri")
	}
	expect.Contains(t, s.Do("POST", "/oauth/register", `{"client_name":"`+strings.Repeat("x", 20<<10)+`"}`).Body,
		"invalid_client_metadata")
	asWebApp := `{"application_type": "web", "redirect_uris": ["http://127.0.0.1:8765/callback"]}`
	expect.Contains(t, s.Do("POST", "/oauth/register", asWebApp).Body, "invalid_redirect_uri", "native")
	expect.Equal(t, s.Do("POST", "/oauth/register", strings.Replace(asWebApp, "http:", "https:", 1)).Status, 201)
}

func TestAWrongClientOrCallbackGetsNoRedirect(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	for _, change := range [][]string{
		{"client_id", "client_x"}, {"redirect_uri", ""}, {"redirect_uri", flashtest.Callback + "/x"},
		{"redirect_uri", "http://localhost:8765/callback"},
		{"redirect_uri", "https://app.example.com:8443/back?x=1"},
	} {
		page := ana.Open(c.AuthorizeURL(change...))
		expect.Equal(t, []any{page.Status, page.Header.Get("Location")}, []any{400, ""})
	}
	expect.Equal(t,
		flashtest.PersonAt(s.Site).Open(c.AuthorizeURL("redirect_uri", webCallback, "scope", "nope")).Status, 400)
}

func TestErrorsReachTheCallbackWithIssuerAndState(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	for _, change := range [][]string{
		{"invalid_request", "code_challenge", ""}, {"invalid_request", "code_challenge_method", "plain"},
		{"unsupported_response_type", "response_type", "token"},
		{"invalid_target", "resource", "https://other.example.com/mcp"},
		{"invalid_scope", "scope", "business.system:read"},
		{"invalid_scope", "scope", "nope", "redirect_uri", webCallback},
		{"invalid_scope", "scope", "ontology.metadata:read business.system:read", "resource", ""},
	} {
		answer := flashtest.CallbackOf(t, ana.Open(c.AuthorizeURL(change[1:]...)))
		expect.Equal(t, []string{answer.Get("error"), answer.Get("iss"), answer.Get("state")},
			[]string{change[0], s.URL, "a b&c"})
	}
	expect.Equal(t,
		flashtest.CallbackOf(t,
			ana.Submit(ana.Open(c.AuthorizeURL()), url.Values{"decision": {"deny"}})).Get("error"), "access_denied")
}

func TestConsentCannotBeForged(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	page := ana.Open(c.AuthorizeURL())
	strangers := flashtest.PersonAt(s.Site).Open(s.URL + "/signin").Form.Get("csrf")
	expect.Equal(t, ana.Submit(page, flashtest.With(flashtest.Allow, "csrf", strangers)).Status, 403)
	expect.Equal(t, ana.Submit(page, url.Values{"decision": {"allow"}, "csrf": nil}).Status, 403)
	expect.Equal(t, flashtest.PersonAt(s.Site).Submit(page, flashtest.Allow).Status, 403)
	expect.Equal(t, ana.Submit(page, flashtest.With(flashtest.Allow, "scope", "authoring.catalog:write")).Status, 400)
	expect.Equal(t, ana.Submit(page, flashtest.With(flashtest.Allow, "scope", "business.system:read")).Status, 400)
	hidden := mcptest.Call[engine.List[engine.Resource]](s.Agent(mcptest.Modern, "/mcp", s.Token("admin")),
		"dfc_ontologies", nil).Items[0]
	expect.Equal(t, hidden.Name, "default")
	expect.Equal(t, ana.Submit(page, flashtest.With(flashtest.Allow, "ontology", hidden.ID.String())).Status, 400)

	action, _ := url.Parse(page.Action)
	send := func(header, value string) int {
		return s.Do("POST", action.RequestURI(), flashtest.With(page.Form, "decision", "allow").Encode(),
			"Content-Type", "application/x-www-form-urlencoded",
			"Cookie", ana.Client.Jar.Cookies(action)[0].String(), header, value).Status
	}
	expect.Equal(t,
		[]int{
			send("Origin", "https://other.example.com"), send("Origin", "null"),
			send("Sec-Fetch-Site", "same-site"), send("Host", "other.example.com"), send("Origin", s.URL),
		},
		[]int{403, 403, 403, 403, 303})
}

func TestACodeIsRedeemedOnceByItsClient(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	other := flashtest.Register(s.Site, "Other")
	code := c.Code(ana)
	expect.Equal(t, c.Redeem(code, "code_verifier", strings.Repeat("x", 43)).Error, "invalid_grant")
	expect.Equal(t, c.Redeem(code, "code_verifier", "").Error, "invalid_grant")
	expect.Equal(t, c.Redeem(code, "redirect_uri", "http://127.0.0.1:9/callback").Error, "invalid_grant")
	expect.Equal(t, c.Redeem(code, "resource", s.URL+"/mcp/business").Error, "invalid_target")
	expect.Equal(t, other.Redeem(code).Error, "invalid_grant")
	first := c.Redeem(code, "resource", s.URL+"/mcp")
	expect.Equal(t,
		[]int{
			first.ExpiresIn, s.status("/mcp", first.Access),
			s.status("/mcp/business", first.Access), s.status("/mcp", first.Refresh),
		}, []int{3600, 200, 401, 401})
	expect.Equal(t, c.Redeem(code).Error, "invalid_grant")
	expect.Equal(t, s.status("/mcp", first.Access), 401)

	const anotherPort = "http://127.0.0.1:50123/callback"
	expect.Equal(t, c.Redeem(c.Code(ana, "redirect_uri", anotherPort), "redirect_uri", anotherPort).Error, "")
}

func TestARefreshTokenThatIsUsedAgainEndsItsGrant(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	other := flashtest.Register(s.Site, "Other")
	first, sibling := c.Redeem(c.Code(ana)), c.Redeem(c.Code(ana))
	expect.Equal(t, other.Refresh(first.Refresh).Error, "invalid_grant")
	expect.Equal(t, c.Refresh(first.Refresh, "scope", "etl:operate").Error, "invalid_scope")
	second := c.Refresh(first.Refresh)
	expect.Equal(t, s.status("/mcp", second.Access), 200)
	s.Clock.Advance(defaultOAuth().RefreshGrace.Duration + time.Second)
	expect.Equal(t, c.Refresh(first.Refresh).Error, "invalid_grant")
	expect.Equal(t, c.Refresh(second.Refresh).Error, "invalid_grant")
	expect.Equal(t, []int{s.status("/mcp", second.Access), s.status("/mcp", sibling.Access)}, []int{401, 200})

	expect.Equal(t,
		other.Post("/oauth/revoke", url.Values{"token": {sibling.Refresh}, "client_id": {other.ID}}).Error,
		"invalid_grant")
	expect.Equal(t, c.Post("/oauth/revoke", url.Values{"token": {"unknown"}}).Error, "")
	expect.Equal(t, c.Post("/oauth/revoke", url.Values{"token": {sibling.Refresh}, "client_id": {c.ID}}).Error, "")
	expect.Equal(t, s.status("/mcp", sibling.Access), 401)
}

func TestATokenInAURLIsRefused(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	issued := c.Redeem(c.Code(ana))
	expect.Equal(t, s.Do("POST", "/mcp?access_token="+issued.Access, listing).Status, 401)
	expect.Equal(t, s.status("/mcp?access_token="+issued.Access, issued.Access), 401)
	expect.Equal(t,
		c.Post("/oauth/token?refresh_token="+issued.Refresh, url.Values{
			"grant_type": {"refresh_token"}, "client_id": {c.ID},
		}).Error, "invalid_request")
}

func TestBusinessIsAResourceOfItsOwn(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	s.publishReturns()
	s.Allow("ana", access.Permission{System: "returns", Role: "clerk"})
	consent := ana.Open(c.AuthorizeURL("resource", s.URL+"/mcp/business"))
	issued := c.Redeem(flashtest.CallbackOf(t, ana.Submit(consent, url.Values{
		"decision": {"allow"}, "system": {"returns"},
	})).Get("code"))
	expect.Equal(t, issued.Scope, "business.system:read business.action:write")
	expect.Equal(t, []int{s.status("/mcp/business", issued.Access), s.status("/mcp", issued.Access)}, []int{200, 401})
	expect.Contains(t, s.Do("POST", "/mcp/business", listing).Header.Get("WWW-Authenticate"),
		s.URL+"/.well-known/oauth-protected-resource/mcp/business", issued.Scope)
}

func TestAMetadataDocumentOnLoopbackIsNotFetched(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	var dialled atomic.Bool
	host := httptest.NewUnstartedServer(http.NotFoundHandler())
	host.Config.ConnState = func(net.Conn, http.ConnState) { dialled.Store(true) }
	host.StartTLS()
	defer host.Close()
	expect.Contains(t, ana.Open(c.AuthorizeURL("client_id", host.URL+"/client.json")).Body, "public address")
	expect.Equal(t, dialled.Load(), false)
}

func TestARemovedUserLosesCodeAndSession(t *testing.T) {
	s := serveTeam(t, "")
	c, ana := flashtest.Register(s.Site, "One", webCallback, "cursor://editor/oauth"), flashtest.SignIn(s.Site, "ana")
	code := c.Code(ana)
	expect.Must(s.Access.RemoveUser(access.UserChange{Name: "ana"}))
	expect.Equal(t, c.Redeem(code).Error, "invalid_grant")
	expect.Equal(t, ana.Open(s.URL).Action, s.URL+"/signin")
}
