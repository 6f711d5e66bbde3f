package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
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
	Problem string `json:"problem,omitempty"`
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
	if p.Problem != "" {
		text += " (denied for now: " + p.Problem + ")"
	}
	return text
}

// Allow gives a user an ontology or the named resources in it, replacing their rules. It returns the user's permissions.
func (a *Service) Allow(p Permission) ([]Permission, error) {
	if p.System != "" {
		return a.changeRoles("rule.allow", p, true)
	}
	return a.changeRules("rule.allow", p, func(tx *store.Tx, dir *store.Directory, user store.User, r resource) error {
		rule := ruleFor(user, r)
		if i := slices.IndexFunc(dir.Tables, func(t store.Table) bool { return t.ID == r.table }); i >= 0 {
			rule.Columns, rule.Rows = engine.Map(p.Columns, strings.TrimSpace), p.Rows
			if err := a.misfit(rule, dir.Tables[i]); err != nil {
				return err
			}
		}
		if _, exists := resourceOf(dir, rule); !exists && !rule.IsWide() {
			return message.Error(engine.CodeInvalidArgument, "access/removed_from", r.name, p.Ontology)
		}
		if user.Role == store.RoleAdmin && rule.Restricts() {
			return adminsSeeAll(user)
		}
		return replaceRule(tx, dir, r, rule, true)
	})
}

// Disallow takes an ontology or the named resources away, whole, whatever columns and rows p names.
// It returns the user's permissions.
func (a *Service) Disallow(p Permission) ([]Permission, error) {
	if p.System != "" {
		return a.changeRoles("rule.disallow", p, false)
	}
	p.Columns, p.Rows = nil, ""
	return a.changeRules("rule.disallow", p, func(tx *store.Tx, dir *store.Directory, user store.User, r resource) error {
		if user.Role == store.RoleAdmin {
			return adminsSeeAll(user)
		}
		rule, rules := ruleFor(user, r), rulesOf(dir, user)
		if !rule.IsWide() {
			// Under an ontology-wide rule, deleting the resource's own would open all of it.
			rule.Denied = true
			return replaceRule(tx, dir, r, rule, slices.ContainsFunc(rules, resource{ontology: r.ontology}.hasRule))
		}
		return store.Rules.DeleteWhere(tx, user.ID.Key()+"/", func(old store.Rule) bool { return old.OntologyID == r.ontology })
	})
}

// guardMoved turns each rule in an ontology that withholds a table elsewhere into a denial there, so that it can be changed safely.
func guardMoved(tx *store.Tx, dir *store.Directory, user store.User, ontology store.ID) error {
	rules := rulesOf(dir, user)
	for _, moved := range engine.Map(dir.Tables, tableResource) {
		left := func(old store.Rule) bool {
			return old.OntologyID == ontology && old.Restricts() && moved.succeeds(dir, old)
		}
		if moved.ontology == ontology || slices.ContainsFunc(rules, moved.hasRule) ||
			!slices.ContainsFunc(rules, resource{ontology: moved.ontology}.hasRule) || !slices.ContainsFunc(rules, left) {
			continue
		}
		denial := ruleFor(user, moved)
		denial.Denied = true
		if err := store.Rules.Put(tx, denial.Key(), denial); err != nil {
			return err
		}
	}
	return nil
}

func adminsSeeAll(user store.User) error {
	return message.Error(engine.CodeInvalidArgument, "access/admin_admins_see", user.Name)
}

func ruleFor(user store.User, r resource) store.Rule {
	return store.Rule{UserID: user.ID, OntologyID: r.ontology, TableID: r.table, KnowledgeBaseID: r.knowledgeBase, Name: r.name, Source: r.source}
}

// replaceRule removes the user's rules for a resource and its predecessors, and stores rule if keep is set.
func replaceRule(tx *store.Tx, dir *store.Directory, r resource, rule store.Rule, keep bool) error {
	err := store.Rules.DeleteWhere(tx, rule.UserID.Key()+"/", func(old store.Rule) bool {
		return r.hasRule(old) || old.OntologyID == r.ontology && r.succeeds(dir, old)
	})
	if err != nil || !keep {
		return err
	}
	return store.Rules.Put(tx, rule.Key(), rule)
}

