package source

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// ErrSilent is the cause of a Watchdog's context once its source has said nothing for too long.
var ErrSilent = errors.New("the source is silent")

// A Watchdog ends a request whose source is silent. A copy may take any time while it moves.
type Watchdog struct {
	// signs is odd while Flash itself is busy, which is no silence of the source's.
	signs atomic.Int64
}

// Watch returns a context that ends with ErrSilent after limit without a sign of life. Call stop after the request.
func Watch(ctx context.Context, limit time.Duration) (_ context.Context, dog *Watchdog, stop func()) {
	const looks = 8
	ctx, cancel := context.WithCancelCause(ctx)
	dog = &Watchdog{}
	go func() {
		ticker := time.NewTicker(limit / looks)
		defer ticker.Stop()
		for last, quiet := int64(0), 0; quiet < looks; quiet++ {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if now := dog.signs.Load(); now != last || now%2 == 1 {
				last, quiet = now, -1
			}
		}
		cancel(ErrSilent)
	}()
	return ctx, dog, func() { cancel(nil) }
}

// Pause says that the source has answered, and that Flash is at work on the answer until Resume.
func (w *Watchdog) Pause() { w.signs.Add(1) }

// Resume follows each Pause.
func (w *Watchdog) Resume() { w.signs.Add(1) }
