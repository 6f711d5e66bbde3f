package duckdb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/child"
)

const (
	// memoryLook is how often the workers' memory is looked at.
	memoryLook = 5 * time.Millisecond
	// A worker is kept for the next query for idleTime, unless it holds more than idleBytes.
	idleTime  = 20 * time.Second
	idleBytes = 64 << 20
)

// workers run queries in child processes of this program, one each. DuckDB does not count the texts and lists that
// functions build against its limit, and cannot be interrupted within a function or while it plans. A process can be
// measured and killed.
type workers struct {
	root    string
	options Options

	mu      sync.Mutex
	running map[*worker]context.CancelCauseFunc
	idle    *worker
}

type worker struct {
	*child.Process
	// options has its own folder to spill into.
	options Options
	expiry  *time.Timer
	// ownBytes is what it held before its first query, and zero until then.
	ownBytes atomic.Int64
}

func (w *workers) query(ctx context.Context, asked task, visit func(engine.Row) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	one, err := w.take(stop)
	if err != nil {
		return fmt.Errorf("start the process that runs a query: %w", err)
	}
	spare := context.AfterFunc(ctx, one.Kill)
	go w.watch(ctx)
	isWhole, err := one.ask(request{Root: w.root, Options: one.options, Task: asked}, visit)
	wasSpared := spare()
	w.release(one, isWhole && wasSpared)
	if !wasSpared {
		return context.Cause(ctx)
	}
	return err
}

// take returns the idle worker or a new one. stop ends its query.
func (w *workers) take(stop context.CancelCauseFunc) (one *worker, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	one, w.idle = w.idle, nil
	if one != nil {
		one.expiry.Stop()
	} else {
		one, err = startWorker(w.options)
	}
	if err == nil {
		w.running[one] = stop
	}
	return one, err
}

func (w *workers) release(one *worker, isUsable bool) {
	w.mu.Lock()
	delete(w.running, one)
	isKept := isUsable && w.idle == nil && one.heldBytes() <= idleBytes
	if isKept {
		w.idle, one.expiry = one, time.AfterFunc(idleTime, w.endIdle)
	}
	w.mu.Unlock()
	if !isKept {
		one.discard()
	}
}

func (w *workers) endIdle() {
	w.mu.Lock()
	idle := w.idle
	w.idle = nil
	w.mu.Unlock()
	if idle != nil {
		idle.expiry.Stop()
		idle.discard()
	}
}

// watch stops the largest of the running queries whenever they hold more than the limit together, until ctx ends.
func (w *workers) watch(ctx context.Context) {
	ticker := time.NewTicker(memoryLook)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		w.mu.Lock()
		var total, most int64
		var largest *worker
		for one := range w.running {
			held := one.heldBytes()
			total += held
			if held > most {
				most, largest = held, one
			}
		}
		if total > w.options.MemoryBytes {
			w.running[largest](outOfMemory())
		}
		w.mu.Unlock()
	}
}

func startWorker(options Options) (*worker, error) {
	process, err := child.Start(workerName)
	if err != nil {
		return nil, err
	}
	// What DuckDB does count must start to spill before the process is killed for it.
	options.MemoryBytes = options.MemoryBytes * 3 / 4
	options.TempDir += "-" + engine.NewID("worker")
	return &worker{Process: process, options: options}, nil
}

// ask also reports whether the worker has said all that it had to, and so can be asked again.
func (w *worker) ask(req request, visit func(engine.Row) error) (isWhole bool, err error) {
	err = w.Requests.Encode(req)
	for err == nil {
		var answer reply
		if err = w.Replies.Decode(&answer); err != nil {
			break
		}
		if answer.IsReady {
			w.ownBytes.Store(residentBytes(w.ID()))
			err = w.Requests.Encode(req)
		}
		for _, row := range answer.Rows {
			if err := visit(row); err != nil {
				return answer.IsLast, err
			}
		}
		if answer.Failure != nil {
			failure := new(engine.Error)
			return true, errors.Join(json.Unmarshal(answer.Failure, failure), failure)
		}
		if answer.IsLast {
			return true, nil
		}
	}
	return false, message.Error(engine.CodeQueryFailed, "duckdb/failed").Because(err)
}

// heldBytes is what the worker's queries have added to it.
func (w *worker) heldBytes() int64 {
	own := w.ownBytes.Load()
	if own == 0 {
		return 0
	}
	return max(residentBytes(w.ID())-own, 0)
}

// residentBytes leaves out the program's own file. It is zero where there is no /proc.
func residentBytes(pid int) int64 {
	var size, resident, shared int64
	pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(pages), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}

func (w *worker) discard() {
	w.End()
	_ = os.RemoveAll(w.options.TempDir)
}