func (a *Service) changeRules(action string, p Permission, change func(*store.Tx, *store.Directory, store.User, resource) error) ([]Permission, error) {
	var user store.User
	err := a.changeDirectory(func(tx *store.Tx, dir *store.Directory) (err error) {
		if user, err = UserNamed(dir, p.User); err != nil {
			return err
		}
		resources, err := resourcesNamed(dir, user, p)
		if err != nil {
			return err
		}
		if err := guardMoved(tx, dir, user, resources[0].ontology); err != nil {
			return err
		}
		for _, r := range resources {
			if err := change(tx, dir, user, r); err != nil {
				return err
			}
			changed := a.describeRule(dir, ruleFor(user, r))
			if changed.Problem = ""; r.table != 0 {
				changed.Columns, changed.Rows = p.Columns, p.Rows
			}
			if err := tx.Audit(store.AuditEntry{Time: a.now(), Action: action, UserID: p.By, Subject: user.Name + ": " + changed.String()}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return a.permissionsOf(user)
}

func (a *Service) permissionsOf(user store.User) ([]Permission, error) {
	all, err := a.Permissions()
	return slices.DeleteFunc(all, func(other Permission) bool { return other.User != user.Name }), err
}

// resourcesNamed finds what p names, among what exists and then among what the user's rules remember.
func resourcesNamed(dir *store.Directory, user store.User, p Permission) ([]resource, error) {
	ontology, err := pickOntology(dir.Ontologies, engine.OntologyRef{Name: p.Ontology})
	if err != nil {
		return nil, err
	}
	tables, bases := engine.Map(dir.Tables, tableResource), engine.Map(dir.KnowledgeBases, knowledgeResource)
	for _, rule := range rulesOf(dir, user) {
		remembered := resource{rule.OntologyID, rule.TableID, rule.KnowledgeBaseID, rule.Name, rule.Source}
		if rule.TableID != 0 {
			tables = append(tables, remembered)
		} else if rule.KnowledgeBaseID != 0 {
			bases = append(bases, remembered)
		}
	}
	var found []resource
	for _, wanted := range []struct {
		kind, name string
		code       engine.Code
		among      []resource
	}{{"table", p.Table, engine.CodeTableNotFound, tables}, {"knowledge base", p.KnowledgeBase, engine.CodeInvalidArgument, bases}} {
		among := slices.DeleteFunc(wanted.among, func(r resource) bool { return r.ontology != ontology.ID })
		if i := slices.IndexFunc(among, func(r resource) bool { return strings.EqualFold(r.name, wanted.name) }); i >= 0 && wanted.name != "" {
			found = append(found, among[i])
		} else if wanted.name != "" {
			names := slices.Compact(slices.Sorted(slices.Values(engine.Map(among, func(r resource) string { return r.name }))))
			return nil, message.Error(wanted.code, "access/no", wanted.kind, wanted.name, ontology.Name, message.Suggest(wanted.name, names))
		}
	}
	if len(found) == 0 {
		found = append(found, resource{ontology: ontology.ID})
	}
	return found, nil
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
	return append(all, engine.Map(dir.SystemRoles, func(held store.SystemRole) Permission { return describeRole(dir, held) })...), nil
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
		if i := slices.IndexFunc(dir.Tables, func(t store.Table) bool { return t.ID == r.table }); i >= 0 {
			if err := a.misfit(rule, dir.Tables[i]); err != nil {
				p.Problem = err.Error()
			}
		}
	} else if !rule.IsWide() && !rule.Denied {
		p.Problem = "It was removed or moved since it was allowed."
	}
	if rule.TableID != 0 {
		p.Table = name
	} else {
		p.KnowledgeBase = name
	}
	return p
}
