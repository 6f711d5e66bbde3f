// Package agent carries out delegated tasks: a model uses the same tools as any agent, under the Grant that asked.
package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/artifact"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// The ways in which a task is refused or fails.
const (
	CodeRunNotFound engine.Code = "AGENT_RUN_NOT_FOUND"
	CodeBudget      engine.Code = "AGENT_BUDGET_EXHAUSTED"
	CodeNoAnswer    engine.Code = "AGENT_ANSWER_INCOMPLETE"
)

// The statuses of a run.
const (
	Running         = "RUNNING"
	CancelRequested = "CANCEL_REQUESTED"
	Interrupted     = "INTERRUPTED"
	Completed       = "COMPLETED"
	Failed          = "FAILED"
	Cancelled       = "CANCELLED"
)

const (
	modeQuery       = "QUERY"
	maxRunsPerGrant = 4
)

// A Toolbox is the tools of the agent's door.
type Toolbox interface {
	// Tools lists what a caller can use now, with the advice that goes with it.
	Tools(engine.Caller) (tools []Tool, instructions string, err error)
	// Call returns a tool's JSON, which is an engine.Error if isError.
	Call(ctx context.Context, caller engine.Caller, name string, arguments []byte) (result []byte, isError bool)
}

// Options configure a Service.
type Options struct {
	Client *Client
	// MaxSteps and MaxTime are a run's budget of model replies and of running time, however often it is resumed.
	MaxSteps int
	MaxTime  time.Duration
	// Hold keeps the process alive until release is called.
	Hold func() (release func())
}

// A Service runs tasks in the background.
type Service struct {
	trust.Core
	Options
	// Toolbox is set once the door, which needs this Service, is built.
	Toolbox Toolbox

	mu      sync.Mutex
	active  map[string]activity
	closed  bool
	workers sync.WaitGroup
}

type activity struct {
	grantID string
	stop    context.CancelCauseFunc
}

// NewService returns a Service.
func NewService(core trust.Core, options Options) *Service {
	return &Service{Core: core, Options: options, active: map[string]activity{}}
}

// Close interrupts the runs, which can be resumed later.
func (s *Service) Close() error {
	s.mu.Lock()
	s.closed = true
	for _, a := range s.active {
		a.stop(errInterrupted)
	}
	s.mu.Unlock()
	s.workers.Wait()
	return nil
}

// A Task is what is delegated.
type Task struct {
	Mode        string `json:"mode" required:"true" enum:"QUERY,AUTHORING"`
	Instruction string `json:"instruction" required:"true" maxLength:"16000"`
}

// A Run is a task as far as it has come. Its Answer is a model's text: only its Calls' receipts prove anything.
type Run struct {
	ID     string        `json:"runId"`
	Mode   string        `json:"mode"`
	Status string        `json:"status"`
	Steps  int           `json:"steps"`
	Answer string        `json:"answer,omitempty"`
	Calls  []Call        `json:"toolCalls"`
	Error  *engine.Error `json:"error,omitempty"`
	// Resumable says that start, with the same key, would continue it.
	Resumable bool `json:"resumable"`
	// Withheld says that Answer and Calls are left out, because the user's rights have changed.
	Withheld bool `json:"withheld,omitzero"`
}

type record struct {
	Run
	GrantID    string         `json:"grantId"`
	OntologyID store.ID       `json:"ontologyId"`
	Scopes     []engine.Scope `json:"scopes"`
	PolicyHash string         `json:"policyHash"`
	CreatedAt  time.Time      `json:"createdAt"`
	Spent      time.Duration  `json:"spent"`
}

var (
	runs = store.NewBucket[record]("agent_runs")
	// transcripts is keyed by run id and number.
	transcripts = store.NewBucket[Message]("agent_messages")
)

