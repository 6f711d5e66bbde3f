// Package business keeps the records of declared processes, which agents work within roles, conditions and approvals.
package business

import (
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/store"
)

// The ways in which business calls are refused.
var (
	CodeInvalid         = engine.Invalid.Code("BUSINESS_SYSTEM_INVALID")
	CodeStranded        = engine.Invalid.Code("BUSINESS_RECORDS_STRANDED")
	CodeHasRecords      = engine.Invalid.Code("BUSINESS_RECORDS_EXIST")
	CodeQueryNotFound   = engine.NotFound.Code("BUSINESS_QUERY_NOT_FOUND")
	CodeCommandNotFound = engine.NotFound.Code("BUSINESS_COMMAND_NOT_FOUND")
	CodeRecordNotFound  = engine.NotFound.Code("BUSINESS_RECORD_NOT_FOUND")
	CodeRoleRequired    = engine.Invalid.Code("BUSINESS_ROLE_REQUIRED")
	CodeStaleRelease    = engine.Invalid.Code("BUSINESS_RELEASE_STALE")
	CodeStaleVersion    = engine.Invalid.Code("BUSINESS_RECORD_VERSION_STALE")
	CodeWrongState      = engine.Invalid.Code("BUSINESS_WRONG_STATE")
	CodeConditionFailed = engine.Invalid.Code("BUSINESS_CONDITION_FAILED")
	CodeNotUnique       = engine.Invalid.Code("BUSINESS_VALUE_NOT_UNIQUE")
)

// A Service runs every business system of a workspace.
type Service struct {
	trust.Core
	plans   *approval.Service
	queries *query.Service
	// duckDB evaluates expressions over the values that it is sent; it reads no table here.
	duckDB    query.Backend
	answers   *lru.Cache[string, []engine.Row]
	groupings *lru.Cache[string, *grouping]
}

// The bounds on the remembered values of expressions, and groupings of records.
const (
	keptGroupings  = 16
	keptAnswers    = 4096
	keptAnswerRows = 32
)

// NewService returns a Service, and registers its kind of plan.
func NewService(core trust.Core, plans *approval.Service, queries *query.Service, duckDB query.Backend) *Service {
	s := &Service{Core: core, plans: plans, queries: queries, duckDB: duckDB}
	// These fail only for a size below one.
	s.answers, _ = lru.New[string, []engine.Row](keptAnswers)
	s.groupings, _ = lru.New[string, *grouping](keptGroupings)
	plans.Register(PlanKind, approval.Kind{
		Authorize: s.authorize, MayDecide: s.mayDecide, Stands: s.stands, Check: checkPlan, Apply: s.apply,
		Finish: func(caller engine.Caller, order approval.Order) error {
			_, err := plans.Apply(caller, order)
			return err
		},
	})
	return s
}

// HasSystem reports whether a system is published.
func HasSystem(tx *store.Tx, id string) (bool, error) {
	_, found, err := store.Systems.Get(tx, id)
	return found, err
}

func (s *Service) auditRead(caller engine.Caller, action, subject string, failure error) error {
	entry := caller.Audit(s.Now(), action, subject)
	if failure != nil {
		entry.ErrorCode = string(message.Candid(failure).Code)
	}
	return errors.Join(failure, s.Audit.Record(entry))
}
