package access

import (
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// An AttributeChange replaces some of a user's local attributes. One without values is removed.
type AttributeChange struct {
	User       string              `json:"user"`
	Attributes map[string][]string `json:"attributes"`
	// By is the signed-in user who asks, for the audit log. It is zero for the operator.
	By store.ID `json:"-"`
}

// SetAttributes changes the attributes that an admin gave a user. The provider's stay as they are.
func (a *Service) SetAttributes(req AttributeChange) (UserInfo, error) {
	var user store.User
	err := a.changeDirectory(func(tx *store.Tx, dir *store.Directory) (err error) {
		user, err = UserNamed(dir, req.User)
		if err != nil {
			return err
		}
		names, all := slices.Sorted(maps.Keys(req.Attributes)), map[string][]string{}
		for _, old := range dir.AttributesOf(user.ID) {
			if old.Origin == store.AssignedLocally && engine.IndexFold(names, old.Name) < 0 {
				all[old.Name] = old.Values
			}
		}
		maps.Copy(all, req.Attributes)
		if err := replaceAttributes(tx, user.ID, store.AssignedLocally, all); err != nil {
			return err
		}
		told := engine.Map(names, func(name string) string { return name + "=" + strings.Join(all[name], ",") })
		subject := user.Name + ": " + strings.Join(told, " ")
		return tx.Audit(store.AuditEntry{Time: a.now(), Action: "user.set", UserID: req.By, Subject: subject})
	})
	if err != nil {
		return UserInfo{}, err
	}
	info, _, err := a.UserWithID(user.ID)
	return info, err
}
