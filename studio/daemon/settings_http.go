package daemon

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// HTTPSettings are the [http] section.
type HTTPSettings struct {
	Listen             string   `toml:"listen"`
	PublicURL          Origin   `toml:"public_url"`
	AllowedHosts       []string `toml:"allowed_hosts"`
	AllowedOrigins     []string `toml:"allowed_origins"`
	TrustedProxies     []Peers  `toml:"trusted_proxies"`
	TLSCert            string   `toml:"tls_cert"`
	TLSKey             string   `toml:"tls_key"`
	CallsPerSecond     int      `toml:"calls_per_second"`
	AnonymousPerMinute int      `toml:"anonymous_per_minute"`
}

// OAuthSettings are the [oauth] section.
type OAuthSettings struct {
	AccessTokenTTL       Duration `toml:"access_token_ttl"`
	RefreshTokenTTL      Duration `toml:"refresh_token_ttl"`
	CodeTTL              Duration `toml:"code_ttl"`
	RefreshGrace         Duration `toml:"refresh_grace"`
	SessionTTL           Duration `toml:"session_ttl"`
	RedirectSchemes      []string `toml:"redirect_schemes"`
	ClientDocuments      bool     `toml:"client_documents"`
	RegistrationsPerHour int      `toml:"registrations_per_hour"`
	MaxUnusedClients     int      `toml:"max_unused_clients"`
}

func defaultHTTP() HTTPSettings {
	return HTTPSettings{
		Listen: "127.0.0.1:8750", AllowedHosts: []string{}, AllowedOrigins: []string{}, TrustedProxies: []Peers{},
		CallsPerSecond: 20_000, AnonymousPerMinute: 600,
	}
}

func defaultOAuth() OAuthSettings {
	return OAuthSettings{
		AccessTokenTTL: Duration{time.Hour}, RefreshTokenTTL: Duration{30 * 24 * time.Hour},
		CodeTTL:      Duration{5 * time.Minute},
		RefreshGrace: Duration{2 * time.Minute}, SessionTTL: Duration{12 * time.Hour},
		RedirectSchemes: []string{"cursor", "vscode", "vscode-insiders"},
		ClientDocuments: true, RegistrationsPerHour: 100, MaxUnusedClients: 1000,
	}
}

func (s *Settings) checkAccess() error {
	h, o := s.HTTP, s.OAuth
	switch {
	case (h.TLSCert == "") != (h.TLSKey == ""):
		return invalidSettings("daemon/certificate_without_key")
	case min(h.CallsPerSecond, h.AnonymousPerMinute, o.RegistrationsPerHour, o.MaxUnusedClients) < 1:
		return invalidSettings("daemon/bad_rate_limit")
	case min(o.AccessTokenTTL.Duration, o.RefreshTokenTTL.Duration, o.CodeTTL.Duration,
		o.SessionTTL.Duration) < time.Second || o.RefreshGrace.Duration < 0:
		return invalidSettings("daemon/bad_oauth_ttl")
	case slices.ContainsFunc(o.RedirectSchemes, func(scheme string) bool {
		return scheme == "" || strings.ContainsAny(scheme, ":/")
	}):
		return invalidSettings("daemon/bad_redirect_scheme")
	}
	return nil
}

// An Origin is a URL without a path, spelled as a browser would send it; or empty.
type Origin string

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *Origin) UnmarshalText(text []byte) error {
	origin := strings.ToLower(strings.TrimSuffix(string(text), "/"))
	if origin == "" {
		return nil
	}
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Hostname() == "" || origin != "https://"+parsed.Host && origin != "http://"+parsed.Host {
		return errNotAnOrigin
	}
	*o = Origin(strings.TrimSuffix(origin, map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]))
	return nil
}

var errNotAnOrigin = errors.New("give a scheme and a host with no path, such as https://flash.example.com")

// Peers are written as one IP address or as a range, such as "10.0.0.0/8".
type Peers struct{ netip.Prefix }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Peers) UnmarshalText(text []byte) (err error) {
	if addr, err := netip.ParseAddr(string(text)); err == nil {
		p.Prefix = netip.PrefixFrom(addr, addr.BitLen())
		return nil
	}
	p.Prefix, err = netip.ParsePrefix(string(text))
	return err
}
