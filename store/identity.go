package store

import "time"

// A Role bounds the scopes that a user can delegate.
type Role string

// The roles, from least to most trusted.
const (
	RoleReader Role = "reader"
	RoleAuthor Role = "author"
	RoleAdmin  Role = "admin"
)

// A User is a person known to the workspace.
type User struct {
	ID   ID     `json:"id"`
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// A Rule lets a user read a whole ontology or, with TableID, one of its tables.
type Rule struct {
	UserID     ID `json:"userId"`
	OntologyID ID `json:"ontologyId"`
	TableID    ID `json:"tableId,omitzero"`
	// Columns lists the readable columns; empty means all.
	Columns []string `json:"columns,omitempty"`
	// Rows is a SQL condition that readable rows meet; empty means all.
	Rows string `json:"rows,omitempty"`
}

// Key is the rule's place in Rules: one rule per user and resource.
func (r Rule) Key() string {
	return r.UserID.Key() + "/" + r.OntologyID.Key() + "/" + r.TableID.Key()
}

// A Grant is the part of a user's permissions delegated to one client.
type Grant struct {
	ID     string `json:"id"`
	UserID ID     `json:"userId"`
	Client string `json:"client"`
	// Endpoint is the protected resource that the Grant is for.
	Endpoint string `json:"endpoint"`
	// Local marks a Grant of stdio or the command line. It follows the user's
	// ontologies and role, so Scopes and OntologyIDs are empty.
	Local       bool      `json:"local,omitempty"`
	Scopes      []string  `json:"scopes,omitempty"`
	OntologyIDs []ID      `json:"ontologyIds,omitempty"`
	CreatedAt   time.Time `json:"createdAt"`
	RevokedAt   time.Time `json:"revokedAt,omitzero"`
}

// A Token is a Bearer token, kept under the hash of its secret.
type Token struct {
	GrantID   string    `json:"grantId"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// A SigningKey is an Ed25519 key for receipts.
type SigningKey struct {
	ID        string    `json:"id"`
	Seed      []byte    `json:"seed"`
	CreatedAt time.Time `json:"createdAt"`
	RetiredAt time.Time `json:"retiredAt,omitzero"`
}

// The buckets of identity and access.
var (
	Users  = directoryBucket[User]("users")
	Rules  = directoryBucket[Rule]("rules")
	Grants = NewBucket[Grant]("grants")
	// LocalGrants maps a user, endpoint and client name to their Grant's id.
	LocalGrants = NewBucket[string]("local_grants")
	Tokens      = NewBucket[Token]("tokens")
	SigningKeys = NewBucket[SigningKey]("signing_keys")
)
