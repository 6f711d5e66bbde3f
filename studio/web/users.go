package web

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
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

// A ruleForm offers one table, with the user's rule on it or else what was typed.
type ruleForm struct {
	Table   access.Table
	Rule    access.Permission
	Refused bool
}

type ontologyForms struct {
	*access.View
	Forms []ruleForm
}

type userPage struct {
	access.UserInfo
	Ontologies []ontologyForms
}

func (s *Studio) showUser(v *visit) error {
	user, err := s.userInPath(v)
	if err != nil {
		return err
	}
	p := userPage{UserInfo: user}
	for _, ontology := range v.Frame.Ontologies {
		view, err := s.Access.View(v.caller, engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return err
		}
		forms := ontologyForms{View: view}
		for _, table := range slices.Concat(view.Tables, view.Aggregated) {
			forms.Forms = append(forms.Forms, v.ruleForm(user, ontology.Name, table))
		}
		p.Ontologies = append(p.Ontologies, forms)
	}
	return v.page("user", p)
}

func (v *visit) ruleForm(user access.UserInfo, ontology string, table access.Table) ruleForm {
	form := ruleForm{Table: table}
	isOnTable := func(p access.Permission) bool {
		return p.Group == "" && p.Ontology == ontology && p.Table == table.Name
	}
	if typed := v.permission(user); v.Failure != nil && isOnTable(typed) {
		form.Rule, form.Refused = typed, true
	} else if at := slices.IndexFunc(user.Permissions, isOnTable); at >= 0 {
		form.Rule = user.Permissions[at]
	}
	return form
}

// Permits reports whether the form's rule names a column.
func (f ruleForm) Permits(column string) bool {
	return slices.ContainsFunc(f.Rule.Columns, func(name string) bool { return strings.EqualFold(name, column) })
}

func (v *visit) permission(user access.UserInfo) access.Permission {
	p := access.Permission{
		User:          user.Name,
		By:            v.User.ID,
		Ontology:      v.Value("ontology"),
		Table:         v.Value("table"),
		KnowledgeBase: v.Value("base"),
		Rows:          strings.TrimSpace(v.text("rows")),
		FollowLinks:   v.Value("follow") != "",
		System:        v.Value("system"),
		Role:          v.Value("role"),
	}
	// A tick counts even beside "all columns", as the narrower reading is the safe one.
	p.Columns = v.values("column")
	return p
}

func (s *Studio) changeUser(v *visit) error {
	user, err := s.userInPath(v)
	if err != nil {
		return err
	}
	change := v.userChange(user.Name)
	next, done := userPath(user.ID), "saved"
	p, do := v.permission(user), v.Value("do")
	mayMakeApprover := do == "role" || do == "password" || do == "enable" || do == "allow" && p.System != ""
	if mayMakeApprover {
		if err := s.vouch(v); err != nil {
			return v.again(s.showUser, err)
		}
	}
	if question := v.takingAway(p, user.Permissions); question != nil && (do == "disallow" || do == "inherit") {
		return v.page("takeaway", question)
	}
	switch do {
	case "allow":
		if v.Value("columns") == "some" && len(p.Columns) == 0 {
			return v.again(s.showUser, v.mistake("user.no_columns"))
		}
		_, err = s.Access.Allow(p)
	case "disallow":
		_, err = s.Access.Disallow(p)
	case "inherit":
		p.Inherit = true
		_, err = s.Access.Allow(p)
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
	return v.done(next, done)
}
