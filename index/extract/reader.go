package extract

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/otflash/flash/store/child"
)

// startTimeout bounds the wait for a worker to be ready, which for its first PDF means compiling the engine.
const startTimeout = 10 * time.Minute

// A Reader reads documents one at a time, in a worker: a child process of this program. A file that takes too much
// memory or time, or a caller that gives up, ends the worker and nothing else. Close ends it too.
type Reader struct {
	// CacheDir keeps the compiled PDF engine between runs.
	CacheDir string
	worker   *child.Process
}

// Read extracts the content of the file called name. An empty charset means UTF-8, or what the file itself declares.
func (r *Reader) Read(ctx context.Context, name string, data []byte, charset string) (_ Document, err error) {
	if r.worker == nil {
		r.worker, err = child.Start(workerName)
		if err != nil {
			return Document{}, fmt.Errorf("start the process that reads documents: %w", err)
		}
	}
	answer, err := ask(ctx, r.worker, request{Name: name, Data: data, Charset: charset, CacheDir: r.CacheDir})
	switch {
	case err != nil:
		return Document{}, r.abandon(err)
	case answer.Refusal != nil:
		return Document{}, answer.Refusal
	case answer.Failure != "":
		return Document{}, errors.New(answer.Failure)
	}
	return answer.Document, nil
}

// abandon ends a worker that gave no answer, and says why it gave none.
func (r *Reader) abandon(cause error) error {
	ended := r.worker.End()
	r.worker = nil
	_, isRefusal := errors.AsType[*Error](cause)
	switch {
	case isRefusal || errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded):
		return cause
	case ended.ExitCode() == exitOutOfMemory:
		return ErrTooComplex
	}
	return refuse("extract/reader_ended", ended)
}

// Close ends the worker, if there is one.
func (r *Reader) Close() {
	if r.worker != nil {
		r.worker.End()
		r.worker = nil
	}
}

// ask sends a file. The worker replies twice: that it has begun, from when its time counts, and then with the result.
func ask(ctx context.Context, worker *child.Process, req request) (answer reply, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	spare := context.AfterFunc(ctx, worker.Kill)
	limit := timeFor(len(req.Data))
	timer := time.AfterFunc(startTimeout, func() { cancel(refuse("extract/too_slow", int(limit.Seconds()))) })
	defer timer.Stop()
	err = worker.Requests.Encode(req)
	if err == nil {
		err = worker.Replies.Decode(&reply{})
	}
	if err == nil {
		timer.Reset(limit)
		err = worker.Replies.Decode(&answer)
	}
	if !spare() {
		return answer, context.Cause(ctx)
	}
	return answer, err
}
