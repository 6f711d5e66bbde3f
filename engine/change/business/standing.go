package business

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// subjectOf returns the record that a plan is about, as it is now. One that is yet to be created is as the plan has it.
func subjectOf(tx *store.Tx, p approval.Plan, change Change) (Record, error) {
	result := outcome{RecordID: change.After.ID}
	if p.Receipt != nil {
		if err := json.Unmarshal(p.Receipt.Result, &result); err != nil {
			return Record{}, err
		}
	}
	if result.RecordID == "" {
		return change.After, nil
	}
	record, _, err := records.Get(tx, recordKey(change.SystemID, result.RecordID))
	return record, err
}

// isOutOfSight reports whether a query's condition keeps the record of a plan from its requester by now.
func (s *Service) isOutOfSight(p approval.Plan, change Change) (hidden bool, err error) {
	rights, err := s.Access.Rights(p.Caller())
	if err != nil {
		return true, err
	}
	err = s.readAs(rights.User, change.SystemID, func(tx *store.Tx, d systemView) error {
		record, err := subjectOf(tx, p, change)
		if err != nil || record.ID == "" { // a new record is the requester's own input
			return err
		}
		shown, err := d.meets(record,
			anyOf(d.readable(record.Object, record.State), d.reach(change.Roles, record.Object, record.State)))
		hidden = !shown
		return err
	})
	return hidden, err
}

// decidingRoles are those in which the requester, or someone else, may decide a change.
// The requester can read and withdraw one that needs no approval.
func (c Change) decidingRoles(isRequester bool) []string {
	switch {
	case c.Approval == nil && isRequester:
		return c.Roles
	case c.Approval == nil, c.Approval.NotRequester && isRequester:
		return nil
	}
	return c.Approval.Roles
}

// mayDecide takes a deciding role that reaches the record.
func (s *Service) mayDecide(user store.User, p approval.Plan) (may bool, err error) {
	change, err := approval.ChangeOf[Change](p)
	if err != nil {
		return false, err
	}
	roles := change.decidingRoles(user.ID == p.UserID)
	dir, err := s.DB.Directory()
	if err != nil || !overlap(dir.RolesIn(change.SystemID, user.ID), roles) {
		return false, err
	}
	err = s.readAs(user, change.SystemID, func(tx *store.Tx, d systemView) error {
		record, err := subjectOf(tx, p, change)
		if err == nil {
			may, err = d.reaches(roles, record)
		}
		return err
	})
	return may, err
}

// stands says why the requester could not make a plan now. A closed system only holds it up.
func (s *Service) stands(p approval.Plan) error {
	change, err := approval.ChangeOf[Change](p)
	if err != nil {
		return err
	}
	rights, _, entering := s.enter(p.Caller(), change.SystemID, engine.ScopeBusinessAction)
	isClosed := engine.HasCode(entering, access.CodeSystemClosed)
	if entering != nil && !isClosed {
		return p.Lapsed(entering)
	}
	err = s.readAs(rights.User, change.SystemID, func(tx *store.Tx, d systemView) error {
		return d.checkAgain(tx, p, change)
	})
	if err == nil && isClosed {
		return message.Public(entering).Retry()
	}
	return err
}

// checkAgain asks the requester's roles and the command's conditions, under the present clock and attributes.
// The record that the plan writes stays as it was planned.
func (d systemView) checkAgain(tx *store.Tx, p approval.Plan, change Change) error {
	before, err := subjectOf(tx, p, change)
	if err != nil {
		return err
	}
	hasTarget, may := before.ID != "", overlap(d.roles, change.Roles)
	if hasTarget {
		if may, err = d.reaches(change.Roles, before); err != nil {
			return err
		}
	}
	if !may {
		return p.Lapsed(roleRequired(change.SystemID, change.Command, change.Roles))
	}
	if d.Pin != change.Pin || hasTarget && before.Version != change.After.Version-1 {
		return nil // checkPlan tells of that
	}
	at := slices.IndexFunc(d.Definition.Commands, func(c Command) bool { return c.Type == change.Command })
	command := d.Definition.Commands[at]
	object, _ := d.Definition.object(command.Object) // compiling has checked it
	values := operands{
		object: object, now: change.After.Fields, before: before.Fields, hasBefore: hasTarget, who: d.who,
	}
	needed, err := d.service.checkConditions(context.Background(), command, values, d.now) // it reads one record
	switch {
	case engine.HasCode(err, CodeConditionFailed):
		return message.Error(CodeConditionFailed, "business/condition_lapsed", command.Type, command.Require)
	case err == nil && needed != nil && change.Approval == nil:
		return message.Error(approval.CodeWithdrawn, "business/approval_needed_now", command.Type)
	}
	return err
}
