package duckdb

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"os"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/child"
)

// workerName is the name under which the program is started to be a worker.
const workerName = "flash: running a query"

// batchBytes is about how much of an answer one reply holds.
const batchBytes = 64 << 10

func init() {
	if child.Is(workerName) {
		serve()
	}
}

type request struct {
	Root    string
	Options Options
	Task    task
}

// A reply has some rows. The last of a query IsLast, and has its Failure, if any, as JSON.
// A worker answers its first request only by saying that it IsReady, so that it is measured before it works.
type reply struct {
	IsReady bool
	Rows    []engine.Row
	IsLast  bool
	Failure []byte
}

// serve answers one request after another. It ends the process as soon as its parent is gone, even amid a query.
func serve() {
	requests := make(chan request)
	go func() {
		for incoming := gob.NewDecoder(os.Stdin); ; {
			var req request
			if incoming.Decode(&req) != nil {
				os.Exit(0)
			}
			requests <- req
		}
	}()
	out := bufio.NewWriter(os.Stdout)
	replies := gob.NewEncoder(out)
	send := func(answer reply) {
		if replies.Encode(answer) != nil || out.Flush() != nil {
			os.Exit(0)
		}
	}
	first := <-requests
	own := newInstance(first.Root, first.Options)
	_, _ = own.db() // the query reports a failure
	send(reply{IsReady: true})
	for req := range requests {
		var answer reply
		size := 0
		err := own.query(context.Background(), req.Task, func(row engine.Row) error {
			answer.Rows = append(answer.Rows, row)
			for _, cell := range row {
				text, _ := cell.(string)
				size += len(text) + 1
			}
			if size >= batchBytes {
				send(answer)
				answer, size = reply{}, 0
			}
			return nil
		})
		if err != nil {
			answer.Failure, _ = json.Marshal(message.Public(err)) // an Error always marshals
		}
		answer.IsLast = true
		send(answer)
	}
}
