package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/phrase"
)

const progressInterval = 100 * time.Millisecond

// An Op is something that a command asks of the owner.
type Op[Req, Res any] struct{ path string }

// An event is one line of an Op's response: any number of progress events, then a result or an error.
type event[Res any] struct {
	Progress *engine.Progress `json:"progress,omitempty"`
	Result   *Res             `json:"result,omitempty"`
	Error    *engine.Error    `json:"error,omitempty"`
}

// None is the request or result of an Op that has none.
type None struct{}

var opHandlers = map[string]func(*Host, http.ResponseWriter, *http.Request){}

// defineOp declares an Op with what the owner does for it. Whoever reaches the socket may ask for any.
func defineOp[Req, Res any](name string, run func(context.Context, *Host, Req) (Res, error)) Op[Req, Res] {
	return defineReportingOp(name, func(ctx context.Context, host *Host, req Req, _ engine.Reporter) (Res, error) {
		return run(ctx, host, req)
	})
}

// defineReportingOp is defineOp for work that tells of its progress.
func defineReportingOp[Req, Res any](
	name string, run func(context.Context, *Host, Req, engine.Reporter) (Res, error),
) Op[Req, Res] {
	op := Op[Req, Res]{path: "/control/" + name}
	opHandlers[op.path] = func(host *Host, w http.ResponseWriter, r *http.Request) {
		var req Req
		var result Res
		err := decodeBody(r, &req)
		if err == nil {
			result, err = run(r.Context(), host, req, reportTo(w))
		}
		outcome := event[Res]{Result: &result}
		if err != nil {
			outcome = event[Res]{Error: message.Candid(err)}
		}
		// The phrases go along, for the client to word.
		_ = json.NewEncoder(w).Encode(outcome)
	}
	return op
}

// reportTo sends each new step at once, and progress within a step at most every progressInterval.
func reportTo(w http.ResponseWriter) engine.Reporter {
	var mu sync.Mutex
	var lastStep phrase.Phrase
	var lastAt time.Time
	return func(progress engine.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if progress.Step.Equal(lastStep) && time.Since(lastAt) < progressInterval {
			return
		}
		lastStep, lastAt = progress.Step, time.Now()
		_ = json.NewEncoder(w).Encode(event[None]{Progress: &progress}) // a client that has gone cancels the request
		_ = http.NewResponseController(w).Flush()
	}
}

// decodeBody reads the body to its end, after which net/http watches for the client going away.
func decodeBody(r *http.Request, into any) error {
	var body bytes.Buffer
	if _, err := body.ReadFrom(r.Body); err != nil {
		return err
	}
	return json.Unmarshal(body.Bytes(), into)
}

// Call asks the owner and waits for the result. It never asks twice.
func (op Op[Req, Res]) Call(
	ctx context.Context, client *Client, req Req, report engine.Reporter,
) (result Res, err error) {
	body, err := json.Marshal(req)
	if err != nil {
		return result, fmt.Errorf("encode a request to the owner: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, ownerURL+op.path, bytes.NewReader(body))
	if err != nil {
		return result, err
	}
	response, err := client.RoundTrip(request)
	if err != nil {
		return result, lostOwner(ctx, err)
	}
	defer response.Body.Close()
	for events := json.NewDecoder(response.Body); ; {
		var next event[Res]
		switch err := events.Decode(&next); {
		case err != nil:
			return result, lostOwner(ctx, err)
		case next.Error != nil:
			return result, next.Error
		case next.Progress != nil:
			report(*next.Progress)
		case next.Result != nil:
			return *next.Result, nil
		default:
			return result, nil
		}
	}
}

func lostOwner(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if unsent, ok := err.(*engine.Error); ok { //nolint:errorlint // RoundTrip returns it unwrapped
		return unsent
	}
	return message.Error(engine.CodeOwnerUnavailable, "daemon/owner_lost").Because(err)
}
