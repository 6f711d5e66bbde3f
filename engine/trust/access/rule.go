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

// A FilterCheck says why a condition cannot filter a table, or returns nil.
type FilterCheck func(condition, table string, columns []store.Column) error

// CheckFiltersWith hands in the SQL front end's check. Call it before the first call is served.
func (a *Service) CheckFiltersWith(check FilterCheck) { a.checkFilter = check }

// A resource is a table or a knowledge base, as rules see it.
type resource struct {
	ontology, table, knowledgeBase store.ID
	name, source                   string
}

func tableResource(t store.Table) resource {
	return resource{ontology: t.OntologyID, table: t.ID, name: t.Name, source: t.SourceID}
}

func knowledgeResource(k store.KnowledgeBase) resource {
	return resource{ontology: k.OntologyID, knowledgeBase: k.ID, name: k.Name}
}

func (r resource) hasRule(rule store.Rule) bool {
	return rule.OntologyID == r.ontology && rule.TableID == r.table && rule.KnowledgeBaseID == r.knowledgeBase
}

// hasWideRule reports whether one of the rules is for a whole ontology.
func hasWideRule(rules []store.Rule, ontology store.ID) bool {
	return slices.ContainsFunc(rules, resource{ontology: ontology}.hasRule)
}

func tableWithID(tables []store.Table, id store.ID) (store.Table, bool) {
	for _, table := range tables {
		if table.ID == id {
			return table, true
		}
	}
	return store.Table{}, false
}

// succeeds reports whether a rule was written for what has since become r: a table that
// moved to r's ontology, or something that was removed and has come back under a new id.
func (r resource) succeeds(dir *store.Directory, rule store.Rule) bool {
	sameKind := (rule.TableID == 0) == (r.table == 0)
	if rule.IsWide() || r.hasRule(rule) || !sameKind {
		return false
	}
	if r.table != 0 && rule.TableID == r.table {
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
	for i := range dir.Tables {
		if r := tableResource(dir.Tables[i]); r.hasRule(rule) {
			return r, true
		}
	}
	for _, base := range dir.KnowledgeBases {
		if r := knowledgeResource(base); r.hasRule(rule) {
			return r, true
		}
	}
	return resource{}, false
}

// ruleOn picks, from one user's rules, the one that permits a resource. Its own rule wins over an
// ontology-wide one, which also does not reach a resource whose predecessor was restricted.
func ruleOn(dir *store.Directory, rules []store.Rule, r resource) (rule store.Rule, allowed bool) {
	if i := slices.IndexFunc(rules, r.hasRule); i >= 0 {
		return rules[i], !rules[i].Denied
	}
	if slices.ContainsFunc(rules, func(rule store.Rule) bool { return rule.Restricts() && r.succeeds(dir, rule) }) {
		return rule, false
	}
	return rule, hasWideRule(rules, r.ontology)
}

func rulesOf(dir *store.Directory, user store.User) []store.Rule {
	var rules []store.Rule
	for _, rule := range dir.Rules {
		if rule.UserID == user.ID {
			rules = append(rules, rule)
		}
	}
	return rules
}

type filterOnVersion struct {
	table, version store.ID
	name, rows     string
}

// misfit says why a rule cannot apply to a table's version, or returns nil. It can name hidden columns.
func (a *Service) misfit(rule store.Rule, table store.Table) error {
	columns := table.Current.Columns
	names := engine.Map(columns, func(c store.Column) string { return c.Name })
	for _, name := range rule.Columns {
		if engine.IndexFold(names, name) < 0 {
			near := message.Suggest(name, names)
			return message.Error(engine.CodeInvalidArgument, "access/no_column", table.Name, name, near)
		}
	}
	if rule.Rows == "" || a.checkFilter == nil {
		return nil
	}
	key := filterOnVersion{table.ID, table.Current.Number, table.Name, rule.Rows}
	verdict, known := a.filterVerdicts.Get(key)
	if !known {
		verdict = a.checkFilter(rule.Rows, table.Name, columns)
		a.filterVerdicts.Add(key, verdict)
	}
	return verdict
}
