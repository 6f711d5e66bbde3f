package store

import "time"

// A Client is a program that may ask for a Grant. It has no secret.
type Client struct {
	ID           string    `json:"id"`
	Name         string    `json:"name"`
	RedirectURIs []string  `json:"redirectUris"`
	CreatedAt    time.Time `json:"createdAt"`
}

// An AuthorizationCode is a consent that waits to be redeemed, kept under the hash of its code.
type AuthorizationCode struct {
	// Grant is what was consented to. It has an ID once the code is redeemed.
	Grant       Grant     `json:"grant"`
	RedirectURI string    `json:"redirectUri"`
	Challenge   string    `json:"challenge"`
	ExpiresAt   time.Time `json:"expiresAt"`
}

// A RefreshToken is kept under the hash of its secret, after use too, so that its reuse is noticed.
type RefreshToken struct {
	GrantID   string    `json:"grantId"`
	ExpiresAt time.Time `json:"expiresAt"`
	UsedAt    time.Time `json:"usedAt,omitzero"`
}

// The buckets of the authorization server.
var (
	// UnusedClients are those that no user has consented to yet. Anyone can add one, so they are bounded.
	UnusedClients      = NewBucket[Client]("oauth_unused_clients")
	Clients            = NewBucket[Client]("oauth_clients")
	AuthorizationCodes = NewBucket[AuthorizationCode]("oauth_codes")
	RefreshTokens      = NewBucket[RefreshToken]("oauth_refresh_tokens")
)
