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
	"testing"

	"github.com/otflash/flash/engine/workspace/enginetest/expect"
	"github.com/otflash/flash/studio/e2e/flashtest"
)

// proxyTo reads each body whole first: net/http closes one once the answer starts, which would cut a proxy's own request short.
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

	agent, _, _ := officialAgent(t, public, proxy.Client().Transport)
	expect.Equal(t, expect.Grid(agent.Query("SELECT COUNT(*) FROM sales")), "4")
	page := server.Do("GET", "/signin", "", "Origin", public)
	expect.Contains(t, page.Header.Get("Set-Cookie"), "__Host-", "HttpOnly", "Secure", "SameSite=Lax")
	expect.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "form-action 'self'")
	expect.Contains(t, server.Log(), public+"/setup?token=")

	type entries = map[string]map[string]map[string]any
	expect.Equal(t, expect.Decode[entries](t, w.Run("connect", "vscode")), entries{"servers": {"flash": {"type": "http", "url": public + "/mcp"}}})
	expect.Equal(t, expect.Decode[entries](t, w.Run("connect", "Cursor", "--url", "https://a.example.com/mcp/business")), entries{"mcpServers": {"flash": {"url": "https://a.example.com/mcp/business"}}})
	expect.Equal(t, expect.Decode[entries](t, w.Run("connect", "claude", "--user", "ana"))["mcpServers"]["flash"]["args"], any([]any{"stdio", "-w", w.Dir, "--client", "claude", "--user", "ana"}))
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	certificate := lender.TLS.Certificates[0]
	key, _ := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	w := flashtest.New(t)
	w.Write(w.In("cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
	w.Write(w.In("flash.toml"), "[http]\ntls_cert = 'cert.pem'\ntls_key = 'key.pem'\n")
	expect.Contains(t, w.Refused("SETTINGS_INVALID", "serve", "--listen", "127.0.0.1:0").Message, "key.pem")
	w.Write(w.In("key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	server, visitor := w.Serve(), flashtest.NewPerson(t)
	visitor.Client.Transport = lender.Client().Transport
	expect.Contains(t, visitor.Open(server.URL+"/.well-known/oauth-authorization-server").Body, `"issuer":"https://127.0.0.1:`)
}

func TestLimits(t *testing.T) {
	w, server := team(t, "[http]\ncalls_per_second = 2\nanonymous_per_minute = 20\ntrusted_proxies = ['127.0.0.0/8']\n[oauth]\nregistrations_per_hour = 3\n")
	limited := func(path, body string, headers ...string) bool {
		for range 100 {
			if res := server.Do("POST", path, body, headers...); res.Status == http.StatusTooManyRequests {
				return res.Header.Get("Retry-After") != ""
			}
		}
		return false
	}
	busy, calm := w.Token("ana"), w.Token("ana")
	expect.Equal(t, limited("/mcp", listing, "Authorization", "Bearer "+busy), true)
	expect.Equal(t, limited("/oauth/register", "{}"), true)
	expect.Equal(t, limited("/oauth/token", "", "X-Forwarded-For", "198.51.100.1"), true)
	expect.Equal(t, limited("/mcp", listing, "X-Forwarded-For", "198.51.100.2"), true)
	expect.Equal(t, limited("/signin", "", "X-Forwarded-For", "198.51.100.3"), true)
	expect.Equal(t, server.Do("POST", "/mcp", listing, "Authorization", "Bearer "+calm, "X-Forwarded-For", "198.51.100.2").Status, 200)

	guesser := flashtest.NewPerson(t)
	page := guesser.Open(server.URL + "/signin")
	var statuses []int
	for _, name := range []string{"ana", "Ana", "ANA", " ana", "ana "} {
		statuses = append(statuses, guesser.Submit(page, url.Values{"username": {name}, "password": {"wrong"}}).Status)
	}
	statuses = append(statuses, guesser.Submit(page, url.Values{"username": {"ana"}, "password": {flashtest.Password}}).Status)
	expect.Equal(t, statuses, []int{401, 401, 401, 401, 401, 429})

	for _, next := range []string{"//other.example.com", `/\other.example.com`, "/\t/other.example.com", "https://other.example.com"} {
		expect.Equal(t, server.Do("GET", "/language?next="+url.QueryEscape(next), "").Header.Get("Location"), "/")
	}
}
