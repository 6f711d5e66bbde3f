package access

import (
	"crypto/subtle"
	"errors"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// CodeSignInFailed reports a wrong name or password, without saying which.
var CodeSignInFailed = engine.Invalid.Code("SIGN_IN_FAILED")

// How often a password may be tried for one name in guessPeriod. The limit for one address is the lower,
// so that a single guesser cannot lock the user out.
const (
	guessesPerAddress = 5
	guessesPerName    = 30
	guessPeriod       = 5 * time.Minute
)

// CheckPassword returns the user whose password it is. from names where the attempt comes from, such as an
// address. Attempts are throttled, and an unknown name is answered as a wrong password is, and as slowly.
func (a *Service) CheckPassword(name, password, from string) (store.User, error) {
	name = strings.TrimSpace(name)
	nameKey := engine.SHA256([]byte(foldName(name)))
	wait := a.guessesFrom.Take(nameKey + from)
	if wait == 0 {
		wait = a.guessesAt.Take(nameKey)
	}
	if wait > 0 {
		return store.User{}, message.Error(CodeRateLimited, "access/sign_in_throttled", wait).Retry()
	}
	dir, err := a.db.Directory()
	if err != nil {
		return store.User{}, err
	}
	user, known := dir.UserNamed(name)
	stored, found, err := store.Passwords.Load(a.db, user.ID.Key())
	if err != nil {
		return store.User{}, err
	}
	if !found {
		stored = blankPassword()
	}
	if subtle.ConstantTimeCompare(a.hash(password, stored), stored.Hash) == 1 {
		a.guessesFrom.forget(nameKey + from)
		a.guessesAt.forget(nameKey)
		return user, a.CheckActive(user)
	}
	entry := engine.Caller{UserID: user.ID}.Audit(a.now(), "user.signin", from)
	entry.ErrorCode = string(CodeSignInFailed)
	if !known {
		entry.Subject += ", unknown name" // what was typed may be a password
	}
	if err := a.db.Update(func(tx *store.Tx) error { return tx.Audit(entry) }); err != nil {
		return store.User{}, err
	}
	return store.User{}, message.Error(CodeSignInFailed, "access/sign_in_failed")
}

// CheckSignIn is CheckPassword for signing in. A provider's user may have a password to confirm decisions with,
// but signs in at the provider alone, so that its rules hold.
func (a *Service) CheckSignIn(name, password, from string) (store.User, error) {
	user, err := a.CheckPassword(name, password, from)
	if user.Issuer != "" {
		return store.User{}, message.Error(engine.CodeUnauthenticated, "signin/use_provider", user.Name)
	}
	return user, err
}

// HasPassword reports whether a user has a password.
func (a *Service) HasPassword(user store.User) (bool, error) {
	_, found, err := store.Passwords.Load(a.db, user.ID.Key())
	return found, err
}

// OpenSession signs a browser in as a user, and returns the secret that it must present.
func (a *Service) OpenSession(user store.User, from string, lifetime time.Duration) (string, error) {
	if err := CheckEnabled(user); err != nil {
		return "", err
	}
	secret := engine.NewID("session")
	session := store.Session{UserID: user.ID, ExpiresAt: a.now().Add(lifetime)}
	entry := engine.Caller{UserID: user.ID}.Audit(a.now(), "user.signin", from)
	return secret, a.db.Update(func(tx *store.Tx) error {
		return errors.Join(store.Sessions.Put(tx, hashSecret(secret), session), tx.Audit(entry))
	})
}

// SessionUser returns the user that a browser is signed in as, if any.
func (a *Service) SessionUser(secret string) (user store.User, signedIn bool, err error) {
	session, found, err := store.Sessions.Load(a.db, hashSecret(secret))
	if !found || !a.now().Before(session.ExpiresAt) {
		return user, false, err
	}
	user, signedIn, err = store.Users.Load(a.db, session.UserID.Key())
	if err == nil {
		err = a.CheckActive(user)
	}
	if engine.HasCode(err, engine.CodeUnauthenticated) {
		return store.User{}, false, nil
	}
	return user, signedIn, err
}

// CloseSession signs a browser out.
func (a *Service) CloseSession(secret string) error {
	return a.db.Update(func(tx *store.Tx) error { return store.Sessions.Delete(tx, hashSecret(secret)) })
}
