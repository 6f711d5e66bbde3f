package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// Allow gives a user an ontology or the named resources in it, replacing their rules.
// It returns the user's permissions.
func (a *Service) Allow(p Permission) ([]Permission, error) {
	if p.System != "" {
		return a.changeRoles("rule.allow", p, true)
	}
	allow := func(tx *store.Tx, dir *store.Directory, user store.User, r resource) error {
		rule := ruleFor(user, r)
		if table, isTable := tableWithID(dir.Tables, r.table); isTable {
			rule.Columns = engine.Map(p.Columns, strings.TrimSpace)
			rule.Rows = p.Rows
			if err := a.misfit(rule, table); err != nil {
				return err
			}
		}
		if _, exists := resourceOf(dir, rule); !exists && !rule.IsWide() {
			return message.Error(engine.CodeInvalidArgument, "access/resource_removed", r.name, p.Ontology)
		}
		if user.Role == store.RoleAdmin && rule.Restricts() {
			return adminsSeeAll(user)
		}
		return replaceRule(tx, dir, r, rule)
	}
	return a.changeRules("rule.allow", p, allow)
}

// Disallow takes an ontology or the named resources away, whole, whatever columns and rows p names.
// It returns the user's permissions.
func (a *Service) Disallow(p Permission) ([]Permission, error) {
	if p.System != "" {
		return a.changeRoles("rule.disallow", p, false)
	}
	p.Columns, p.Rows = nil, ""
	return a.changeRules("rule.disallow", p, disallow)
}

func disallow(tx *store.Tx, dir *store.Directory, user store.User, r resource) error {
	rule := ruleFor(user, r)
	switch {
	case user.Role == store.RoleAdmin:
		return adminsSeeAll(user)
	case rule.IsWide():
		inOntology := func(old store.Rule) bool { return old.OntologyID == r.ontology }
		return store.Rules.DeleteWhere(tx, user.ID.Key()+"/", inOntology)
	case hasWideRule(rulesOf(dir, user), r.ontology):
		// Deleting the resource's own rule would open all of it.
		rule.Denied = true
		return replaceRule(tx, dir, r, rule)
	}
	return deleteRules(tx, dir, r, user.ID)
}

