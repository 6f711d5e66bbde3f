package extract

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/otflash/flash/store/child"
)

const (
	// workerName is the name under which the program is started to be a worker.
	workerName = "flash: reading documents"
	// exitOutOfMemory is the exit code of a worker that has passed its limit.
	exitOutOfMemory = 3
)

func init() {
	if child.Is(workerName) {
		serve()
		os.Exit(0)
	}
}

type request struct {
	Name, Charset, CacheDir string
	Data                    []byte
}

type reply struct {
	Document Document
	Refusal  *Error
	// Failure is an error that is not the file's fault.
	Failure string
}

// serve answers requests until there are no more, or the parent is gone.
func serve() {
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var limit atomic.Int64
	go watch(&limit)
	var pdf *pdfEngine
	for {
		var req request
		var err error
		if requests.Decode(&req) != nil {
			return
		}
		if pdf == nil && extensionOf(req.Name) == ".pdf" {
			pdf, err = startPDFEngine(req.CacheDir)
			debug.FreeOSMemory() // what compiling took
		}
		if replies.Encode(reply{}) != nil {
			return
		}
		var answer reply
		if err != nil {
			pdf, err = nil, fmt.Errorf("start the PDF engine: %w", err)
		} else {
			allowed := int64(heapFor(req.Name, len(req.Data)))
			debug.SetMemoryLimit(allowed * 9 / 10) // so that garbage alone never passes the limit
			limit.Store(allowed)
			answer.Document, err = read(req.Name, req.Data, req.Charset, pdf)
			limit.Store(0)
		}
		if err != nil && !errors.As(err, &answer.Refusal) {
			answer.Failure = err.Error()
		}
		if replies.Encode(answer) != nil {
			return
		}
	}
}

// watch ends the process when what it holds passes a limit that is not zero, or when its parent has ended.
func watch(limit *atomic.Int64) {
	parent := os.Getppid()
	held := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(held)
		allowed := uint64(limit.Load())
		if allowed > 0 && held[0].Value.Uint64()+held[1].Value.Uint64() > allowed*3/4 {
			os.Exit(exitOutOfMemory)
		}
		if os.Getppid() != parent {
			os.Exit(0)
		}
	}
}
