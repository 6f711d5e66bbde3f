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
	// Disabled suspends the user's sign-in, browser sessions, approvals and Grants.
	Disabled bool `json:"disabled,omitzero"`
	// Issuer and Subject identify a user of the sign-in provider.
	Issuer  string `json:"issuer,omitempty"`
	Subject string `json:"subject,omitempty"`
}

// A Password is an argon2id hash with its parameters.
type Password struct {
	Passes    uint32 `json:"passes"`
	MemoryKiB uint32 `json:"memoryKiB"`
	Salt      []byte `json:"salt"`
	Hash      []byte `json:"hash"`
}

// A Session is a signed-in browser, kept under the hash of its cookie.
type Session struct {
	UserID    ID        `json:"userId"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// A Rule lets a user or a group read a whole ontology, or one of its tables or knowledge bases.
type Rule struct {
	UserID          ID `json:"userId"`
	GroupID         ID `json:"groupId,omitzero"`
	OntologyID      ID `json:"ontologyId"`
	TableID         ID `json:"tableId,omitzero"`
	KnowledgeBaseID ID `json:"knowledgeBaseId,omitzero"`
	// Columns lists the readable columns; empty means all.
	Columns []string `json:"columns,omitempty"`
	// Rows is a SQL condition that readable rows meet; empty means all.
	Rows string `json:"rows,omitempty"`
	// FollowLinks makes Rows also limit the tables whose rows belong to this one's, even if this one is Denied.
	FollowLinks bool `json:"followLinks,omitzero"`
	// Followed and Linked are all the links that it has followed since it was made, and the tables that those reached.
	Followed []RuleLink `json:"followed,omitempty"`
	Linked   []ID       `json:"linked,omitempty"`
	// Denied makes the resource an exception to an ontology-wide rule, and to those of a user's groups.
	Denied bool `json:"denied,omitzero"`
	// Name and Source recognize a resource that was removed and has come back under a new id. They never give access.
	Name   string `json:"name,omitempty"`
	Source string `json:"source,omitempty"`
}

// A RuleLink says that the rows of a table belong to those of a parent. Its names are in lower case.
type RuleLink struct {
	Table  string `json:"table"`
	Column string `json:"column"`
	Parent string `json:"parent"`
	Key    string `json:"key"`
}

// Holder is the id of the user or the group that has the rule.
func (r Rule) Holder() ID { return max(r.UserID, r.GroupID) }

// Key is the rule's place in Rules: one rule per holder and resource. Tables and knowledge bases never share an id.
func (r Rule) Key() string {
	return r.Holder().Key() + "/" + r.OntologyID.Key() + "/" + max(r.TableID, r.KnowledgeBaseID).Key()
}

// IsWide reports whether the rule is for a whole ontology.
func (r Rule) IsWide() bool { return r.TableID == 0 && r.KnowledgeBaseID == 0 }

// Restricts reports whether the rule gives less than all of its resource.
func (r Rule) Restricts() bool { return r.Denied || r.Rows != "" || len(r.Columns) > 0 }

// A Grant is the part of a user's permissions delegated to one client.
type Grant struct {
	ID     string `json:"id"`
	UserID ID     `json:"userId"`
	Client string `json:"client"`
	// Name is what its maker called a hand-made token.
	Name string `json:"name,omitempty"`
	// ClientID is set on a Grant made through OAuth.
	ClientID string `json:"clientId,omitempty"`
	// Endpoint is the protected resource that the Grant is for.
	Endpoint string `json:"endpoint"`
	// Local marks a Grant of stdio or the command line. It follows the user's
	// ontologies, systems and role, so it lists no scopes or ids.
	Local       bool      `json:"local,omitempty"`
	Scopes      []string  `json:"scopes,omitempty"`
	OntologyIDs []ID      `json:"ontologyIds,omitempty"`
	SystemIDs   []string  `json:"systemIds,omitempty"`
	CreatedAt   time.Time `json:"createdAt"`
	// ExpiresAt is when the last of its tokens does.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	RevokedAt time.Time `json:"revokedAt,omitzero"`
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
	Users = directoryBucket[User]("users")
	Rules = directoryBucket[Rule]("rules")
	// Passwords is keyed by user id.
	Passwords = NewBucket[Password]("passwords")
	Sessions  = NewBucket[Session]("sessions")
	Grants    = memoBucket[Grant]("grants")
	// LocalGrants maps a user, endpoint and client name to their Grant's id.
	LocalGrants = NewBucket[string]("local_grants")
	Tokens      = memoBucket[Token]("tokens")
	SigningKeys = NewBucket[SigningKey]("signing_keys")
)
