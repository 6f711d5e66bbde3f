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
	// Scopes, Tables and KnowledgeBases are what the result has drawn on.
	Scopes         []engine.Scope `json:"scopes,omitempty"`
	Tables         []store.ID     `json:"-"`
	KnowledgeBases []store.ID     `json:"-"`
}

// StampOf returns the stamp of a result that is made on a view, using the scopes.
func StampOf(view *access.View, scopes ...engine.Scope) Stamp {
	return Stamp{PolicyHash: view.PolicyHash, Scopes: scopes}
}

// Holds reports whether the reader with this view could get the result now.
func (s Stamp) Holds(view *access.View) bool {
	lostScope := func(scope engine.Scope) bool { return !slices.Contains(view.Scopes, scope) }
	lostTable := func(id store.ID) bool {
		_, err := view.Table(id)
		isIt := func(table access.Table) bool { return table.ID == id }
		return err != nil && !slices.ContainsFunc(view.Aggregated, isIt)
	}
	lostBase := func(id store.ID) bool {
		return !slices.ContainsFunc(view.KnowledgeBases, func(base store.KnowledgeBase) bool { return base.ID == id })
	}
	return s.PolicyHash == view.PolicyHash &&
		!slices.ContainsFunc(s.Scopes, lostScope) &&
		!slices.ContainsFunc(s.Tables, lostTable) &&
		!slices.ContainsFunc(s.KnowledgeBases, lostBase)
}
