package query

import (
	"context"
	"errors"
	"time"
)

// trialTime is how long a query may stay in the express lane.
const trialTime = 300 * time.Millisecond

// lanes limit how many queries run at once. When slow ones hold every ordinary lane, a newcomer
// is tried in the express lane; if it proves slow too, it is stopped and waits its turn.
type lanes struct {
	ordinary chan struct{}
	express  chan struct{}
}

var errTrialOver = errors.New("too slow for the express lane")

func newLanes(ordinary int) *lanes {
	return &lanes{ordinary: make(chan struct{}, ordinary), express: make(chan struct{}, 1)}
}

// run calls work in a lane. work may be called twice, and must return its context's cause when that ends.
func (l *lanes) run(ctx context.Context, work func(context.Context) error) error {
	select {
	case l.ordinary <- struct{}{}:
		return l.holdingOrdinary(ctx, work)
	default:
	}
	select {
	case l.ordinary <- struct{}{}:
		return l.holdingOrdinary(ctx, work)
	case l.express <- struct{}{}:
		if err := l.holdingExpress(ctx, work); !errors.Is(err, errTrialOver) {
			return err
		}
		return l.runSlow(ctx, work)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// runSlow waits for an ordinary lane and calls work exactly once.
func (l *lanes) runSlow(ctx context.Context, work func(context.Context) error) error {
	select {
	case l.ordinary <- struct{}{}:
		return l.holdingOrdinary(ctx, work)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *lanes) holdingOrdinary(ctx context.Context, work func(context.Context) error) error {
	defer func() { <-l.ordinary }()
	return work(ctx)
}

func (l *lanes) holdingExpress(ctx context.Context, work func(context.Context) error) error {
	defer func() { <-l.express }()
	ctx, cancel := context.WithTimeoutCause(ctx, trialTime, errTrialOver)
	defer cancel()
	return work(ctx)
}
