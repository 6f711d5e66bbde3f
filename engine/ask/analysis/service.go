package analysis

import (
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
)

// The failures of analyses and reports.
var (
	CodeNotFound       = engine.NotFound.Code("ANALYSIS_NOT_FOUND")
	CodeReportNotFound = engine.NotFound.Code("REPORT_NOT_FOUND")
	CodeBusy           = engine.Unavailable.Code("ANALYSIS_BUSY")
	CodeSourceChanged  = engine.Invalid.Code("SOURCE_CHANGED")
	CodeDisabled       = engine.Invalid.Code("FEATURE_DISABLED")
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

	tasks *job.Runner
	// lanes holds a token for each report that is being written.
	lanes chan struct{}

	// changing is held while a saved answer or a report is shared, renamed or removed.
	changing sync.Mutex
	// mu guards the content of every session.
	mu       sync.Mutex
	sessions *job.Table[*session]
}

// NewService returns a Service. Resume continues its unfinished reports.
func NewService(
	core trust.Core, keywords *keyword.Service, queries *query.Service,
	metrics *metric.Service, documents *knowledge.Service,
) *Service {
	return &Service{
		Core: core, keywords: keywords, query: queries, metrics: metrics, knowledge: documents,
		tasks: job.NewRunner(),
		lanes: make(chan struct{}, concurrentReports),
		sessions: job.NewTable(core.Now, job.TableLimits[*session]{
			Lifetime: SessionTTL, RenewOnUse: true, PerGrant: MaxSessions, CanEvict: (*session).isIdle,
		}),
	}
}

// Close stops all work and waits for it. Unfinished reports stay so.
func (s *Service) Close() error { return s.tasks.Close() }

func (s *Service) inquire(question, language string) (inquiry, error) {
	if strings.TrimSpace(question) == "" || utf8.RuneCountInString(question) > MaxQuestionChars {
		return inquiry{}, message.Error(engine.CodeInvalidArgument, "analysis/question_length", MaxQuestionChars)
	}
	locale, err := s.keywords.Locale(language)
	return inquiry{question: question, locale: locale, anyDictionary: strings.TrimSpace(language) == ""}, err
}
