package store

// A KnowledgeBase is a declared group of documents, with the id that it keeps for life.
type KnowledgeBase struct {
	ID          ID     `json:"id"`
	OntologyID  ID     `json:"ontologyId"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Enabled     bool   `json:"enabled"`
	// Confirmed marks the one that holds confirmed statements. No catalog declares it.
	Confirmed bool `json:"confirmed,omitzero"`
}

// KnowledgeBases is keyed by id.
var KnowledgeBases = directoryBucket[KnowledgeBase]("knowledge_bases")
