package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A Permission is a rule in the names that people use. Without Table and KnowledgeBase it is for the whole ontology.
type Permission struct {
	User          string   `json:"user"`
	Ontology      string   `json:"ontology"`
	Table         string   `json:"table,omitempty"`
	Columns       []string `json:"columns,omitempty"`
	Rows          string   `json:"rows,omitempty"`
	KnowledgeBase string   `json:"knowledgeBase,omitempty"`
	// System and Role, in place of all the above, are a role in a business system.
	System string `json:"system,omitempty"`
	Role   string `json:"role,omitempty"`
	// Denied marks an exception to the user's ontology-wide rule.
	Denied bool `json:"denied,omitzero"`
	// Problem says why the rule gives no access at present.
	Problem phrase.Phrase `json:"problem,omitzero"`
	// By is the signed-in user who asks, for the audit log. It is zero for the operator.
	By store.ID `json:"-"`
}

// Resource names what the permission is for.
func (p Permission) Resource() string {
	switch {
	case p.System != "":
		return "system " + p.System + ", as " + p.Role
	case p.Table != "":
		return "table " + p.Table + " in " + p.Ontology
	case p.KnowledgeBase != "":
		return "knowledge base " + p.KnowledgeBase + " in " + p.Ontology
	}
	return "ontology " + p.Ontology
}

// String is the permission as the command line lists it and, without a Problem, as the audit log stores it.
func (p Permission) String() string {
	text := p.Resource()
	if p.Denied {
		return "but not " + text
	}
	if len(p.Columns) > 0 {
		text += ", columns " + strings.Join(p.Columns, ",")
	}
	if p.Rows != "" {
		text += ", rows where " + p.Rows
	}
	if !p.Problem.IsZero() {
		text += " (denied for now: " + message.Terminal.Say(p.Problem) + ")"
	}
	return text
}

func permissionsOf(user store.User, all []Permission) []Permission {
	return slices.DeleteFunc(slices.Clone(all), func(p Permission) bool { return p.User != user.Name })
}

// Permissions lists every user's rules, each with its problem if it has one.
func (a *Service) Permissions() ([]Permission, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	all := engine.Map(dir.Rules, func(rule store.Rule) Permission { return a.describeRule(dir, rule) })
	// A removed ontology never comes back under its id, so its rules mean nothing.
	all = slices.DeleteFunc(all, func(p Permission) bool { return p.Ontology == "" })
	for _, held := range dir.SystemRoles {
		all = append(all, describeRole(dir, held))
	}
	return all, nil
}

func (a *Service) describeRule(dir *store.Directory, rule store.Rule) Permission {
	user, _ := dir.User(rule.UserID) // a user's rules are removed with them
	p := Permission{User: user.Name, Columns: rule.Columns, Rows: rule.Rows, Denied: rule.Denied}
	if i := slices.IndexFunc(dir.Ontologies, func(o store.Ontology) bool { return o.ID == rule.OntologyID }); i >= 0 {
		p.Ontology = dir.Ontologies[i].Name
	}
	name := rule.Name
	if r, exists := resourceOf(dir, rule); exists {
		name = r.name
		if table, isTable := tableWithID(dir.Tables, r.table); isTable {
			if err := a.misfit(rule, table); err != nil {
				p.Problem = phrase.From(err)
			}
		}
	} else if !rule.IsWide() && !rule.Denied {
		p.Problem = phrase.Of("access/rule_target_gone")
	}
	if rule.TableID != 0 {
		p.Table = name
	} else {
		p.KnowledgeBase = name
	}
	return p
}
