package access

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// CodeUserExists reports a name that is taken.
var CodeUserExists = engine.Invalid.Code("USER_EXISTS")

// userName takes milliseconds to compile, which only a new user should cost.
var userName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@+-]{0,63}$`) })

// A UserChange names a user, with the role or password to give them.
type UserChange struct {
	Name     string     `json:"name"`
	Role     store.Role `json:"role,omitempty"`
	Password string     `json:"password,omitempty"`
	// By is the signed-in user who asks, for the audit log. It is zero for the operator.
	By store.ID `json:"-"`
}

// A UserInfo is a user as the operator sees them.
type UserInfo struct {
	store.User
	HasPassword bool `json:"hasPassword"`
	// Suspended says that they have to sign in at the provider before their Grants work.
	Suspended bool `json:"suspended,omitzero"`
	// ReusesName says that a removed user had the name, so that what is theirs by name is now this user's.
	ReusesName bool `json:"reusesName,omitzero"`
	// Permissions are the user's own, and then those of their groups.
	Permissions []Permission      `json:"permissions"`
	Groups      []Member          `json:"groups,omitempty"`
	Attributes  []store.Attribute `json:"attributes,omitempty"`
}

// GroupNames names each of the user's groups once.
func (u UserInfo) GroupNames() []string {
	return slices.Compact(engine.Map(u.Groups, func(m Member) string { return m.Group }))
}

// changeDirectory runs a change that depends on users or rules, which nobody else changes meanwhile.
func (a *Service) changeDirectory(change func(*store.Tx, *store.Directory) error) error {
	a.changing.Lock()
	defer a.changing.Unlock()
	dir, err := a.db.Directory()
	if err != nil {
		return err
	}
	return a.db.Update(func(tx *store.Tx) error { return change(tx, dir) })
}

func (a *Service) changeUser(
	action string, req UserChange, change func(*store.Tx, *store.Directory, *store.User) error,
) (user store.User, err error) {
	err = a.changeDirectory(func(tx *store.Tx, dir *store.Directory) error {
		user, err = UserNamed(dir, req.Name)
		if err != nil {
			return err
		}
		if err := change(tx, dir, &user); err != nil {
			return err
		}
		return a.auditUser(tx, req.By, action, user)
	})
	return user, err
}

func (a *Service) auditUser(tx *store.Tx, by store.ID, action string, user store.User) error {
	subject := user.Name + " (" + string(user.Role) + ")"
	if user.Issuer != "" {
		subject += ", " + user.Subject + " at " + user.Issuer
	}
	return tx.Audit(store.AuditEntry{Time: a.now(), Action: action, UserID: by, Subject: subject})
}

// An AddedUser is a new user, with a warning if they get what a removed user had.
type AddedUser struct {
	store.User
	Warnings []engine.Warning `json:"warnings,omitempty"`
}

// AddUser creates a user. Without a password they cannot sign in, but tokens and stdio can act for them.
func (a *Service) AddUser(req UserChange) (user AddedUser, err error) {
	if !userName().MatchString(req.Name) {
		return user, message.Error(engine.CodeInvalidArgument, "access/bad_user_name", req.Name)
	}
	if err := checkRole(req.Role); err != nil {
		return user, err
	}
	var password store.Password
	if req.Password != "" {
		password, err = a.newPassword(req.Password)
		if err != nil {
			return user, err
		}
	}
	err = a.changeDirectory(func(tx *store.Tx, dir *store.Directory) error {
		if taken, exists := dir.UserNamed(req.Name); exists {
			return message.Error(CodeUserExists, "access/user_exists", taken.Name)
		}
		_, wasTaken, err := store.FormerNames.Get(tx, foldName(req.Name))
		if err != nil {
			return err
		}
		if wasTaken {
			user.Warnings = []engine.Warning{message.Warning("NAME_REUSED", "access/name_reused", req.Name)}
		}
		id, err := tx.NextID()
		user.User = store.User{ID: id, Name: req.Name, Role: req.Role}
		if err == nil && req.Password != "" {
			err = store.Passwords.Put(tx, id.Key(), password)
		}
		return errors.Join(err, store.Users.Put(tx, id.Key(), user.User),
			a.auditUser(tx, req.By, "user.add", user.User))
	})
	return user, err
}

// SetRole changes a user's role, and with it the scopes of all their Grants.
func (a *Service) SetRole(req UserChange) (store.User, error) {
	return a.changeUser("user.role", req, func(tx *store.Tx, dir *store.Directory, user *store.User) error {
		if err := checkRole(req.Role); err != nil {
			return err
		}
		if err := keepAnAdmin(dir, *user); err != nil && req.Role != store.RoleAdmin {
			return err
		}
		user.Role = req.Role
		return store.Users.Put(tx, user.ID.Key(), *user)
	})
}

// RemoveUser deletes a user with their password and rules, and revokes their Grants.
func (a *Service) RemoveUser(req UserChange) (store.User, error) {
	return a.changeUser("user.remove", req, func(tx *store.Tx, dir *store.Directory, user *store.User) error {
		if err := keepAnAdmin(dir, *user); err != nil {
			return err
		}
		err := a.revokeAll(tx, *user, req.By, "its user was removed")
		key := user.ID.Key()
		return errors.Join(err, store.Users.Delete(tx, key), store.Passwords.Delete(tx, key), retireName(tx, *user),
			tx.ForgetHolder(user.ID),
			store.RemovedUsers.Put(tx, key, store.User{ID: user.ID, Name: user.Name, Role: user.Role}),
			store.Memberships.DeleteWhere(tx, key+"/", func(store.Membership) bool { return true }),
			store.Attributes.DeleteWhere(tx, key+"/", func(store.Attribute) bool { return true }))
	})
}

// Users lists every user with their permissions.
func (a *Service) Users() ([]UserInfo, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	users := make([]UserInfo, len(dir.Users))
	for i, user := range dir.Users {
		users[i], err = a.describeUser(dir, user, a.permissionsOf(dir, holder{user: user}))
		if err != nil {
			return nil, err
		}
	}
	return users, nil
}

// UserWithID describes one user, with the tables that their row rules leave open.
func (a *Service) UserWithID(id store.ID) (info UserInfo, found bool, err error) {
	dir, err := a.db.Directory()
	if err != nil {
		return info, false, err
	}
	user, found := dir.User(id)
	if found {
		info, err = a.describeUser(dir, user, a.permissionsWithOpen(dir, holder{user: user}))
	}
	return info, found, err
}

func (a *Service) describeUser(dir *store.Directory, user store.User, permissions []Permission) (UserInfo, error) {
	_, hasPassword, err := store.Passwords.Load(a.db, user.ID.Key())
	if err != nil {
		return UserInfo{}, fmt.Errorf("look up the password of %s: %w", user.Name, err)
	}
	_, reusesName, err := store.FormerNames.Load(a.db, foldName(user.Name))
	if err != nil {
		return UserInfo{}, fmt.Errorf("look up who had the name %s: %w", user.Name, err)
	}
	due, err := a.SignInDue(user)
	if err != nil {
		return UserInfo{}, err
	}
	return UserInfo{
		User: user, HasPassword: hasPassword, Permissions: permissions,
		Suspended: user.Issuer != "" && !a.now().Before(due), ReusesName: reusesName,
		Groups: describeMembers(dir, dir.MembershipsOf(user.ID)), Attributes: dir.AttributesOf(user.ID),
	}, nil
}

func checkRole(role store.Role) error {
	if !engine.IsRole(role) {
		return message.Error(engine.CodeInvalidArgument, "access/unknown_role", role)
	}
	return nil
}

func keepAnAdmin(dir *store.Directory, leaving store.User) error {
	for _, user := range dir.Users {
		if user.Role == store.RoleAdmin && !user.Disabled && user.ID != leaving.ID {
			return keepALocalAdmin(dir, leaving)
		}
	}
	return message.Error(engine.CodeInvalidArgument, "access/last_admin", leaving.Name)
}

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

// UserNamed finds a user without regard to case, or says which names there are.
func UserNamed(dir *store.Directory, name string) (store.User, error) {
	user, found := dir.UserNamed(name)
	if !found {
		names := engine.Map(dir.Users, func(u store.User) string { return u.Name })
		return user, message.Error(engine.CodeUserNotFound, "access/no_user", name, message.Suggest(name, names))
	}
	return user, nil
}
