package enginetest

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/rows/sql"
)

// A Gate holds queries back before they reach the backend, so that a test can act while one is surely running.
type Gate struct {
	reached, opened chan struct{}
	noteReached     func()
	// Open lets the waiting queries run, and all later ones.
	Open func()
}

// HoldQueries makes every query that is not cached wait until the Gate is opened, or until it is cancelled.
func (w *Workspace) HoldQueries() *Gate {
	gate := &Gate{reached: make(chan struct{}), opened: make(chan struct{})}
	gate.noteReached = sync.OnceFunc(func() { close(gate.reached) })
	gate.Open = sync.OnceFunc(func() { close(gate.opened) })
	w.gate.Store(gate)
	return gate
}

// AwaitQuery returns once a query is waiting at the gate.
func (g *Gate) AwaitQuery() { <-g.reached }

type gatedBackend struct {
	query.Backend
	gate *atomic.Pointer[Gate]
}

func (b gatedBackend) Query(
	ctx context.Context, emitted string, stmt *sql.Statement, visit func(engine.Row) error,
) error {
	if gate := b.gate.Load(); gate != nil {
		gate.noteReached()
		select {
		case <-gate.opened:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return b.Backend.Query(ctx, emitted, stmt, visit)
}
