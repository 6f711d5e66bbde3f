package access

import (
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// The ways in which a group's name is refused.
var (
	CodeGroupExists   = engine.Invalid.Code("GROUP_EXISTS")
	CodeGroupNotFound = engine.NotFound.Code("GROUP_NOT_FOUND")
)

// A GroupChange names a group, with the users who are to join or leave it.
type GroupChange struct {
	Name  string   `json:"name"`
	Users []string `json:"users,omitempty"`
	// By is the signed-in user who asks, for the audit log. It is zero for the operator.
	By store.ID `json:"-"`
}

// A GroupInfo is a group as the operator sees it.
type GroupInfo struct {
	store.Group
	Members     []Member     `json:"members"`
	Permissions []Permission `json:"permissions"`
	// Opened lists, after a change, the linked tables that it opened.
	Opened []Opening `json:"opened,omitempty"`
}

// A Member is a membership in the names that people use.
type Member struct {
	User   string         `json:"user"`
	Group  string         `json:"group"`
	Origin store.Assigner `json:"origin"`
}

// AddGroup creates a group, without members or rules.
func (a *Service) AddGroup(req GroupChange) (info GroupInfo, err error) {
	info = GroupInfo{Members: []Member{}, Permissions: []Permission{}}
	err = a.changeDirectory(func(tx *store.Tx, dir *store.Directory) error {
		if taken, exists := dir.GroupNamed(req.Name); exists {
			return message.Error(CodeGroupExists, "team/group_exists", taken.Name)
		}
		if info.Group, err = createGroup(tx, req.Name); err != nil {
			return err
		}
		return a.auditGroup(tx, req.By, "group.add", info.Name)
	})
	return info, err
}

// createGroup stores a group under a name that is not taken.
func createGroup(tx *store.Tx, name string) (store.Group, error) {
	if !isLabel(name) {
		return store.Group{}, message.Error(engine.CodeInvalidArgument, "team/bad_group_name", name, MaxLabelBytes)
	}
	id, err := tx.NextID()
	if err != nil {
		return store.Group{}, err
	}
	group := store.Group{ID: id, Name: name}
	return group, store.Groups.Put(tx, id.Key(), group)
}

// RemoveGroup deletes a group with its memberships, rules and roles.
func (a *Service) RemoveGroup(req GroupChange) (GroupInfo, error) {
	return a.changeGroup(req, func(tx *store.Tx, _ *store.Directory, group store.Group) error {
		return errors.Join(
			store.Groups.Delete(tx, group.ID.Key()), tx.ForgetHolder(group.ID),
			store.Memberships.DeleteWhere(tx, "", func(m store.Membership) bool { return m.GroupID == group.ID }),
			a.auditGroup(tx, req.By, "group.remove", group.Name),
		)
	})
}

// JoinGroup puts users in a group: all of them or, if one is unknown, none.
func (a *Service) JoinGroup(req GroupChange) (GroupInfo, error) {
	return a.changeMembers("group.join", req, func(tx *store.Tx, _ *store.Directory, m store.Membership) error {
		return store.Memberships.Put(tx, m.Key(), m)
	})
}

// LeaveGroup takes users out of a group. The provider may put them back at their next sign-in.
func (a *Service) LeaveGroup(req GroupChange) (GroupInfo, error) {
	return a.changeMembers("group.leave", req, func(tx *store.Tx, dir *store.Directory, m store.Membership) error {
		isInGroup := func(old store.Membership) bool { return old.GroupID == m.GroupID }
		if !slices.ContainsFunc(dir.MembershipsOf(m.UserID), isInGroup) {
			member := describeMembers(dir, []store.Membership{m})[0]
			return message.Error(engine.CodeInvalidArgument, "team/not_a_member", member.User, member.Group)
		}
		return store.Memberships.DeleteWhere(tx, m.UserID.Key()+"/", isInGroup)
	})
}

func (a *Service) changeMembers(
	action string, req GroupChange, change func(*store.Tx, *store.Directory, store.Membership) error,
) (GroupInfo, error) {
	return a.changeGroup(req, func(tx *store.Tx, dir *store.Directory, group store.Group) error {
		for _, name := range req.Users {
			user, err := UserNamed(dir, name)
			if err != nil {
				return err
			}
			m := store.Membership{UserID: user.ID, GroupID: group.ID, Origin: store.AssignedLocally}
			if err := change(tx, dir, m); err != nil {
				return err
			}
			if err := a.auditGroup(tx, req.By, action, group.Name+": "+user.Name); err != nil {
				return err
			}
		}
		return nil
	})
}

// changeGroup runs a change, and describes the group after it.
func (a *Service) changeGroup(
	req GroupChange, change func(*store.Tx, *store.Directory, store.Group) error,
) (GroupInfo, error) {
	var group store.Group
	var before *store.Directory
	err := a.changeDirectory(func(tx *store.Tx, dir *store.Directory) (err error) {
		before = dir
		if group, err = groupNamed(dir, req.Name); err != nil {
			return err
		}
		return change(tx, dir, group)
	})
	if err != nil {
		return GroupInfo{}, err
	}
	dir, err := a.db.Directory()
	if err != nil {
		return GroupInfo{}, err
	}
	readers := membersOf(before, group.ID)
	if len(req.Users) > 0 {
		readers = engine.Map(req.Users, func(name string) (h holder) {
			h.user, _ = before.UserNamed(name)
			return h
		})
	}
	info := a.describeGroup(dir, group)
	info.Opened = a.openings(before, dir, readers)
	return info, nil
}

func (a *Service) auditGroup(tx *store.Tx, by store.ID, action, subject string) error {
	return tx.Audit(store.AuditEntry{Time: a.now(), Action: action, UserID: by, Subject: subject})
}

// Groups lists every group with its members and permissions.
func (a *Service) Groups() ([]GroupInfo, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	return engine.Map(dir.Groups, func(group store.Group) GroupInfo { return a.describeGroup(dir, group) }), nil
}

// GroupWithID describes one group, with the tables that its row rules leave open.
func (a *Service) GroupWithID(id store.ID) (info GroupInfo, found bool, err error) {
	dir, err := a.db.Directory()
	if err != nil {
		return info, false, err
	}
	group, found := dir.Group(id)
	if found {
		info = a.describeGroup(dir, group)
		info.Permissions = a.permissionsWithOpen(dir, holder{group: group})
	}
	return info, found, nil
}

func (a *Service) describeGroup(dir *store.Directory, group store.Group) GroupInfo {
	members := slices.DeleteFunc(slices.Clone(dir.Memberships), func(m store.Membership) bool {
		return m.GroupID != group.ID
	})
	return GroupInfo{
		Group: group, Members: describeMembers(dir, members), Permissions: a.permissionsOf(dir, holder{group: group}),
	}
}

func describeMembers(dir *store.Directory, memberships []store.Membership) []Member {
	return engine.Map(memberships, func(m store.Membership) Member {
		user, _ := dir.User(m.UserID) // memberships are removed with their user and their group
		group, _ := dir.Group(m.GroupID)
		return Member{User: user.Name, Group: group.Name, Origin: m.Origin}
	})
}

func groupNamed(dir *store.Directory, name string) (store.Group, error) {
	group, found := dir.GroupNamed(name)
	if !found {
		names := engine.Map(dir.Groups, func(g store.Group) string { return g.Name })
		return group, message.Error(CodeGroupNotFound, "team/no_group", name, message.Suggest(name, names))
	}
	return group, nil
}
