package oauth

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

var verifierForm = regexp.MustCompile(`^[\w.~-]{43,128}$`)

type tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int64  `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// An exchange is one request to the token endpoint, within its transaction.
type exchange struct {
	*Server
	tx     *store.Tx
	form   url.Values
	issuer string
	// theft is a refusal whose revocation must still be committed.
	theft error
}

func keyOf(secret string) string { return engine.SHA256([]byte(secret)) }

func readForm(r *http.Request) (url.Values, error) {
	if r.URL.RawQuery != "" || r.ParseForm() != nil || len(r.PostForm) == 0 {
		return nil, refuse("invalid_request",
			"Send the parameters in a form-encoded body of at most 16 KiB, and none in the URL.")
	}
	// Some libraries send a public client's id as a Basic user with no password.
	if user, _, isBasic := r.BasicAuth(); isBasic && !r.PostForm.Has("client_id") {
		id, _ := url.QueryUnescape(user) // a malformed id matches no client
		r.PostForm.Set("client_id", id)
	}
	return r.PostForm, refuseRepeats(r.PostForm)
}

func (s *Server) token(r *http.Request) (issued tokens, err error) {
	x := &exchange{Server: s, issuer: s.options.Site.URL(r)}
	x.form, err = readForm(r)
	if err != nil {
		return issued, err
	}
	var spend func() (store.Grant, error)
	switch x.form.Get("grant_type") {
	case "authorization_code":
		spend = x.redeemCode
	case "refresh_token":
		spend = x.rotate
	default:
		return issued, refuse("unsupported_grant_type", "The grant_type must be authorization_code or refresh_token.")
	}
	err = s.DB.Update(func(tx *store.Tx) error {
		x.tx = tx
		grant, err := spend()
		if err == nil && x.theft == nil {
			issued, err = x.issue(grant)
		}
		return err
	})
	return issued, cmp.Or(err, x.theft)
}

func (x *exchange) redeemCode() (store.Grant, error) {
	key, verifier := keyOf(x.form.Get("code")), x.form.Get("code_verifier")
	code, found, err := store.AuthorizationCodes.Get(x.tx, key)
	digest := sha256.Sum256([]byte(verifier))
	switch {
	case err != nil:
	case !found || !x.Now().Before(code.ExpiresAt):
		err = refuse("invalid_grant", "The code is unknown or has expired. Authorize again.")
	case !verifierForm.MatchString(verifier) || base64.RawURLEncoding.EncodeToString(digest[:]) != code.Challenge:
		err = refuse("invalid_grant", "The code_verifier does not match the code_challenge.")
	case x.form.Get("redirect_uri") != code.RedirectURI:
		err = refuse("invalid_grant", "The redirect_uri differs from that of the authorization request.")
	default:
		err = x.checkHolder(code.Grant)
	}
	if err != nil {
		return store.Grant{}, err
	}
	if code.Grant.ID != "" {
		return store.Grant{}, x.revokeStolen(code.Grant.ID, "its code was used twice")
	}
	if err := x.checkUser(code.Grant); err != nil {
		return store.Grant{}, err
	}
	code.Grant, err = x.Access.CreateGrant(x.tx, code.Grant)
	if err != nil {
		return store.Grant{}, err
	}
	return code.Grant, store.AuthorizationCodes.Put(x.tx, key, code)
}

func (x *exchange) rotate() (store.Grant, error) {
	key := keyOf(x.form.Get("refresh_token"))
	token, _, tokenErr := store.RefreshTokens.Get(x.tx, key)
	grant, found, err := store.Grants.Get(x.tx, token.GrantID)
	if err := errors.Join(tokenErr, err); err != nil {
		return grant, err
	}
	if !found || !grant.RevokedAt.IsZero() || !x.Now().Before(token.ExpiresAt) {
		return grant, refuse("invalid_grant", "The refresh token is unknown, expired or revoked. Authorize again.")
	}
	if err := x.checkHolder(grant); err != nil {
		return grant, err
	}
	if !token.UsedAt.IsZero() && x.Now().Sub(token.UsedAt) > x.options.RefreshGrace {
		return grant, x.revokeStolen(grant.ID, "an old refresh token was used again")
	}
	if err := x.checkUser(grant); err != nil {
		return grant, err
	}
	isNew := func(scope engine.Scope) bool { return !slices.Contains(grant.Scopes, string(scope)) }
	if slices.ContainsFunc(parseScopes(x.form.Get("scope")), isNew) {
		return grant, refuse("invalid_scope", "A refresh cannot add a scope. Authorize again.")
	}
	if token.UsedAt.IsZero() {
		token.UsedAt = x.Now()
	}
	return grant, store.RefreshTokens.Put(x.tx, key, token)
}

// checkHolder refuses another client than the Grant's, and another resource.
func (x *exchange) checkHolder(grant store.Grant) error {
	if x.form.Get("client_id") != grant.ClientID {
		return refuse("invalid_grant", "The client_id is missing, or is not that of the client which was authorized.")
	}
	resource := x.form.Get("resource")
	if resource != "" && string(endpointAt(x.issuer, resource)) != grant.Endpoint {
		return refuse("invalid_target", "The resource is not the one that was authorized.")
	}
	return nil
}

// checkUser refuses without spending anything, since a suspended Grant may work again.
func (x *exchange) checkUser(grant store.Grant) error {
	user, exists, err := store.Users.Get(x.tx, grant.UserID.Key())
	if !exists {
		return cmp.Or[error](err, refuse("invalid_grant", "The user was removed."))
	}
	err = x.Access.CheckActiveIn(x.tx, user)
	if engine.HasCode(err, engine.CodeUnauthenticated) {
		return refuse("invalid_grant", "The user is disabled, or must sign in at the provider. Authorize again.")
	}
	return err
}

// revokeStolen ends a Grant whose one-time secret came twice: one of the two holders is a thief.
func (x *exchange) revokeStolen(id, reason string) error {
	x.theft = refuse("invalid_grant", "The Grant is revoked, because %s. Authorize again.", reason)
	grant, found, err := store.Grants.Get(x.tx, id)
	if !found {
		return err
	}
	return x.Access.RevokeIn(x.tx, grant, grant.UserID, reason)
}

func (x *exchange) issue(grant store.Grant) (tokens, error) {
	now, access, refresh := x.Now(), x.options.AccessLifetime, x.options.RefreshLifetime
	issued := tokens{
		Access: engine.NewID("flash"), Type: "Bearer", ExpiresIn: int64(access.Seconds()),
		Refresh: engine.NewID("refresh"), Scope: strings.Join(grant.Scopes, " "),
	}
	grant.ExpiresAt = now.Add(max(access, refresh))
	return issued, errors.Join(
		store.Grants.Put(x.tx, grant.ID, grant),
		store.Tokens.Put(x.tx, keyOf(issued.Access), store.Token{GrantID: grant.ID, ExpiresAt: now.Add(access)}),
		store.RefreshTokens.Put(x.tx, keyOf(issued.Refresh), store.RefreshToken{
			GrantID: grant.ID, ExpiresAt: now.Add(refresh),
		}),
	)
}

// revoke ends the whole Grant of an access or refresh token. As RFC 7009 asks, an unknown token is no error.
func (s *Server) revoke(r *http.Request) (struct{}, error) {
	form, err := readForm(r)
	if err != nil || !form.Has("token") {
		return struct{}{}, cmp.Or[error](err, refuse("invalid_request", "The token to revoke is missing."))
	}
	return struct{}{}, s.DB.Update(func(tx *store.Tx) error {
		key := keyOf(form.Get("token"))
		access, _, accessErr := store.Tokens.Get(tx, key)
		refresh, _, refreshErr := store.RefreshTokens.Get(tx, key)
		grant, found, err := store.Grants.Get(tx, cmp.Or(access.GrantID, refresh.GrantID))
		if !found {
			return errors.Join(accessErr, refreshErr, err)
		}
		if form.Has("client_id") && form.Get("client_id") != grant.ClientID {
			return refuse("invalid_grant", "The token was issued to another client.")
		}
		return s.Access.RevokeIn(tx, grant, grant.UserID, "by its client")
	})
}
