package access

import (
	"errors"
	"time"

	"github.com/otflash/flash/engine"
)

// A suspended user's client may go on calling, so only MaxLoggedRefusals of their calls in RefusalPeriod are logged.
const (
	MaxLoggedRefusals = 60
	RefusalPeriod     = time.Hour
)

// RightsAtDoor is Rights for a call that has just come through a door. It logs that of a disabled or suspended user.
func (a *Service) RightsAtDoor(caller engine.Caller) (Rights, error) {
	rights, refusal := a.Rights(caller)
	if !engine.HasCode(refusal, engine.CodeUnauthenticated) {
		return rights, refusal
	}
	dir, err := a.db.Directory()
	if err != nil {
		return Rights{}, err
	}
	if user, found := dir.User(caller.UserID); found && a.CheckActive(user) != nil {
		return Rights{}, a.logRefusal(caller, "", refusal)
	}
	return Rights{}, refusal
}

// logRefusal returns the refusal. client names the client where the caller has no Grant.
func (a *Service) logRefusal(caller engine.Caller, client string, refusal error) error {
	if !engine.HasCode(refusal, engine.CodeUnauthenticated) || a.refusals.Take(caller.UserID.String()) > 0 {
		return refusal
	}
	entry := caller.Audit(a.now(), "call", "the user is disabled or suspended")
	entry.Client, entry.ErrorCode = client, string(engine.CodeUnauthenticated)
	return errors.Join(refusal, a.db.AuditLog().Record(entry))
}
