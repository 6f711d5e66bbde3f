// Package authoring turns a sample file into a reviewed catalog: profile, draft, validate, preview, apply.
// It keeps no row of a sample, and calls a language model only with a person's consent to the text that is sent.
package authoring

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/load/ingest"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// The limits on drafts.
const (
	MaxDrafts     = 32
	DraftLifetime = time.Hour
	MaxDraftBytes = 1 << 20
	MaxGoalsBytes = 8 << 10
)

// The ways in which authoring is refused.
var (
	CodeSampleNotFound = engine.NotFound.Code("SAMPLE_NOT_FOUND")
	CodeSampleChanged  = engine.Invalid.Code("SAMPLE_CHANGED")
	CodeSourceExists   = engine.Invalid.Code("SOURCE_EXISTS")
	CodeDraftNotFound  = engine.NotFound.Code("DRAFT_NOT_FOUND")
	CodeDraftLimit     = engine.Invalid.Code("DRAFT_LIMIT_REACHED")
	CodeStaleRevision  = engine.Invalid.Code("DRAFT_REVISION_STALE")
	CodeReaderBound    = engine.Invalid.Code("DRAFT_READER_BOUND")
	CodeOutsideGrant   = engine.Invalid.Code("DRAFT_OUTSIDE_GRANT")
	CodeReviewRequired = engine.Invalid.Code("DRAFT_REVIEW_REQUIRED")
	CodeRemovals       = engine.Invalid.Code("DRAFT_REMOVALS_UNCONFIRMED")
)

// A Service keeps the drafts of one process.
type Service struct {
	trust.Core
	ingest *ingest.Service
	// creating runs write, making the workspace first if there is none.
	creating func(write func() error) error

	// mu guards the content of every draft.
	mu     sync.Mutex
	drafts *job.Table[*draft]
}

// NewService returns a Service.
func NewService(core trust.Core, tables *ingest.Service, creating func(write func() error) error) *Service {
	drafts := job.NewTable(core.Now, job.TableLimits[*draft]{Lifetime: DraftLifetime, Total: MaxDrafts})
	return &Service{Core: core, ingest: tables, creating: creating, drafts: drafts}
}

// A reach is the part of the catalog that a caller may see and change.
type reach struct {
	// others are the ontologies that exist outside the Grant, in lower case.
	others map[string]bool
	base   catalog.Snapshot
}

func (s *Service) rights(caller engine.Caller) (access.Rights, error) {
	if !caller.Authoring {
		return access.Rights{}, message.Error(engine.CodeInsufficientScope, "authoring/switched_off")
	}
	return s.Access.Rights(caller, engine.ScopeCatalogWrite)
}

func (s *Service) reach(caller engine.Caller) (reach, error) {
	rights, err := s.rights(caller)
	if err != nil {
		return reach{}, err
	}
	dir, err := s.DB.Directory()
	if err != nil {
		return reach{}, err
	}
	base, err := catalog.Load(s.Root)
	if err != nil || rights.Grant.Local {
		return reach{base: base}, err
	}
	others := map[string]bool{}
	for _, stored := range dir.Ontologies {
		others[strings.ToLower(stored.Name)] = true
	}
	for _, declared := range base.Ontologies.Ontologies {
		others[strings.ToLower(declared.ID)] = true
	}
	for _, granted := range rights.Ontologies() {
		delete(others, strings.ToLower(granted.Name))
	}
	return reach{others: others, base: base}, nil
}

func (r reach) excludes(ontology string) bool { return r.others[strings.ToLower(ontology)] }

func (r reach) own() catalog.Catalog {
	return r.base.Within(func(ontology string) bool { return !r.excludes(ontology) })
}

func (r reach) rest() catalog.Catalog { return r.base.Within(r.excludes) }

// A RunReport tells what a run did. It leaves out how the files were read, which can quote values.
type RunReport struct {
	Tables []ingest.TableReport `json:"tables"`
}

// Run ingests one source, or every source within the Grant, and fails if any does.
func (s *Service) Run(
	ctx context.Context, caller engine.Caller, sourceID string, progress engine.Reporter,
) (RunReport, error) {
	r, err := s.reach(caller)
	if err != nil {
		return RunReport{}, err
	}
	own := r.own()
	sources := own.Pipelines.Sources
	if source := own.Source(sourceID); source != nil {
		sources = []catalog.Source{*source}
	} else if sourceID != "" {
		known := engine.Map(sources, func(s catalog.Source) string { return s.ID })
		return RunReport{}, message.Error(ingest.CodeNoSource, "authoring/no_source",
			sourceID, message.Suggest(sourceID, known))
	}
	done := RunReport{Tables: []ingest.TableReport{}}
	var failure error
	isRun := map[*catalog.Connection]bool{}
	for _, source := range sources {
		connection := own.ConnectionOf(source)
		if connection != nil && isRun[connection] {
			continue // all of its tables were copied together
		}
		isRun[connection] = true
		req := ingest.RunRequest{Source: source.TableName(), Ontology: source.OntologyName(), Discreet: true}
		report, err := s.ingest.Run(caller.Actor().In(ctx), req, progress)
		if err != nil {
			return RunReport{}, err
		}
		if len(report.Failures) > 0 && failure == nil {
			failure = report.Failures[0].Error
		}
		for _, table := range report.Tables {
			table.Decisions = nil
			if !r.excludes(table.Ontology) {
				done.Tables = append(done.Tables, table)
			}
		}
	}
	return done, failure
}
