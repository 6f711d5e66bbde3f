package job

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// A Stamp says what a stored result was made under. The result is withheld unless its stamp Holds.
type Stamp struct {
	PolicyHash string `json:"policyHash"`
	// Scopes, Tables and KnowledgeBases must still be there for the reader, even under the same rules.
	Scopes         []engine.Scope `json:"scopes,omitempty"`
	Tables         []store.ID     `json:"-"`
	KnowledgeBases []store.ID     `json:"-"`
	// Shown decides once the rules differ. Format 1 stored none, which stands for all of the ontology.
	Shown *Shown `json:"shown,omitempty"`
}

// StampOf returns the stamp of a result that may show anything of a view, and was made using the scopes.
func StampOf(view *access.View, scopes ...engine.Scope) Stamp {
	return Stamp{PolicyHash: view.PolicyHash, Scopes: scopes, Shown: AllOf(view)}
}

// Holds reports whether the reader with this view has lost nothing that the result shows.
func (s Stamp) Holds(view *access.View) bool {
	lostScope := func(scope engine.Scope) bool { return !slices.Contains(view.Scopes, scope) }
	lostTable := func(id store.ID) bool { return tableIn(view, id) == nil }
	if slices.ContainsFunc(s.Scopes, lostScope) || slices.ContainsFunc(s.Tables, lostTable) ||
		!hasBases(view, s.KnowledgeBases) {
		return false
	}
	switch {
	case s.PolicyHash == view.PolicyHash:
		return true
	case s.Shown == nil:
		return view.User.Role == store.RoleAdmin || view.SeesEverything()
	}
	return s.Shown.IsWithin(view)
}
