// Package business keeps the records of declared processes, which agents work within roles, conditions and approvals.
package business

import (
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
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
)

// A Service runs every business system of a workspace.
type Service struct {
	trust.Core
	plans   *approval.Service
	queries *query.Service
	// backend evaluates expressions over constants; it reads no table here.
	backend query.Backend
}

// NewService returns a Service, and registers its kind of plan.
func NewService(core trust.Core, plans *approval.Service, queries *query.Service, backend query.Backend) *Service {
	s := &Service{Core: core, plans: plans, queries: queries, backend: backend}
	plans.Register(PlanKind, approval.Kind{Authorize: s.authorize, MayDecide: s.mayDecide, Check: checkPlan, Apply: s.apply})
	return s
}

// HasSystem reports whether a system is published.
func HasSystem(tx *store.Tx, id string) (bool, error) {
	_, found, err := store.Systems.Get(tx, id)
	return found, err
}

// A desk is a system's current release as one user may work it.
type desk struct {
	release
	user  store.User
	roles []string
}

// enter checks that the caller has a scope and may use a system.
func (s *Service) enter(caller engine.Caller, id string, scope engine.Scope) (access.Rights, store.System, error) {
	rights, err := s.Access.Rights(caller, scope)
	if err != nil {
		return rights, store.System{}, err
	}
	system, err := rights.System(id)
	return rights, system, err
}

// at runs read on one snapshot of a system that the caller may use.
func (s *Service) at(caller engine.Caller, id string, scope engine.Scope, read func(*store.Tx, desk) error) error {
	rights, system, err := s.enter(caller, id, scope)
	if err != nil {
		return err
	}
	return s.DB.View(func(tx *store.Tx) error {
		current, err := currentRelease(tx, system.ID)
		if err != nil {
			return err
		}
		return read(tx, desk{release: current, user: rights.User, roles: rights.RolesIn(system.ID)})
	})
}

func (s *Service) auditRead(caller engine.Caller, action, subject string, failure error) error {
	entry := caller.Audit(s.Now(), action, subject)
	if failure != nil {
		entry.ErrorCode = string(message.Candid(failure).Code)
	}
	return errors.Join(failure, s.Audit.Record(entry))
}

func overlap(held, wanted []string) bool {
	return slices.ContainsFunc(held, func(role string) bool { return slices.Contains(wanted, role) })
}

// sees lets an admin see all. Running or approving a command always takes a role.
func (d desk) sees(roles []string) bool {
	return d.user.Role == store.RoleAdmin || overlap(d.roles, roles)
}

func (d desk) seesQuery(q Query) bool { return d.sees(q.Roles) }

func (d desk) seesCommand(c Command) bool { return d.sees(c.Roles) || d.sees(c.approvers()) }

// mayRead holds where one of the user's queries lists the record, or a plan that they may make or approve would show it.
func (d desk) mayRead(object, state string) bool {
	return d.user.Role == store.RoleAdmin ||
		slices.ContainsFunc(d.Definition.Queries, func(q Query) bool { return q.Object == object && q.covers(state) && d.seesQuery(q) }) ||
		slices.ContainsFunc(d.Definition.Commands, func(c Command) bool { return c.Object == object && slices.Contains(c.From, state) && d.seesCommand(c) })
}

// commandsOn lists the commands that the user may run on a record in a state.
func (d desk) commandsOn(object, state string) []Command {
	return filter(d.Definition.Commands, func(c Command) bool {
		return c.Object == object && slices.Contains(c.From, state) && overlap(d.roles, c.Roles)
	})
}

func commandTypes(commands []Command) []string {
	return engine.Map(commands, func(c Command) string { return c.Type })
}

// record finds a record that the user may read. A hidden one is told exactly as a missing one.
func (d desk) record(tx *store.Tx, id string) (Record, error) {
	record, found, err := records.Get(tx, recordKey(d.Definition.ID, id))
	if err == nil && (!found || record.ID != id || !d.mayRead(record.Object, record.State)) {
		return Record{}, message.Error(CodeRecordNotFound, "business/no_record", id, d.Definition.ID)
	}
	return d.complete(record), err
}

// complete gives a record exactly the fields that its object has now.
func (r release) complete(record Record) Record {
	object, _ := r.Definition.object(record.Object) // a release keeps every object that has records
	fields := make(Fields, len(object.Fields))
	for _, field := range object.Fields {
		fields[field.Name] = record.Fields[field.Name]
	}
	record.Fields = fields
	return record
}
