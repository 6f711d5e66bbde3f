package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// Allow gives a user or a group an ontology or the named resources in it, replacing their rules.
// It returns their permissions.
func (a *Service) Allow(p Permission) ([]Permission, error) {
	switch {
	case p.System != "":
		return a.changeRoles("rule.allow", p, true)
	case p.Inherit:
		return a.changeRules("rule.inherit", p, inherit)
	case p.FollowLinks && (p.Table == "" || p.Rows == ""):
		return nil, message.Error(engine.CodeInvalidArgument, "team/follow_needs_rows")
	}
	allow := func(tx *store.Tx, dir *store.Directory, h holder, r resource) error {
		rule := ruleFor(h, r)
		if _, exists := resourceOf(dir, rule); !exists && !rule.IsWide() {
			return message.Error(engine.CodeInvalidArgument, "access/resource_removed", r.name, p.Ontology)
		}
		if table, isTable := dir.Table(r.table); isTable {
			rule.Columns = engine.Map(p.Columns, strings.TrimSpace)
			rule.Rows, rule.FollowLinks = p.Rows, p.FollowLinks
			if err := a.misfit(rule, &table); err != nil {
				return err
			}
		}
		if rule.FollowLinks {
			if _, problem := a.barePolicy(dir, r.ontology).follow(rule).reached(); problem != nil {
				return problem
			}
		}
		if h.user.Role == store.RoleAdmin && rule.Restricts() {
			return adminsSeeAll(h.user)
		}
		return replaceRule(tx, dir, r, rule)
	}
	return a.changeRules("rule.allow", p, allow)
}

// inherit drops a holder's own rule for a resource, or all that they have in an ontology, so that wider rules
// and those of groups hold again.
func inherit(tx *store.Tx, dir *store.Directory, h holder, r resource) error {
	if ruleFor(h, r).IsWide() {
		inOntology := func(old store.Rule) bool { return old.OntologyID == r.ontology }
		return store.Rules.DeleteWhere(tx, h.id().Key()+"/", inOntology)
	}
	return deleteRules(tx, dir, r, h.id())
}

// Disallow takes an ontology or the named resources away, whole, whatever columns and rows p names.
// It returns the permissions of the user or the group.
func (a *Service) Disallow(p Permission) ([]Permission, error) {
	if p.System != "" {
		return a.changeRoles("rule.disallow", p, false)
	}
	p.Columns, p.Rows, p.FollowLinks = nil, "", false
	return a.changeRules("rule.disallow", p, disallow)
}

// disallow drops the holder's rule, and leaves a denial wherever that alone would open something.
func disallow(tx *store.Tx, dir *store.Directory, h holder, r resource) error {
	if h.user.Role == store.RoleAdmin {
		return adminsSeeAll(h.user)
	}
	if err := inherit(tx, dir, h, r); err != nil {
		return err
	}
	denial := denialOf(dir, h, r)
	if !denial.FollowLinks && !isGivenOtherwise(dir, h, r) {
		return nil
	}
	return store.Rules.Put(tx, denial.Key(), denial)
}

// denialOf makes a denial that goes on limiting the linked tables, if the rule that it replaces does.
func denialOf(dir *store.Directory, h holder, r resource) store.Rule {
	denial := ruleFor(h, r)
	rules := dir.RulesOf(h.id())
	at := slices.IndexFunc(rules, func(old store.Rule) bool { return old.FollowLinks && r.isReplacing(dir, old) })
	others := slices.DeleteFunc(slices.Clone(rules), func(old store.Rule) bool { return r.isReplacing(dir, old) })
	if at >= 0 && (allowsAny(others, r.ontology) || groupsAllowAny(dir, h.id(), r.ontology)) {
		denial.Rows, denial.FollowLinks = rules[at].Rows, true
		denial.Followed, denial.Linked = rules[at].Followed, rules[at].Linked
	}
	denial.Denied = true
	return denial
}

// isGivenOtherwise reports whether a holder would have a resource if they had no rule for it.
func isGivenOtherwise(dir *store.Directory, h holder, r resource) bool {
	if ruleFor(h, r).IsWide() {
		return groupsAllowAny(dir, h.id(), r.ontology)
	}
	if wide, speaks := ruleOn(dir, dir.RulesOf(h.id()), resource{ontology: r.ontology}); speaks {
		return !wide.Denied
	}
	return slices.ContainsFunc(dir.MembershipsOf(h.id()), func(m store.Membership) bool {
		rule, speaks := ruleOn(dir, dir.RulesOf(m.GroupID), r)
		return speaks && !rule.Denied
	})
}

