package mcp

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/message"
)

// A Guard turns away requests that a foreign web page could have caused.
type Guard struct {
	// Hosts are the names that the server goes by, besides localhost and IP addresses.
	Hosts []string
	// Origins are the pages, besides the server's own, that may call it from a browser.
	Origins []string
}

// Wrap checks Host and Origin before next, and answers CORS for the allowed origins.
func (g Guard) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case !g.allowsHost(r.Host):
			rejectionOf(message.Error(codeForbidden, "mcp/unknown_host", r.Host)).writeAtDoor(w, r, nil)
		case origin == "" || isOwnOrigin(origin, r.Host):
			next.ServeHTTP(w, r)
		case !containsFold(g.Origins, origin):
			rejectionOf(message.Error(codeForbidden, "mcp/foreign_origin", origin)).writeAtDoor(w, r, nil)
		default:
			serveCrossOrigin(w, r, next)
		}
	})
}

// allowsHost accepts any IP address: DNS rebinding needs a name.
func (g Guard) allowsHost(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") ||
		containsFold(g.Hosts, host) || containsFold(g.Hosts, hostport)
}

func isOwnOrigin(origin, host string) bool {
	return strings.EqualFold(origin, "http://"+host) || strings.EqualFold(origin, "https://"+host)
}

func containsFold(list []string, value string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, value) })
}

func serveCrossOrigin(w http.ResponseWriter, r *http.Request, next http.Handler) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	header.Set("Access-Control-Expose-Headers", "WWW-Authenticate")
	header.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		next.ServeHTTP(w, r)
		return
	}
	header.Set("Access-Control-Allow-Methods", "GET, POST")
	header.Set("Access-Control-Allow-Headers",
		"Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name")
	header.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}
