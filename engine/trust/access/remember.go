package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/store"
)

// RememberLinks adds to each rule that follows links those that it follows by now, and the tables that they reach.
// Call it in every transaction that can declare a link or bring a table within a rule's reach. A link that a rule
// has forgotten would open the tables behind it when it goes.
func RememberLinks(tx *store.Tx) error {
	rules, err := store.Rules.List(tx, "")
	rules = slices.DeleteFunc(rules, func(rule store.Rule) bool { return !rule.FollowLinks })
	if err != nil || len(rules) == 0 {
		return err
	}
	tables, err := store.Tables.List(tx, "")
	if err != nil {
		return err
	}
	ontologies, err := store.Ontologies.List(tx, "")
	if err != nil {
		return err
	}
	for _, ontology := range ontologies {
		p := &policy{ontology: ontology, tables: tables}
		for _, rule := range rules {
			if rule.OntologyID != ontology.ID || !p.remember(&rule) {
				continue
			}
			if err := store.Rules.Put(tx, rule.Key(), rule); err != nil {
				return err
			}
		}
	}
	return nil
}

// remember reports whether it added anything to the rule.
func (p *policy) remember(rule *store.Rule) bool {
	known, root := len(rule.Followed)+len(rule.Linked), rule.Name
	if table := p.table(rule.TableID); table != nil {
		root = table.Name
	}
	links := linksDownTo(strings.ToLower(root), slices.Concat(p.graph().declared, rule.Followed))
	for _, link := range links {
		if !slices.Contains(rule.Followed, link) {
			rule.Followed = append(rule.Followed, link)
		}
	}
	for _, table := range p.graph().tablesOf(links) {
		if !slices.Contains(rule.Linked, table.ID) {
			rule.Linked = append(rule.Linked, table.ID)
		}
	}
	return len(rule.Followed)+len(rule.Linked) > known
}
