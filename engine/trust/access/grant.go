package access

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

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
	if err := a.CheckActive(user); err != nil {
		return engine.Caller{}, a.logRefusal(engine.Caller{UserID: user.ID}, client.Name, err)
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
		grant, err := a.CreateGrant(tx, store.Grant{
			UserID: user.ID, Client: client.Name, Endpoint: string(client.Endpoint), Local: true,
		})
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
	return a.createGrant(tx, grant, grant.UserID)
}

func (a *Service) createGrant(tx *store.Tx, grant store.Grant, by store.ID) (store.Grant, error) {
	grant.ID, grant.CreatedAt = engine.NewID("grant"), a.now()
	if err := store.Grants.Put(tx, grant.ID, grant); err != nil {
		return grant, fmt.Errorf("store a Grant: %w", err)
	}
	return grant, a.auditGrant(tx, by, "grant.create", grant, "")
}

// auditGrant names who acted, and also whose Grant it is if that is someone else.
func (a *Service) auditGrant(tx *store.Tx, by store.ID, action string, grant store.Grant, note string) error {
	subject := grant.Client
	if grant.Name != "" {
		subject += " " + strconv.Quote(grant.Name)
	}
	holder, _, err := store.Users.Get(tx, grant.UserID.Key())
	if by != grant.UserID {
		subject += " of " + holder.Name
	}
	return errors.Join(err, tx.Audit(engine.Caller{GrantID: grant.ID, UserID: by}.Audit(a.now(), action, subject+note)))
}

func holderOf(grant store.Grant) engine.Caller {
	return engine.Caller{GrantID: grant.ID, UserID: grant.UserID}
}
