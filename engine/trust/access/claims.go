package access

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// Claims are what the sign-in provider says of a user.
type Claims struct {
	Groups     []string
	Attributes map[string][]string
}

// replaceClaims gives a user the provider's memberships and attributes in place of its earlier ones, and leaves the
// local ones alone. A group that does not exist is created, without rules. Call it within changeDirectory.
func replaceClaims(tx *store.Tx, dir *store.Directory, user store.ID, claims Claims) error {
	isProviders := func(m store.Membership) bool { return m.Origin == store.AssignedByProvider }
	if err := store.Memberships.DeleteWhere(tx, user.Key()+"/", isProviders); err != nil {
		return err
	}
	for i, name := range claims.Groups {
		if engine.IndexFold(claims.Groups, name) < i {
			continue
		}
		group, exists := dir.GroupNamed(name)
		if !exists {
			var err error
			if group, err = createGroup(tx, name); err != nil {
				return err
			}
		}
		member := store.Membership{UserID: user, GroupID: group.ID, Origin: store.AssignedByProvider}
		if err := store.Memberships.Put(tx, member.Key(), member); err != nil {
			return err
		}
	}
	return replaceAttributes(tx, user, store.AssignedByProvider, claims.Attributes)
}
