package analysis

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
)

// The failures of analyses and reports.
const (
	CodeNotFound         engine.Code = "ANALYSIS_NOT_FOUND"
	CodeReportNotFound   engine.Code = "REPORT_NOT_FOUND"
	CodeBusy             engine.Code = "ANALYSIS_BUSY"
	CodeRevisionConflict engine.Code = "REVISION_CONFLICT"
	CodeSourceChanged    engine.Code = "SOURCE_CHANGED"
	CodeDisabled         engine.Code = "FEATURE_DISABLED"
)

const (
	// Patience is how long a call waits for its answer before it says RUNNING.
	Patience          = 20 * time.Second
	concurrentReports = 2
)

// A Service answers questions, and keeps analysis sessions and reports.
type Service struct {
	trust.Core
	keywords  *keyword.Service
	query     *query.Service
	metrics   *metric.Service
	knowledge *knowledge.Service

	// life ends when the service is closed.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
	lanes   chan struct{}

	mu       sync.Mutex
	sessions map[string]*session
	jobs     map[string]*task
}

// A task is work in the background.
type task struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// NewService returns a Service. Resume continues its unfinished reports.
func NewService(core trust.Core, keywords *keyword.Service, queries *query.Service, metrics *metric.Service, documents *knowledge.Service) *Service {
	s := &Service{
		Core: core, keywords: keywords, query: queries, metrics: metrics, knowledge: documents,
		lanes: make(chan struct{}, concurrentReports), sessions: map[string]*session{}, jobs: map[string]*task{},
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Close stops all work and waits for it. Unfinished reports stay so.
func (s *Service) Close() error {
	s.end()
	s.running.Wait()
	return nil
}

func (s *Service) start(work func(context.Context)) *task {
	ctx, cancel := context.WithCancel(s.life)
	started := &task{cancel: cancel, done: make(chan struct{})}
	s.running.Go(func() {
		defer close(started.done)
		defer cancel()
		work(ctx)
	})
	return started
}

func (j *task) await(ctx context.Context, patience time.Duration) {
	select {
	case <-j.done:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}

func (s *Service) view(caller engine.Caller, ref engine.OntologyRef) (access.Rights, *access.View, error) {
	rights, err := s.Access.Rights(caller, query.Scopes...)
	if err != nil {
		return rights, nil, err
	}
	view, err := rights.View(ref)
	return rights, view, err
}

func (s *Service) inquire(question, language string) (inquiry, error) {
	if strings.TrimSpace(question) == "" || utf8.RuneCountInString(question) > MaxQuestionChars {
		return inquiry{}, invalid("A question or goal has from 1 to %d characters.", MaxQuestionChars).Remedy("Ask it in a sentence or two.")
	}
	locale, err := s.keywords.Locale(language)
	return inquiry{question: question, locale: locale, anyDictionary: strings.TrimSpace(language) == ""}, err
}

var keyPattern = regexp.MustCompile(`^[A-Za-z0-9._:-]{8,128}$`)

func checkKey(key string) error {
	if !keyPattern.MatchString(key) {
		return invalid("An idempotencyKey has 8 to 128 letters, digits, dots, colons, hyphens or underscores.").Remedy("Send one key for one purpose, and the same key on a retry.")
	}
	return nil
}

func invalid(format string, args ...any) *engine.Error {
	return engine.Errorf(engine.CodeInvalidArgument, format, args...)
}
