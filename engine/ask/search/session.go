// Package search keeps Search sessions, in which a client sends keyword searches and polls for frames.
package search

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
)

// The limits on Search sessions.
const (
	SessionTTL       = 10 * time.Minute
	MaxFrames        = 256
	MaxBufferBytes   = 2 << 20
	MaxMessageChars  = 256 << 10
	MaxWait          = 30 * time.Second
	MaxGrantSessions = 64
	maxQueuedBytes   = 2 << 20
	// queuedOverhead makes many small messages count against the queue too.
	queuedOverhead = 2 << 10
)

// The failures of sessions.
var (
	CodeSessionNotFound = engine.NotFound.Code("SEARCH_SESSION_NOT_FOUND")
	CodeBusy            = engine.Unavailable.Code("SEARCH_BUSY")
)

// A Service keeps Search sessions.
type Service struct {
	trust.Core
	keywords *keyword.Service
	metrics  *metric.Service
	sessions *job.Table[*session]
	tasks    *job.Runner
}

// NewService returns a Service.
func NewService(core trust.Core, keywords *keyword.Service, metrics *metric.Service) *Service {
	return &Service{
		Core: core, keywords: keywords, metrics: metrics, tasks: job.NewRunner(),
		sessions: job.NewTable(core.Now, job.TableLimits[*session]{
			Lifetime: SessionTTL, PerGrant: MaxGrantSessions, OnDrop: func(expired *session) { expired.cancel() },
		}),
	}
}

// Close stops all work and waits for it.
func (s *Service) Close() error { return s.tasks.Close() }

// A session runs its requests one after the other, and holds their frames until they are polled.
type session struct {
	id, token string
	// state belongs to the request whose turn it is.
	state state

	mu     sync.Mutex
	frames frameBuffer
	// unfinished holds the requests that have not ended, oldest first.
	unfinished    []*job.Task
	lastRequestID int
	queuedBytes   int
}

// Opened says that a session's first frame is on its way.
type Opened struct {
	SessionID          string `json:"sessionId"`
	InitializationSent bool   `json:"initializationSent"`
	ExpiresInSeconds   int    `json:"expiresInSeconds"`
}

// Open starts a session on the tables of a source token.
func (s *Service) Open(caller engine.Caller, token, language string) (Opened, error) {
	if _, _, err := s.openSource(caller, token); err != nil {
		return Opened{}, err
	}
	locale, err := s.keywords.Locale(language)
	if err != nil {
		return Opened{}, err
	}
	open := &session{id: engine.NewID("search"), token: token, state: state{locale: locale}, frames: newFrameBuffer()}
	_, added := s.sessions.Add(caller.GrantID, open.id, open)
	if !added {
		return Opened{}, message.Error(CodeBusy, "search/too_many_sessions", MaxGrantSessions).Retry()
	}
	_, err = s.enqueue(caller, open, command{name: "init", run: (*step).initialize}, Datas{}, 0)
	return Opened{SessionID: open.id, InitializationSent: true, ExpiresInSeconds: int(SessionTTL.Seconds())}, err
}

func (s *Service) session(caller engine.Caller, id string) (*session, error) {
	if _, err := s.Access.Rights(caller, engine.ScopeSearch); err != nil {
		return nil, err
	}
	open, found := s.sessions.Get(caller.GrantID, id)
	if !found {
		return nil, message.Error(CodeSessionNotFound, "search/no_session", int(SessionTTL.Minutes()))
	}
	return open, nil
}

// enqueue runs a command after those before it, and returns the id of the request.
func (s *Service) enqueue(caller engine.Caller, open *session, c command, datas Datas, size int) (int, error) {
	open.mu.Lock()
	defer open.mu.Unlock()
	size += queuedOverhead
	if open.queuedBytes+size > maxQueuedBytes {
		return 0, message.Error(CodeBusy, "search/queue_full").Retry()
	}
	open.queuedBytes += size
	open.lastRequestID++
	requestID := open.lastRequestID
	var previous *job.Task
	if waiting := len(open.unfinished); waiting > 0 {
		previous = open.unfinished[waiting-1]
	}
	task := s.tasks.Start(caller.GrantID, fmt.Sprint(open.id, "/", requestID), func(ctx context.Context) {
		if previous != nil {
			previous.Wait()
		}
		request := &step{Service: s, state: &open.state, caller: caller, token: open.token, Datas: datas}
		open.finishOldest(requestID, size, request.perform(ctx, c))
	})
	open.unfinished = append(open.unfinished, task)
	return requestID, nil
}

// finishOldest ends the request whose turn it is, with its frames.
func (s *session) finishOldest(requestID, size int, frames []Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.frames.add(requestID, frames)
	s.unfinished = s.unfinished[1:]
	s.queuedBytes -= size
}

// Polled is the frames since the last poll. BufferOverflow says that older ones were lost.
type Polled struct {
	Frames         []Frame `json:"frames"`
	BufferOverflow bool    `json:"bufferOverflow"`
	// Pending counts the requests that have not ended.
	Pending int `json:"pending"`
}

// Poll takes a session's frames, waiting for the first. One made under other permissions is withheld.
func (s *Service) Poll(ctx context.Context, caller engine.Caller, id string, wait time.Duration) (Polled, error) {
	open, err := s.session(caller, id)
	if err != nil {
		return Polled{}, err
	}
	if err := open.awaitFrames(ctx, min(wait, MaxWait)); err != nil {
		return Polled{}, err
	}
	view, _, err := s.openSource(caller, open.token)
	if err != nil {
		return Polled{}, err
	}
	open.mu.Lock()
	defer open.mu.Unlock()
	frames, overflowed := open.frames.take()
	frames = engine.Map(frames, func(frame Frame) Frame { return frame.shownTo(view) })
	return Polled{Frames: frames, BufferOverflow: overflowed, Pending: len(open.unfinished)}, nil
}

func (s *session) awaitFrames(ctx context.Context, patience time.Duration) error {
	s.mu.Lock()
	arrived, hasFrames := s.frames.arrived, len(s.frames.held) > 0
	s.mu.Unlock()
	if hasFrames {
		return nil
	}
	select {
	case <-arrived:
	case <-time.After(patience):
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// cancel asks the unfinished requests to stop, and reports whether there were any.
func (s *session) cancel() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, task := range s.unfinished {
		task.Cancel()
	}
	return len(s.unfinished) > 0
}

// Stopping answers a cancel or a close. An error frame with the code CANCELLED confirms that a request was stopped.
type Stopping struct {
	CancelRequested bool `json:"cancelRequested"`
	Closed          bool `json:"closed"`
}

// Cancel stops a session's unfinished requests.
func (s *Service) Cancel(caller engine.Caller, id string) (Stopping, error) {
	open, err := s.session(caller, id)
	if err != nil {
		return Stopping{}, err
	}
	return Stopping{CancelRequested: open.cancel()}, nil
}

// End is Cancel, and closes the session too.
func (s *Service) End(caller engine.Caller, id string) (Stopping, error) {
	stopping, err := s.Cancel(caller, id)
	if err != nil {
		return Stopping{}, err
	}
	s.sessions.Remove(id)
	stopping.Closed = true
	return stopping, nil
}
