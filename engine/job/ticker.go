// Package job holds what work that outlasts one call needs: tables of sessions that expire, background
// tasks, tickers, stamps on stored results, and idempotency keys.
package job

import (
	"context"
	"time"
)

// Repeat calls work after firstWait, and again an interval after each call has ended, until ctx ends.
func Repeat(ctx context.Context, firstWait, interval time.Duration, work func(context.Context)) {
	for wait := firstWait; ctx.Err() == nil; wait = interval {
		select {
		case <-ctx.Done():
		case <-time.After(wait):
			work(ctx)
		}
	}
}

// A Ticker is Repeat in the background.
type Ticker struct {
	cancel  context.CancelFunc
	stopped chan struct{}
}

// StartTicker repeats work until Stop is called.
func StartTicker(firstWait, interval time.Duration, work func(context.Context)) *Ticker {
	ctx, cancel := context.WithCancel(context.Background())
	ticker := &Ticker{cancel: cancel, stopped: make(chan struct{})}
	go func() {
		defer close(ticker.stopped)
		Repeat(ctx, firstWait, interval, work)
	}()
	return ticker
}

// Stop cancels the work and waits for it. It has the shape of a Close method, and never fails.
func (t *Ticker) Stop() error {
	t.cancel()
	<-t.stopped
	return nil
}
