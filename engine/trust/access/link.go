package access

import (
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// Link has a user sign in at the provider from now on, under the same name and rules. Their password and browser
// sessions end. If they were another account before, so do their Grants, which that account's holder may have made.
func (a *Service) Link(req UserChange, account Account) (store.User, error) {
	if !isLabel(account.Subject) {
		return store.User{}, message.Error(engine.CodeInvalidArgument, "signin/bad_subject", MaxLabelBytes)
	}
	return a.changeUser("user.link", req, func(tx *store.Tx, dir *store.Directory, user *store.User) error {
		if holder, isHeld := account.user(dir); isHeld && holder.ID == user.ID {
			return nil
		} else if isHeld {
			return message.Error(CodeUserExists, "signin/account_taken", holder.Name)
		}
		if err := keepALocalAdmin(dir, *user); err != nil {
			return err
		}
		return a.setAccount(tx, dir, user, account, req.By)
	})
}

// Unlink makes a user local again, without a password, and without the provider's groups and attributes.
// Their Grants end, since nothing would suspend them any more.
func (a *Service) Unlink(req UserChange) (store.User, error) {
	return a.changeUser("user.unlink", req, func(tx *store.Tx, dir *store.Directory, user *store.User) error {
		if user.Issuer == "" {
			return message.Error(engine.CodeInvalidArgument, "signin/not_linked", user.Name)
		}
		return a.setAccount(tx, dir, user, Account{}, req.By)
	})
}

// isLocalAdmin reports whether a user can run the workspace while the provider is down.
func isLocalAdmin(user store.User) bool {
	return user.Role == store.RoleAdmin && user.Issuer == "" && !user.Disabled
}

func keepALocalAdmin(dir *store.Directory, leaving store.User) error {
	staysOn := func(user store.User) bool { return user.ID != leaving.ID && isLocalAdmin(user) }
	if isLocalAdmin(leaving) && !slices.ContainsFunc(dir.Users, staysOn) {
		return message.Error(engine.CodeInvalidArgument, "signin/last_local_admin", leaving.Name)
	}
	return nil
}

func (a *Service) setAccount(tx *store.Tx, dir *store.Directory, user *store.User, account Account, by store.ID) error {
	if user.Issuer != "" {
		if err := a.revokeAll(tx, *user, by, "its user's account at the provider changed"); err != nil {
			return err
		}
	}
	user.Issuer, user.Subject = account.Issuer, account.Subject
	return errors.Join(
		store.Users.Put(tx, user.ID.Key(), *user),
		a.forgetSignIn(tx, dir, *user, by),
		store.Passwords.Delete(tx, user.ID.Key()),
		store.Sessions.DeleteWhere(tx, "", func(s store.Session) bool { return s.UserID == user.ID }),
		store.AuthorizationCodes.DeleteWhere(tx, "", func(c store.AuthorizationCode) bool {
			return c.Grant.UserID == user.ID
		}),
	)
}
