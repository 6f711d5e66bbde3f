package mcp

import (
	"net/http"
	"net/netip"
	"testing"
)

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	site := Site{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}
	for _, c := range [][3]string{
		{"192.0.2.1:5", "198.51.100.7", "192.0.2.1"},
		{"10.0.0.1:5", "203.0.113.9, 198.51.100.7, 10.0.0.2", "198.51.100.7"},
		{"10.0.0.1:5", "nonsense", "10.0.0.1"},
		{"[2001:db8::1:2]:5", "", "2001:db8::/64"},
	} {
		if got := site.Address(&http.Request{
			RemoteAddr: c[0], Header: http.Header{"X-Forwarded-For": {c[1]}},
		}); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}
