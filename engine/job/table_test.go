package job_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// A manualClock stands in for enginetest's, which would link the whole engine.
type manualClock struct{ now time.Time }

func (c *manualClock) read() time.Time { return c.now }

func (c *manualClock) advance(by time.Duration) { c.now = c.now.Add(by) }

func newTable(limits job.TableLimits[string]) (*job.Table[string], *manualClock) {
	clock := new(manualClock)
	limits.Lifetime = time.Hour
	return job.NewTable(clock.read, limits), clock
}

func add(table *job.Table[string], grantID, id string) bool {
	_, added := table.Add(grantID, id, id)
	return added
}

func has(table *job.Table[string], grantID, id string) bool {
	_, found := table.Get(grantID, id)
	return found
}

func TestAValueExistsOnlyForItsGrant(t *testing.T) {
	table, _ := newTable(job.TableLimits[string]{})
	add(table, "ana", "a")
	expect.Equal(t, has(table, "ana", "a"), true)
	expect.Equal(t, has(table, "ben", "a"), false)
	expect.Equal(t, table.List("ben"), nil)
	table.Remove("a")
	expect.Equal(t, has(table, "ana", "a"), false)
}

func TestAValueExpiresAfterItsLifetime(t *testing.T) {
	var dropped []string
	table, clock := newTable(job.TableLimits[string]{OnDrop: func(id string) { dropped = append(dropped, id) }})
	add(table, "ana", "a")
	clock.advance(time.Hour - 1)
	expect.Equal(t, has(table, "ana", "a"), true)
	clock.advance(1)
	expect.Equal(t, has(table, "ana", "a"), false)
	add(table, "ben", "b")
	expect.Equal(t, dropped, []string{"a"})
}

func TestUseRenewsAValueOnlyWhereAsked(t *testing.T) {
	for _, renews := range []bool{false, true} {
		table, clock := newTable(job.TableLimits[string]{RenewOnUse: renews})
		add(table, "ana", "a")
		clock.advance(40 * time.Minute)
		has(table, "ana", "a")
		clock.advance(40 * time.Minute)
		expect.Equal(t, has(table, "ana", "a"), renews)
	}
}

func TestAFullGrantLosesItsOldestValueThatMayGo(t *testing.T) {
	table, clock := newTable(job.TableLimits[string]{
		PerGrant: 3, CanEvict: func(id string) bool { return id != "busy" },
	})
	for _, id := range []string{"busy", "older", "newer", "newest"} {
		expect.Equal(t, add(table, "ana", id), true)
		clock.advance(time.Second)
	}
	expect.Equal(t, slices.Sorted(slices.Values(table.List("ana"))), []string{"busy", "newer", "newest"})
}

func TestATableAdmitsWhatAPlainCountWould(t *testing.T) {
	const perGrant, total = 3, 5
	random := rand.New(rand.NewPCG(15, 1))
	table, clock := newTable(job.TableLimits[string]{PerGrant: perGrant, Total: total})
	addedAt, refusals := map[string][]time.Time{}, 0
	for step := range 2000 {
		clock.advance(time.Duration(random.IntN(20)) * time.Minute)
		live := 0
		for grantID, times := range addedAt {
			addedAt[grantID] = slices.DeleteFunc(times, func(at time.Time) bool {
				return clock.now.Sub(at) >= time.Hour
			})
			live += len(addedAt[grantID])
		}
		grantID := fmt.Sprint("grant", random.IntN(3))
		fits := live < total && len(addedAt[grantID]) < perGrant
		if add(table, grantID, fmt.Sprint(step)) != fits {
			t.Fatalf("step %d: %d are live, %d of them the Grant's", step, live, len(addedAt[grantID]))
		}
		if fits {
			addedAt[grantID] = append(addedAt[grantID], clock.now)
		} else {
			refusals++
		}
	}
	if refusals == 0 {
		t.Error("the table was never full")
	}
}
