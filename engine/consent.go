package engine

import (
	"slices"

	"github.com/otflash/flash/store"
)

// A Consent is what a user chose to delegate to a client.
type Consent struct {
	Scopes      []Scope
	OntologyIDs []store.ID
	SystemIDs   []string
}

// Delegable lists the ontologies that a user can put in a Grant for an endpoint.
func (a *Access) Delegable(user store.User, endpoint Endpoint) ([]store.Ontology, error) {
	dir, err := a.db.Directory()
	if err != nil || endpoint != EndpointOntology {
		return nil, err
	}
	return readableOntologies(dir, user), nil
}

// DraftGrant checks that a consent is within the user's permissions, and returns the Grant that it would make.
func (a *Access) DraftGrant(user store.User, endpoint Endpoint, consent Consent) (store.Grant, error) {
	if len(consent.Scopes) == 0 || endpoint == EndpointOntology && len(consent.OntologyIDs) == 0 || endpoint == EndpointBusiness && len(consent.SystemIDs) == 0 {
		return store.Grant{}, Errorf(CodeInvalidArgument, "Nothing was chosen.").Remedy("Choose at least one ontology or system, and one scope.")
	}
	if err := checkScopes(consent.Scopes, user, endpoint); err != nil {
		return store.Grant{}, err
	}
	delegable, err := a.Delegable(user, endpoint)
	if err != nil {
		return store.Grant{}, err
	}
	for _, id := range consent.OntologyIDs {
		if !slices.ContainsFunc(delegable, func(o store.Ontology) bool { return o.ID == id }) {
			return store.Grant{}, Errorf(CodeOntologyNotFound, "There is no ontology with id %s.", id).Remedy("Choose among those offered.")
		}
	}
	systems, err := a.chosenSystems(user, endpoint, consent.SystemIDs)
	if err != nil {
		return store.Grant{}, err
	}
	scopes := scopesWhere(func(s ScopeInfo) bool { return slices.Contains(consent.Scopes, s.Scope) })
	return store.Grant{
		UserID: user.ID, Endpoint: string(endpoint), Scopes: ScopeNames(scopes), SystemIDs: systems,
		OntologyIDs: slices.Compact(slices.Sorted(slices.Values(consent.OntologyIDs))),
	}, nil
}
