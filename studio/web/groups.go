package web

import (
	"slices"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

const groupsPath = "/access/groups"

func groupPath(id store.ID) string { return groupsPath + "/" + id.String() }

func (s *Studio) showGroups(v *visit) error {
	groups, err := s.Access.Groups()
	if err != nil {
		return err
	}
	return v.page("groups", groups)
}

func (s *Studio) addGroup(v *visit) error {
	group, err := s.Access.AddGroup(access.GroupChange{Name: v.trimmed("name"), By: v.User.ID})
	if err != nil {
		return v.again(s.showGroups, err)
	}
	return v.done(groupPath(group.ID), "group_added")
}

func (s *Studio) groupInPath(v *visit) (access.GroupInfo, error) {
	group, found, err := s.Access.GroupWithID(v.id())
	if err == nil && !found {
		err = errNoPage
	}
	return group, err
}

type groupPage struct {
	access.GroupInfo
	Rules rulesPart
	// UserPaths leads from each user's name to their page, and Others are those who can still join.
	UserPaths map[string]string
	Others    []string
}

func (s *Studio) showGroup(v *visit) error {
	group, err := s.groupInPath(v)
	if err != nil {
		return err
	}
	p := groupPage{GroupInfo: group, UserPaths: map[string]string{}}
	p.Rules, err = s.rulesOf(v, access.Permission{Group: group.Name}, group.Permissions)
	if err != nil {
		return err
	}
	users, err := s.Access.Users()
	if err != nil {
		return err
	}
	for _, user := range users {
		p.UserPaths[user.Name] = userPath(user.ID)
		if !slices.Contains(user.GroupNames(), group.Name) {
			p.Others = append(p.Others, user.Name)
		}
	}
	return v.page("group", p)
}

func (s *Studio) changeGroup(v *visit) error {
	group, err := s.groupInPath(v)
	if err != nil {
		return err
	}
	change := access.GroupChange{Name: group.Name, Users: v.values("user"), By: v.User.ID}
	switch do := v.Value("do"); {
	case isRuleChange(do):
		return s.changeRule(v, access.Permission{Group: group.Name}, group.Permissions, s.showGroup)
	case do == "remove":
		group, err = s.Access.RemoveGroup(access.GroupChange{Name: group.Name, By: v.User.ID})
		if err == nil {
			return v.doneOrWarn(group.Opened, s.showGroups, groupsPath, "removed")
		}
	case len(change.Users) == 0:
		err = v.mistake("group.tick_someone")
	case do == "join":
		if err = s.vouch(v); err == nil { // the group may hold an approver's role
			group, err = s.Access.JoinGroup(change)
		}
	case do == "leave":
		group, err = s.Access.LeaveGroup(change)
	default:
		return errNoPage
	}
	if err != nil {
		return v.again(s.showGroup, err)
	}
	return v.doneOrWarn(group.Opened, s.showGroup, v.Path(), "saved")
}
