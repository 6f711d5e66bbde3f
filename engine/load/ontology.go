package load

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// Listers holds the sources of each type of resource.
type Listers = map[string][]access.Lister

// IsEmpty reports whether an ontology, as an admin views it, holds nothing but knowledge bases without documents.
func (s Service) IsEmpty(view *access.View, listers Listers) (bool, error) {
	for _, kind := range []string{"tables", "documents", "answers", "pinboards"} {
		for _, list := range listers[kind] {
			if held, err := list(view); err != nil || len(held) > 0 {
				return false, err
			}
		}
	}
	snapshot, err := catalog.Load(s.Ingest.Root)
	if err != nil {
		return false, err
	}
	// What is declared counts even if it has not been ingested.
	own := snapshot.Within(func(name string) bool { return strings.EqualFold(name, view.Ontology.Name) })
	declared := own.Ontology(view.Ontology.Name)
	if declared == nil || len(own.Pipelines.Sources)+len(own.Dashboards.Dashboards)+len(declared.Views) > 0 {
		return false, nil
	}
	hasFiles, err := s.Knowledge.HasFiles(*declared)
	return !hasFiles, err
}

// RemoveOntology removes an empty ontology, such as one whose name was mistyped. The last one stays.
func (s Service) RemoveOntology(ctx context.Context, view *access.View, listers Listers) error {
	name := view.Ontology.Name
	return s.Ingest.Exclusive(ctx, func() error {
		isEmpty, err := s.IsEmpty(view, listers)
		if err != nil {
			return err
		}
		if !isEmpty {
			return message.Error(engine.CodeInvalidArgument, "load/ontology_not_empty", name)
		}
		snapshot, err := catalog.Load(s.Ingest.Root)
		if err != nil {
			return err
		}
		declared := &snapshot.Ontologies.Ontologies
		*declared = slices.DeleteFunc(*declared, func(o catalog.Ontology) bool { return strings.EqualFold(o.ID, name) })
		if len(*declared) == 0 {
			return message.Error(engine.CodeInvalidArgument, "load/last_ontology", name)
		}
		_, err = s.Ingest.Apply(snapshot.Hash, snapshot.Catalog)
		return err
	})
}
