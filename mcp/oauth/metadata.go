package oauth

import (
	"net/http"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// What every client gets, whatever it asks for at registration.
var (
	grantTypes    = []string{"authorization_code", "refresh_token"}
	responseTypes = []string{"code"}
)

const noSecret = "none"

// serverMetadata is RFC 8414's.
type serverMetadata struct {
	Issuer            string         `json:"issuer"`
	Authorization     string         `json:"authorization_endpoint"`
	Token             string         `json:"token_endpoint"`
	Registration      string         `json:"registration_endpoint"`
	Revocation        string         `json:"revocation_endpoint"`
	Scopes            []engine.Scope `json:"scopes_supported"`
	ResponseTypes     []string       `json:"response_types_supported"`
	ResponseModes     []string       `json:"response_modes_supported"`
	GrantTypes        []string       `json:"grant_types_supported"`
	TokenAuth         []string       `json:"token_endpoint_auth_methods_supported"`
	RevocationAuth    []string       `json:"revocation_endpoint_auth_methods_supported"`
	ChallengeMethods  []string       `json:"code_challenge_methods_supported"`
	IssuerInResponses bool           `json:"authorization_response_iss_parameter_supported"`
	ClientDocuments   bool           `json:"client_id_metadata_document_supported"`
}

func (s *Server) metadata(r *http.Request) (serverMetadata, error) {
	issuer := s.options.Site.URL(r)
	return serverMetadata{
		Issuer: issuer, Authorization: issuer + AuthorizePath, Token: issuer + tokenPath,
		Registration: issuer + registerPath, Revocation: issuer + revokePath,
		Scopes:        engine.Map(engine.Scopes, func(info engine.ScopeInfo) engine.Scope { return info.Scope }),
		ResponseTypes: responseTypes, ResponseModes: []string{"query"}, GrantTypes: grantTypes,
		TokenAuth: []string{noSecret}, RevocationAuth: []string{noSecret}, ChallengeMethods: []string{"S256"},
		IssuerInResponses: true, ClientDocuments: s.options.ClientDocuments,
	}, nil
}

// resourceMetadata is RFC 9728's.
type resourceMetadata struct {
	Resource      string         `json:"resource"`
	Name          string         `json:"resource_name"`
	Servers       []string       `json:"authorization_servers"`
	Scopes        []engine.Scope `json:"scopes_supported"`
	BearerMethods []string       `json:"bearer_methods_supported"`
}

func (s *Server) resourceMetadata(endpoint engine.Endpoint) func(*http.Request) (resourceMetadata, error) {
	return func(r *http.Request) (resourceMetadata, error) {
		issuer := s.options.Site.URL(r)
		return resourceMetadata{
			Resource: issuer + engine.EndpointPaths[endpoint], Name: "Flash", Servers: []string{issuer},
			Scopes: engine.ScopesOf(store.RoleAdmin, endpoint), BearerMethods: []string{"header"},
		}, nil
	}
}