// Start begins a task, or returns the run that its key names, resuming it if it can be.
func (s *Service) Start(caller engine.Caller, ontology engine.OntologyRef, key string, task Task) (Run, error) {
	need, scopes := artifact.WriteScopes, append(engine.DefaultScopes(engine.EndpointOntology), engine.ScopeArtifactRead, engine.ScopeArtifactWrite)
	if task.Mode == modeQuery {
		need, scopes = []engine.Scope{engine.ScopeMetadata}, engine.DefaultScopes(engine.EndpointOntology)
	}
	rights, err := s.Access.Rights(caller, need...)
	if err != nil {
		return Run{}, err
	}
	view, err := rights.View(ontology)
	if err == nil && strings.TrimSpace(task.Instruction) == "" {
		err = engine.Errorf(engine.CodeInvalidArgument, "The instruction is blank.").Remedy("Say what is to be done.")
	}
	if err != nil {
		return Run{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	id, err := job.Once(s.DB, caller, "agent", key, []any{view.Ontology.ID, task}, func(tx *store.Tx) (string, error) {
		r := record{Run: Run{ID: engine.NewID("run"), Mode: task.Mode, Status: Running}, CreatedAt: s.Now(), GrantID: caller.GrantID, OntologyID: view.Ontology.ID, PolicyHash: view.PolicyHash}
		r.Scopes = slices.DeleteFunc(scopes, func(scope engine.Scope) bool { return !rights.Has(scope) })
		return r.ID, errors.Join(s.checkRoom(caller), runs.Put(tx, r.ID, r), transcripts.Put(tx, messageKey(r.ID, 0), Message{Role: "user", Content: task.Instruction}),
			tx.Audit(caller.Audit(s.Now(), "agent.start", r.ID+" "+task.Mode)))
	})
	if err != nil {
		return Run{}, err
	}
	r, run, err := s.find(caller, ontology, id)
	if err != nil || !run.Resumable || s.closed {
		return run, err
	}
	r.Status, r.Error = Running, nil
	if err := s.checkRoom(caller); err != nil {
		return Run{}, err
	}
	if err := s.DB.Update(func(tx *store.Tx) error { return runs.Put(tx, r.ID, r) }); err != nil {
		return Run{}, err
	}
	s.launch(caller, r)
	return r.Run, nil
}

func (s *Service) checkRoom(caller engine.Caller) error {
	running := 0
	for _, a := range s.active {
		if a.grantID == caller.GrantID {
			running++
		}
	}
	if running >= maxRunsPerGrant {
		return engine.Errorf(access.CodeRateLimited, "This Grant has %d tasks running.", running).Retry().Remedy("Wait for one to end, or cancel one.")
	}
	return nil
}

// find returns a run's record, and the run as it stands for the caller. The caller holds mu.
func (s *Service) find(caller engine.Caller, ontology engine.OntologyRef, id string) (record, Run, error) {
	rights, err := s.Access.Rights(caller, engine.ScopeMetadata)
	if err != nil {
		return record{}, Run{}, err
	}
	view, err := rights.View(ontology)
	if err != nil {
		return record{}, Run{}, err
	}
	r, _, err := runs.Load(s.DB, id)
	if err == nil && (r.GrantID != caller.GrantID || r.OntologyID != view.Ontology.ID) {
		return record{}, Run{}, engine.Errorf(CodeRunNotFound, "This Grant has no run %.80q in this ontology.", id).Remedy("Use a runId that start returned on this connection.")
	}
	run := r.Run
	if _, isActive := s.active[id]; !isActive {
		if lost := map[string]string{Running: Interrupted, CancelRequested: Cancelled}[run.Status]; lost != "" {
			run.Status = lost // the process that ran it has gone
		}
		run.Resumable = run.Status == Interrupted || run.Status == Failed && run.Error.Retryable
	}
	if view.PolicyHash != r.PolicyHash || !rights.Has(r.Scopes...) {
		run.Answer, run.Calls, run.Resumable, run.Withheld = "", nil, false, true
	}
	return r, run, err
}

// Status returns one of the caller's runs.
func (s *Service) Status(caller engine.Caller, ontology engine.OntologyRef, id string) (Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, run, err := s.find(caller, ontology, id)
	return run, err
}

// Cancel asks a run to stop. It has stopped once its status is Cancelled. What it has done stays done.
func (s *Service) Cancel(caller engine.Caller, ontology engine.OntologyRef, id string) (Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, run, err := s.find(caller, ontology, id)
	if err != nil || !run.Resumable && run.Status != Running && run.Status != Interrupted {
		return run, err
	}
	r.Status, r.Error = CancelRequested, nil
	err = s.DB.Update(func(tx *store.Tx) error {
		return errors.Join(runs.Put(tx, id, r), tx.Audit(caller.Audit(s.Now(), "agent.cancel", id)))
	})
	if err != nil {
		return Run{}, err
	}
	if a, isActive := s.active[id]; isActive {
		a.stop(errCancelled)
	}
	_, run, err = s.find(caller, ontology, id)
	return run, err
}
