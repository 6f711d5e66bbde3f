// Package oidc signs people in at an OpenID Connect provider, and has them prove again there who they are.
// It writes no HTML: the Studio sends the browser to the address from Begin, and hands its answer to Finish.
package oidc

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/oauth2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The ways in which the provider fails a person, besides access.CodeSignInFailed.
var (
	CodeUnavailable = engine.Unavailable.Code("PROVIDER_UNAVAILABLE")
	CodeProofFailed = engine.Forbidden.Code("PROOF_FAILED")
)

// The limits on the attempts that wait for the provider's answer. Anyone can begin one, so the oldest make room.
const (
	attemptLifetime = 10 * time.Minute
	maxAttempts     = 4096
	maxErrandBytes  = 16 << 10
)

// Options name the provider, and say how to read its claims.
type Options struct {
	Issuer, ClientID, ClientSecret string
	// NeedsSecret marks a client that has a secret, even if ClientSecret is empty by mistake.
	NeedsSecret bool
	// Scopes are asked for besides the usual ones.
	Scopes []string
	// NameClaim names a new user. If it is empty, the usual claims are tried.
	NameClaim   string
	GroupsClaim string
	// AttributeClaims maps an attribute to its claim, and RequiredClaims a claim to a value that it must have.
	AttributeClaims, RequiredClaims map[string]string
	// CreateUsers gives a person an account at their first sign-in.
	CreateUsers bool
	// RequireAuthTime takes only a new sign-in as a proof. Without it, a session at the provider will do.
	RequireAuthTime bool
}

// A Purpose is why a person goes to the provider.
type Purpose int

// The purposes. ToProve and ToLink are for a user who is signed in.
const (
	ToSignIn Purpose = iota
	// ToProve stands in for the password that a decision asks for again.
	ToProve
	// ToLink makes a local account the provider's.
	ToLink
)

// An Errand is what a browser goes to the provider for. It stays here, and comes back from Finish.
type Errand struct {
	Purpose Purpose
	// Next is the page to go on to. For a proof it gets Form, the one decision that the proof is good for.
	Next, Form string
	// Back is the page to return to if that fails.
	Back string
}

// A Browser is where an attempt is made.
type Browser struct {
	// Secret is known to this browser alone, and Address is where it calls from.
	Secret, Address string
	// Callback is the URL to which the provider sends it back.
	Callback string
	// User is who is signed in there, if anyone.
	User store.User
}

type attempt struct {
	Errand
	user                      store.User
	nonce, verifier, callback string
	begunAt                   time.Time
}

// A Service is one workspace's use of its provider.
type Service struct {
	trust.Core
	options  Options
	provider *provider
	// attempts are kept under their state and their browser's secret together, so that no other browser finds them.
	attempts *lru.Cache[string, attempt]
}

// NewService does not call the provider, which may be down.
func NewService(core trust.Core, options Options) *Service {
	attempts, _ := lru.New[string, attempt](maxAttempts) // fails only for a size below one
	return &Service{Core: core, options: options, provider: newProvider(options, core.Now), attempts: attempts}
}

// Issuer is the provider's URL.
func (s *Service) Issuer() string { return s.options.Issuer }

func attemptKey(browser Browser, state string) string {
	return engine.SHA256([]byte(browser.Secret)) + state
}

// Begin returns the provider's page to which the browser must go.
func (s *Service) Begin(ctx context.Context, browser Browser, errand Errand) (string, error) {
	if len(errand.Next)+len(errand.Form)+len(errand.Back) > maxErrandBytes {
		return "", message.Error(engine.CodeInvalidArgument, "signin/errand_too_large")
	}
	if errand.Purpose == ToProve && browser.User.Issuer != s.options.Issuer {
		return "", message.Error(CodeProofFailed, "signin/other_provider", browser.User.Name)
	}
	state := rand.Text()
	begun := attempt{
		Errand: errand, nonce: rand.Text(), verifier: oauth2.GenerateVerifier(), callback: browser.Callback,
		user: browser.User, begunAt: s.Now(),
	}
	address, err := s.provider.authorizeURL(ctx, state, begun)
	if err == nil {
		s.attempts.Add(attemptKey(browser, state), begun)
	}
	return address, err
}

// Finish checks the provider's answer, which counts once, and returns the user with their claims brought up to date.
// The Errand comes with a refusal too, unless the answer belongs to no attempt of this browser.
func (s *Service) Finish(ctx context.Context, browser Browser, answer url.Values) (Errand, store.User, error) {
	key := attemptKey(browser, answer.Get("state"))
	begun, _ := s.attempts.Peek(key)
	isOpen := s.attempts.Remove(key) && s.Now().Sub(begun.begunAt) <= attemptLifetime
	if !isOpen || begun.user.ID != browser.User.ID {
		return Errand{}, store.User{}, message.Error(access.CodeSignInFailed, "signin/unknown_state")
	}
	entry := engine.Caller{UserID: begun.user.ID}.Audit(s.Now(), "user.signin", browser.Address+", at the provider")
	var user store.User
	person, err := s.provider.identify(ctx, begun, answer)
	if err == nil {
		entry.Subject += " as " + person.Subject
		user, err = s.admit(begun, person)
	}
	switch {
	case err != nil:
		entry.ErrorCode = string(message.Public(err).Code)
		if unrecorded := s.Audit.Record(entry); unrecorded != nil {
			err = errors.Join(err, unrecorded)
		}
	case begun.Purpose == ToProve:
		entry.Action, entry.Subject = "user.prove", entry.Subject+", for "+begun.Next
		err = s.Audit.Record(entry)
	}
	return begun.Errand, user, err
}

// admit is the one path of first sign-ins, later ones, proofs and links.
func (s *Service) admit(begun attempt, person person) (store.User, error) {
	if begun.Purpose == ToProve {
		if err := s.checkProof(begun, person); err != nil {
			return store.User{}, err
		}
	}
	arrival := access.Arrival{Account: person.Account}
	arrival.Claims, arrival.Refusal = s.options.read(person.claims)
	arrival.Name, arrival.NoName = s.options.nameOf(person)
	if begun.Purpose == ToLink && arrival.Refusal == nil {
		if _, err := s.Link(begun.user.Name, person.Subject, begun.user.ID); err != nil {
			return store.User{}, err
		}
	}
	return s.Access.Admit(arrival)
}

// Link makes a user the provider's subject, as access.Service.Link does. A nil Service says that there is no provider.
func (s *Service) Link(name, subject string, by store.ID) (store.User, error) {
	if s == nil {
		return store.User{}, message.Error(engine.CodeInvalidArgument, "signin/no_provider")
	}
	return s.Access.Link(access.UserChange{Name: name, By: by}, access.Account{Issuer: s.Issuer(), Subject: subject})
}
