package access

import (
	"slices"

	"github.com/otflash/flash/store"
)

// A layout is what a policy gives of each table of its ontology. A View is made from one.
type layout struct {
	*policy
	given []givenTable
	// unfit are the tables on which no offer fits.
	unfit []store.Table
}

type givenTable struct {
	ID      store.ID
	Permits []store.Permit
}

func (p *policy) layOut() layout {
	l := layout{policy: p}
	for i := range p.tables {
		table := &p.tables[i]
		if table.OntologyID != p.ontology.ID {
			continue
		}
		if permits, isOffered := p.permitsOn(table); len(permits) > 0 {
			l.given = append(l.given, givenTable{table.ID, permits})
		} else if isOffered {
			l.unfit = append(l.unfit, *table)
		}
	}
	return l
}

// tableLists are a view's Tables and Aggregated. They are most of its size.
type tableLists struct{ withRows, aggregated []Table }

// build makes the lists. whole returns a table without limits.
func (l layout) build(whole func(*store.Table) *Table) (lists tableLists) {
	for _, given := range l.given {
		table := whole(l.table(given.ID)).limitedTo(given.Permits)
		for _, filter := range filtersOf(given.Permits) {
			for _, step := range filter.Path {
				if table.Parent(step.Table) == nil {
					table.Parents = append(table.Parents, whole(l.table(step.Table)))
				}
			}
		}
		if table.Version.HasRows() {
			lists.withRows = append(lists.withRows, table)
		} else {
			lists.aggregated = append(lists.aggregated, table)
		}
	}
	return tableLists{slices.Clip(lists.withRows), slices.Clip(lists.aggregated)}
}

func filtersOf(permits []store.Permit) (filters []store.RowFilter) {
	for _, permit := range permits {
		filters = append(filters, permit.Filters...)
	}
	return filters
}

func (l layout) view(lists tableLists) (*View, error) {
	var bound []store.RowFilter
	for _, given := range l.given {
		bound = append(bound, filtersOf(given.Permits)...)
	}
	hash, err := l.hash(bound)
	if err != nil {
		return nil, err
	}
	view := &View{
		User: l.user, Ontology: l.ontology, Tables: lists.withRows, Aggregated: lists.aggregated,
		PolicyHash: hash, Generation: l.dir.Generation(), unfit: l.unfit, everyTable: l.tables,
		hasAllKnowledge: true, keepsRows: l.access.keepsRows,
	}
	view.Releases = slices.Clip(slices.DeleteFunc(slices.Clone(l.dir.Releases), func(r store.Release) bool {
		return r.OntologyID != l.ontology.ID
	}))
	for _, base := range l.dir.KnowledgeBases {
		switch {
		case base.OntologyID != l.ontology.ID || !base.Enabled:
		case len(l.offersOn(knowledgeResource(base))) > 0:
			view.KnowledgeBases = append(view.KnowledgeBases, base)
		default:
			view.hasAllKnowledge = false
		}
	}
	view.KnowledgeBases = slices.Clip(view.KnowledgeBases)
	return view, nil
}
