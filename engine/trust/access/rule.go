package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// CodeRuleBroken reports a table whose rule no longer fits it.
var CodeRuleBroken = engine.Invalid.Code("ACCESS_RULE_BROKEN")

// keptFilterChecks bounds the remembered verdicts on row filters.
const keptFilterChecks = 4096

// A FilterCheck says what a condition reads of its user, or why it cannot filter a table.
type FilterCheck func(condition, table string, columns []store.Column) (IdentityUse, error)

// CheckFiltersWith hands in the SQL front end's check. Call it before the first call is served.
func (a *Service) CheckFiltersWith(check FilterCheck) { a.checkFilter = check }

// A resource is a table or a knowledge base, as rules see it.
type resource struct {
	ontology, table, knowledgeBase store.ID
	name, source                   string
}

func tableResource(t *store.Table) resource {
	return resource{ontology: t.OntologyID, table: t.ID, name: t.Name, source: t.SourceID}
}

func knowledgeResource(k store.KnowledgeBase) resource {
	return resource{ontology: k.OntologyID, knowledgeBase: k.ID, name: k.Name}
}

// resourceIn is the resource as a rule remembers it.
func resourceIn(rule store.Rule) resource {
	return resource{rule.OntologyID, rule.TableID, rule.KnowledgeBaseID, rule.Name, rule.Source}
}

func (r resource) hasRule(rule store.Rule) bool {
	return rule.OntologyID == r.ontology && rule.TableID == r.table && rule.KnowledgeBaseID == r.knowledgeBase
}

// tableResources lists the tables of every ontology.
func tableResources(dir *store.Directory) (all []resource) {
	for i := range dir.Tables {
		all = append(all, tableResource(&dir.Tables[i]))
	}
	return all
}

// succeeds reports whether a rule was written for what has since become r: a table that
// moved to r's ontology, or something that was removed and has come back under a new id.
func (r resource) succeeds(dir *store.Directory, rule store.Rule) bool {
	sameKind := (rule.TableID == 0) == (r.table == 0)
	if rule.IsWide() || r.hasRule(rule) || !sameKind {
		return false
	}
	hasLeftItsReach := rule.OntologyID != r.ontology && slices.Contains(rule.Linked, r.table)
	if r.table != 0 && rule.TableID == r.table || hasLeftItsReach {
		return true
	}
	sameName := rule.OntologyID == r.ontology && strings.EqualFold(rule.Name, r.name)
	sameSource := r.source != "" && strings.EqualFold(rule.Source, r.source)
	if !sameName && !sameSource {
		return false
	}
	_, exists := resourceOf(dir, rule)
	return !exists
}

// resourceOf finds the table or knowledge base of a rule, if it is still in the rule's ontology.
func resourceOf(dir *store.Directory, rule store.Rule) (resource, bool) {
	if table, found := dir.Table(rule.TableID); found && table.OntologyID == rule.OntologyID {
		return tableResource(&table), true
	}
	for _, base := range dir.KnowledgeBases {
		if r := knowledgeResource(base); r.hasRule(rule) {
			return r, true
		}
	}
	return resource{}, false
}

// ruleOn picks, from one holder's rules, the one that speaks of a resource. Its own rule wins over an
// ontology-wide one. A resource whose predecessor was restricted is denied.
func ruleOn(dir *store.Directory, rules []store.Rule, r resource) (rule store.Rule, speaks bool) {
	if i := slices.IndexFunc(rules, r.hasRule); i >= 0 {
		return rules[i], true
	}
	withholds := func(old store.Rule) bool { return old.Restricts() && r.succeeds(dir, old) }
	if i := slices.IndexFunc(rules, withholds); i >= 0 {
		rule = rules[i]
		rule.Denied = true
		return rule, true
	}
	if i := slices.IndexFunc(rules, resource{ontology: r.ontology}.hasRule); i >= 0 {
		return rules[i], true
	}
	return rule, false
}

type filterOnVersion struct {
	table, version store.ID
	name, rows     string
}

// A verdict is what the FilterCheck returned.
type verdict struct {
	reads IdentityUse
	err   error
}

// misfit says why a rule cannot apply to a table's version, or returns nil. It can name hidden columns.
func (a *Service) misfit(rule store.Rule, table *store.Table) error {
	for _, name := range rule.Columns {
		if !hasColumn(table, name) {
			names := engine.Map(table.Current.Columns, func(c store.Column) string { return c.Name })
			near := message.Suggest(name, names)
			return message.Error(engine.CodeInvalidArgument, "access/no_column", table.Name, name, near)
		}
	}
	return a.verdictOn(rule.Rows, table).err
}

func (a *Service) verdictOn(rows string, table *store.Table) verdict {
	if rows == "" || a.checkFilter == nil {
		return verdict{}
	}
	key := filterOnVersion{table.ID, table.Current.Number, table.Name, rows}
	found, known := a.filterVerdicts.Get(key)
	if !known {
		found.reads, found.err = a.checkFilter(rows, table.Name, table.Current.Columns)
		a.filterVerdicts.Add(key, found)
	}
	return found
}
