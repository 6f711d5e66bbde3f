package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A KnowledgeBase declares a group of documents and binds it to its ontology.
type KnowledgeBase struct {
	ID          string   `json:"id"`
	Description string   `json:"description,omitempty"`
	Files       Patterns `json:"files"`
	// Exclude names the files that match Files but are no documents of the base.
	Exclude Patterns `json:"exclude,omitempty"`
	// Encoding is that of text files which are not UTF-8.
	Encoding string `json:"encoding,omitempty"`
	Enabled  *bool  `json:"enabled,omitempty"`
}

// IsEnabled reports whether the binding is on, as it is unless switched off.
func (k KnowledgeBase) IsEnabled() bool { return k.Enabled == nil || *k.Enabled }

// Reads reports whether a path in the workspace belongs to the base.
func (k KnowledgeBase) Reads(path string) bool { return k.Files.Cover(path) && !k.Exclude.Cover(path) }

// Cover reports whether one of the patterns is the path, or matches it.
func (p Patterns) Cover(path string) bool {
	covers := func(pattern string) bool { return pattern == path || doublestar.MatchUnvalidated(pattern, path) }
	return slices.ContainsFunc(p, covers)
}

// KnowledgeBase finds a knowledge base by id, or returns nil. A nil ontology has none.
func (o *Ontology) KnowledgeBase(id string) *KnowledgeBase {
	if o == nil {
		return nil
	}
	return pick(o.KnowledgeBases, func(k KnowledgeBase) bool { return strings.EqualFold(k.ID, id) })
}

func (c *Catalog) checkKnowledgeBases() (issues []Issue) {
	for i, ontology := range c.Ontologies.Ontologies {
		path := fmt.Sprintf("ontologies.ontologies[%d].knowledge_bases", i)
		issues = append(issues, checkIDs(path, ontology.KnowledgeBases, func(k KnowledgeBase) string {
			return k.ID
		})...)
		for j, base := range ontology.KnowledgeBases {
			issues = append(issues, base.Files.check(fmt.Sprintf("%s[%d].files", path, j))...)
		}
	}
	return issues
}
