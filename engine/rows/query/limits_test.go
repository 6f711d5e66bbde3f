package query

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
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

func TestAUsersLargeQueriesWaitForEachOtherAndForNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Service{timeout: time.Minute, admissions: &admissions{largePlaces: 1}}
		resolve := func(user store.ID, nesting int) (*admission, error) {
			tree, _ := sql.Parse("SELECT " + strings.Repeat("IF(", nesting) + "x" +
				strings.Repeat(" BETWEEN 1 AND 2, 1, 2)", nesting) + " FROM (SELECT 1 AS x) t")
			admitted := s.admit(user)
			_, err := admitted.resolve(t.Context(), tree, &access.View{}, time.Now())
			return admitted, err
		}
		const small, large = 1, 11
		start := time.Now()
		first, firstErr := resolve(1, large)
		_, smallErr := resolve(1, small)
		_, othersErr := resolve(2, large)
		if err := errors.Join(firstErr, smallErr, othersErr); err != nil || time.Since(start) > 0 {
			t.Fatalf("after %s: %v", time.Since(start), err)
		}
		if _, err := resolve(1, large); !engine.HasCode(err, CodeTimeout) {
			t.Errorf("a second large query got %v", err)
		}
		time.AfterFunc(time.Second, first.leave)
		if _, err := resolve(1, large); err != nil {
			t.Errorf("once the first had left, it got %v", err)
		}
	})
}
