package access

import (
	"slices"
	"strings"

	"github.com/otflash/flash/store"
)

// permissionsWithOpen is permissionsOf, and also finds the linked tables that each row rule leaves open.
func (a *Service) permissionsWithOpen(dir *store.Directory, h holder) []Permission {
	readers := append([]holder{h}, membersOf(dir, h.id())...)
	policies := map[store.ID][]*policy{}
	all := a.permissionsOf(dir, h)
	for i, p := range all {
		if p.Rows == "" || p.Denied || p.Overridden {
			continue
		}
		ontology, _ := dir.OntologyNamed(p.Ontology)
		if policies[ontology.ID] == nil {
			for _, reader := range readers {
				policies[ontology.ID] = append(policies[ontology.ID], a.policyOf(dir, reader, ontology, dir.Tables))
			}
		}
		all[i].Open, all[i].OpenByGuess = openTables(policies[ontology.ID], strings.ToLower(p.Table))
	}
	return all
}

// openTables names the tables that belong to root, of which one of the readers has every row but not of root.
func openTables(readers []*policy, root string) (open, byGuess []string) {
	g := readers[0].graph()
	if g.tables[root] == nil {
		return nil, nil
	}
	declared := g.tablesOf(linksDownTo(root, g.declared))
	for _, table := range g.tablesOf(linksDownTo(root, slices.Concat(g.declared, g.guessed(readers[0].dir)))) {
		isOpen := func(p *policy) bool { return p.hasEveryRow(table) && !p.hasEveryRow(g.tables[root]) }
		if !slices.ContainsFunc(readers, isOpen) {
			continue
		}
		open = append(open, table.Name)
		if !slices.Contains(declared, table) {
			byGuess = append(byGuess, table.Name)
		}
	}
	return open, byGuess
}

func (p *policy) hasEveryRow(table *store.Table) bool {
	permits, _ := p.permitsOn(table)
	return slices.ContainsFunc(permits, func(permit store.Permit) bool { return !hasFilters(permit) })
}