// guardMoved runs before a holder's rules in an ontology change. A restricting rule there may be all that withholds
// a table which has since moved to another ontology, where another rule gives it. Each such table gets a denial
// of its own, so that changing the old rule cannot open it.
func guardMoved(tx *store.Tx, dir *store.Directory, h holder, ontology store.ID) error {
	rules := dir.RulesOf(h.id())
	for _, moved := range tableResources(dir) {
		withholds := func(old store.Rule) bool {
			return old.OntologyID == ontology && old.Restricts() && moved.succeeds(dir, old)
		}
		if moved.ontology == ontology || slices.ContainsFunc(rules, moved.hasRule) {
			continue
		}
		if !slices.ContainsFunc(rules, withholds) || !isGivenOtherwise(dir, h, moved) {
			continue
		}
		denial := ruleFor(h, moved)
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

func ruleFor(h holder, r resource) store.Rule {
	return store.Rule{
		UserID:          h.user.ID,
		GroupID:         h.group.ID,
		OntologyID:      r.ontology,
		TableID:         r.table,
		KnowledgeBaseID: r.knowledgeBase,
		Name:            r.name,
		Source:          r.source,
	}
}

// replaceRule stores a rule in place of those that deleteRules removes.
func replaceRule(tx *store.Tx, dir *store.Directory, r resource, rule store.Rule) error {
	if err := deleteRules(tx, dir, r, rule.Holder()); err != nil {
		return err
	}
	return store.Rules.Put(tx, rule.Key(), rule)
}

// deleteRules removes a holder's rules for a resource and for its predecessors.
func deleteRules(tx *store.Tx, dir *store.Directory, r resource, holder store.ID) error {
	return store.Rules.DeleteWhere(tx, holder.Key()+"/", func(old store.Rule) bool { return r.isReplacing(dir, old) })
}

// isReplacing reports whether a new rule for r takes the place of an old one.
func (r resource) isReplacing(dir *store.Directory, old store.Rule) bool {
	return r.hasRule(old) || old.OntologyID == r.ontology && r.succeeds(dir, old)
}

// A ruleChange changes one holder's rule for one resource.
type ruleChange func(*store.Tx, *store.Directory, holder, resource) error

func (a *Service) changeRules(action string, p Permission, change ruleChange) ([]Permission, error) {
	return a.changePermissions(p, func(tx *store.Tx, dir *store.Directory, h holder) error {
		resources, err := resourcesNamed(dir, h, p)
		if err != nil {
			return err
		}
		if err := guardMoved(tx, dir, h, resources[0].ontology); err != nil {
			return err
		}
		for _, r := range resources {
			if err := change(tx, dir, h, r); err != nil {
				return err
			}
			changed := a.describeRule(dir, ruleFor(h, r))
			changed.Problem = phrase.Phrase{}
			if r.table != 0 {
				changed.Columns, changed.Rows, changed.FollowLinks = p.Columns, p.Rows, p.FollowLinks
			}
			if err := a.auditPermission(tx, p.By, action, changed); err != nil {
				return err
			}
		}
		return RememberLinks(tx)
	})
}

func (a *Service) auditPermission(tx *store.Tx, by store.ID, action string, p Permission) error {
	return tx.Audit(engine.Actor{UserID: by}.Audit(a.now(), action, p.Holder()+": "+p.String()))
}

// changePermissions runs a change to what p's user or group may do, and returns their permissions after it.
func (a *Service) changePermissions(
	p Permission, change func(*store.Tx, *store.Directory, holder) error,
) ([]Permission, error) {
	var h holder
	err := a.changeDirectory(func(tx *store.Tx, dir *store.Directory) (err error) {
		h, err = holderNamed(dir, p.User, p.Group)
		if err != nil {
			return err
		}
		return change(tx, dir, h)
	})
	if err != nil {
		return nil, err
	}
	dir, err := a.db.Directory()
	if err != nil {
		return nil, err
	}
	return a.permissionsWithOpen(dir, h), nil
}

// resourcesNamed finds what p names, among what exists and then among what the holder's rules remember.
func resourcesNamed(dir *store.Directory, h holder, p Permission) ([]resource, error) {
	ontology, err := pickOntology(dir.Ontologies, engine.OntologyRef{Name: p.Ontology})
	if err != nil {
		return nil, err
	}
	tables, bases := knownResources(dir, h, ontology.ID)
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

// knownResources lists an ontology's resources: those that exist, and then those that a holder's rules remember.
func knownResources(dir *store.Directory, h holder, ontology store.ID) (tables, bases []resource) {
	all := slices.Concat(tableResources(dir), engine.Map(dir.KnowledgeBases, knowledgeResource))
	for _, rule := range dir.RulesOf(h.id()) {
		all = append(all, resourceIn(rule))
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
