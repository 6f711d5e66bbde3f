package access

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// CodeGrantNotFound reports an unknown Grant id.
var CodeGrantNotFound = engine.NotFound.Code("GRANT_NOT_FOUND")

// endedGrantsKept is how long a revoked or expired Grant stays on record.
const endedGrantsKept = 30 * 24 * time.Hour

// The states of a Grant.
const (
	GrantActive = "active"
	// GrantSuspended is a Grant that will work again once its user is enabled, or has signed in at the provider.
	GrantSuspended = "suspended"
	GrantExpired   = "expired"
	GrantRevoked   = "revoked"
)

// A GrantInfo is a Grant with the names that people know.
type GrantInfo struct {
	store.Grant
	User       string   `json:"user"`
	Ontologies []string `json:"ontologies"`
	Systems    []string `json:"systems,omitempty"`
	State      string   `json:"state"`
	// SignInDue is when it is suspended, unless its user signs in at the provider before.
	SignInDue time.Time `json:"signInDue,omitzero"`
	// ReadsNothing marks a Grant that reaches no ontology or system now.
	ReadsNothing bool `json:"readsNothing,omitzero"`
}

func (g GrantInfo) hasEnded() bool { return g.State == GrantExpired || g.State == GrantRevoked }

// A GrantFilter chooses Grants. The zero value means everyone's that have not ended.
type GrantFilter struct {
	User  string `json:"user,omitempty"`
	Ended bool   `json:"ended,omitzero"`
}

// Grants lists Grants, oldest first, each with the ontologies or systems that it reaches now.
func (a *Service) Grants(filter GrantFilter) (infos []GrantInfo, err error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	var only store.User
	if filter.User != "" {
		only, err = UserNamed(dir, filter.User)
		if err != nil {
			return nil, err
		}
	}
	var grants []store.Grant
	err = a.db.View(func(tx *store.Tx) (err error) {
		grants, err = store.Grants.List(tx, "")
		return err
	})
	for _, grant := range grants {
		if only.ID != 0 && grant.UserID != only.ID {
			continue
		}
		info, err := a.describeGrant(dir, grant)
		if err != nil {
			return nil, err
		}
		if filter.Ended || !info.hasEnded() {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(x, y GrantInfo) int { return x.CreatedAt.Compare(y.CreatedAt) })
	return infos, err
}

func (a *Service) describeGrant(dir *store.Directory, grant store.Grant) (info GrantInfo, err error) {
	user, _ := dir.User(grant.UserID) // a removed user has no name
	info = GrantInfo{Grant: grant, User: user.Name, State: GrantActive}
	rights := Rights{User: user, Grant: grant, dir: dir}
	if grant.Endpoint == string(engine.EndpointOntology) {
		info.Ontologies = engine.Map(rights.Ontologies(), func(o store.Ontology) string { return o.Name })
	}
	info.Systems = engine.Map(rights.grantedSystems(), systemID)
	info.ReadsNothing = len(info.Ontologies)+len(info.Systems) == 0
	switch {
	case !grant.RevokedAt.IsZero():
		info.State = GrantRevoked
	case hasPassed(grant.ExpiresAt, a.now()):
		info.State = GrantExpired
	case engine.HasCode(a.CheckActive(user), engine.CodeUnauthenticated):
		info.State = GrantSuspended
	case user.Issuer != "":
		info.SignInDue, err = a.SignInDue(user)
	}
	return info, err
}

// hasPassed treats the zero time as never.
func hasPassed(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

// Revoke ends a Grant: one of owner's own, or anyone's if owner is zero.
func (a *Service) Revoke(id string, owner store.ID) (store.Grant, error) {
	if owner == 0 {
		return a.revoke(id, 0, 0, "by the operator")
	}
	return a.revoke(id, owner, owner, "by its user")
}

// RevokeAs ends a Grant for a signed-in user: one of their own, or anyone's for an admin.
func (a *Service) RevokeAs(user store.User, id string) (store.Grant, error) {
	if user.Role == store.RoleAdmin {
		return a.revoke(id, 0, user.ID, "by "+user.Name)
	}
	return a.Revoke(id, user.ID)
}

func (a *Service) revoke(id string, owner, by store.ID, reason string) (grant store.Grant, err error) {
	err = a.db.Update(func(tx *store.Tx) error {
		var found bool
		grant, found, err = store.Grants.Get(tx, id)
		if err != nil {
			return err
		}
		if !found || owner != 0 && grant.UserID != owner {
			return message.Error(CodeGrantNotFound, "access/no_grant", id)
		}
		if err := a.RevokeIn(tx, grant, by, reason); err != nil {
			return err
		}
		grant, _, err = store.Grants.Get(tx, id)
		return err
	})
	return grant, err
}

func (a *Service) revokeAll(tx *store.Tx, user store.User, by store.ID, reason string) error {
	grants, err := store.Grants.List(tx, "")
	for _, grant := range grants {
		if err == nil && grant.UserID == user.ID {
			err = a.RevokeIn(tx, grant, by, reason)
		}
	}
	return err
}

// RevokeIn ends a Grant, and with it every token issued under it, as part of a transaction.
// by is the user who acts, or zero for the operator.
func (a *Service) RevokeIn(tx *store.Tx, grant store.Grant, by store.ID, reason string) error {
	if !grant.RevokedAt.IsZero() {
		return nil
	}
	grant.RevokedAt = a.now()
	if err := store.Grants.Put(tx, grant.ID, grant); err != nil {
		return err
	}
	return a.auditGrant(tx, by, "grant.revoke", grant, ": "+reason)
}

// Sweep deletes the sessions, tokens and codes that can no longer be used, and the Grants that ended long ago.
func (a *Service) Sweep() error {
	now := a.now()
	longAgo := now.Add(-endedGrantsKept)
	return a.db.Update(func(tx *store.Tx) error {
		live := map[string]bool{}
		err := store.Grants.DeleteWhere(tx, "", func(g store.Grant) bool {
			live[g.ID] = g.RevokedAt.IsZero()
			return hasPassed(g.RevokedAt, longAgo) || hasPassed(g.ExpiresAt, longAgo)
		})
		if err != nil {
			return fmt.Errorf("delete ended Grants: %w", err)
		}
		isSpent := func(grantID string, expires time.Time) bool { return !live[grantID] || hasPassed(expires, now) }
		return errors.Join(
			store.LocalGrants.DeleteWhere(tx, "", func(id string) bool { return !live[id] }),
			store.Tokens.DeleteWhere(tx, "", func(t store.Token) bool { return isSpent(t.GrantID, t.ExpiresAt) }),
			store.RefreshTokens.DeleteWhere(tx, "", func(t store.RefreshToken) bool {
				return isSpent(t.GrantID, t.ExpiresAt)
			}),
			store.AuthorizationCodes.DeleteWhere(tx, "", func(c store.AuthorizationCode) bool {
				return hasPassed(c.ExpiresAt, now)
			}),
			store.Sessions.DeleteWhere(tx, "", func(s store.Session) bool { return hasPassed(s.ExpiresAt, now) }),
		)
	})
}
