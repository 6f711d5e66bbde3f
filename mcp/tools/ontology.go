package tools

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// InOntology is embedded in the arguments of every tool that works within one ontology.
type InOntology struct {
	OntologyID store.ID `json:"ontologyId"`
}

func (a InOntology) ref() engine.OntologyRef { return engine.OntologyRef{ID: a.OntologyID} }

type resourceType string

func (resourceType) SchemaEnum() []string { return engine.ResourceTypes }

type resourcesArgs struct {
	InOntology
	ResourceTypes []resourceType `json:"resourceTypes" doc:"Default: all."`
	engine.Paging
}

func (s adapters) ontologyTools() []*Tool {
	return []*Tool{{
		Name:  "dfc_ontologies",
		title: "List ontologies",
		description: "Lists the ontologies (named groups of tables and documents) that you can read. " +
			"If there are several, other tools need a name or an id as ontologyId.",
		actions: []action{does(unnamed, needs(engine.ScopeMetadata), s.listOntologies)},
	}, {
		Name:  "dfc_ontology_resources",
		title: "List an ontology's resources",
		description: "Lists what an ontology holds, with the names and ids that other tools take. " +
			"Each type is paged on its own.",
		actions: []action{does(unnamed, needs(engine.ScopeMetadata), s.listResources)},
	}}
}

func (s adapters) listOntologies(_ context.Context, caller engine.Caller, paging engine.Paging) (any, error) {
	return s.Access.Ontologies(caller, paging)
}

func (s adapters) listResources(ctx context.Context, caller engine.Caller, args resourcesArgs) (any, error) {
	types := engine.Map(args.ResourceTypes, func(name resourceType) string { return string(name) })
	return s.Access.Resources(caller, args.ref(), types, args.Paging, s.ListersFor(ctx, caller))
}
