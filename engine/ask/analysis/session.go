package analysis

import (
	"context"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The limits on sessions. A Grant can have MaxSessions: opening another closes the one that has been idle longest.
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

// A revision is one answer of a session, with what was asked. Service.mu guards its Result.
type revision struct {
	Result
	inquiry inquiry
	task    *job.Task
	// keyed identifies the refinement that made it.
	keyed job.Keyed
}

// A session is a question and its refinements. Service.mu guards its revisions.
type session struct {
	id        string
	ontology  store.ID
	revisions []*revision
}

func (s *session) latest() *revision { return s.revisions[len(s.revisions)-1] }

func (s *session) isIdle() bool { return !s.latest().isBusy() }

// revision finds a result by id, or the latest for an empty one. It returns nil if there is none.
func (s *session) revision(resultID string) *revision {
	if resultID == "" {
		return s.latest()
	}
	for _, r := range s.revisions {
		if r.ResultID == resultID {
			return r
		}
	}
	return nil
}

func (r *revision) isBusy() bool { return r.Status == Running || r.Status == CancelRequested }

// A Request is a question in words.
type Request struct {
	Question string `json:"question" required:"true"`
	Language string `json:"language"`
	// WaitMillis is by default Patience.
	WaitMillis *int `json:"waitMillis" min:"0" max:"60000"`
	// Choices settle ambiguities in advance.
	Choices []keyword.Choice `json:"choices"`
	// FollowUpOf is a session whose last reading the question may change, as "only East" does.
	FollowUpOf string `json:"followUpOf"`
}

// Ask starts a session with a question.
func (s *Service) Ask(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, req Request) (Result, error) {
	view, err := s.Access.View(caller, ref, query.Scopes...)
	if err != nil {
		return Result{}, err
	}
	in, err := s.inquire(req.Question, req.Language)
	if err != nil {
		return Result{}, err
	}
	in.choices = req.Choices[:min(len(req.Choices), keyword.MaxWords)]
	if req.FollowUpOf != "" {
		last, err := s.lastAsked(caller, engine.OntologyRef{ID: view.Ontology.ID}, req.FollowUpOf)
		if err == nil {
			in, err = in.following(last)
		}
		if err != nil {
			return Result{}, err
		}
	}
	first, err := s.open(caller, view.Ontology.ID, in)
	if err != nil {
		return Result{}, err
	}
	patience := Patience
	if req.WaitMillis != nil {
		patience = time.Duration(*req.WaitMillis) * time.Millisecond
	}
	first.task.Await(ctx, patience)
	return s.Get(caller, ref, Place{SessionID: first.SessionID})
}

// open adds a session, and starts its first revision.
func (s *Service) open(caller engine.Caller, ontology store.ID, in inquiry) (*revision, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	opened := &session{id: engine.NewID("analysis"), ontology: ontology}
	_, added := s.sessions.Add(caller.GrantID, opened.id, opened)
	if !added {
		return nil, message.Error(CodeBusy, "analysis/too_many_running", MaxSessions).Retry()
	}
	return s.revise(caller, opened, in), nil
}

// revise starts a session's next revision. The caller holds s.mu.
func (s *Service) revise(caller engine.Caller, open *session, in inquiry) *revision {
	next := &revision{inquiry: in, Result: Result{
		SessionID: open.id, ResultID: engine.NewID("result"), OntologyID: open.ontology,
		Revision: len(open.revisions) + 1, Status: Running,
	}}
	open.revisions = append(open.revisions, next)
	next.task = s.tasks.Start(caller.GrantID, next.ResultID, func(ctx context.Context) {
		found, err := s.answer(ctx, caller, engine.OntologyRef{ID: open.ontology}, in)
		s.mu.Lock()
		defer s.mu.Unlock()
		next.Status, next.Findings, next.Error = ending(next.Status, found, err)
	})
	return next
}

// ending gives the outcome of work that had a status until now. Once a cancellation was asked for, it wins.
func ending(status Status, found *Findings, failure error) (Status, *Findings, *engine.Error) {
	switch {
	case status == CancelRequested:
		return Cancelled, nil, nil
	case failure != nil:
		return Failed, nil, message.Public(failure)
	}
	return found.status(), found, nil
}

// A visit is a call on one revision of a session, with the caller's present view.
type visit struct {
	*session
	*revision
	view *access.View
}

// visit runs use under s.mu.
func (s *Service) visit(caller engine.Caller, ref engine.OntologyRef, place Place, use func(visit) error) error {
	rights, err := s.Access.Rights(caller, query.Scopes...)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	open, found := s.sessions.Get(caller.GrantID, place.SessionID)
	if !found || !isWithin(ref, open.ontology) || open.revision(place.ResultID) == nil {
		return message.Error(CodeNotFound, "analysis/no_session", int(SessionTTL.Minutes()))
	}
	view, err := rights.View(engine.OntologyRef{ID: open.ontology})
	if err != nil {
		return err
	}
	return use(visit{open, open.revision(place.ResultID), view})
}

// isWithin reports whether a request names an ontology, or names none.
func isWithin(ref engine.OntologyRef, ontology store.ID) bool {
	return ref.ID == 0 || ref.ID == ontology
}

// Get reads a result, if the caller could get it now.
func (s *Service) Get(caller engine.Caller, ref engine.OntologyRef, place Place) (result Result, err error) {
	err = s.visit(caller, ref, place, func(v visit) error {
		if err := v.checkReadable(v.view); err != nil {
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
		if v.isBusy() {
			v.Status = CancelRequested
			v.task.Cancel()
		}
		state = State{SessionID: v.id, ResultID: v.ResultID, Status: v.Status}
		return nil
	})
	return state, err
}

// End closes a session in which nothing is running.
func (s *Service) End(caller engine.Caller, ref engine.OntologyRef, sessionID string) (state State, err error) {
	err = s.visit(caller, ref, Place{SessionID: sessionID}, func(v visit) error {
		if v.isBusy() {
			return stillRunning()
		}
		s.sessions.Remove(v.id)
		state = State{SessionID: v.id, Status: "CLOSED", Closed: true}
		return nil
	})
	return state, err
}

func stillRunning() error { return message.Error(CodeBusy, "analysis/still_running").Retry() }
