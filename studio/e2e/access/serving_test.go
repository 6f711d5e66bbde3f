package access

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/mcp/mcptest"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// proxyTo reads each body whole first: net/http closes one once the answer starts, which would cut a
// proxy's own request short.
func proxyTo(server *flashtest.Server, rewrite func(*httputil.ProxyRequest)) http.Handler {
	target, _ := url.Parse(server.URL)
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.Out.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.SetURL(target)
		rewrite(r)
	}}
}

func TestBehindAProxy(t *testing.T) {
	proxy := httptest.NewUnstartedServer(nil)
	public := "https://" + proxy.Listener.Addr().String()
	w, server := team(t, fmt.Sprintf("[http]\npublic_url = '%s/'\ntrusted_proxies = ['127.0.0.1']\n", public))
	proxy.Config.Handler = proxyTo(server, (*httputil.ProxyRequest).SetXForwarded)
	proxy.StartTLS()
	t.Cleanup(proxy.Close)

	agent := flashtest.SignInOfficially(mcptest.Site{T: t, URL: public, Transport: proxy.Client().Transport}, "Ana")
	expect.Equal(t, expect.Grid(agent.Query("SELECT COUNT(*) FROM sales")), "4")
	page := server.Do("GET", "/signin", "", "Origin", public)
	expect.Contains(t, page.Header.Get("Set-Cookie"), "__Host-", "HttpOnly", "Secure", "SameSite=Lax")
	expect.Contains(t, page.Header.Get("Content-Security-Policy"),
		"default-src 'none'", "frame-ancestors 'none'", "form-action 'self'")
	expect.Contains(t, server.Log(), public+"/setup?token=")

	grants := expect.Decode[engine.List[access.GrantInfo]](t, w.Run("grant", "list", "--json", "--user", "ana")).Items
	expect.Equal(t, len(grants), 1)
	expect.Equal(t, append(grants[0].Ontologies, grants[0].Client), []string{"shop", "Official"})
	audit := w.Run("audit", "--json")
	expect.Contains(t, audit, "user.signin", "grant.create", "rule.allow", "COUNT(")
	expect.Contains(t, w.Run("audit", "--verify"), "The chain is whole")
	tokens := expect.Must(expect.Must(agent.Handler.TokenSource(t.Context())).Token())
	for _, secret := range []string{flashtest.Password, tokens.AccessToken, tokens.RefreshToken} {
		expect.Equal(t, strings.Contains(audit+server.Log()+w.ReadFile(w.In("state/flash.db")), secret), false)
	}

	type entries = map[string]map[string]map[string]any
	expect.Equal(t, expect.Decode[entries](t, w.Run("connect", "vscode")), entries{
		"servers": {"flash": {"type": "http", "url": public + "/mcp"}},
	})
	expect.Equal(t,
		expect.Decode[entries](t, w.Run("connect", "Cursor", "--url", "https://a.example.com/mcp/business")), entries{
			"mcpServers": {"flash": {"url": "https://a.example.com/mcp/business"}},
		})
	expect.Equal(t,
		expect.Decode[entries](t, w.Run("connect", "claude", "--user", "ana"))["mcpServers"]["flash"]["args"],
		any([]any{"stdio", "-w", w.Dir, "--client", "claude", "--user", "ana"}))
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	certificate := lender.TLS.Certificates[0]
	key, _ := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	w := flashtest.New(t)
	w.Write(w.In("cert.pem"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
	w.Write(w.In("flash.toml"), "[http]\ntls_cert = 'cert.pem'\ntls_key = 'key.pem'\n")
	expect.Contains(t, w.Refused("SETTINGS_INVALID", "serve", "--listen", "127.0.0.1:0").Message, "key.pem")
	w.Write(w.In("key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	server, visitor := w.Serve(), flashtest.NewPerson(t)
	visitor.Client.Transport = lender.Client().Transport
	expect.Contains(t, visitor.Open(server.URL+"/.well-known/oauth-authorization-server").Body,
		`"issuer":"https://127.0.0.1:`)
}
