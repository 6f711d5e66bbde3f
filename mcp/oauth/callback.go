package oauth

import (
	"net/url"
	"slices"
	"strings"
)

const maxURIBytes = 512

// parseURI returns nil unless text is an absolute URI of printable ASCII, which cannot imitate another host.
func parseURI(text string) *url.URL {
	isUnsafe := func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' }
	if len(text) > maxURIBytes || strings.ContainsFunc(text, isUnsafe) {
		return nil
	}
	uri, err := url.Parse(text)
	if err != nil || uri.Scheme == "" || uri.User != nil || uri.Opaque != "" {
		return nil
	}
	// Parse has decoded any percent-escapes in the host.
	if strings.ContainsFunc(uri.Host, func(r rune) bool { return r > '~' }) {
		return nil
	}
	return uri
}

func isLoopback(uri *url.URL) bool {
	return uri.Scheme == "http" && slices.Contains([]string{"127.0.0.1", "::1", "localhost"}, uri.Hostname())
}

func (s *Server) acceptsCallback(text string) bool {
	switch uri := parseURI(text); {
	case uri == nil:
		return false
	case uri.Scheme == "http":
		return isLoopback(uri)
	case uri.Scheme == "https":
		return uri.Hostname() != ""
	default:
		return slices.ContainsFunc(s.options.Schemes, func(scheme string) bool {
			return strings.EqualFold(scheme, uri.Scheme)
		})
	}
}

// sameCallback compares exactly, but for the port on loopback, which a native client picks anew each time.
func sameCallback(registered, asked string) bool {
	a, b := parseURI(registered), parseURI(asked)
	if a == nil || b == nil || !isLoopback(a) {
		return registered == asked
	}
	a.Host, b.Host = a.Hostname(), b.Hostname()
	return *a == *b
}
