// Package search keeps Search sessions, in which a client sends keyword searches and polls for frames.
package search

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/meaning/metric"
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
const (
	CodeSessionNotFound    engine.Code = "SEARCH_SESSION_NOT_FOUND"
	CodeBusy               engine.Code = "SEARCH_BUSY"
	CodePermissionsChanged engine.Code = "PERMISSIONS_CHANGED"
)

// A Service keeps Search sessions.
type Service struct {
	trust.Core
	keywords *keyword.Service
	metrics  *metric.Service

	mu       sync.Mutex
	sessions map[string]*session
	running  sync.WaitGroup
}

// NewService returns a Service.
func NewService(core trust.Core, keywords *keyword.Service, metrics *metric.Service) *Service {
	return &Service{Core: core, keywords: keywords, metrics: metrics, sessions: map[string]*session{}}
}

// A Frame is one message from a session. Each request ends in exactly one that is terminal.
type Frame struct {
	Seq       int            `json:"seq"`
	RequestID int            `json:"requestId"`
	Type      string         `json:"type"`
	Terminal  bool           `json:"terminal"`
	Datas     jsontext.Value `json:"datas"`

	policyHash string
}

type session struct {
	grantID, token string
	expires        time.Time
	// state belongs to the request whose turn it is.
	state state

	mu                        sync.Mutex
	frames                    []Frame
	seq, requests             int
	bytes, queued, unfinished int
	overflow                  bool
	// arrived is closed when frames are added, and turn when the latest request has ended.
	arrived, turn chan struct{}
	work          context.Context
	stop          context.CancelFunc
}

// Opened says that a session's first frame is on its way.
type Opened struct {
	SessionID          string `json:"sessionId"`
	InitializationSent bool   `json:"initializationSent"`
	ExpiresInSeconds   int    `json:"expiresInSeconds"`
}

// Open starts a session on a model.
func (s *Service) Open(caller engine.Caller, token, language string) (Opened, error) {
	if _, _, err := s.openSource(caller, token); err != nil {
		return Opened{}, err
	}
	locale, err := s.keywords.Locale(language)
	if err != nil {
		return Opened{}, err
	}
	open := &session{grantID: caller.GrantID, token: token, expires: s.Now().Add(SessionTTL), state: state{locale: locale}, arrived: make(chan struct{}), turn: make(chan struct{})}
	close(open.turn)
	s.mu.Lock()
	defer s.mu.Unlock()
	own := 0
	for id, other := range s.sessions {
		if !s.Now().Before(other.expires) {
			other.cancel()
			delete(s.sessions, id)
		} else if other.grantID == caller.GrantID {
			own++
		}
	}
	if own >= MaxGrantSessions {
		return Opened{}, engine.Errorf(CodeBusy, "This connection has %d open sessions.", own).Retry().Remedy("Close one, or use one that is open.")
	}
	id := engine.NewID("search")
	s.sessions[id] = open
	_, err = s.enqueue(caller, open, command{name: "init", run: (*step).initialize}, Datas{}, 0)
	return Opened{SessionID: id, InitializationSent: true, ExpiresInSeconds: int(SessionTTL.Seconds())}, err
}

func (s *Service) session(caller engine.Caller, id string) (*session, error) {
	if _, err := s.Access.Rights(caller, engine.ScopeSearch); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if found := s.sessions[id]; found != nil && found.grantID == caller.GrantID && s.Now().Before(found.expires) {
		return found, nil
	}
	return nil, engine.Errorf(CodeSessionNotFound, "This connection has no such session: one ends when it is closed, after 10 minutes, and when Flash restarts.").Remedy("Open a new session.")
}

// enqueue runs a command after those before it.
func (s *Service) enqueue(caller engine.Caller, in *session, c command, datas Datas, size int) (id int, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if size += queuedOverhead; in.queued+size > maxQueuedBytes {
		return 0, engine.Errorf(CodeBusy, "Too many requests are waiting in this session.").Retry().Remedy("Poll until they have ended.")
	}
	if in.work == nil {
		in.work, in.stop = context.WithCancel(context.Background())
	}
	ctx, before, done := in.work, in.turn, make(chan struct{})
	in.requests, in.unfinished, in.queued, in.turn = in.requests+1, in.unfinished+1, in.queued+size, done
	id = in.requests
	s.running.Go(func() {
		defer close(done)
		<-before
		in.push(id, size, (&step{Service: s, state: &in.state, caller: caller, token: in.token, Datas: datas}).perform(ctx, c))
	})
	return id, nil
}

// push ends a request with its frames. The oldest frames make room.
func (s *session) push(request, size int, frames []Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, frame := range frames {
		s.seq++
		frame.Seq, frame.RequestID, frame.Terminal = s.seq, request, i == len(frames)-1
		s.frames, s.bytes = append(s.frames, frame), s.bytes+len(frame.Datas)
	}
	for len(s.frames) > MaxFrames || s.bytes > MaxBufferBytes {
		s.bytes -= len(s.frames[0].Datas)
		s.frames, s.overflow = slices.Delete(s.frames, 0, 1), true
	}
	s.unfinished, s.queued = s.unfinished-1, s.queued-size
	close(s.arrived)
	s.arrived = make(chan struct{})
}

func newFrame(kind string, datas any, policyHash string) Frame {
	data, _ := json.Marshal(datas, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // frames hold plain structs
	return Frame{Type: kind, Datas: data, policyHash: policyHash}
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
	in, err := s.session(caller, id)
	if err != nil {
		return Polled{}, err
	}
	in.mu.Lock()
	arrived, empty := in.arrived, len(in.frames) == 0
	in.mu.Unlock()
	if empty {
		select {
		case <-arrived:
		case <-time.After(min(wait, MaxWait)):
		case <-ctx.Done():
			return Polled{}, ctx.Err()
		}
	}
	view, _, err := s.openSource(caller, in.token)
	if err != nil {
		return Polled{}, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	polled := Polled{Frames: in.frames, BufferOverflow: in.overflow, Pending: in.unfinished}
	in.frames, in.bytes, in.overflow = nil, 0, false
	for i, frame := range polled.Frames {
		if frame.policyHash != "" && frame.policyHash != view.PolicyHash {
			withheld := newFrame("error", engine.Errorf(CodePermissionsChanged, "Your permissions have changed since this frame was made.").Remedy("Send the request again."), "")
			polled.Frames[i].Type, polled.Frames[i].Datas = withheld.Type, withheld.Datas
		}
	}
	return polled, nil
}

func (s *session) cancel() (requested bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.work != nil {
		s.stop()
		s.work = nil
	}
	return s.unfinished > 0
}

// Stopping answers a cancel or a close. An error frame with the code CANCELLED confirms that a request was stopped.
type Stopping struct {
	CancelRequested bool `json:"cancelRequested"`
	Closed          bool `json:"closed"`
}

// Stop cancels a session's unfinished requests, and with closing ends the session too.
func (s *Service) Stop(caller engine.Caller, id string, closing bool) (Stopping, error) {
	in, err := s.session(caller, id)
	if err != nil {
		return Stopping{}, err
	}
	if closing {
		s.mu.Lock()
		delete(s.sessions, id)
		s.mu.Unlock()
	}
	return Stopping{CancelRequested: in.cancel(), Closed: closing}, nil
}

// Close stops all work and waits for it.
func (s *Service) Close() error {
	s.mu.Lock()
	for _, open := range s.sessions {
		open.cancel()
	}
	s.mu.Unlock()
	s.running.Wait()
	return nil
}
