package access

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// MaxTokenName is the length of a token's name, in characters.
const MaxTokenName = 100

// The warnings about a token that is of no use as it is.
const (
	WarnReadsNothing = "TOKEN_READS_NOTHING"
	WarnReadsNoTable = "TOKEN_READS_NO_TABLE"
	WarnSuspended    = "TOKEN_SUSPENDED"
)

// A TokenRequest asks for a Bearer token under a new Grant.
type TokenRequest struct {
	User string `json:"user"`
	// Name tells the token from others in a list.
	Name string `json:"name,omitempty"`
	// Ontologies defaults to those that the user can read now.
	Ontologies []string `json:"ontologies,omitempty"`
	// Systems, if any, make it a token for the business endpoint.
	Systems []string `json:"systems,omitempty"`
	// Scopes defaults to the endpoint's default scopes.
	Scopes []engine.Scope `json:"scopes,omitempty"`
	// TTL of zero means that the token lasts until its Grant is revoked.
	TTL time.Duration `json:"ttl,omitzero"`
	// By is the signed-in user who asks, for the audit log. It is zero for the operator.
	By store.ID `json:"-"`
}

// An IssuedToken is shown once; only its hash is kept.
type IssuedToken struct {
	Token     string    `json:"token"`
	GrantID   string    `json:"grantId"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// Warnings say why the token can read nothing, if that is so.
	Warnings []engine.Warning `json:"warnings,omitempty"`
}

// CreateToken issues a token for a client that cannot use OAuth.
func (a *Service) CreateToken(req TokenRequest) (IssuedToken, error) {
	req.Name = strings.TrimSpace(req.Name)
	if utf8.RuneCountInString(req.Name) > MaxTokenName || strings.ContainsFunc(req.Name, unicode.IsControl) {
		return IssuedToken{}, message.Error(engine.CodeInvalidArgument, "token/bad_name", MaxTokenName)
	}
	dir, err := a.db.Directory()
	if err != nil {
		return IssuedToken{}, err
	}
	grant, err := a.tokenGrant(dir, req)
	if err != nil {
		return IssuedToken{}, err
	}
	grant.Name = req.Name
	info, err := a.describeGrant(dir, grant)
	if err != nil {
		return IssuedToken{}, err
	}
	issued := IssuedToken{Token: engine.NewID("flash"), Warnings: tokenWarnings(info)}
	if !info.ReadsNothing && a.isForKnowledgeInVain(dir, grant) {
		issued.Warnings = append(issued.Warnings, message.Warning(WarnReadsNothing, "token/no_knowledge", info.User))
	}
	if req.TTL > 0 {
		issued.ExpiresAt = a.now().Add(req.TTL)
		grant.ExpiresAt = issued.ExpiresAt
	}
	err = a.db.Update(func(tx *store.Tx) error {
		grant, err := a.createGrant(tx, grant, req.By)
		if err != nil {
			return err
		}
		issued.GrantID = grant.ID
		token := store.Token{GrantID: grant.ID, ExpiresAt: issued.ExpiresAt}
		return store.Tokens.Put(tx, hashSecret(issued.Token), token)
	})
	return issued, err
}

func (a *Service) tokenGrant(dir *store.Directory, req TokenRequest) (store.Grant, error) {
	user, err := UserNamed(dir, req.User)
	if err != nil {
		return store.Grant{}, err
	}
	if len(req.Systems) > 0 {
		return a.businessTokenGrant(user, req)
	}
	if len(req.Scopes) == 0 {
		req.Scopes = engine.DefaultScopes(engine.EndpointOntology)
	}
	if err := checkScopes(req.Scopes, user, engine.EndpointOntology); err != nil {
		return store.Grant{}, err
	}
	readable := readableOntologies(dir, user)
	grant := store.Grant{
		UserID:   user.ID,
		Client:   "token",
		Endpoint: string(engine.EndpointOntology),
		Scopes:   engine.ScopeNames(req.Scopes),
	}
	if len(req.Ontologies) == 0 {
		grant.OntologyIDs = engine.Map(readable, func(o store.Ontology) store.ID { return o.ID })
	}
	for _, name := range req.Ontologies {
		if len(readable) == 0 && user.Role != store.RoleAdmin {
			return store.Grant{}, message.Error(engine.CodeOntologyNotFound, "token/user_has_no_ontology", user.Name)
		}
		ontology, err := pickOntology(readable, engine.OntologyRef{Name: name})
		if err != nil {
			return store.Grant{}, err
		}
		grant.OntologyIDs = append(grant.OntologyIDs, ontology.ID)
	}
	return grant, nil
}

// isForKnowledgeInVain reports a Grant that may only read knowledge, and reaches no knowledge base.
func (a *Service) isForKnowledgeInVain(dir *store.Directory, grant store.Grant) bool {
	isOther := func(scope string) bool { return scope != string(engine.ScopeKnowledge) }
	hasSome := func(id store.ID) bool {
		view, err := a.currentView(dir, holderWithID(dir, grant.UserID).user, ontologyWithID(dir, id))
		return err != nil || hasKnowledge(view)
	}
	return !slices.ContainsFunc(grant.Scopes, isOther) && !slices.ContainsFunc(grant.OntologyIDs, hasSome)
}

// tokenWarnings explain a token that reads nothing. It is still issued, since scripts make one before they import.
func tokenWarnings(info GrantInfo) (warnings []engine.Warning) {
	has := func(scope engine.Scope) bool { return slices.Contains(info.Scopes, string(scope)) }
	if info.State == GrantSuspended {
		warnings = append(warnings, message.Warning(WarnSuspended, "token/suspended", info.User))
	}
	if info.ReadsNothing {
		warnings = append(warnings, message.Warning(WarnReadsNothing, "token/reads_nothing", info.User))
	}
	if has(engine.ScopeTableQuery) && !has(engine.ScopeMetadata) {
		warnings = append(warnings,
			message.Warning(WarnReadsNoTable, "token/reads_no_table", engine.ScopeTableQuery, engine.ScopeMetadata))
	}
	return warnings
}

// Authenticate returns the caller that a Bearer token stands for on an endpoint.
func (a *Service) Authenticate(secret string, endpoint engine.Endpoint) (engine.Caller, error) {
	token, found, err := store.Tokens.Shared(a.db, hashSecret(secret))
	if err != nil {
		return engine.Caller{}, fmt.Errorf("look up a token: %w", err)
	}
	if !found || hasPassed(token.ExpiresAt, a.now()) {
		return engine.Caller{}, invalidToken()
	}
	grant, found, err := store.Grants.Shared(a.db, token.GrantID)
	if err != nil {
		return engine.Caller{}, fmt.Errorf("look up a token's Grant: %w", err)
	}
	if !found || grant.Endpoint != string(endpoint) || !grant.RevokedAt.IsZero() {
		return engine.Caller{}, invalidToken()
	}
	return holderOf(grant), nil
}

func invalidToken() error { return message.Error(engine.CodeUnauthenticated, "access/token_invalid") }

// hashSecret gives what is stored of a token, a session or a setup link.
func hashSecret(secret string) string { return engine.SHA256([]byte(secret)) }
