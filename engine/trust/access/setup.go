package access

import (
	"errors"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

const setupLifetime = 24 * time.Hour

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
	a.setup.Store(&setup{secretHash: hashSecret(secret), expiresAt: a.now().Add(setupLifetime)})
	return secret, nil
}

func (a *Service) adminAwaitingSetup() (admin store.User, waiting bool, err error) {
	users, err := a.Users()
	admins := slices.DeleteFunc(users, func(u UserInfo) bool { return !isLocalAdmin(u.User) })
	if err != nil || len(admins) == 0 || slices.ContainsFunc(admins, func(u UserInfo) bool { return u.HasPassword }) {
		return admin, false, err
	}
	return admins[0].User, true, nil
}

// SetupUser returns the admin whose password the secret can still set.
func (a *Service) SetupUser(secret string) (store.User, error) {
	offer := a.setup.Load()
	isOffered := offer != nil && offer.secretHash == hashSecret(secret) && a.now().Before(offer.expiresAt)
	if isOffered {
		admin, waiting, err := a.adminAwaitingSetup()
		if waiting || err != nil {
			return admin, err
		}
	}
	return store.User{}, message.Error(engine.CodeUnauthenticated, "access/setup_link_spent")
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
