package business

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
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
	return actionOf(s.plans.Create(caller, approval.Request{Kind: PlanKind, Key: req.Key, Input: []any{req, payload}}, func() (approval.Draft, error) {
		return s.draft(ctx, caller, req, payload)
	}))
}

// readPayload keeps a JSON number as its digits.
func readPayload(given map[string]jsontext.Value) (Fields, error) {
	payload := Fields{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		raw := given[name]
		var value any = string(raw)
		if raw.Kind() != '0' {
			if value = nil; raw.Kind() == '{' || raw.Kind() == '[' || json.Unmarshal(raw, &value) != nil {
				return nil, invalidPayload("business/payload_must_string", name)
			}
		}
		payload[name] = value
	}
	return payload, nil
}

func invalidPayload(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}

func (s *Service) draft(ctx context.Context, caller engine.Caller, req PlanRequest, payload Fields) (draft approval.Draft, err error) {
	var def Definition
	var command Command
	var before *Record
	err = s.at(caller, req.SystemID, engine.ScopeBusinessAction, func(tx *store.Tx, d desk) (err error) {
		if def = d.Definition; req.Pin != d.Pin {
			return staleRelease()
		}
		if command, err = d.command(req.Command); err == nil {
			before, err = d.target(tx, command, req)
		}
		return err
	})
	if err != nil {
		return draft, err
	}
	object, _ := def.object(command.Object)
	change := Change{SystemID: def.ID, Pin: req.Pin, Command: command.Type, Risk: command.Risk, Roles: command.Roles, After: Record{Object: object.Key, Version: 1, State: command.Creates}}
	values := operands{object: object, hasBefore: before != nil}
	if before != nil {
		values.before = before.Fields
		change.After.ID, change.After.Version, change.After.State = before.ID, before.Version+1, cmp.Or(command.To, before.State)
		if draft.Summary.Before, err = engine.Canonical(before); err != nil {
			return draft, err
		}
	}
	if values.now, err = withPayload(object, command, values.before, payload); err != nil {
		return draft, err
	}
	if change.After.Fields, change.Approval, err = s.follow(ctx, command, values); err != nil {
		return draft, err
	}
	if draft.Mode, draft.Change = approval.PolicyAuto, change; change.Approval != nil {
		draft.Mode = approval.HumanRequired
	}
	draft.Summary.Title = fmt.Sprintf("%s: %s on %s (%s risk)", def.Name, command.Type, cmp.Or(change.After.ID, "a new "+object.Key), command.Risk)
	draft.Summary.After, err = engine.Canonical(change.After)
	return draft, err
}

func (d desk) command(name string) (Command, error) {
	visible := filter(d.Definition.Commands, d.seesCommand)
	command, found := find(visible, func(c Command) bool { return c.Type == name })
	if !found {
		return command, message.Error(CodeCommandNotFound, "business/no_command", name, message.Suggest(name, commandTypes(visible)))
	}
	if !overlap(d.roles, command.Roles) {
		return command, roleRequired(d.Definition.ID, name, command.Roles)
	}
	return command, nil
}

// target returns the record that a command would change, or nil if it creates one.
func (d desk) target(tx *store.Tx, command Command, req PlanRequest) (*Record, error) {
	switch {
	case command.Creates != "" && (req.RecordID != "" || req.Version != 0):
		return nil, message.Error(engine.CodeInvalidArgument, "business/creates_record_no", command.Type)
	case command.Creates != "":
		return nil, nil
	case req.RecordID == "" || req.Version == 0:
		return nil, message.Error(engine.CodeInvalidArgument, "business/needs_recordid_expectedrecordversion", command.Type)
	}
	record, err := d.record(tx, req.RecordID)
	switch {
	case err != nil:
		return nil, err
	case record.Object != command.Object:
		return nil, message.Error(engine.CodeInvalidArgument, "business/works_records_not", command.Type, command.Object, record.ID)
	case record.Version != req.Version:
		return nil, staleVersion(record.ID, req.Version)
	case !slices.Contains(command.From, record.State):
		return nil, message.Error(CodeWrongState, "business/needs", record.ID, record.State, command.Type, strings.Join(command.From, " or "))
	}
	return &record, nil
}

// withPayload returns a record's fields with a checked payload in place.
func withPayload(object Object, command Command, before, payload Fields) (Fields, error) {
	fields, accepted := Fields{}, slices.Concat(command.Payload, command.Optional)
	for _, field := range object.Fields {
		fields[field.Name] = before[field.Name]
	}
	for _, name := range slices.Sorted(maps.Keys(payload)) {
		if !slices.Contains(accepted, name) {
			return nil, invalidPayload("business/takes_no_field", command.Type, name, message.Suggest(name, accepted))
		}
		field, _ := object.field(name)
		var err error
		if fields[name], err = conform(payload[name], field.sqlType()); err != nil {
			return nil, invalidPayload("business/payload", name, err)
		}
	}
	if name, missing := find(command.Payload, func(name string) bool { return payload[name] == nil }); missing {
		return nil, invalidPayload("business/payload_required", name)
	}
	return fields, nil
}

// follow applies a command's rules under one reading of the clock. It returns the new fields, and the approval that they need.
func (s *Service) follow(ctx context.Context, command Command, values operands) (Fields, *Approval, error) {
	clock, fields := s.Now(), maps.Clone(values.now)
	for _, name := range slices.Sorted(maps.Keys(command.Set)) {
		value, err := s.evaluate(ctx, command.Set[name], values, clock)
		if err != nil {
			return nil, nil, err
		}
		field, _ := values.object.field(name)
		if fields[name], err = conform(value, field.sqlType()); err != nil {
			return nil, nil, message.Error(engine.CodeOverflow, "business/value_gives", command.Type, name, err)
		}
	}
	if values.now = fields; command.Require != "" {
		holds, err := s.evaluate(ctx, command.Require, values, clock)
		if err != nil {
			return nil, nil, err
		}
		if holds != true {
			return nil, nil, message.Error(CodeConditionFailed, "business/requires_which_does", command.Type, command.Require)
		}
	}
	if command.Approval != nil && command.Approval.When != "" {
		// NULL is not false, so an unknown amount is not below a threshold.
		if needed, err := s.evaluate(ctx, command.Approval.When, values, clock); err != nil || needed == false {
			return fields, nil, err
		}
	}
	return fields, command.Approval, nil
}
