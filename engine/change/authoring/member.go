package authoring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// A member is a kind of object that an ontology lists, and that operations and change lists treat like a section's.
type member struct {
	kind string
	// in returns that list of one ontology. It is empty in a catalog that lacks the ontology.
	in func(ontology string) section
}

var members = []member{
	memberOf("filters",
		func(o *catalog.Ontology) *[]catalog.NamedFilter { return &o.Filters },
		func(f catalog.NamedFilter) string { return f.ID }),
	memberOf("views",
		func(o *catalog.Ontology) *[]catalog.View { return &o.Views },
		func(v catalog.View) string { return v.ID }),
}

func memberOf[T any](kind string, list func(*catalog.Ontology) *[]T, id func(T) string) member {
	return member{kind: kind, in: func(ontology string) section {
		holder := func(c *catalog.Catalog) *catalog.Ontology {
			return cmp.Or(c.Ontology(ontology), &catalog.Ontology{})
		}
		return listOf[catalog.Ontology, T]{kind: kind, file: holder, list: list, id: id}
	}}
}

// partOf returns the list that an operation edits, and readies c for the edit.
// A member's ontology is by default that of the sampled source.
func (op Operation) partOf(c *catalog.Catalog, sampled string) (section, error) {
	at := slices.IndexFunc(members, func(m member) bool { return op.Kind == m.kind || op.Kind+"s" == m.kind })
	if at < 0 {
		return sectionNamed(op.Kind)
	}
	ontology := op.Ontology
	if source := c.Source(sampled); source != nil {
		ontology = cmp.Or(ontology, source.OntologyName())
	}
	if c.Ontology(ontology) == nil {
		near := message.Suggest(ontology, ontologiesSection.ids(c))
		return nil, message.Error(engine.CodeInvalidArgument, "authoring/no_ontology_in_draft", ontology, near)
	}
	c.Ontologies.Ontologies = slices.Clone(c.Ontologies.Ontologies) // the old catalog stays as it was
	return members[at].in(ontology), nil
}

// compare lists the changes in all ontologies.
func (m member) compare(before, after *catalog.Catalog) Changes {
	all := Changes{Added: []string{}, Removed: []string{}, Changed: []string{}}
	names := engine.Map(slices.Concat(ontologiesSection.ids(before), ontologiesSection.ids(after)), strings.ToLower)
	for _, ontology := range slices.Compact(slices.Sorted(slices.Values(names))) {
		changes := m.in(ontology).compare(before, after)
		all.Added = append(all.Added, changes.Added...)
		all.Removed = append(all.Removed, changes.Removed...)
		all.Changed = append(all.Changed, changes.Changed...)
	}
	return all
}
