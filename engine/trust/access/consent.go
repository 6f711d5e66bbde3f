package access

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// A Consent is what a user chose to delegate to a client.
type Consent struct {
	Scopes      []engine.Scope
	OntologyIDs []store.ID
	SystemIDs   []string
}

func (c Consent) isEmptyFor(endpoint engine.Endpoint) bool {
	if endpoint == engine.EndpointBusiness {
		return len(c.Scopes) == 0 || len(c.SystemIDs) == 0
	}
	return len(c.Scopes) == 0 || len(c.OntologyIDs) == 0
}

// Delegable lists the ontologies that a user can put in a Grant for an endpoint.
func (a *Service) Delegable(user store.User, endpoint engine.Endpoint) ([]store.Ontology, error) {
	dir, err := a.db.Directory()
	if err != nil || endpoint != engine.EndpointOntology {
		return nil, err
	}
	return readableOntologies(dir, user), nil
}

// DraftGrant checks that a consent is within the user's permissions, and returns the Grant that it would make.
func (a *Service) DraftGrant(user store.User, endpoint engine.Endpoint, consent Consent) (store.Grant, error) {
	if consent.isEmptyFor(endpoint) {
		return store.Grant{}, message.Error(engine.CodeInvalidArgument, "access/nothing_chosen")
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
			return store.Grant{}, message.Error(engine.CodeOntologyNotFound, "access/ontology_not_offered", id)
		}
	}
	systems, err := a.chosenSystems(user, endpoint, consent.SystemIDs)
	if err != nil {
		return store.Grant{}, err
	}
	scopes := engine.ScopesWhere(func(s engine.ScopeInfo) bool { return slices.Contains(consent.Scopes, s.Scope) })
	return store.Grant{
		UserID: user.ID, Endpoint: string(endpoint), Scopes: engine.ScopeNames(scopes), SystemIDs: systems,
		OntologyIDs: slices.Compact(slices.Sorted(slices.Values(consent.OntologyIDs))),
	}, nil
}

// checkScopes refuses a scope that does not exist or that the user cannot delegate on the endpoint.
func checkScopes(scopes []engine.Scope, user store.User, endpoint engine.Endpoint) error {
	allowed := engine.ScopesOf(user.Role, endpoint)
	for _, scope := range scopes {
		if !slices.Contains(allowed, scope) {
			return message.Error(
				engine.CodeInvalidArgument,
				"access/scope_not_delegable",
				scope,
				user.Name,
				user.Role,
				endpoint,
				message.Commas(message.Quoted(engine.ScopeNames(allowed))),
			)
		}
	}
	return nil
}
