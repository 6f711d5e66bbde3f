package query

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/otflash/flash/store"
)

func TestTheCacheStaysWithinItsBudget(t *testing.T) {
	const budget = 20_000
	random, c := rand.New(rand.NewPCG(1, 2)), newCache(budget)
	for range 2000 {
		key, found := fmt.Sprint(random.IntN(50)), &answer{bytes: random.IntN(budget * 5 / 4)}
		c.put(key, found)
		var held int64
		for _, kept := range c.answers.Values() {
			held += kept.footprint()
		}
		if got, _ := c.get(key); held > budget || (got == found) != (found.footprint() <= budget) {
			t.Fatalf("holds %d bytes; an answer of %d was kept: %t", held, found.footprint(), got == found)
		}
	}
}

func TestAQuickQueryPassesSlowOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := newLanes(1), time.Now()
		finish := func(takes time.Duration) time.Duration {
			_ = l.run(t.Context(), 1, func(ctx context.Context) error {
				select {
				case <-time.After(takes):
					return nil
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			})
			return time.Since(start)
		}
		slow := make(chan time.Duration)
		for range 2 {
			go func() { slow <- finish(time.Minute) }()
			synctest.Wait()
		}
		if quick := finish(time.Millisecond); quick != trialTime+time.Millisecond {
			t.Errorf("the quick one ended after %s", quick)
		}
		if first, second := <-slow, <-slow; first != time.Minute || second != 2*time.Minute {
			t.Errorf("the slow ones ended after %s and %s", first, second)
		}
	})
}

func TestAQueryThatWaitsForALaneEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLanes(1)
		forever := func(ctx context.Context) error {
			<-ctx.Done()
			return context.Cause(ctx)
		}
		go func() { _ = l.run(t.Context(), 1, forever) }()
		synctest.Wait()

		tooLate, starts := errors.New("too late"), 0
		ctx, cancel := context.WithTimeoutCause(t.Context(), time.Minute, tooLate)
		defer cancel()
		err := l.run(ctx, 1, func(ctx context.Context) error {
			starts++
			return forever(ctx)
		})
		if !errors.Is(err, tooLate) || starts != 1 {
			t.Errorf("it was started %d times and ended with %v; want only its trial, and its own timeout", starts, err)
		}
	})
}

func TestOneUsersQueueDoesNotHoldUpAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLanes(4)
		taking := func(user store.ID, takes time.Duration) time.Duration {
			start := time.Now()
			_ = l.run(t.Context(), user, func(ctx context.Context) error {
				select {
				case <-time.After(takes):
					return nil
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			})
			return time.Since(start)
		}
		flood := func(user store.ID) {
			for range 100 {
				go taking(user, time.Hour)
			}
			synctest.Wait()
		}
		flood(1)
		if took := taking(2, time.Second); took != time.Second {
			t.Errorf("beside one user's flood, a query of a second took %s", took)
		}
		flood(3)
		if took := taking(2, time.Millisecond); took > 3*trialTime {
			t.Errorf("beside two users' floods, a quick query took %s", took)
		}
	})
}
