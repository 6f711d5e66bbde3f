package access

import (
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// AdminName is the user that every workspace starts with.
const AdminName = "admin"

// EnsureAdmin gives a new store its first user, who has no password yet.
func (a *Service) EnsureAdmin() error {
	dir, err := a.db.Directory()
	if err != nil || len(dir.Users) > 0 {
		return err
	}
	return a.db.Update(func(tx *store.Tx) error {
		id, err := tx.NextID()
		if err != nil {
			return err
		}
		return store.Users.Put(tx, id.Key(), store.User{ID: id, Name: AdminName, Role: store.RoleAdmin})
	})
}

func UserNamed(dir *store.Directory, name string) (store.User, error) {
	user, found := dir.UserNamed(name)
	if !found {
		names := engine.Map(dir.Users, func(u store.User) string { return u.Name })
		return user, message.Error(engine.CodeUserNotFound, "access/no_user_named", name, message.Suggest(name, names))
	}
	return user, nil
}

// A LocalClient is a program run by someone who can write state/, and who may therefore act as any user.
type LocalClient struct {
	User     string          `json:"user"`
	Name     string          `json:"name"`
	Endpoint engine.Endpoint `json:"endpoint"`
	Scopes   []engine.Scope  `json:"scopes,omitempty"`
}

// Local returns the caller for a local client, under the one Grant kept for its user, name and
// endpoint. A revoked Grant is replaced here, so an open connection must keep its Caller.
func (a *Service) Local(client LocalClient) (engine.Caller, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return engine.Caller{}, err
	}
	user, err := UserNamed(dir, client.User)
	if err != nil {
		return engine.Caller{}, err
	}
	if err := checkScopes(client.Scopes, user, client.Endpoint); err != nil {
		return engine.Caller{}, err
	}

	caller := engine.Caller{UserID: user.ID, Only: client.Scopes}
	key := user.ID.Key() + "/" + string(client.Endpoint) + "/" + client.Name
	find := func(tx *store.Tx) error {
		id, _, err := store.LocalGrants.Get(tx, key)
		if err != nil {
			return err
		}
		grant, found, err := store.Grants.Get(tx, id)
		if found && grant.RevokedAt.IsZero() {
			caller.GrantID = id
		}
		return err
	}
	if err := a.db.View(find); err != nil || caller.GrantID != "" {
		return caller, err
	}
	err = a.db.Update(func(tx *store.Tx) error {
		if err := find(tx); err != nil || caller.GrantID != "" {
			return err
		}
		grant, err := a.CreateGrant(tx, store.Grant{UserID: user.ID, Client: client.Name, Endpoint: string(client.Endpoint), Local: true})
		if err != nil {
			return err
		}
		caller.GrantID = grant.ID
		return store.LocalGrants.Put(tx, key, grant.ID)
	})
	return caller, err
}

// CreateGrant gives a checked Grant its id and stores it, as part of a transaction.
func (a *Service) CreateGrant(tx *store.Tx, grant store.Grant) (store.Grant, error) {
	grant.ID, grant.CreatedAt = engine.NewID("grant"), a.now()
	if err := store.Grants.Put(tx, grant.ID, grant); err != nil {
		return grant, err
	}
	return grant, tx.Audit(engine.Caller{GrantID: grant.ID, UserID: grant.UserID}.Audit(grant.CreatedAt, "grant.create", grant.Client))
}

// A TokenRequest asks for a Bearer token under a new Grant.
type TokenRequest struct {
	User string `json:"user"`
	// Ontologies defaults to those that the user can read now.
	Ontologies []string `json:"ontologies,omitempty"`
	// Systems, if any, make it a token for the business endpoint.
	Systems []string `json:"systems,omitempty"`
	// Scopes defaults to the endpoint's default scopes.
	Scopes []engine.Scope `json:"scopes,omitempty"`
	// TTL of zero means that the token lasts until its Grant is revoked.
	TTL time.Duration `json:"ttl,omitzero"`
}

// An IssuedToken is shown once; only its hash is kept.
type IssuedToken struct {
	Token     string    `json:"token"`
	GrantID   string    `json:"grantId"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// CreateToken issues a token for a client that cannot use OAuth.
func (a *Service) CreateToken(req TokenRequest) (IssuedToken, error) {
	grant, err := a.tokenGrant(req)
	if err != nil {
		return IssuedToken{}, err
	}
	issued := IssuedToken{Token: engine.NewID("flash")}
	if req.TTL > 0 {
		issued.ExpiresAt = a.now().Add(req.TTL)
		grant.ExpiresAt = issued.ExpiresAt
	}
	err = a.db.Update(func(tx *store.Tx) error {
		if grant, err = a.CreateGrant(tx, grant); err != nil {
			return err
		}
		issued.GrantID = grant.ID
		return store.Tokens.Put(tx, engine.SHA256([]byte(issued.Token)), store.Token{GrantID: grant.ID, ExpiresAt: issued.ExpiresAt})
	})
	return issued, err
}

func (a *Service) tokenGrant(req TokenRequest) (store.Grant, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return store.Grant{}, err
	}
	user, err := UserNamed(dir, req.User)
	if err != nil {
		return store.Grant{}, err
	}
	if len(req.Systems) > 0 {
		return a.businessTokenGrant(user, req)
	}
	if len(req.Scopes) == 0 {
		req.Scopes = engine.DefaultScopes(engine.EndpointOntology)
	}
	if err := checkScopes(req.Scopes, user, engine.EndpointOntology); err != nil {
		return store.Grant{}, err
	}
	readable := readableOntologies(dir, user)
	grant := store.Grant{UserID: user.ID, Client: "token", Endpoint: string(engine.EndpointOntology), Scopes: engine.ScopeNames(req.Scopes)}
	if len(req.Ontologies) == 0 {
		grant.OntologyIDs = engine.Map(readable, func(o store.Ontology) store.ID { return o.ID })
	}
	for _, name := range req.Ontologies {
		ontology, err := pickOntology(readable, engine.OntologyRef{Name: name})
		if err != nil {
			return store.Grant{}, err
		}
		grant.OntologyIDs = append(grant.OntologyIDs, ontology.ID)
	}
	return grant, nil
}

// Authenticate returns the caller that a Bearer token stands for on an endpoint.
func (a *Service) Authenticate(secret string, endpoint engine.Endpoint) (engine.Caller, error) {
	var grant store.Grant
	token, valid, err := store.Tokens.Shared(a.db, engine.SHA256([]byte(secret)))
	if valid = valid && !hasPassed(token.ExpiresAt, a.now()); valid {
		grant, valid, err = store.Grants.Shared(a.db, token.GrantID)
	}
	if err != nil {
		return engine.Caller{}, err
	}
	if !valid || grant.Endpoint != string(endpoint) || !grant.RevokedAt.IsZero() {
		return engine.Caller{}, message.Error(engine.CodeUnauthenticated, "access/bearer_token_unknown")
	}
	return engine.Caller{GrantID: grant.ID, UserID: grant.UserID}, nil
}
