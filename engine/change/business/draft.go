package business

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A PlanRequest asks to plan one command under one release.
type PlanRequest struct {
	SystemID string `json:"systemId" required:"true"`
	Pin
	Command  string                    `json:"commandType" required:"true"`
	Key      string                    `json:"planIdempotencyKey" required:"true" doc:"New for each action; the same on a retry."`
	Payload  map[string]jsontext.Value `json:"payload" doc:"Follows the command's payloadSchema."`
	RecordID string                    `json:"recordId" doc:"The target, unless the command creates."`
	Version  int                       `json:"expectedRecordVersion" min:"1" doc:"The target's version as you read it."`
}

// Plan makes an immutable plan of a command, or returns the one that the request's key names. No record changes.
func (s *Service) Plan(ctx context.Context, caller engine.Caller, req PlanRequest) (Action, error) {
	if _, _, err := s.enter(caller, req.SystemID, engine.ScopeBusinessAction); err != nil {
		return Action{}, err
	}
	payload, err := readPayload(req.Payload)
	if err != nil {
		return Action{}, err
	}
	req.Payload = nil // hashing would round its numbers
	keyed := approval.Request{Kind: PlanKind, Key: req.Key, Input: []any{req, payload}}
	prepare := func() (approval.Draft, error) { return s.draft(ctx, caller, req, payload) }
	return s.actionOf(s.plans.Create(caller, keyed, prepare))
}

// draft works out the record that a command would write.
//
//  1. Find the command and its target, under the release that the request names.
//  2. Put the payload into the target's fields.
//  3. Follow the command's rules, which compute further fields, may refuse, and say whether approval is needed.
//  4. Refuse a value that has to be unique and is taken.
func (s *Service) draft(
	ctx context.Context, caller engine.Caller, req PlanRequest, payload Fields,
) (approval.Draft, error) {
	var def Definition
	var who access.Identity
	var command Command
	var before *Record
	err := s.read(caller, req.SystemID, engine.ScopeBusinessAction, func(tx *store.Tx, d systemView) (err error) {
		if req.Pin != d.Pin {
			return staleRelease()
		}
		def, who = d.Definition, d.who
		command, err = d.command(req.Command)
		if err != nil {
			return err
		}
		before, err = d.target(tx, command, req)
		return err
	})
	if err != nil {
		return approval.Draft{}, err
	}

	object, _ := def.object(command.Object) // compiling has checked it
	change := Change{SystemID: def.ID, Pin: req.Pin, Command: command.Type, Risk: command.Risk, Roles: command.Roles}
	change.After = command.nextVersion(before)
	values := operands{object: object, hasBefore: before != nil, who: who}
	if before != nil {
		values.before = before.Fields
	}
	values.now, err = withPayload(object, command, values.before, payload)
	if err != nil {
		return approval.Draft{}, err
	}
	change.After.Fields, change.Approval, err = s.follow(ctx, command, values)
	if err == nil {
		err = s.DB.View(func(tx *store.Tx) error { return checkUnique(tx, def.ID, object, change.After) })
	}
	if err != nil {
		return approval.Draft{}, err
	}
	return change.asDraft(def.Name, before)
}

// nextVersion is the record that the command makes of another, or of nil, without its fields.
func (c Command) nextVersion(before *Record) Record {
	if before == nil {
		return Record{Object: c.Object, Version: 1, State: c.Creates}
	}
	return Record{ID: before.ID, Object: c.Object, Version: before.Version + 1, State: cmp.Or(c.To, before.State)}
}

func (c Change) asDraft(systemName string, before *Record) (draft approval.Draft, err error) {
	draft = approval.Draft{Mode: approval.PolicyAuto, Change: c}
	if c.Approval != nil {
		draft.Mode = approval.HumanRequired
	}
	target := phrase.From(c.After.ID)
	if c.After.ID == "" {
		target = phrase.Of("business/a_new_record", c.After.Object)
	}
	draft.Heading = phrase.Of("business/run_command", systemName, c.Command, target, c.Risk)
	if before != nil {
		draft.Summary.Before, err = engine.Canonical(before)
		if err != nil {
			return draft, fmt.Errorf("encode %s: %w", before.ID, err)
		}
	}
	draft.Summary.After, err = engine.Canonical(c.After)
	return draft, err
}

func (d systemView) command(name string) (Command, error) {
	visible := filter(d.Definition.Commands, d.seesCommand)
	command, found := find(visible, func(c Command) bool { return c.Type == name })
	if !found {
		return command, message.Error(CodeCommandNotFound, "business/no_command",
			name, message.Suggest(name, commandTypes(visible)))
	}
	if !overlap(d.roles, command.Roles) {
		return command, roleRequired(d.Definition.ID, name, command.Roles)
	}
	return command, nil
}

// target returns the record that a command would change, or nil if it creates one.
func (d systemView) target(tx *store.Tx, command Command, req PlanRequest) (*Record, error) {
	switch {
	case command.Creates != "" && (req.RecordID != "" || req.Version != 0):
		return nil, message.Error(engine.CodeInvalidArgument, "business/takes_no_target", command.Type)
	case command.Creates != "":
		return nil, nil
	case req.RecordID == "" || req.Version == 0:
		return nil, message.Error(engine.CodeInvalidArgument, "business/needs_target", command.Type)
	}
	record, err := d.record(tx, req.RecordID)
	switch {
	case err != nil:
		return nil, err
	case record.Object != command.Object:
		return nil, message.Error(engine.CodeInvalidArgument, "business/wrong_object",
			command.Type, command.Object, record.ID)
	case record.Version != req.Version:
		return nil, staleVersion(record.ID, req.Version)
	case !slices.Contains(command.From, record.State):
		return nil, message.Error(CodeWrongState, "business/wrong_state",
			record.ID, record.State, command.Type, message.Either(command.From))
	}
	reached, err := d.reaches(command.Roles, record)
	if err == nil && !reached {
		err = message.Error(CodeRoleRequired, "business/out_of_reach", command.Type, record.ID)
	}
	return &record, err
}

// follow applies a command's rules under one reading of the clock.
// It returns the new fields, and the approval that they need.
func (s *Service) follow(ctx context.Context, command Command, values operands) (Fields, *Approval, error) {
	clock, fields := s.Now(), maps.Clone(values.now)
	for _, name := range slices.Sorted(maps.Keys(command.Set)) {
		value, err := s.evaluate(ctx, command.Set[name], values, clock)
		if err != nil {
			return nil, nil, err
		}
		field, _ := values.object.field(name)
		fields[name], err = conform(value, field.sqlType())
		if err != nil {
			return nil, nil, message.Error(engine.CodeOverflow, "business/computed_value_misfit",
				command.Type, name, err)
		}
	}
	values.now = fields
	needed, err := s.checkConditions(ctx, command, values, clock)
	return fields, needed, err
}

// checkConditions refuses a resulting record that fails a command's condition, and returns the approval that it needs.
func (s *Service) checkConditions(
	ctx context.Context, command Command, values operands, clock time.Time,
) (*Approval, error) {
	if command.Require != "" {
		holds, err := s.evaluate(ctx, command.Require, values, clock)
		if err != nil {
			return nil, err
		}
		if holds != true {
			return nil, message.Error(CodeConditionFailed, "business/condition_failed",
				command.Type, command.Require)
		}
	}
	if command.Approval != nil && command.Approval.When != "" {
		// NULL is not false, so an unknown amount is not below a threshold.
		needed, err := s.evaluate(ctx, command.Approval.When, values, clock)
		if err != nil || needed == false {
			return nil, err
		}
	}
	return command.Approval, nil
}
