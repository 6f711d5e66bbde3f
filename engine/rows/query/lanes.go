package query

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/otflash/flash/store"
)

// trialTime is how long a query may stay in the express lane.
const trialTime = 300 * time.Millisecond

// lanes limit how many queries run at once, without making a quick one wait for slow ones, or one user for another.
// Nothing tells beforehand how long a query will take, so it is tried:
//
//  1. A query takes an ordinary lane, and keeps it to the end. One user's queries leave one of those to the others.
//  2. If it cannot have one, it waits for whichever comes first: an ordinary lane, or the one express lane.
//  3. In the express lane it has trialTime. If it ends by then, it has passed the slow ones.
//  4. If not, it is stopped, waits for an ordinary lane, and starts again from the beginning.
//
// A free lane goes to the user who has waited longest since they were last given one, so a long queue of one user's
// does not stand before another's query. Work that cannot be started twice, such as an export, uses runSlow.
type lanes struct {
	mu sync.Mutex
	// free counts the ordinary lanes that are not held, and perUser is how many one user may hold.
	free, perUser int
	isExpressHeld bool
	held          map[store.ID]int
	// queues hold each user's waiting queries, and turns those users, the next first.
	queues map[store.ID][]*ticket
	turns  []store.ID
}

// A ticket is a query that waits. granted tells it whether its lane is the express one.
type ticket struct {
	mayTry  bool
	granted chan bool
}

var errTrialOver = errors.New("too slow for the express lane")

func newLanes(ordinary int) *lanes {
	return &lanes{
		free: ordinary, perUser: max(ordinary-1, 1), held: map[store.ID]int{}, queues: map[store.ID][]*ticket{},
	}
}

// run calls work in a lane. work may be called twice, and must return its context's cause when that ends.
func (l *lanes) run(ctx context.Context, user store.ID, work func(context.Context) error) error {
	if err := l.runOnce(ctx, user, true, work); !errors.Is(err, errTrialOver) {
		return err
	}
	return l.runSlow(ctx, user, work)
}

// runSlow waits for an ordinary lane and calls work exactly once.
func (l *lanes) runSlow(ctx context.Context, user store.ID, work func(context.Context) error) error {
	return l.runOnce(ctx, user, false, work)
}

func (l *lanes) runOnce(ctx context.Context, user store.ID, mayTry bool, work func(context.Context) error) error {
	own := &ticket{mayTry: mayTry, granted: make(chan bool, 1)}
	l.change(func() {
		if len(l.queues[user]) == 0 {
			l.turns = append(l.turns, user)
		}
		l.queues[user] = append(l.queues[user], own)
	})
	select {
	case isExpress := <-own.granted:
		defer l.change(func() { l.giveBack(user, isExpress) })
		if !isExpress {
			return work(ctx)
		}
		trial, cancel := context.WithTimeoutCause(ctx, trialTime, errTrialOver)
		defer cancel()
		return work(trial)
	case <-ctx.Done():
		l.change(func() {
			if len(own.granted) > 0 {
				l.giveBack(user, <-own.granted)
			}
			l.leave(user, own)
		})
		return context.Cause(ctx)
	}
}

// change makes a change under the lock, and then gives out the lanes that are free.
func (l *lanes) change(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	for l.grantOne() {
	}
}

func (l *lanes) grantOne() bool {
	for turn, user := range l.turns {
		queue := l.queues[user]
		isExpress := l.free == 0 || l.held[user] == l.perUser
		at := slices.IndexFunc(queue, func(t *ticket) bool { return !isExpress || t.mayTry })
		if at < 0 || isExpress && l.isExpressHeld {
			continue
		}
		if isExpress {
			l.isExpressHeld = true
		} else {
			l.free--
			l.held[user]++
		}
		queue[at].granted <- isExpress
		l.turns = append(slices.Delete(l.turns, turn, turn+1), user)
		l.leave(user, queue[at])
		return true
	}
	return false
}

func (l *lanes) leave(user store.ID, own *ticket) {
	l.queues[user] = slices.DeleteFunc(l.queues[user], func(other *ticket) bool { return other == own })
	if len(l.queues[user]) == 0 {
		delete(l.queues, user)
		l.turns = slices.DeleteFunc(l.turns, func(other store.ID) bool { return other == user })
	}
}

func (l *lanes) giveBack(user store.ID, isExpress bool) {
	if isExpress {
		l.isExpressHeld = false
		return
	}
	l.free++
	l.held[user]--
}
