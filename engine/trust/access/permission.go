package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A Permission is a rule in the names that people use. Without Table and KnowledgeBase it is for the whole ontology.
type Permission struct {
	// Either User or Group holds it.
	User          string   `json:"user"`
	Group         string   `json:"group,omitempty"`
	Ontology      string   `json:"ontology"`
	Table         string   `json:"table,omitempty"`
	Columns       []string `json:"columns,omitempty"`
	Rows          string   `json:"rows,omitempty"`
	KnowledgeBase string   `json:"knowledgeBase,omitempty"`
	// FollowLinks makes Rows also limit the tables that belong to Table, which Linked names.
	FollowLinks bool     `json:"followLinks,omitzero"`
	Linked      []string `json:"linked,omitempty"`
	// Open names the tables that belong to Table and can be read in every row all the same.
	// OpenByGuess are those of them to which only a guessed link leads.
	Open        []string `json:"open,omitempty"`
	OpenByGuess []string `json:"openByGuess,omitempty"`
	// Inherit asks Allow to drop the holder's own rule.
	Inherit bool `json:"inherit,omitzero"`
	// System and Role, in place of all the above, are a role in a business system.
	System string `json:"system,omitempty"`
	Role   string `json:"role,omitempty"`
	// Denied marks an exception to the holder's ontology-wide rule, and to those of a user's groups.
	Denied bool `json:"denied,omitzero"`
	// Overridden marks, among a user's permissions, a group's rule that one of the user's own wins over.
	Overridden bool `json:"overridden,omitzero"`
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

// Holder names the user or the group.
func (p Permission) Holder() string {
	return holder{store.User{Name: p.User}, store.Group{Name: p.Group}}.String()
}

// String is the permission as the command line lists it and, without a Problem, as the audit log stores it.
func (p Permission) String() string {
	text := p.Resource()
	if p.Denied {
		text = "but not " + text
	}
	if len(p.Columns) > 0 {
		text += ", columns " + strings.Join(p.Columns, ",")
	}
	if p.Rows != "" && !p.Denied {
		text += ", rows where " + p.Rows
	}
	if p.FollowLinks && p.Denied {
		text += ", and of the tables that belong to it only the rows where " + p.Rows
	} else if p.FollowLinks {
		text += ", following links"
	}
	if len(p.Linked) > 0 {
		text += " (limits " + strings.Join(p.Linked, ", ") + ")"
	}
	if !p.Problem.IsZero() {
		text += " (denied for now: " + message.Terminal.Say(p.Problem) + ")"
	}
	return text
}

// Permissions lists the rules of every user and group, each with its problem if it has one.
func (a *Service) Permissions() ([]Permission, error) {
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	return a.describe(dir, dir.Rules, dir.SystemRoles), nil
}

func (a *Service) describe(dir *store.Directory, rules []store.Rule, roles []store.SystemRole) []Permission {
	all := engine.Map(rules, func(rule store.Rule) Permission { return a.describeRule(dir, rule) })
	// A removed ontology never comes back under its id, so its rules mean nothing.
	all = slices.DeleteFunc(all, func(p Permission) bool { return p.Ontology == "" })
	for _, held := range roles {
		all = append(all, describeRole(dir, held))
	}
	return all
}

// permissionsOf lists what a holder has: their own, and then their groups'.
func (a *Service) permissionsOf(dir *store.Directory, h holder) []Permission {
	own := dir.RulesOf(h.id())
	all := a.describe(dir, own, dir.RolesOf(h.id()))
	for _, group := range dir.HoldersFor(h.id())[1:] {
		for _, rule := range dir.RulesOf(group) {
			p := a.describeRule(dir, rule)
			_, p.Overridden = ruleOn(dir, own, resourceIn(rule))
			if displaces(own, rule) {
				p.Linked = nil
			}
			if p.Ontology != "" {
				all = append(all, p)
			}
		}
		all = append(all, a.describe(dir, nil, dir.RolesOf(group))...)
	}
	return all
}

func (a *Service) describeRule(dir *store.Directory, rule store.Rule) Permission {
	h := holderWithID(dir, rule.Holder())
	p := Permission{
		User: h.user.Name, Group: h.group.Name, Ontology: ontologyWithID(dir, rule.OntologyID).Name,
		Columns: rule.Columns, Rows: rule.Rows, FollowLinks: rule.FollowLinks, Denied: rule.Denied,
	}
	var problem error
	if rule.FollowLinks {
		p.Linked, problem = a.barePolicy(dir, rule.OntologyID).follow(rule).reached()
	}
	name := rule.Name
	r, exists := resourceOf(dir, rule)
	if exists {
		name = r.name
	}
	if table, isTable := dir.Table(r.table); isTable && !rule.Denied {
		problem = cmp.Or(a.misfit(rule, &table), problem)
	}
	if problem != nil {
		p.Problem = phrase.From(problem)
	}
	if !exists && !rule.IsWide() && !rule.Denied {
		p.Problem = phrase.Of("access/rule_target_gone")
	}
	if rule.TableID != 0 {
		p.Table = name
	} else {
		p.KnowledgeBase = name
	}
	return p
}

// ontologyWithID returns the zero Ontology for one that was removed.
func ontologyWithID(dir *store.Directory, id store.ID) store.Ontology {
	if i := slices.IndexFunc(dir.Ontologies, func(o store.Ontology) bool { return o.ID == id }); i >= 0 {
		return dir.Ontologies[i]
	}
	return store.Ontology{}
}
