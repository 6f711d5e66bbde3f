package mcp

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ResourceMetadataPath precedes an endpoint's path in the URL of its OAuth metadata.
const ResourceMetadataPath = "/.well-known/oauth-protected-resource"

// A Site is how the server is reached from outside.
type Site struct {
	// PublicURL is the server's origin. Empty means whichever one a request was sent to.
	PublicURL string
	// Proxies are the peers whose X-Forwarded-For is believed.
	Proxies []netip.Prefix
}

// URL returns the server's origin, which is also the OAuth issuer. A Guard has checked the request's Host.
func (s Site) URL(r *http.Request) string {
	switch {
	case s.PublicURL != "":
		return s.PublicURL
	case r.TLS != nil:
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// Address returns where a request comes from, for rate limits and the audit log. An IPv6 host owns a whole /64.
func (s Site) Address(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // net/http wrote it
	addr := peer.Addr().Unmap()
	// Each proxy appends its peer, so only the end of the list is not the client's own claim.
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		forwarded, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !slices.ContainsFunc(s.Proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = forwarded.Unmap()
	}
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return addr.String()
}
