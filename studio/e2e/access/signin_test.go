package access

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
	"github.com/otflash/flash/studio/e2e/flashtest/browser"
)

// An office is the real binary, a real provider and Chromium.
type office struct {
	*browser.Browser
	t        *testing.T
	w        *flashtest.Workspace
	server   *flashtest.Server
	provider *provider
}

func TestSingleSignOnInChromium(t *testing.T) {
	t.Parallel()
	expect.Program(t, "chromium")
	p, w := startProvider(t), flashtest.New(t)
	w.Env = append(w.Env, "PROVIDER_SECRET="+p.Secret)
	w.Write(w.In("flash.toml"), fmt.Sprintf(`features.artifacts = true
		[oidc]
		issuer = %q
		client_id = "flash"
		client_secret_env = "PROVIDER_SECRET"
		attribute_claims = { region = "office" }`, p.issuer))
	w.Run("init")
	server := w.Serve()
	w.Import("sales.csv", sales)
	w.AddUser("cy@example.com")
	w.Run("group", "add", "sales")
	w.Run("allow", "--group", "sales", "--ontology", "default", "--table", "sales",
		"--rows", "HAS_ATTR('region', region)")
	w.Run("user", "add", "boss", "--role", "admin")
	w.Run("user", "link", "boss", "id-boss")
	p.RedirectURI, p.People = server.URL+"/signin/oidc/callback", map[string]claims{
		"id-ana": {"preferred_username": "ana", "groups": []string{"sales"}, "office": "East"},
		"id-eve": {"email": "cy@example.com", "email_verified": true},
	}
	p.save(t)
	expect.Contains(t, server.Log(), p.RedirectURI)

	b := browser.New(t)
	for _, step := range []struct {
		name string
		run  func(office)
	}{
		{"consent", office.consent},
		{"refusals", office.refusals},
		{"approval", office.approval},
		{"secret", office.keepsTheSecret},
	} {
		t.Run(step.name, func(t *testing.T) { step.run(office{b.For(t), t, w, server, p}) })
	}
}

func (o office) forgetCookies() {
	expect.Must(chromedp.Call(o.Context, network.ClearBrowserCookies, cdp.Empty{}))
}

// atProvider fills in the provider's own pages, as far as it shows them.
func (o office) atProvider(subject string) {
	o.t.Helper()
	o.Await(`document.querySelector("[name=login]") && document.readyState === "complete"`)
	o.Type("[name=login]", subject)
	o.Type("[name=password]", "any password")
	for o.Follow("[type=submit]"); strings.HasPrefix(o.Location(), o.provider.issuer); {
		o.Follow("[type=submit]")
	}
}

func (o office) signIn(subject string) {
	o.t.Helper()
	o.forgetCookies()
	o.Open(o.server.URL)
	o.Follow("a.primary")
	o.atProvider(subject)
}

func (o office) consent() {
	program := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "Connected")
	}))
	defer program.Close()
	client, back := flashtest.Register(o.server.Site, "Editor"), program.URL+"/callback"
	o.Open(client.AuthorizeURL("redirect_uri", back))
	o.Look("signin-provider")
	o.Follow("a.primary")
	o.atProvider("id-ana")
	expect.Contains(o.t, o.Text(), "Connect Editor?", "act as ana")
	o.Follow("[value=allow]")
	issued := client.Redeem(expect.Must(url.Parse(o.Location())).Query().Get("code"), "redirect_uri", back)
	agent := o.server.Agent(mcptest.Modern, "/mcp", issued.Access)
	total := func() string { return expect.Grid(agent.Query("SELECT SUM(amount) FROM sales")) }
	expect.Equal(o.t, total(), "30")

	// The provider's session is still open, so this sign-in asks nothing.
	o.provider.People["id-ana"]["office"] = []string{"West", "North"}
	o.provider.save(o.t)
	o.Open(o.server.URL + "/signin/oidc")
	expect.Contains(o.t, o.Text(), "Editor", "Suspended unless ana signs in again")
	o.Look("home-provider")
	expect.Equal(o.t, total(), "5400")
	o.Open(o.server.URL + "/account")
	o.Look("account-provider")
}

// altered begins a sign-in in the browser's name, and returns the provider's page with one parameter changed.
func (o office) altered(name, value string) string {
	person := flashtest.NewPerson(o.t)
	site := expect.Must(url.Parse(o.server.URL))
	page := expect.Must(url.Parse(person.Open(o.server.URL + "/signin/oidc").Header.Get("Location")))
	for _, cookie := range person.Client.Jar.Cookies(site) {
		params := network.SetCookieParams{Name: cookie.Name, Value: cookie.Value, URL: o.server.URL}
		expect.Must(chromedp.Call(o.Context, network.SetCookie, params))
	}
	page.RawQuery = flashtest.With(page.Query(), name, value).Encode()
	return page.String()
}

