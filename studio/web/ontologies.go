package web

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load"
	"github.com/otflash/flash/store"
)

// chosenOntology reads the fields of the template "ontology-field": one from the list, or else a new name.
func (v *visit) chosenOntology() (string, error) {
	if listed := v.trimmed("ontology"); listed != "" || !v.r.Form.Has("new_ontology") {
		return listed, nil
	}
	if v.trimmed("new_ontology") == "" {
		return "", v.mistake("ontology.needs_name")
	}
	return v.trimmed("new_ontology"), nil
}

// emptyOntologies lists those that can be removed, which the only one cannot.
func (s *Studio) emptyOntologies(v *visit) (empty []store.Ontology, err error) {
	if len(v.Frame.Ontologies) < 2 {
		return nil, nil
	}
	listers := s.ListersFor(v.r.Context(), v.caller)
	for _, ontology := range v.Frame.Ontologies {
		view, err := s.Access.View(v.caller, engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return nil, err
		}
		// Where that cannot be told, as with a broken catalog, the page still opens and offers no removal.
		if isEmpty, err := s.Load.IsEmpty(view, listers); err == nil && isEmpty {
			empty = append(empty, ontology)
		}
	}
	return empty, nil
}

func (s *Studio) removeOntology(v *visit) error {
	failure := s.Load.RemoveOntology(v.r.Context(), v.view, s.ListersFor(v.r.Context(), v.caller))
	if _, err := s.outcomeOf(v, "ontology.remove", v.view.Ontology.Name, load.Report{}, failure); err != nil {
		return err
	}
	if failure != nil {
		return v.again(s.showUpload, failure)
	}
	return v.done("/upload", "removed")
}
