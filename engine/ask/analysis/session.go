package analysis

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The limits on sessions. Beyond MaxSessions, a Grant's oldest idle one ends.
const (
	SessionTTL   = 30 * time.Minute
	MaxSessions  = 32
	MaxRevisions = 50
)

// A Result is one revision of an analysis.
type Result struct {
	SessionID  string        `json:"sessionId"`
	ResultID   string        `json:"resultId"`
	OntologyID store.ID      `json:"ontologyId"`
	Revision   int           `json:"revision"`
	Status     Status        `json:"status"`
	Error      *engine.Error `json:"error,omitempty"`
	*Findings
}

// A Place names a session, and one of its results or else the latest.
type Place struct {
	SessionID string `json:"sessionId" required:"true"`
	ResultID  string `json:"resultId"`
}

// A revision's Result and a session's fields are guarded by Service.mu.
type revision struct {
	Result
	inquiry inquiry
	job     *task
	// key and digest identify the refinement that made it.
	key, digest string
}

type session struct {
	id, grantID string
	ontology    store.ID
	used        time.Time
	revisions   []*revision
}

func (s *session) latest() *revision { return s.revisions[len(s.revisions)-1] }

func (r *revision) busy() bool { return r.Status == Running || r.Status == CancelRequested }

// A Request is a question in words.
type Request struct {
	Question string `json:"question" required:"true"`
	Language string `json:"language"`
	// WaitMillis is by default Patience.
	WaitMillis *int `json:"waitMillis" min:"0" max:"60000"`
	// Choices settle ambiguities in advance.
	Choices []keyword.Choice `json:"choices"`
}

// Ask starts a session with a question.
func (s *Service) Ask(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req Request) (Result, error) {
	_, view, err := s.view(caller, ref)
	if err != nil {
		return Result{}, err
	}
	in, err := s.inquire(req.Question, req.Language)
	if err != nil {
		return Result{}, err
	}
	in.choices = req.Choices[:min(len(req.Choices), keyword.MaxWords)]
	open := &session{id: engine.NewID("analysis"), grantID: caller.GrantID, ontology: view.Ontology.ID, used: s.Now()}
	s.mu.Lock()
	if err := s.makeRoom(caller); err != nil {
		s.mu.Unlock()
		return Result{}, err
	}
	s.sessions[open.id] = open
	first := s.revise(caller, open, in)
	s.mu.Unlock()
	patience := Patience
	if req.WaitMillis != nil {
		patience = time.Duration(*req.WaitMillis) * time.Millisecond
	}
	first.job.await(ctx, patience)
	return s.Get(caller, ref, Place{SessionID: open.id})
}

func (s *Service) makeRoom(caller engine.Caller) error {
	var oldest *session
	own := 0
	for id, other := range s.sessions {
		if s.Now().Sub(other.used) >= SessionTTL {
			delete(s.sessions, id)
		} else if other.grantID == caller.GrantID {
			if own++; !other.latest().busy() && (oldest == nil || other.used.Before(oldest.used)) {
				oldest = other
			}
		}
	}
	if own >= MaxSessions && oldest == nil {
		return engine.Errorf(CodeBusy, "%d analyses of this connection are running.", own).Retry().Remedy("Wait for one, or cancel one.")
	} else if own >= MaxSessions {
		delete(s.sessions, oldest.id)
	}
	return nil
}

// revise starts a session's next revision. The caller holds s.mu.
func (s *Service) revise(caller engine.Caller, open *session, in inquiry) *revision {
	next := &revision{inquiry: in, Result: Result{SessionID: open.id, ResultID: engine.NewID("result"), OntologyID: open.ontology, Revision: len(open.revisions) + 1, Status: Running}}
	open.revisions = append(open.revisions, next)
	next.job = s.start(func(ctx context.Context) {
		found, err := s.answer(ctx, caller, engine.OntologyRef{ID: open.ontology}, in)
		s.mu.Lock()
		defer s.mu.Unlock()
		switch {
		case next.Status == CancelRequested:
			next.Status = Cancelled
		case err != nil:
			next.Status, next.Error = Failed, engine.Public(err)
		default:
			next.Status, next.Findings = found.status(), found
		}
	})
	return next
}

// A visit is a call on a session, with the caller's present rights.
type visit struct {
	*session
	*revision
	rights access.Rights
	view   *access.View
}

// visit runs use under s.mu.
func (s *Service) visit(caller engine.Caller, ref engine.OntologyRef, place Place, use func(visit) error) error {
	rights, err := s.Access.Rights(caller, engine.ScopeMetadata, engine.ScopeTableQuery)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	open, at := s.sessions[place.SessionID], -1
	if open != nil && open.grantID == caller.GrantID && s.Now().Sub(open.used) < SessionTTL && cmp.Or(ref.ID, open.ontology) == open.ontology {
		at = slices.IndexFunc(open.revisions, func(r *revision) bool { return r.ResultID == cmp.Or(place.ResultID, open.latest().ResultID) })
	}
	if at < 0 {
		return engine.Errorf(CodeNotFound, "This connection has no such session or result: a session ends when it is closed, after 30 idle minutes, and when Flash restarts.").Remedy("Ask again with dfc_analysis_ask.")
	}
	view, err := rights.View(engine.OntologyRef{ID: open.ontology})
	if err != nil {
		return err
	}
	open.used = s.Now()
	return use(visit{open, open.revisions[at], rights, view})
}

// Get reads a result, if the caller could get it now.
func (s *Service) Get(caller engine.Caller, ref engine.OntologyRef, place Place) (result Result, err error) {
	err = s.visit(caller, ref, place, func(v visit) error {
		if err := v.readable(v.rights, v.view); err != nil {
			return err
		}
		result = v.Result
		return nil
	})
	return result, err
}

// A State is a session's or a report's status, without its findings.
type State struct {
	SessionID string `json:"sessionId,omitempty"`
	ResultID  string `json:"resultId,omitempty"`
	ReportID  string `json:"reportId,omitempty"`
	Status    Status `json:"status"`
	Closed    bool   `json:"closed,omitzero"`
}

// Cancel asks a running result to stop. One that has ended stays as it is.
func (s *Service) Cancel(caller engine.Caller, ref engine.OntologyRef, place Place) (state State, err error) {
	err = s.visit(caller, ref, place, func(v visit) error {
		if v.busy() {
			v.Status = CancelRequested
			v.job.cancel()
		}
		state = State{SessionID: v.id, ResultID: v.ResultID, Status: v.Status}
		return nil
	})
	return state, err
}

// End closes a session in which nothing is running.
func (s *Service) End(caller engine.Caller, ref engine.OntologyRef, sessionID string) (state State, err error) {
	err = s.visit(caller, ref, Place{SessionID: sessionID}, func(v visit) error {
		if v.busy() {
			return stillRunning()
		}
		delete(s.sessions, v.id)
		state = State{SessionID: v.id, Status: "CLOSED", Closed: true}
		return nil
	})
	return state, err
}

func stillRunning() error {
	return engine.Errorf(CodeBusy, "The analysis is still running.").Retry().Remedy("Wait for it with dfc_analysis_result_get, or cancel it.")
}
