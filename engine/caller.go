// Package engine is the vocabulary that every part of Flash shares: callers, errors, results, paging and names.
// It holds no rules, and never imports the packages below it.
package engine

import (
	"time"

	"github.com/otflash/flash/store"
)

// A Caller says whose Grant a call is made under. It carries no permissions:
// those are computed afresh by every protected method.
type Caller struct {
	GrantID string
	UserID  store.ID
	// Only narrows the Grant's scopes for one connection; empty means no narrowing.
	Only []Scope
	// Ontology, if set, narrows the Grant to that one.
	Ontology store.ID `json:",omitzero"`
	// Origin is the browser origin of the request, if it had one.
	Origin string
	// Authoring is set when the listener or stdio client was started with --enable-authoring.
	Authoring bool
	// Draws is set for a person's page, whose charts take more rows than a tool returns.
	Draws bool `json:"-"`
}

// Audit starts an audit entry in the caller's name.
func (c Caller) Audit(at time.Time, action, subject string) store.AuditEntry {
	return c.Actor().Audit(at, action, subject)
}

// A Clock tells the time in the workspace's time zone.
type Clock func() time.Time

// An OntologyRef names an ontology by id, as tools do, or by name, as people do.
// The zero value means the caller's only ontology.
type OntologyRef struct {
	ID   store.ID `json:"id,omitzero"`
	Name string   `json:"name,omitempty"`
}

// OntologyByIDOrName reads digits as an id, and any other text as a name.
func OntologyByIDOrName(text string) OntologyRef {
	if id, err := store.ParseID(text); err == nil && id != 0 {
		return OntologyRef{ID: id}
	}
	return OntologyRef{Name: text}
}
