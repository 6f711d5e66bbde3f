package job_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/workspace/enginetest/expect"
)

// untilStopped is work that notes why it was stopped.
func untilStopped(cause *error) func(context.Context) {
	return func(ctx context.Context) {
		<-ctx.Done()
		*cause = context.Cause(ctx)
	}
}

func TestATaskLearnsWhetherItWasCancelledOrClosed(t *testing.T) {
	runner := job.NewRunner()
	var first, second error
	cancelled := runner.Start("ana", "a", untilStopped(&first))
	runner.Start("ana", "b", untilStopped(&second))
	expect.Equal(t, []int{runner.Count("ana"), runner.Count("ben")}, []int{2, 0})
	cancelled.Cancel()
	cancelled.Wait()
	expect.Equal(t, errors.Is(first, job.ErrCancelled) && runner.Find("a") == nil && !runner.IsClosed(), true)
	expect.OK(t, runner.Close())
	expect.Equal(t, errors.Is(second, job.ErrClosed) && runner.Count("ana") == 0 && runner.IsClosed(), true)
}

func TestAReleasedTaskDoesNotTakeItsSuccessorWithIt(t *testing.T) {
	runner := job.NewRunner()
	defer runner.Close()
	first := runner.Start("ana", "a", untilStopped(new(error)))
	runner.Release("a")
	expect.Equal(t, runner.Count("ana"), 0)
	second := runner.Start("ana", "a", untilStopped(new(error)))
	first.Cancel()
	first.Wait()
	expect.Equal(t, runner.Find("a") == second, true)
}

func TestAwaitEndsWithTheTaskOrWithPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runner, start := job.NewRunner(), time.Now()
		task := runner.Start("ana", "a", func(context.Context) { time.Sleep(time.Minute) })
		task.Await(t.Context(), time.Second)
		expect.Equal(t, time.Since(start), time.Second)
		task.Await(t.Context(), time.Hour)
		expect.Equal(t, time.Since(start), time.Minute)
	})
}

func TestATickerWaitsAfterEachCallAndStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls []time.Duration
		start := time.Now()
		ticker := job.StartTicker(time.Second, time.Minute, func(context.Context) {
			calls = append(calls, time.Since(start))
			time.Sleep(10 * time.Second)
		})
		time.Sleep(3 * time.Minute)
		expect.OK(t, ticker.Stop())
		time.Sleep(time.Hour)
		expect.Equal(t, calls, []time.Duration{time.Second, 71 * time.Second, 141 * time.Second})
	})
}

func TestAPanicBecomesAnError(t *testing.T) {
	_, err := job.Safely("test", func() (int, error) { panic("broken") })
	expect.Contains(t, fmt.Sprint(err), "broken")
}

func TestClosingStopsAndAwaitsWorkThatBelongsToNoGrant(t *testing.T) {
	runner := job.NewRunner()
	var cause error
	runner.Go(untilStopped(&cause))
	expect.OK(t, runner.Close())
	expect.Equal(t, errors.Is(cause, job.ErrClosed), true)
}
