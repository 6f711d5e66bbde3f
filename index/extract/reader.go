package extract

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// startTimeout bounds the wait for a worker to be ready, which for its first PDF means compiling the engine.
const startTimeout = 10 * time.Minute

// A Reader reads documents one at a time, in a worker: a child process of this program. A file that takes too much
// memory or time, or a caller that gives up, ends the worker and nothing else. Close ends it too.
type Reader struct {
	// CacheDir keeps the compiled PDF engine between runs.
	CacheDir string
	worker   *worker
}

type worker struct {
	process  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
}

// Read extracts the content of the file called name. An empty charset means UTF-8, or what the file itself declares.
func (r *Reader) Read(ctx context.Context, name string, data []byte, charset string) (_ Document, err error) {
	if r.worker == nil {
		r.worker, err = startWorker()
		if err != nil {
			return Document{}, fmt.Errorf("start the process that reads documents: %w", err)
		}
	}
	answer, err := r.worker.ask(ctx, request{Name: name, Data: data, Charset: charset, CacheDir: r.CacheDir})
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
	process := r.worker.process
	r.Close()
	_, isRefusal := errors.AsType[*Error](cause)
	switch {
	case isRefusal || errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded):
		return cause
	case process.ProcessState.ExitCode() == exitOutOfMemory:
		return ErrTooComplex
	}
	return refuse("extract/reader_ended", process.ProcessState)
}

// Close ends the worker, if there is one.
func (r *Reader) Close() {
	if r.worker != nil {
		_ = r.worker.process.Process.Kill() // it may have ended already
		_ = r.worker.process.Wait()         // which reports the kill
		r.worker = nil
	}
}

func startWorker() (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	process := exec.Command(program)
	process.Args, process.Stderr = []string{workerName}, os.Stderr
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	return &worker{process, gob.NewEncoder(requests), gob.NewDecoder(replies)}, nil
}

// ask sends a file. The worker replies twice: that it has begun, from when its time counts, and then with the result.
func (w *worker) ask(ctx context.Context, req request) (answer reply, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	spare := context.AfterFunc(ctx, func() { _ = w.process.Process.Kill() }) // it may have ended already
	limit := timeFor(len(req.Data))
	timer := time.AfterFunc(startTimeout, func() { cancel(refuse("extract/too_slow", int(limit.Seconds()))) })
	defer timer.Stop()
	err = w.requests.Encode(req)
	if err == nil {
		err = w.replies.Decode(&reply{})
	}
	if err == nil {
		timer.Reset(limit)
		err = w.replies.Decode(&answer)
	}
	if !spare() {
		return answer, context.Cause(ctx)
	}
	return answer, err
}
