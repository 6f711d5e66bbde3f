package engine

import (
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A Resource is an entry in a list of ontologies or of what one holds.
type Resource struct {
	ID          store.ID `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Version     store.ID `json:"version,omitzero"`
	// KnowledgeID is the knowledge base of a document or a binding.
	KnowledgeID store.ID `json:"knowledgeId,omitzero"`
}

// Ontologies lists the ontologies that the caller can read.
func (a *Access) Ontologies(caller Caller, paging Paging) (List[Resource], error) {
	rights, err := a.Rights(caller, ScopeMetadata)
	if err != nil {
		return List[Resource]{}, err
	}
	return Paginate(Map(rights.Ontologies(), func(o store.Ontology) Resource {
		return Resource{ID: o.ID, Name: o.Name, Description: o.Description}
	}), paging), nil
}

// A Lister lists the resources of one type that a view can see.
type Lister func(*View) ([]Resource, error)

// ResourceTypes are the kinds of thing that an ontology holds.
var ResourceTypes = []string{"tables", "answers", "pinboards", "documents", "knowledgeBindings"}

// ListTables is the Lister of tables.
func ListTables(view *View) ([]Resource, error) {
	return Map(view.Tables, func(t Table) Resource {
		return Resource{ID: t.ID, Name: t.Name, Description: t.Description, Version: t.Version.Number}
	}), nil
}

// Resources lists one page of each of the types, or of every type if none is named.
// listers holds the sources of each type.
func (a *Access) Resources(caller Caller, ref OntologyRef, types []string, paging Paging, listers map[string][]Lister) (map[string]List[Resource], error) {
	view, err := a.View(caller, ref, ScopeMetadata)
	if err != nil {
		return nil, err
	}
	if len(types) == 0 {
		types = ResourceTypes
	}
	lists := map[string]List[Resource]{}
	for _, name := range types {
		var all []Resource
		for _, list := range listers[name] {
			resources, err := list(view)
			if err != nil {
				return nil, err
			}
			all = append(all, resources...)
		}
		lists[name] = Paginate(all, paging)
	}
	return lists, nil
}

// UsualOntology is the one that a person means by naming none: the only one with tables, else
// the default if it has any. Where that settles nothing, it is the zero OntologyRef.
// If none has tables, knowledge decides.
func (a *Access) UsualOntology(caller Caller) (OntologyRef, error) {
	return a.usualOntology(caller, hasTables, hasKnowledge)
}

// UsualKnowledge is UsualOntology for a search, where knowledge counts before tables.
func (a *Access) UsualKnowledge(caller Caller) (OntologyRef, error) {
	return a.usualOntology(caller, hasKnowledge, hasTables)
}

func hasTables(view *View) bool { return len(view.Tables) > 0 }

func hasKnowledge(view *View) bool { return len(view.KnowledgeBases) > 0 }

func (a *Access) usualOntology(caller Caller, isFilled, fallback func(*View) bool) (OntologyRef, error) {
	rights, err := a.Rights(caller)
	if err != nil {
		return OntologyRef{}, err
	}
	var filled []OntologyRef
	for _, ontology := range rights.Ontologies() {
		ref := OntologyRef{ID: ontology.ID}
		view, err := rights.View(ref)
		switch {
		case err != nil:
			return OntologyRef{}, err
		case !isFilled(view):
		case ontology.Name == catalog.DefaultOntology:
			return ref, nil
		default:
			filled = append(filled, ref)
		}
	}
	if len(filled) == 0 && fallback != nil {
		return a.usualOntology(caller, fallback, nil)
	}
	if len(filled) != 1 {
		return OntologyRef{}, nil
	}
	return filled[0], nil
}
