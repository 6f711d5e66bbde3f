package access

import (
	"cmp"
	"fmt"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// DefaultMaxGrantAge is how long a user's Grants work after their last sign-in at the provider.
const DefaultMaxGrantAge = 7 * 24 * time.Hour

// SetMaxGrantAge replaces DefaultMaxGrantAge. Call it before the service is used.
func (a *Service) SetMaxGrantAge(age time.Duration) { a.maxGrantAge = age }

// SignInDue returns when the Grants of a provider's user stop working. It is zero if they need a sign-in first.
func (a *Service) SignInDue(user store.User) (time.Time, error) {
	last, found, err := store.ProviderSignIns.Shared(a.db, user.ID.Key())
	if err != nil {
		return time.Time{}, fmt.Errorf("look up a user's last sign-in: %w", err)
	}
	if !found {
		return time.Time{}, nil
	}
	return last.Add(a.maxGrantAge), nil
}

// CheckActive refuses a user who is disabled, or whom the provider has not vouched for lately.
// A provider does not say when someone leaves, so their access has to run out.
func (a *Service) CheckActive(user store.User) error {
	if err := CheckEnabled(user); err != nil || user.Issuer == "" {
		return err
	}
	last, _, err := store.ProviderSignIns.Shared(a.db, user.ID.Key())
	return cmp.Or(err, a.checkSignedIn(user, last))
}

// CheckActiveIn is CheckActive as part of a transaction.
func (a *Service) CheckActiveIn(tx *store.Tx, user store.User) error {
	last, _, err := store.ProviderSignIns.Get(tx, user.ID.Key())
	return cmp.Or(err, CheckEnabled(user), a.checkSignedIn(user, last))
}

func (a *Service) checkSignedIn(user store.User, last time.Time) error {
	if user.Issuer != "" && !a.now().Before(last.Add(a.maxGrantAge)) {
		return message.Error(engine.CodeUnauthenticated, "signin/suspended", user.Name)
	}
	return nil
}