func (o office) refusals() {
	refuses := func(words string) {
		o.t.Helper()
		expect.Contains(o.t, o.Text(), words, "Or use a local account")
	}
	o.Open(o.altered("state", "another"))
	refuses("another browser")
	o.Open(o.altered("nonce", "another"))
	refuses("nonce")
	elsewhere := claims{"src1": claims{"endpoint": o.provider.issuer + "/groups"}}
	for words, forged := range map[string]claims{
		"different provider": {"iss": "https://other.example.com"},
		"audience":           {"aud": "another-app"},
		"too long":           {"_claim_names": claims{"groups": "src1"}, "_claim_sources": elsewhere},
	} {
		o.provider.Forged = forged
		o.provider.save(o.t)
		o.Follow("a.primary")
		refuses(words)
	}
	expect.Contains(o.t, o.w.Run("grant", "list", "--user", "ana"), "suspended")
	o.provider.Forged = nil
	o.provider.save(o.t)

	o.signIn("id-eve")
	refuses(`"cy@example.com" is or was that of another user`)
	o.Look("signin-refused")
	o.Type("[name=username]", "cy@example.com")
	o.Type("[name=password]", flashtest.Password)
	o.Follow(".actions button")
	o.Open(o.server.URL + "/account")
	o.Look("account-link")
	o.Type(`[action="/account/link"] [name=vouch]`, flashtest.Password)
	o.Click(`[action="/account/link"] button`)
	o.atProvider("id-eve")
	expect.Contains(o.t, o.Text(), "Your account is linked", "cy@example.com")
}

func (o office) approval() {
	agent := o.w.Stdio(mcptest.Modern)
	call := func(tool string, args mcptest.Args) mcptest.Args {
		return mcptest.Call[mcptest.Args](agent, tool, args)
	}
	brief := mcptest.Args{"artifactType": "CONTROL_PANEL_SPEC", "instruction": "List the regions"}
	brief["contextHash"] = call("dfc_artifact_context", brief)["contextHash"]
	brief["clientRequestId"] = engine.NewID("request")
	brief["candidate"] = json.RawMessage(`{"id": "regions", "title": "Regions", "pages": [{"id": "main", "tiles": [
		{"id": "all", "title": "All", "chart": "table",
		"query": {"table": "sales", "dimensions": [{"field": "region"}]}}]}]}`)
	proposal := call("dfc_artifact_submit", brief)
	plan := call("dfc_artifact_plan", mcptest.Args{
		"proposalId": proposal["proposalId"], "candidateHash": proposal["candidateHash"], "idempotencyKey": "plan-0001",
	})
	approve := func(forged claims) any {
		o.provider.Forged = forged
		o.provider.save(o.t)
		o.Click("[value=approve]")
		o.atProvider("id-boss")
		return call("dfc_artifact_status", mcptest.Args{"planId": plan["planId"]})["status"]
	}

	o.signIn("id-boss")
	o.Open(plan["approvalUrl"].(string))
	o.Look("plan-provider")
	expect.Equal(o.t, approve(claims{"auth_time": 1_700_000_000}), "PENDING_APPROVAL")
	expect.Contains(o.t, o.Text(), "Nothing was changed", "earlier sign-in")
	o.Look("proof-refused")
	o.Follow("main a")
	o.Type("[name=reason]", "Looks right 好")
	expect.Equal(o.t, approve(nil), "READY")
	expect.Contains(o.t, o.Text(), "boss", "Looks right 好")

	o.Open(o.server.URL + "/access")
	o.Follow(".rows li:last-child a")
	o.Click(`details:has([name=subject]) summary`)
	o.Look("user-provider")
	o.Open(o.server.URL + "/access/grants")
	o.Type("[name=name]", "Nightly export")
	o.Click(".side .actions button")
	o.atProvider("id-boss")
	expect.Contains(o.t, o.Text(), "Copy the token now", "Nightly export", "Suspended")
	o.Await(`location.pathname === "/access/grants"`)
	o.Look("grants-provider")
}

func (o office) keepsTheSecret() {
	path := o.w.Write("backup.tar.gz", "")
	expect.OK(o.t, os.Remove(path))
	o.w.Run("backup", path)
	archive := tar.NewReader(expect.Must(gzip.NewReader(strings.NewReader(o.w.ReadFile(path)))))
	var written strings.Builder
	for _, err := archive.Next(); err == nil; _, err = archive.Next() {
		expect.Must(io.Copy(&written, archive))
	}
	written.WriteString(o.server.Log() + o.w.Run("audit", "--json"))
	expect.Equal(o.t, strings.Contains(written.String(), "PROVIDER_SECRET"), true)
	expect.Equal(o.t, strings.Contains(written.String(), o.provider.Secret), false)
}