// guardMoved runs before a user's rules in an ontology change. A restricting rule there may be all that withholds
// a table which has since moved to another ontology, one that the user reads whole. Each such table gets a denial
// of its own, so that changing the old rule cannot open it.
func guardMoved(tx *store.Tx, dir *store.Directory, user store.User, ontology store.ID) error {
	rules := rulesOf(dir, user)
	for _, moved := range engine.Map(dir.Tables, tableResource) {
		hasOwnRule := slices.ContainsFunc(rules, moved.hasRule)
		if moved.ontology == ontology || hasOwnRule || !hasWideRule(rules, moved.ontology) {
			continue
		}
		withholds := func(old store.Rule) bool {
			return old.OntologyID == ontology && old.Restricts() && moved.succeeds(dir, old)
		}
		if !slices.ContainsFunc(rules, withholds) {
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
	return message.Error(engine.CodeInvalidArgument, "access/admins_see_all", user.Name)
}

func ruleFor(user store.User, r resource) store.Rule {
	return store.Rule{
		UserID:          user.ID,
		OntologyID:      r.ontology,
		TableID:         r.table,
		KnowledgeBaseID: r.knowledgeBase,
		Name:            r.name,
		Source:          r.source,
	}
}

// replaceRule stores a rule in place of those that deleteRules removes.
func replaceRule(tx *store.Tx, dir *store.Directory, r resource, rule store.Rule) error {
	if err := deleteRules(tx, dir, r, rule.UserID); err != nil {
		return err
	}
	return store.Rules.Put(tx, rule.Key(), rule)
}

// deleteRules removes a user's rules for a resource and for its predecessors.
func deleteRules(tx *store.Tx, dir *store.Directory, r resource, user store.ID) error {
	return store.Rules.DeleteWhere(tx, user.Key()+"/", func(old store.Rule) bool {
		return r.hasRule(old) || old.OntologyID == r.ontology && r.succeeds(dir, old)
	})
}

// A ruleChange changes one user's rule for one resource.
type ruleChange func(*store.Tx, *store.Directory, store.User, resource) error

func (a *Service) changeRules(action string, p Permission, change ruleChange) ([]Permission, error) {
	return a.changePermissions(p.User, func(tx *store.Tx, dir *store.Directory, user store.User) error {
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
			changed.Problem = phrase.Phrase{}
			if r.table != 0 {
				changed.Columns, changed.Rows = p.Columns, p.Rows
			}
			if err := a.auditPermission(tx, p.By, action, changed); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *Service) auditPermission(tx *store.Tx, by store.ID, action string, p Permission) error {
	return tx.Audit(store.AuditEntry{Time: a.now(), Action: action, UserID: by, Subject: p.User + ": " + p.String()})
}

// changePermissions runs a change to what the named user may do, and returns their permissions after it.
func (a *Service) changePermissions(
	name string, change func(*store.Tx, *store.Directory, store.User) error,
) ([]Permission, error) {
	var user store.User
	err := a.changeDirectory(func(tx *store.Tx, dir *store.Directory) (err error) {
		user, err = UserNamed(dir, name)
		if err != nil {
			return err
		}
		return change(tx, dir, user)
	})
	if err != nil {
		return nil, err
	}
	all, err := a.Permissions()
	return permissionsOf(user, all), err
}

// resourcesNamed finds what p names, among what exists and then among what the user's rules remember.
func resourcesNamed(dir *store.Directory, user store.User, p Permission) ([]resource, error) {
	ontology, err := pickOntology(dir.Ontologies, engine.OntologyRef{Name: p.Ontology})
	if err != nil {
		return nil, err
	}
	tables, bases := knownResources(dir, user, ontology.ID)
	var named []resource
	if p.Table != "" {
		table, found := resourceNamed(tables, p.Table)
		if !found {
			near := suggestResource(p.Table, tables)
			return nil, message.Error(engine.CodeTableNotFound, "access/no_table_named", p.Table, ontology.Name, near)
		}
		named = append(named, table)
	}
	if p.KnowledgeBase != "" {
		base, found := resourceNamed(bases, p.KnowledgeBase)
		if !found {
			return nil, message.Error(
				engine.CodeInvalidArgument,
				"access/no_knowledge_base_named",
				p.KnowledgeBase,
				ontology.Name,
				suggestResource(p.KnowledgeBase, bases),
			)
		}
		named = append(named, base)
	}
	if len(named) == 0 {
		named = append(named, resource{ontology: ontology.ID})
	}
	return named, nil
}

// knownResources lists an ontology's resources: those that exist, and then those that a user's rules remember.
func knownResources(dir *store.Directory, user store.User, ontology store.ID) (tables, bases []resource) {
	all := slices.Concat(engine.Map(dir.Tables, tableResource), engine.Map(dir.KnowledgeBases, knowledgeResource))
	for _, rule := range rulesOf(dir, user) {
		all = append(all, resource{rule.OntologyID, rule.TableID, rule.KnowledgeBaseID, rule.Name, rule.Source})
	}
	for _, r := range all {
		if r.ontology == ontology && r.table != 0 {
			tables = append(tables, r)
		} else if r.ontology == ontology && r.knowledgeBase != 0 {
			bases = append(bases, r)
		}
	}
	return tables, bases
}

func resourceNamed(among []resource, name string) (resource, bool) {
	for _, r := range among {
		if strings.EqualFold(r.name, name) {
			return r, true
		}
	}
	return resource{}, false
}

func suggestResource(name string, among []resource) phrase.Phrase {
	names := engine.Map(among, func(r resource) string { return r.name })
	slices.Sort(names)
	return message.Suggest(name, slices.Compact(names))
}
