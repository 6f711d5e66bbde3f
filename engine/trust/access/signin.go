package access

import (
	"crypto/subtle"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// CodeSignInFailed reports a wrong name or password, without saying which.
var CodeSignInFailed = engine.Invalid.Code("SIGN_IN_FAILED")

// A name may be guessed at this often in guessPeriod. The lower limit is per address, so that one guesser cannot lock its user out.
const (
	guessesPerAddress = 5
	guessesPerName    = 30
	guessPeriod       = 5 * time.Minute
)

const setupLifetime = 24 * time.Hour

// CheckPassword returns the user whose password it is. from names where the attempt comes from, such as an
// address. Attempts are throttled, and an unknown name is answered as a wrong password is, and as slowly.
func (a *Service) CheckPassword(name, password, from string) (store.User, error) {
	name = strings.TrimSpace(name)
	nameKey := engine.SHA256([]byte(strings.ToLower(strings.ToUpper(name))))
	wait := a.guessesFrom.Take(nameKey + from)
	if wait == 0 {
		wait = a.guessesAt.Take(nameKey)
	}
	if wait > 0 {
		return store.User{}, message.Error(CodeRateLimited, "access/too_many_failed", wait).Retry()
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
		return user, nil
	}
	entry := engine.Caller{UserID: user.ID}.Audit(a.now(), "user.signin", from)
	entry.ErrorCode = string(CodeSignInFailed)
	if !known {
		entry.Subject += ", unknown name" // what was typed may be a password
	}
	if err := a.db.Update(func(tx *store.Tx) error { return tx.Audit(entry) }); err != nil {
		return store.User{}, err
	}
	return store.User{}, message.Error(CodeSignInFailed, "access/name_password_wrong")
}

// OpenSession signs a browser in as a user, and returns the secret that it must present.
func (a *Service) OpenSession(user store.User, from string, lifetime time.Duration) (string, error) {
	secret := engine.NewID("session")
	return secret, a.db.Update(func(tx *store.Tx) error {
		return errors.Join(store.Sessions.Put(tx, engine.SHA256([]byte(secret)), store.Session{UserID: user.ID, ExpiresAt: a.now().Add(lifetime)}),
			tx.Audit(engine.Caller{UserID: user.ID}.Audit(a.now(), "user.signin", from)))
	})
}

// SessionUser returns the user that a browser is signed in as, if any.
func (a *Service) SessionUser(secret string) (user store.User, signedIn bool, err error) {
	session, found, err := store.Sessions.Load(a.db, engine.SHA256([]byte(secret)))
	if !found || !a.now().Before(session.ExpiresAt) {
		return user, false, err
	}
	return store.Users.Load(a.db, session.UserID.Key())
}

// CloseSession signs a browser out.
func (a *Service) CloseSession(secret string) error {
	return a.db.Update(func(tx *store.Tx) error { return store.Sessions.Delete(tx, engine.SHA256([]byte(secret))) })
}

// A setup lets whoever saw the server start set the first admin password. It lives in memory only.
type setup struct {
	secretHash string
	expiresAt  time.Time
}

// OfferSetup returns a secret that sets the first admin password once, or "" if an admin has a password.
func (a *Service) OfferSetup() (string, error) {
	if _, waiting, err := a.adminAwaitingSetup(); !waiting {
		return "", err
	}
	secret := engine.NewID("setup")
	a.setup.Store(&setup{secretHash: engine.SHA256([]byte(secret)), expiresAt: a.now().Add(setupLifetime)})
	return secret, nil
}

func (a *Service) adminAwaitingSetup() (admin store.User, waiting bool, err error) {
	users, err := a.Users()
	admins := slices.DeleteFunc(users, func(u UserInfo) bool { return u.Role != store.RoleAdmin })
	if err != nil || len(admins) == 0 || slices.ContainsFunc(admins, func(u UserInfo) bool { return u.HasPassword }) {
		return admin, false, err
	}
	return admins[0].User, true, nil
}

// SetupUser returns the admin whose password the secret can still set.
func (a *Service) SetupUser(secret string) (store.User, error) {
	if offer := a.setup.Load(); offer != nil && offer.secretHash == engine.SHA256([]byte(secret)) && a.now().Before(offer.expiresAt) {
		if admin, waiting, err := a.adminAwaitingSetup(); waiting || err != nil {
			return admin, err
		}
	}
	return store.User{}, message.Error(engine.CodeUnauthenticated, "access/link_used_expired")
}

// FinishSetup sets the first admin password.
func (a *Service) FinishSetup(secret, password string) (store.User, error) {
	a.changing.Lock()
	defer a.changing.Unlock()
	admin, err := a.SetupUser(secret)
	if err != nil {
		return admin, err
	}
	record, err := a.newPassword(password)
	if err != nil {
		return admin, err
	}
	return admin, a.db.Update(func(tx *store.Tx) error {
		return errors.Join(putPassword(tx, admin, record), a.auditUser(tx, admin.ID, "user.passwd", admin))
	})
}
