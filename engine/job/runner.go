package job

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// The causes with which a task's context ends. To errors.Is, both are context.Canceled too.
var (
	ErrCancelled = fmt.Errorf("the task was cancelled: %w", context.Canceled)
	ErrClosed    = fmt.Errorf("the workspace is closing: %w", context.Canceled)
)

// A Runner runs tasks in the background, and stops them when it is closed.
type Runner struct {
	life    context.Context
	end     context.CancelCauseFunc
	working sync.WaitGroup

	mu    sync.Mutex
	tasks map[string]*Task
}

// A Task is one piece of work in the background.
type Task struct {
	grantID string
	cancel  context.CancelCauseFunc
	done    chan struct{}
}

// NewRunner returns a Runner with no tasks.
func NewRunner() *Runner {
	life, end := context.WithCancelCause(context.Background())
	return &Runner{life: life, end: end, tasks: map[string]*Task{}}
}

// Start runs work for a Grant. Find knows the task by its id until work returns, or calls Release.
func (r *Runner) Start(grantID, id string, work func(context.Context)) *Task {
	ctx, cancel := context.WithCancelCause(r.life)
	task := &Task{grantID: grantID, cancel: cancel, done: make(chan struct{})}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tasks[id] = task
	r.working.Go(func() {
		defer close(task.done)
		defer cancel(nil)
		defer r.forget(id, task)
		work(ctx)
	})
	return task
}

// Go runs work that belongs to no Grant, and that nobody will look for.
func (r *Runner) Go(work func(context.Context)) {
	r.working.Go(func() { work(r.life) })
}

// forget leaves alone a later task with the same id.
func (r *Runner) forget(id string, task *Task) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tasks[id] == task {
		delete(r.tasks, id)
	}
}

// Release counts a task as over before its work returns, so that whoever reads its outcome can start it again.
func (r *Runner) Release(id string) { r.forget(id, r.Find(id)) }

// Find returns the running task with an id, or nil.
func (r *Runner) Find(id string) *Task {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tasks[id]
}

// Count returns how many tasks of a Grant are running.
func (r *Runner) Count(grantID string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	count := 0
	for _, task := range r.tasks {
		if task.grantID == grantID {
			count++
		}
	}
	return count
}

// IsClosed reports whether Close was called.
func (r *Runner) IsClosed() bool { return r.life.Err() != nil }

// Close stops every task with ErrClosed, and waits for them.
func (r *Runner) Close() error {
	r.end(ErrClosed)
	r.working.Wait()
	return nil
}

// Cancel asks the task to stop, with ErrCancelled.
func (t *Task) Cancel() { t.cancel(ErrCancelled) }

// Wait returns once the task has ended.
func (t *Task) Wait() { <-t.done }

// Await returns once the task has ended, patience has run out or ctx has ended.
func (t *Task) Await(ctx context.Context, patience time.Duration) {
	select {
	case <-t.done:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}
