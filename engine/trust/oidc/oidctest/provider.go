// Package oidctest is an OpenID Connect provider on loopback that says whatever a test tells it to.
package oidctest

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	signing "github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// The one client that the provider knows.
const (
	ClientID = "flash"
	Secret   = "the-client-secret"
)

// Claims go into an ID token, over the usual ones. A nil value removes a claim.
// Those under "userinfo" are served there instead.
type Claims = map[string]any

// A Provider is a running provider. URL is its issuer.
type Provider struct {
	URL string
	// Down makes every request fail, with a page that quotes the client's secret.
	Down atomic.Bool
	// Key signs the ID tokens.
	Key ed25519.PrivateKey

	now engine.Clock
	// signIns holds a signIn under its code, which is its access token too.
	signIns sync.Map
}

type signIn struct {
	challenge        string
	claims, userInfo Claims
}

// Start runs a Provider until the test ends.
func Start(t testing.TB, now engine.Clock) *Provider {
	public, private, err := ed25519.GenerateKey(nil)
	expect.OK(t, err)
	p := &Provider{Key: private, now: now}
	keys := &signing.Server{PublicKeys: []signing.PublicKey{{PublicKey: public, KeyID: "key", Algorithm: gooidc.EdDSA}}}
	mux := http.NewServeMux()
	mux.Handle("/keys", keys)
	mux.HandleFunc("/.well-known/openid-configuration", p.describe)
	mux.HandleFunc("/token", p.redeem)
	mux.HandleFunc("/userinfo", p.tellUserInfo)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.Down.Load() {
			http.Error(w, "Could not serve "+Secret, http.StatusBadGateway)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// SignIn has a subject sign in now at the page that a client sent them to, and returns where they are sent back.
func (p *Provider) SignIn(page, subject string, claims Claims) *url.URL {
	asked, now := expect.Must(url.Parse(page)).Query(), p.now().Unix()
	all := Claims{
		"iss": p.URL, "aud": ClientID, "sub": subject, "nonce": asked.Get("nonce"),
		"iat": now, "auth_time": now, "exp": now + 3600,
	}
	maps.Copy(all, claims)
	userInfo := Claims{"sub": subject}
	if more, found := all["userinfo"].(Claims); found {
		maps.Copy(userInfo, more)
	}
	maps.DeleteFunc(all, func(name string, value any) bool { return value == nil || name == "userinfo" })
	code := rand.Text()
	p.signIns.Store(code, signIn{asked.Get("code_challenge"), all, userInfo})
	back := expect.Must(url.Parse(asked.Get("redirect_uri")))
	back.RawQuery = url.Values{"code": {code}, "state": {asked.Get("state")}, "iss": {p.URL}}.Encode()
	return back
}

func reply(w http.ResponseWriter, status int, body Claims) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, Claims{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/auth", "token_endpoint": p.URL + "/token",
		"userinfo_endpoint": p.URL + "/userinfo", "jwks_uri": p.URL + "/keys",
		"id_token_signing_alg_values_supported": []string{gooidc.EdDSA},
	})
}

func (p *Provider) find(code string) signIn {
	stored, _ := p.signIns.Load(code)
	found, _ := stored.(signIn)
	return found
}

func (p *Provider) redeem(w http.ResponseWriter, r *http.Request) {
	code, secret := r.PostFormValue("code"), r.PostFormValue("client_secret")
	found := p.find(code)
	switch {
	case secret != Secret:
		reply(w, http.StatusUnauthorized, Claims{"error": "invalid_client", "error_description": "Not " + secret})
	case found.challenge != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")):
		reply(w, http.StatusBadRequest, Claims{"error": "invalid_grant"})
	default:
		idToken := signing.SignIDToken(p.Key, "key", gooidc.EdDSA, string(expect.Must(json.Marshal(found.claims))))
		reply(w, http.StatusOK, Claims{"access_token": code, "token_type": "Bearer", "id_token": idToken})
	}
}

func (p *Provider) tellUserInfo(w http.ResponseWriter, r *http.Request) {
	found := p.find(r.Header.Get("Authorization")[len("Bearer "):])
	if found.userInfo["error"] != nil {
		reply(w, http.StatusInternalServerError, found.userInfo)
		return
	}
	reply(w, http.StatusOK, found.userInfo)
}
