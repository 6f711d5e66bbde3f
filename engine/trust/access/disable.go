package access

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// CheckEnabled refuses a user who is disabled.
func CheckEnabled(user store.User) error {
	if user.Disabled {
		return message.Error(engine.CodeUnauthenticated, "team/user_disabled", user.Name)
	}
	return nil
}

// DisableUser suspends a user's sign-in, browser sessions, approvals and Grants. Nothing is deleted.
func (a *Service) DisableUser(req UserChange) (store.User, error) {
	return a.changeUser("user.disable", req, func(tx *store.Tx, dir *store.Directory, user *store.User) error {
		if err := keepAnAdmin(dir, *user); err != nil {
			return err
		}
		user.Disabled = true
		return store.Users.Put(tx, user.ID.Key(), *user)
	})
}

// EnableUser undoes DisableUser.
func (a *Service) EnableUser(req UserChange) (store.User, error) {
	return a.changeUser("user.enable", req, func(tx *store.Tx, _ *store.Directory, user *store.User) error {
		user.Disabled = false
		return store.Users.Put(tx, user.ID.Key(), *user)
	})
}
