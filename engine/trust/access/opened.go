package access

import (
	"slices"

	"github.com/otflash/flash/store"
)

// An Opening is a table of which a change gave rows that a rule had withheld along links.
type Opening struct {
	Ontology string `json:"ontology"`
	Table    string `json:"table"`
	// For names the users, or the group, who have those rows now.
	For []string `json:"for"`
}

// A RulesChanged is what a user or a group has after a change of their rules.
type RulesChanged struct {
	Permissions []Permission `json:"permissions"`
	Opened      []Opening    `json:"opened,omitempty"`
}

// WithOpenings runs Allow or Disallow, and also says which linked tables that opened.
func (a *Service) WithOpenings(change func(Permission) ([]Permission, error), p Permission) (RulesChanged, error) {
	before, err := a.db.Directory()
	if err != nil {
		return RulesChanged{}, err
	}
	permissions, err := change(p)
	if err != nil {
		return RulesChanged{}, err
	}
	after, err := a.db.Directory()
	if err != nil {
		return RulesChanged{}, err
	}
	h, _ := holderNamed(after, p.User, p.Group) // one that was removed meanwhile has nothing
	return RulesChanged{permissions, a.openings(before, after, append([]holder{h}, membersOf(after, h.id())...))}, nil
}

func membersOf(dir *store.Directory, group store.ID) (members []holder) {
	for _, m := range dir.Memberships {
		if h := holderWithID(dir, m.UserID); m.GroupID == group && !slices.Contains(members, h) {
			members = append(members, h)
		}
	}
	return members
}

// openings compares what some readers have of linked tables before and after a change.
func (a *Service) openings(before, after *store.Directory, readers []holder) (found []Opening) {
	for _, ontology := range after.Ontologies {
		follows := func(rule store.Rule) bool { return rule.FollowLinks && rule.OntologyID == ontology.ID }
		if !slices.ContainsFunc(before.Rules, follows) {
			continue
		}
		for _, reader := range readers {
			then := a.policyOf(before, reader, ontology, after.Tables)
			now := a.policyOf(after, reader, ontology, after.Tables)
			for _, table := range then.linkedTables() {
				if !opens(then.offersOn(tableResource(table)), now.offersOn(tableResource(table))) {
					continue
				}
				isIt := func(o Opening) bool { return o.Ontology == ontology.Name && o.Table == table.Name }
				if !slices.ContainsFunc(found, isIt) {
					found = append(found, Opening{Ontology: ontology.Name, Table: table.Name})
				}
				opening := &found[slices.IndexFunc(found, isIt)]
				opening.For = append(opening.For, reader.String())
			}
		}
	}
	return found
}

// linkedTables lists the tables that any of the policy's rules reaches along links.
func (p *policy) linkedTables() (tables []*store.Table) {
	for _, h := range append([]holding{p.own}, p.groups...) {
		for _, f := range h.following {
			for _, table := range f.tables() {
				if !slices.Contains(tables, table) {
					tables = append(tables, table)
				}
			}
		}
	}
	return tables
}

// opens reports whether an offer may have new rows, and is free of a rule that limited an earlier one.
func opens(then, now []offer) bool {
	return slices.ContainsFunc(now, func(o offer) bool {
		isLifted := func(rule store.Rule) bool {
			return !slices.ContainsFunc(o.limitedBy, func(kept store.Rule) bool { return kept.Key() == rule.Key() })
		}
		hadItsRows := func(old offer) bool { return old.problem == nil && old.HasRowsOf(o.Permit) }
		wasLimited := func(old offer) bool { return slices.ContainsFunc(old.limitedBy, isLifted) }
		return o.problem == nil && !slices.ContainsFunc(then, hadItsRows) && slices.ContainsFunc(then, wasLimited)
	})
}
