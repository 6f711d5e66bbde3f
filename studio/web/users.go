package web

import (
	"strings"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

func userPath(id store.ID) string { return "/access/users/" + id.String() }

func (s *Studio) showUsers(v *visit) error {
	users, err := s.Access.Users()
	if err != nil {
		return err
	}
	return v.page("users", users)
}

func (v *visit) userChange(name string) access.UserChange {
	return access.UserChange{
		Name: name, Role: store.Role(v.Value("role")), Password: v.Value("password"), By: v.User.ID,
	}
}

func (s *Studio) addUser(v *visit) error {
	user, err := s.Access.AddUser(v.userChange(v.trimmed("name")))
	if err != nil {
		return v.again(s.showUsers, err)
	}
	return v.done(userPath(user.ID), "added")
}

func (s *Studio) userInPath(v *visit) (access.UserInfo, error) {
	user, found, err := s.Access.UserWithID(v.id())
	if err == nil && !found {
		err = errNoPage
	}
	return user, err
}

type userPage struct {
	access.UserInfo
	Rules rulesPart
	// AllGroups are those that the user can be put in.
	AllGroups []access.GroupInfo
}

func (s *Studio) showUser(v *visit) error {
	user, err := s.userInPath(v)
	if err != nil {
		return err
	}
	p := userPage{UserInfo: user}
	p.Rules, err = s.rulesOf(v, access.Permission{User: user.Name}, user.Permissions)
	if err != nil {
		return err
	}
	p.Rules.SeesAll, p.Rules.HasGroups = user.Role == admin, len(user.Groups) > 0
	p.AllGroups, err = s.Access.Groups()
	if err != nil {
		return err
	}
	return v.page("user", p)
}

func (s *Studio) changeUser(v *visit) error {
	user, err := s.userInPath(v)
	if err != nil {
		return err
	}
	do := v.Value("do")
	if isRuleChange(do) {
		return s.changeRule(v, access.Permission{User: user.Name}, user.Permissions, s.showUser)
	}
	// A group may hold an approver's role, and an attribute may bring a record within an approver's reach.
	mayMakeApprover := do == "role" || do == "password" || do == "enable" || do == "join" || do == "attribute"
	if mayMakeApprover {
		if err := s.vouch(v); err != nil {
			return v.again(s.showUser, err)
		}
	}
	change := v.userChange(user.Name)
	membership := access.GroupChange{Name: v.Value("group"), Users: []string{user.Name}, By: v.User.ID}
	next, done := userPath(user.ID), "saved"
	var group access.GroupInfo
	switch do {
	case "join":
		group, err = s.Access.JoinGroup(membership)
	case "leave":
		group, err = s.Access.LeaveGroup(membership)
	case "attribute":
		err = s.setAttribute(v, user, v.lines("values"))
	case "unset":
		err = s.setAttribute(v, user, nil)
	case "disable":
		_, err = s.Access.DisableUser(change)
	case "enable":
		_, err = s.Access.EnableUser(change)
	case "role":
		_, err = s.Access.SetRole(change)
		if user.ID == v.User.ID {
			next = "/"
		}
	case "password":
		_, err = s.Access.SetPassword(change)
	case "remove":
		_, err = s.Access.RemoveUser(change)
		next, done = "/access", "removed"
	default:
		return errNoPage
	}
	if err != nil {
		return v.again(s.showUser, err)
	}
	return v.doneOrWarn(group.Opened, s.showUser, next, done)
}

func (s *Studio) setAttribute(v *visit, user access.UserInfo, values []string) error {
	name := strings.ToLower(v.trimmed("attribute"))
	_, err := s.Access.SetAttributes(access.AttributeChange{
		User: user.Name, Attributes: map[string][]string{name: values}, By: v.User.ID,
	})
	return err
}
