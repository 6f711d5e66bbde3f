package query

import (
	"context"
	"errors"
	"time"
)

// trialTime is how long a query may stay in the express lane.
const trialTime = 300 * time.Millisecond

// lanes limit how many queries run at once, without making a quick one wait for slow ones. Nothing tells beforehand
// how long a query will take, so it is tried:
//
//  1. If an ordinary lane is free, the query takes it and keeps it to the end.
//  2. Otherwise it waits for whichever comes first: an ordinary lane, or the one express lane.
//  3. In the express lane it has trialTime. If it ends by then, it has passed the slow ones.
//  4. If not, it is stopped, waits for an ordinary lane, and starts again from the beginning.
//
// A lane is held by sending to its channel. Work that cannot be started twice, such as an export, uses runSlow.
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
		return l.runInOrdinary(ctx, work)
	default:
	}
	select {
	case l.ordinary <- struct{}{}:
		return l.runInOrdinary(ctx, work)
	case l.express <- struct{}{}:
		if err := l.runInExpress(ctx, work); !errors.Is(err, errTrialOver) {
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
		return l.runInOrdinary(ctx, work)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// runInOrdinary and runInExpress are called with the lane held, and give it back.
func (l *lanes) runInOrdinary(ctx context.Context, work func(context.Context) error) error {
	defer func() { <-l.ordinary }()
	return work(ctx)
}

func (l *lanes) runInExpress(ctx context.Context, work func(context.Context) error) error {
	defer func() { <-l.express }()
	ctx, cancel := context.WithTimeoutCause(ctx, trialTime, errTrialOver)
	defer cancel()
	return work(ctx)
}
