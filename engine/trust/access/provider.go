package access

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// An Account is a person at a sign-in provider. Nothing else identifies them: a name or an address can change hands.
type Account struct {
	Issuer, Subject string
}

func (account Account) user(dir *store.Directory) (store.User, bool) {
	at := slices.IndexFunc(dir.Users, func(u store.User) bool { return (Account{u.Issuer, u.Subject}) == account })
	if at < 0 {
		return store.User{}, false
	}
	return dir.Users[at], true
}

// An Arrival is a person whom the provider has just vouched for.
type Arrival struct {
	Account
	Claims
	// Refusal, if set, is why their claims do not let them in.
	Refusal error
	// Name is the one that they get if they are new. NoName, if set, is why they get none.
	Name   string
	NoName error
}

// Admit returns the user of an account, who is created if need be, gives them the provider's groups and attributes,
// and makes their Grants work. A user whose claims are refused loses the old ones, and is suspended at once.
func (a *Service) Admit(arrival Arrival) (user store.User, err error) {
	var known bool
	err = a.changeDirectory(func(tx *store.Tx, dir *store.Directory) (err error) {
		user, known = arrival.user(dir)
		if arrival.Refusal != nil {
			return arrival.Refusal
		}
		if !known {
			user, err = a.createArrival(tx, dir, arrival)
			if err != nil {
				return err
			}
		}
		if err := CheckEnabled(user); err != nil {
			return err
		}
		if err := a.takeClaims(tx, dir, user, arrival.Claims, user.ID); err != nil {
			return err
		}
		return store.ProviderSignIns.Put(tx, user.ID.Key(), a.now())
	})
	if err == nil {
		return user, nil
	}
	if known && (arrival.Refusal != nil || engine.HasCode(err, engine.CodeInvalidArgument)) {
		forget := func(tx *store.Tx, dir *store.Directory) error { return a.forgetSignIn(tx, dir, user, user.ID) }
		if err := a.changeDirectory(forget); err != nil {
			return store.User{}, err
		}
	}
	return store.User{}, err
}

// createArrival never gives a name that is or was another's, since rows and records may carry it as their owner.
func (a *Service) createArrival(tx *store.Tx, dir *store.Directory, arrival Arrival) (store.User, error) {
	if arrival.NoName != nil {
		return store.User{}, arrival.NoName
	}
	if !userName().MatchString(arrival.Name) {
		return store.User{}, message.Error(CodeSignInFailed, "signin/name_unusable", arrival.Name, arrival.Subject)
	}
	_, isTaken := dir.UserNamed(arrival.Name)
	_, wasTaken, err := store.FormerNames.Get(tx, foldName(arrival.Name))
	if err != nil {
		return store.User{}, err
	}
	if isTaken || wasTaken {
		return store.User{}, message.Error(CodeSignInFailed, "signin/name_taken", arrival.Name, arrival.Subject)
	}
	id, err := tx.NextID()
	user := store.User{
		ID: id, Name: arrival.Name, Role: store.RoleReader, Issuer: arrival.Issuer, Subject: arrival.Subject,
	}
	return user, errors.Join(err, store.Users.Put(tx, id.Key(), user), a.auditUser(tx, id, "user.add", user))
}

func foldName(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// retireName is for a user who is being removed.
func retireName(tx *store.Tx, user store.User) error {
	return errors.Join(store.FormerNames.Put(tx, foldName(user.Name), user.ID),
		store.ProviderSignIns.Delete(tx, user.ID.Key()))
}

// forgetSignIn takes away all that a user has from the provider, until they next sign in there.
func (a *Service) forgetSignIn(tx *store.Tx, dir *store.Directory, user store.User, by store.ID) error {
	return errors.Join(a.takeClaims(tx, dir, user, Claims{}, by), store.ProviderSignIns.Delete(tx, user.ID.Key()))
}

// takeClaims replaces a user's claims and audits that, unless they are the same as before.
func (a *Service) takeClaims(tx *store.Tx, dir *store.Directory, user store.User, claims Claims, by store.ID) error {
	now := claims.String()
	if now == providerClaims(dir, user.ID).String() {
		return nil
	}
	if err := replaceClaims(tx, dir, user.ID, claims); err != nil {
		return err
	}
	return tx.Audit(engine.Caller{UserID: by}.Audit(a.now(), "user.claims", user.Name+": "+now))
}

func providerClaims(dir *store.Directory, user store.ID) Claims {
	claims := Claims{Attributes: map[string][]string{}}
	for _, member := range dir.MembershipsOf(user) {
		if group, found := dir.Group(member.GroupID); found && member.Origin == store.AssignedByProvider {
			claims.Groups = append(claims.Groups, group.Name)
		}
	}
	for _, attribute := range dir.AttributesOf(user) {
		if attribute.Origin == store.AssignedByProvider {
			claims.Attributes[attribute.Name] = attribute.Values
		}
	}
	return claims
}

// String is the same for the same claims, in whatever order they came.
func (c Claims) String() string {
	text := fmt.Sprintf("groups %q", sortedSet(c.Groups))
	for _, name := range slices.Sorted(maps.Keys(c.Attributes)) {
		if values := c.Attributes[name]; len(values) > 0 {
			text += fmt.Sprintf(", %s = %q", strings.ToLower(name), sortedSet(values))
		}
	}
	return text
}
