package access

import (
	"slices"
	"strings"
)

// Sweeps picks, from what p's holder has, the other rules that go when p is disallowed or inherited.
// A whole ontology takes all of the holder's own rules there with it.
func (p Permission) Sweeps(held []Permission) []Permission {
	if !p.isWide() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(held), func(other Permission) bool {
		isOwn := strings.EqualFold(other.Group, p.Group)
		return !isOwn || other.isWide() || !strings.EqualFold(other.Ontology, p.Ontology)
	})
}

func (p Permission) isWide() bool { return p.System == "" && p.Table == "" && p.KnowledgeBase == "" }
