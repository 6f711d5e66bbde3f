package access

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// Ontologies lists the ontologies that the caller can read.
func (a *Service) Ontologies(caller engine.Caller, paging engine.Paging) (engine.List[engine.Resource], error) {
	rights, err := a.Rights(caller, engine.ScopeMetadata)
	if err != nil {
		return engine.List[engine.Resource]{}, err
	}
	return engine.Paginate(engine.Map(rights.Ontologies(), func(o store.Ontology) engine.Resource {
		return engine.Resource{ID: o.ID, Name: o.Name, Description: o.Description}
	}), paging), nil
}

// A Lister lists the resources of one type that a view can see.
type Lister func(*View) ([]engine.Resource, error)

// ListTables is the Lister of tables.
func ListTables(view *View) ([]engine.Resource, error) {
	return engine.Map(view.Tables, func(t Table) engine.Resource {
		return engine.Resource{ID: t.ID, Name: t.Name, Description: t.Description, Version: t.Version.Number}
	}), nil
}

// Resources lists one page of each of the types, or of every type if none is named.
// listers holds the sources of each type.
func (a *Service) Resources(
	caller engine.Caller, ref engine.OntologyRef, types []string, paging engine.Paging, listers map[string][]Lister,
) (map[string]engine.List[engine.Resource], error) {
	view, err := a.View(caller, ref, engine.ScopeMetadata)
	if err != nil {
		return nil, err
	}
	if len(types) == 0 {
		types = engine.ResourceTypes
	}
	lists := map[string]engine.List[engine.Resource]{}
	for _, name := range types {
		var all []engine.Resource
		for _, list := range listers[name] {
			resources, err := list(view)
			if err != nil {
				return nil, err
			}
			all = append(all, resources...)
		}
		lists[name] = engine.Paginate(all, paging)
	}
	return lists, nil
}

// UsualOntology is the one that a person means by naming none: the only one with tables, else
// the default if it has any. Where that settles nothing, it is the zero OntologyRef.
// If none has tables, knowledge decides.
func (a *Service) UsualOntology(caller engine.Caller) (engine.OntologyRef, error) {
	return a.usualOntology(caller, hasTables, hasKnowledge)
}

// UsualKnowledge is UsualOntology for a search, where knowledge counts before tables.
func (a *Service) UsualKnowledge(caller engine.Caller) (engine.OntologyRef, error) {
	return a.usualOntology(caller, hasKnowledge, hasTables)
}

func hasTables(view *View) bool { return len(view.Tables) > 0 }

func hasKnowledge(view *View) bool { return len(view.KnowledgeBases) > 0 }

func (a *Service) usualOntology(caller engine.Caller, isFilled, fallback func(*View) bool) (engine.OntologyRef, error) {
	rights, err := a.Rights(caller)
	if err != nil {
		return engine.OntologyRef{}, err
	}
	var filled []engine.OntologyRef
	for _, ontology := range rights.Ontologies() {
		ref := engine.OntologyRef{ID: ontology.ID}
		view, err := rights.View(ref)
		switch {
		case err != nil:
			return engine.OntologyRef{}, err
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
		return engine.OntologyRef{}, nil
	}
	return filled[0], nil
}
