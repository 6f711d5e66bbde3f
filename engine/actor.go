package engine

import (
	"context"
	"time"

	"github.com/otflash/flash/store"
)

// An Actor is whom the audit log names for work that needs no caller, such as loading data. It gives no rights.
// The zero value is the operator at the command line.
type Actor struct {
	UserID  store.ID
	GrantID string
	// Automatic marks Flash itself, as when it refreshes a source.
	Automatic bool
}

type actorKey struct{}

// Actor returns the caller as the audit log names them.
func (c Caller) Actor() Actor { return Actor{UserID: c.UserID, GrantID: c.GrantID} }

// In returns a context whose work is done in the actor's name.
func (a Actor) In(ctx context.Context) context.Context { return context.WithValue(ctx, actorKey{}, a) }

// ActorOf returns who the work of a context is done for.
func ActorOf(ctx context.Context) Actor {
	actor, _ := ctx.Value(actorKey{}).(Actor)
	return actor
}

// Audit starts an audit entry in the actor's name.
func (a Actor) Audit(at time.Time, action, subject string) store.AuditEntry {
	return store.AuditEntry{
		Time: at, Action: action, UserID: a.UserID, GrantID: a.GrantID, Automatic: a.Automatic, Subject: subject,
	}
}
