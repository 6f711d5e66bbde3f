package oidc

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	gooidc "github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/phrase"
)

const providerTimeout = 10 * time.Second

// knownRefusals are the error codes of OAuth and OpenID Connect. Nothing else of a refusal is repeated,
// since a provider may quote the request, with the client's secret.
var knownRefusals = []string{
	"access_denied", "account_selection_required", "consent_required", "interaction_required", "invalid_client",
	"invalid_grant", "invalid_request", "invalid_scope", "login_required", "server_error", "temporarily_unavailable",
	"unauthorized_client", "unsupported_grant_type", "unsupported_response_type",
}

// A provider speaks the protocol: the code flow, with PKCE and a nonce.
type provider struct {
	Options
	now    engine.Clock
	client *http.Client
	// discovered is nil until the provider has first answered.
	discovered atomic.Pointer[gooidc.Provider]
}

// A person is whom the provider vouches for.
type person struct {
	access.Account
	claims claims
	// signedInAt is zero if the provider does not say.
	signedInAt, issuedAt time.Time
}

func newProvider(options Options, now engine.Clock) *provider {
	// A redirect could carry the client's secret to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &provider{Options: options, now: now, client: &http.Client{Timeout: providerTimeout, CheckRedirect: stay}}
}

func (p *provider) discover(ctx context.Context) (*gooidc.Provider, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	found, err := gooidc.NewProvider(gooidc.ClientContext(ctx, p.client), p.Issuer)
	if mismatch, differs := errors.AsType[*gooidc.IssuerMismatchError](err); differs {
		return nil, message.Error(CodeUnavailable, "signin/issuer_differs", p.Issuer, mismatch.Discovered)
	} else if err != nil {
		return nil, p.unavailable("discovery", err)
	}
	p.discovered.Store(found)
	return found, nil
}

// unavailable logs why a connection failed, but not what the provider answered.
func (p *provider) unavailable(step string, err error) error {
	cause := "its answer was an error, or not what the protocol asks"
	if failed, unanswered := errors.AsType[*url.Error](err); unanswered {
		cause = failed.Err.Error()
	}
	slog.Warn("the sign-in provider failed", "issuer", p.Issuer, "step", step, "cause", cause)
	return message.Error(CodeUnavailable, "signin/provider_down", p.Issuer).Retry()
}

func (p *provider) config(endpoints *gooidc.Provider, begun attempt) *oauth2.Config {
	config := &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: endpoints.Endpoint(), RedirectURL: begun.callback,
		Scopes: []string{gooidc.ScopeOpenID, "profile", "email"},
	}
	if !p.NeedsSecret {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	// Some providers need a scope for the groups, and others refuse a scope that they do not list.
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if endpoints.Claims(&offered) == nil && p.GroupsClaim != "" && slices.Contains(offered.Scopes, "groups") {
		config.Scopes = append(config.Scopes, "groups")
	}
	for _, scope := range p.Scopes {
		if !slices.Contains(config.Scopes, scope) {
			config.Scopes = append(config.Scopes, scope)
		}
	}
	return config
}

func (p *provider) authorizeURL(ctx context.Context, state string, begun attempt) (string, error) {
	if p.NeedsSecret && p.ClientSecret == "" {
		return "", message.Error(CodeUnavailable, "signin/no_secret")
	}
	endpoints, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	params := []oauth2.AuthCodeOption{gooidc.Nonce(begun.nonce), oauth2.S256ChallengeOption(begun.verifier)}
	if begun.Purpose != ToSignIn && p.RequireAuthTime {
		params = append(params, oauth2.SetAuthURLParam("max_age", "0"), oauth2.SetAuthURLParam("prompt", "login"))
	}
	return p.config(endpoints, begun).AuthCodeURL(state, params...), nil
}

func refused(code string) error {
	if !slices.Contains(knownRefusals, code) {
		code = "unknown"
	}
	if code == "invalid_client" || code == "unauthorized_client" {
		return message.Error(access.CodeSignInFailed, "signin/client_refused", code)
	}
	return message.Error(access.CodeSignInFailed, "signin/provider_refused", code)
}

func untrusted(reason phrase.ID, args ...any) error {
	return message.Error(access.CodeSignInFailed, "signin/untrusted", phrase.Of(reason, args...))
}

// identify redeems the code in an answer, and checks the ID token that it gives.
func (p *provider) identify(ctx context.Context, begun attempt, answer url.Values) (person, error) {
	switch {
	case answer.Has("iss") && answer.Get("iss") != p.Issuer:
		return person{}, untrusted("signin/wrong_issuer")
	case answer.Has("error"):
		return person{}, refused(answer.Get("error"))
	}
	endpoints, err := p.discover(ctx)
	if err != nil {
		return person{}, err
	}
	ctx = gooidc.ClientContext(ctx, p.client)
	tokens, err := p.config(endpoints, begun).Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(begun.verifier))
	if refusal, answered := errors.AsType[*oauth2.RetrieveError](err); answered && refusal.ErrorCode != "" {
		return person{}, refused(refusal.ErrorCode)
	} else if err != nil {
		return person{}, p.unavailable("token", err)
	}
	idToken, _ := tokens.Extra("id_token").(string) // a missing one does not verify
	found, err := p.verify(ctx, endpoints, idToken, begun.nonce)
	if err != nil {
		return person{}, err
	}
	if endpoints.UserInfoEndpoint() != "" && !p.isComplete(found.claims) {
		found.claims, err = p.withUserInfo(ctx, endpoints, tokens, found)
	}
	return found, err
}

func (p *provider) verify(ctx context.Context, endpoints *gooidc.Provider, idToken, nonce string) (person, error) {
	token, err := endpoints.Verifier(&gooidc.Config{ClientID: p.ClientID, Now: p.now}).Verify(ctx, idToken)
	var said claims
	if err == nil {
		err = token.Claims(&said)
	}
	if err != nil {
		return person{}, untrusted("signin/token_invalid", err.Error())
	}
	// A token for several clients must name the one that it was issued to.
	issuedTo, isNamed := said["azp"]
	switch {
	case (isNamed || len(token.Audience) > 1) && issuedTo != p.ClientID:
		return person{}, untrusted("signin/wrong_client")
	case token.Nonce != nonce:
		return person{}, untrusted("signin/wrong_nonce")
	case token.Subject == "":
		return person{}, untrusted("signin/no_subject")
	}
	return person{
		Account: access.Account{Issuer: p.Issuer, Subject: token.Subject},
		claims:  said, signedInAt: said.time("auth_time"), issuedAt: token.IssuedAt,
	}, nil
}

// withUserInfo adds the claims that many providers keep out of the ID token. If they cannot be had, nobody
// knows whether the person has groups, so the sign-in fails.
func (p *provider) withUserInfo(
	ctx context.Context, endpoints *gooidc.Provider, tokens *oauth2.Token, found person,
) (claims, error) {
	var all claims
	info, err := endpoints.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&all)
	}
	if err != nil {
		return nil, p.unavailable("userinfo", err)
	}
	if info.Subject != found.Subject {
		return nil, untrusted("signin/other_userinfo")
	}
	if address, inToken := found.claims[emailClaim]; inToken && address != all[emailClaim] {
		delete(all, verifiedClaim) // it speaks of another address
	}
	maps.Copy(all, found.claims)
	return all, nil
}
