package engine

import (
	"strings"

	"github.com/otflash/flash/store"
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

// ResourceTypes are the kinds of thing that an ontology holds.
var ResourceTypes = []string{"tables", "answers", "pinboards", "documents", "knowledgeBindings"}

// Finder returns what finds resources by an id or else by a name. An id wins over a name of the same digits,
// and a name in its own letter case over the same name in another. Several can have one name.
func Finder(among []Resource) func(idOrName string) []Resource {
	byID, byName, byFolded := map[store.ID]Resource{}, map[string][]Resource{}, map[string][]Resource{}
	for _, r := range among {
		folded := strings.ToLower(r.Name)
		byID[r.ID], byName[r.Name], byFolded[folded] = r, append(byName[r.Name], r), append(byFolded[folded], r)
	}
	return func(idOrName string) []Resource {
		id, _ := store.ParseID(idOrName) // nothing has the id 0
		if found, exists := byID[id]; exists {
			return []Resource{found}
		}
		if found := byName[idOrName]; found != nil {
			return found
		}
		return byFolded[strings.ToLower(idOrName)]
	}
}
