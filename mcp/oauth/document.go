package oauth

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

const (
	documentTimeout = 5 * time.Second
	documentsKept   = 256
	documentMaxAge  = 5 * time.Minute
)

var errPrivateAddress = errors.New("not a public address")

// reserved are the ranges that netip counts as global unicast, but that are not on the Internet or can lead off it.
var reserved = engine.Map([]string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24",
	"198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4",
	"::/3", "4000::/2", "8000::/1", "2001::/23", "2001:db8::/32", "2002::/16",
}, netip.MustParsePrefix)

func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	isReserved := slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !isReserved
}

// documents fetches client ID metadata documents, from URLs that anyone can choose.
type documents struct {
	http   *http.Client
	recent *lru.Cache[string, store.Client]
}

func newDocuments() *documents {
	// The address is judged as it is dialled, so a name cannot resolve differently in between. A proxy would hide it.
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
			return errPrivateAddress
		}
		return nil
	}}
	recent, _ := lru.New[string, store.Client](documentsKept) // fails only for a size below one
	return &documents{recent: recent, http: &http.Client{
		Transport: &http.Transport{
			DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxBodyBytes,
		},
		Timeout:       documentTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (d *documents) client(ctx context.Context, id string, now time.Time) (store.Client, error) {
	if client, found := d.recent.Get(id); found && now.Sub(client.CreatedAt) < documentMaxAge {
		return client, nil
	}
	document, problem := d.fetch(ctx, id)
	if problem != "" {
		return store.Client{}, refuse("invalid_client", "The client's metadata document %s.", problem)
	}
	client := store.Client{ID: id, Name: document.displayName(), RedirectURIs: document.RedirectURIs, CreatedAt: now}
	d.recent.Add(id, client)
	return client, nil
}

func (d *documents) fetch(ctx context.Context, id string) (document clientMetadata, problem string) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if uri := parseURI(id); err != nil || uri == nil || path.Clean(uri.Path) != strings.TrimSuffix(uri.Path, "/") {
		return document, "needs an HTTPS URL with a plain path, and no fragment or credentials"
	}
	req.Header.Set("Accept", "application/json")
	res, err := d.http.Do(req)
	if err != nil {
		// One answer for every cause, or it would tell which names exist on the server's network.
		return document, "could not be fetched; it must be at a public address and answer within five seconds"
	}
	defer res.Body.Close()
	switch {
	case res.StatusCode != http.StatusOK:
		return document, "must be served with status 200, without a redirect"
	case json.UnmarshalRead(http.MaxBytesReader(nil, res.Body, maxBodyBytes), &document) != nil:
		return document, "must be one JSON object of at most 16 KiB"
	case document.ID != id:
		return document, "must have its own URL as client_id"
	}
	return document, ""
}
