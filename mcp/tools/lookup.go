package tools

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A lookup finds the ids of one call's names. It reads only what the caller
// may see, so a hidden name and a missing one cannot be told apart.
type lookup struct {
	adapters
	rights access.Rights
	given  arguments
	lists  map[kind]*listing
	// foundNothing is set if the action has been run on the arguments as they were given.
	foundNothing bool
}

// A listing is the resources of one kind, in the call's ontology or else in all.
type listing struct {
	find  func(idOrName string) []engine.Resource
	names []string
	// places names each one's ontology, and a document's knowledge base.
	places map[store.ID]string
}

// notFound has the code that a missing id of each kind gives.
var notFound = map[kind]engine.Code{
	tables:         engine.CodeTableNotFound,
	documents:      knowledge.CodeDocumentNotFound,
	knowledgeBases: knowledge.CodeBaseNotFound,
	artifacts:      artifact.CodeNotFound,
}

// idOf returns the id that a text names. A text that could be an id and names nothing stays, for the action to refuse.
func (l *lookup) idOf(r reference, text string) (string, error) {
	name, hasPrefix := strings.CutPrefix(text, r.prefix)
	if name == "" || !hasPrefix && !r.isPrefixOptional && (!r.isLastResort || !l.foundNothing) {
		return text, nil
	}
	id, err := l.find(r, name)
	switch {
	case err == nil:
		return r.prefix + id, nil
	case r.couldBeID(text) || strings.HasPrefix(r.path, "candidate/"): // a candidate's faults are its issues
		return text, nil
	}
	return "", err
}

func (l *lookup) find(r reference, name string) (id string, _ error) {
	if r.kind == ontologies {
		ontology, err := l.rights.FindOntology(name)
		return ontology.ID.String(), err
	}
	if r.kind == systems {
		system, err := l.rights.FindSystem(name)
		return system.ID, err
	}
	list, err := l.list(r.kind)
	if err != nil {
		return "", err
	}
	found := list.find(name)
	switch len(found) {
	case 0:
		return "", message.Error(notFound[r.kind], "tool/no_such_name", r.path, name, message.Suggest(name, list.names))
	case 1:
		return found[0].ID.String(), nil
	}
	choices := engine.Map(found[:min(len(found), message.MaxListedNames)], func(one engine.Resource) phrase.Phrase {
		return phrase.Of("tool/id_in", one.ID, list.places[one.ID])
	})
	return "", invalidArgument("tool/name_of_several", r.path, name, message.Commas(choices))
}

func (l *lookup) list(of kind) (*listing, error) {
	if l.lists[of] != nil {
		return l.lists[of], nil
	}
	within, err := l.ontologies()
	if err != nil {
		return nil, err
	}
	list := &listing{places: map[store.ID]string{}}
	var all []engine.Resource
	for _, ontology := range within {
		view, err := l.rights.View(engine.OntologyRef{ID: ontology.ID})
		if err != nil {
			return nil, err
		}
		resources, err := l.lister(of)(view)
		if err != nil {
			return nil, err
		}
		for _, r := range resources {
			all, list.names, list.places[r.ID] = append(all, r), append(list.names, r.Name), placeOf(view, r)
		}
	}
	list.find, l.lists[of] = engine.Finder(all), list
	return list, nil
}

func placeOf(view *access.View, r engine.Resource) string {
	for _, base := range view.KnowledgeBases {
		if base.ID == r.KnowledgeID && base.ID != r.ID {
			return view.Ontology.Name + "/" + base.Name
		}
	}
	return view.Ontology.Name
}

// ontologies returns the one that the call names, or else all.
func (l *lookup) ontologies() ([]store.Ontology, error) {
	for _, argument := range []string{"ontologyId", "projectId"} {
		if text := l.text(argument); text != "" {
			ontology, err := l.rights.FindOntology(text)
			return []store.Ontology{ontology}, err
		}
	}
	return l.rights.Ontologies(), nil
}

// text returns an argument that is a string or a number.
func (l *lookup) text(argument string) (text string) {
	if l.given[argument].Kind() == '0' {
		return string(l.given[argument])
	}
	_ = json.Unmarshal(l.given[argument], &text) // the action refuses anything else
	return text
}

func (l *lookup) lister(of kind) access.Lister {
	switch of {
	case documents:
		if !l.rights.Has(engine.ScopeKnowledge) { // the graph then has no documents
			return func(*access.View) ([]engine.Resource, error) { return nil, nil }
		}
		return l.Knowledge.ListDocuments
	case knowledgeBases:
		return knowledge.ListBindings
	case artifacts:
		return l.Artifacts.Lister(l.text("artifactType"))
	default:
		return access.ListTables
	}
}
