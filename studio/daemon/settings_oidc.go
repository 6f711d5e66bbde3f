package daemon

import (
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/engine/trust/oidc"
)

// OIDCSettings are the [oidc] section. They name the client's secret, and never hold it.
type OIDCSettings struct {
	Issuer          string            `toml:"issuer"`
	ClientID        string            `toml:"client_id"`
	ClientSecretEnv string            `toml:"client_secret_env"`
	GroupsClaim     string            `toml:"groups_claim"`
	NameClaim       string            `toml:"name_claim"`
	AttributeClaims map[string]string `toml:"attribute_claims"`
	RequiredClaims  map[string]string `toml:"required_claims"`
	Scopes          []string          `toml:"scopes"`
	CreateUsers     bool              `toml:"create_users"`
	MaxGrantAge     Duration          `toml:"max_grant_age"`
	RequireAuthTime bool              `toml:"require_auth_time"`
}

func defaultOIDC() OIDCSettings {
	return OIDCSettings{
		GroupsClaim: "groups", AttributeClaims: map[string]string{}, RequiredClaims: map[string]string{},
		Scopes: []string{}, CreateUsers: true, MaxGrantAge: Duration{access.DefaultMaxGrantAge}, RequireAuthTime: true,
	}
}

var variableName = regexp.MustCompile(`^([A-Za-z_]\w*)?$`)

// check quotes no value, since a secret may have been put in the wrong place.
func (o OIDCSettings) check() error {
	switch {
	case (o.Issuer == "") != (o.ClientID == ""):
		return invalidSettings("daemon/issuer_without_client")
	case o.Issuer != "" && !isIssuer(o.Issuer):
		return invalidSettings("daemon/bad_issuer")
	case !variableName.MatchString(o.ClientSecretEnv):
		return invalidSettings("daemon/bad_secret_variable")
	case o.MaxGrantAge.Duration < time.Second:
		return invalidSettings("daemon/bad_max_grant_age")
	case o.Issuer == googleIssuer && o.CreateUsers && len(o.RequiredClaims) == 0:
		return invalidSettings("daemon/anyone_at_google")
	}
	return nil
}

// googleIssuer vouches for everyone in the world who has an account there.
const googleIssuer = "https://accounts.google.com"

func isIssuer(text string) bool {
	issuer, err := url.Parse(text)
	if err != nil || issuer.Hostname() == "" || issuer.User != nil || strings.ContainsAny(text, "?#") {
		return false
	}
	isLoopback := issuer.Hostname() == "localhost" || net.ParseIP(issuer.Hostname()).IsLoopback()
	isDocument := strings.Contains(issuer.Path, "/.well-known/")
	return !isDocument && (issuer.Scheme == "https" || issuer.Scheme == "http" && isLoopback)
}

// options is nil unless a provider is named.
func (o OIDCSettings) options() *oidc.Options {
	if o.Issuer == "" {
		return nil
	}
	return &oidc.Options{
		Issuer: o.Issuer, ClientID: o.ClientID,
		ClientSecret: os.Getenv(o.ClientSecretEnv), NeedsSecret: o.ClientSecretEnv != "",
		Scopes: o.Scopes, NameClaim: o.NameClaim, GroupsClaim: o.GroupsClaim,
		AttributeClaims: o.AttributeClaims, RequiredClaims: o.RequiredClaims,
		CreateUsers: o.CreateUsers, RequireAuthTime: o.RequireAuthTime,
	}
}
