package engine

import "github.com/otflash/flash/store"

// A Resource is an entry in a list of ontologies or of what one holds.
type Resource struct {
	ID          store.ID `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Version     store.ID `json:"version,omitzero"`
	// KnowledgeID is the knowledge base of a document or a binding.
	KnowledgeID store.ID `json:"knowledgeId,omitzero"`
}

// ResourceTypes are the kinds of thing that an ontology holds.
var ResourceTypes = []string{"tables", "answers", "pinboards", "documents", "knowledgeBindings"}
