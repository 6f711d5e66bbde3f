package daemon

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/mcp"
	"github.com/otflash/flash/mcp/oauth"
	"github.com/otflash/flash/studio/web"
)

const sweepInterval = time.Hour

func (h HTTPSettings) site() mcp.Site {
	return mcp.Site{
		PublicURL: string(h.PublicURL),
		Proxies:   engine.Map(h.TrustedProxies, func(p Peers) netip.Prefix { return p.Prefix }),
	}
}

// guard knows the public URL as a host and as an origin, since a proxy may or may not pass Host on.
func (h HTTPSettings) guard(listenHost string) mcp.Guard {
	guard := mcp.Guard{Hosts: append([]string{listenHost}, h.AllowedHosts...), Origins: slices.Clone(h.AllowedOrigins)}
	if public, err := url.Parse(string(h.PublicURL)); err == nil && public.Host != "" {
		guard.Hosts, guard.Origins = append(guard.Hosts, public.Hostname()), append(guard.Origins, string(h.PublicURL))
	}
	return guard
}

// routeSignIn adds the authorization server and the pages, and sweeps their records until the workspace closes.
func (h *Host) routeSignIn(mux *http.ServeMux, site mcp.Site, anonymous *access.Limiter) {
	o := h.Settings.OAuth
	server := oauth.New(h.Core, oauth.Options{
		Site: site, Anonymous: anonymous, Schemes: o.RedirectSchemes, ClientDocuments: o.ClientDocuments,
		AccessLifetime: o.AccessTokenTTL.Duration, RefreshLifetime: o.RefreshTokenTTL.Duration,
		CodeLifetime: o.CodeTTL.Duration, RefreshGrace: o.RefreshGrace.Duration,
		MaxUnusedClients: o.MaxUnusedClients, RegistrationsPerHour: o.RegistrationsPerHour,
	})
	server.Route(mux)
	h.pages(server, site, anonymous).Route(mux)

	sweeper := job.StartTicker(0, sweepInterval, func(context.Context) {
		if err := server.Sweep(); err != nil {
			slog.Error("expired records were not swept", "error", err)
		}
	})
	h.OnClose(sweeper.Stop)
}

// localURL is where a listener on address is reached from its own machine.
func (h HTTPSettings) localURL(address string) string {
	if host, port, _ := net.SplitHostPort(address); host == "" || net.ParseIP(host).IsUnspecified() {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	if h.TLSCert != "" {
		return "https://" + address
	}
	return "http://" + address
}

// URL is the origin to give to people: the public one, else where the workspace is or would be served.
func (h *Host) URL() string {
	settings := h.Settings.HTTP
	if served := h.servedAt.Load(); served != nil {
		return cmp.Or(string(settings.PublicURL), *served)
	}
	return cmp.Or(string(settings.PublicURL), settings.localURL(settings.Listen))
}

// CallbackURL is the redirect URI to register at the sign-in provider.
func (h *Host) CallbackURL() string { return h.URL() + web.CallbackPath }

// SetupLink returns a one-time link that sets the first admin password; or "" if there is one already.
func (h *Host) SetupLink() (string, error) {
	secret, err := h.Access.OfferSetup()
	if secret == "" {
		return "", err
	}
	return h.URL() + web.SetupPath + "?token=" + secret, nil
}
