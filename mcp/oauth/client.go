package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

const (
	maxCallbacks       = 10
	maxClientNameRunes = 80
	unusedClientsKept  = 7 * 24 * time.Hour
)

// clientMetadata is the part of RFC 7591's that Flash reads.
type clientMetadata struct {
	ID           string   `json:"client_id"`
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
	// Kind is web or native. A client that names neither may have the callbacks of both.
	Kind string `json:"application_type,omitempty"`
}

// displayName drops what could disguise a name, such as line breaks and direction marks.
func (m clientMetadata) displayName() string {
	oneLine := strings.Join(strings.Fields(m.Name), " ")
	runes := slices.DeleteFunc([]rune(oneLine), func(r rune) bool { return !unicode.IsPrint(r) })
	return cmp.Or(string(runes[:min(len(runes), maxClientNameRunes)]), "Unnamed client")
}

type registration struct {
	clientMetadata
	IssuedAt      int64    `json:"client_id_issued_at"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

func (s *Server) register(r *http.Request) (registration, error) {
	var asked clientMetadata
	if err := json.UnmarshalRead(r.Body, &asked); err != nil {
		return registration{}, refuse("invalid_client_metadata",
			"Send the client's metadata as one JSON object of at most 16 KiB.")
	}
	if n := len(asked.RedirectURIs); n == 0 || n > maxCallbacks {
		return registration{}, refuse("invalid_redirect_uri", "Give from 1 to %d redirect_uris.", maxCallbacks)
	}
	for _, uri := range asked.RedirectURIs {
		if !s.acceptsCallback(uri) {
			return registration{}, refuse("invalid_redirect_uri",
				"'%.100s' cannot be a callback. Use HTTPS, HTTP on loopback, or a scheme in "+
					"the oauth.redirect_schemes setting, with no fragment or credentials.", uri)
		}
		if asked.Kind == "web" && parseURI(uri).Scheme != "https" {
			return registration{}, refuse("invalid_redirect_uri",
				"A web client's callback uses HTTPS. For '%.100s', set application_type to native.", uri)
		}
	}
	client := store.Client{
		ID: engine.NewID("client"), Name: asked.displayName(), RedirectURIs: asked.RedirectURIs, CreatedAt: s.Now(),
	}
	err := s.DB.Update(func(tx *store.Tx) error {
		// The oldest make room, as refusing would let one flood keep every new client out.
		unused, err := store.UnusedClients.List(tx, "")
		slices.SortFunc(unused, func(a, b store.Client) int { return a.CreatedAt.Compare(b.CreatedAt) })
		for _, old := range unused[:max(0, len(unused)+1-s.options.MaxUnusedClients)] {
			err = errors.Join(err, store.UnusedClients.Delete(tx, old.ID))
		}
		return errors.Join(err, store.UnusedClients.Put(tx, client.ID, client))
	})
	return registration{
		clientMetadata: clientMetadata{
			ID: client.ID, Name: client.Name, RedirectURIs: client.RedirectURIs, Kind: asked.Kind,
		},
		IssuedAt: client.CreatedAt.Unix(), AuthMethod: noSecret, GrantTypes: grantTypes, ResponseTypes: responseTypes,
	}, err
}

func isDocumentURL(clientID string) bool { return strings.HasPrefix(clientID, "https://") }

func (s *Server) client(ctx context.Context, id string) (store.Client, error) {
	if isDocumentURL(id) && s.options.ClientDocuments {
		return s.documents.client(ctx, id, s.Now())
	}
	// In this order, a client that is being moved to Clients is found in one of the two.
	for _, bucket := range []store.Bucket[store.Client]{store.UnusedClients, store.Clients} {
		if client, found, err := bucket.Load(s.DB, id); found || err != nil {
			return client, err
		}
	}
	return store.Client{}, refuse("invalid_client",
		"This client is not registered here. Remove the server from the client and add it again.")
}

// Sweep deletes expired records: the clients that nobody used, and all that the access rules sweep.
func (s *Server) Sweep() error {
	cutoff := s.Now().Add(-unusedClientsKept)
	return errors.Join(s.Access.Sweep(), s.DB.Update(func(tx *store.Tx) error {
		return store.UnusedClients.DeleteWhere(tx, "", func(c store.Client) bool { return c.CreatedAt.Before(cutoff) })
	}))
}
