package business

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// PlanKind is the kind of a business action's plan.
const PlanKind = "business"

// A Change is what a plan does: it writes After, over the version before it, under one release.
type Change struct {
	SystemID string `json:"systemId"`
	Pin
	Command string   `json:"commandType"`
	Risk    string   `json:"riskClass"`
	Roles   []string `json:"roles"`
	// Approval is nil where no person has to approve.
	Approval *Approval `json:"approval,omitempty"`
	After    Record    `json:"after"`
}

// An Action is a plan as its Grant sees it. Its summary holds the record before and after.
type Action struct {
	approval.State
	SystemID         string   `json:"systemId"`
	Command          string   `json:"commandType"`
	Risk             string   `json:"riskClass"`
	RequiresApproval bool     `json:"requiresApproval"`
	Approvers        []string `json:"approverRoles,omitempty"`
	// RecordID is known from the start for a target, and for a new record once it is applied.
	RecordID string `json:"recordId,omitempty"`
	// Withheld says that the summary leaves the record out, since the user may no longer read it.
	Withheld bool `json:"summaryWithheld,omitzero"`
}

// An outcome is the result in a plan's receipt.
type outcome struct {
	RecordID string `json:"recordId"`
	Version  int    `json:"version"`
	State    string `json:"state"`
}

func (s *Service) actionOf(state approval.State, err error) (Action, error) {
	if err != nil {
		return Action{}, err
	}
	change, err := approval.ChangeOf[Change](state.Plan)
	result := outcome{RecordID: change.After.ID}
	if err == nil && state.Receipt != nil {
		err = json.Unmarshal(state.Receipt.Result, &result)
	}
	action := Action{
		State:    state,
		SystemID: change.SystemID,
		Command:  change.Command,
		Risk:     change.Risk,
		RecordID: result.RecordID,
	}
	if change.Approval != nil {
		action.RequiresApproval, action.Approvers = true, change.Approval.Roles
	}
	if err == nil {
		action.Withheld, err = s.isOutOfSight(state.Plan, change)
	}
	if err != nil {
		return Action{}, err
	}
	if action.Withheld {
		action.Summary = approval.Summary{Title: state.Summary.Title}
	}
	return action, nil
}

// A PlanRef names a plan. Its system may be left out.
type PlanRef struct {
	PlanID   string `json:"planId" required:"true"`
	SystemID string `json:"systemId"`
}

// Status tells the Grant that made a plan where it stands.
func (s *Service) Status(caller engine.Caller, ref PlanRef) (Action, error) {
	action, err := s.actionOf(s.plans.Status(caller, ref.PlanID, PlanKind))
	if err == nil && ref.SystemID != "" && !strings.EqualFold(ref.SystemID, action.SystemID) {
		return Action{}, message.Error(approval.CodeNotFound, "business/plan_of_other_system",
			action.SystemID, ref.SystemID)
	}
	return action, err
}

// An ExecuteRequest asks to apply a plan.
type ExecuteRequest struct {
	PlanRef
	Hash  string `json:"planHash"`
	Token string `json:"approvalToken" doc:"From dfb_action_status; needed if requiresApproval."`
}

// Execute applies a plan once. Asked again, it gives the same receipt.
func (s *Service) Execute(caller engine.Caller, req ExecuteRequest) (Action, error) {
	if req.SystemID != "" {
		if _, err := s.Status(caller, req.PlanRef); err != nil {
			return Action{}, err
		}
	}
	return s.actionOf(s.plans.Apply(caller, approval.Order{
		Kind: PlanKind, ID: req.PlanID, Hash: req.Hash, Token: req.Token,
	}))
}

// Submit plans a command for a person, who has no agent to execute it. The plan is applied at once if it needs no
// approval, and else as soon as it is approved.
func (s *Service) Submit(ctx context.Context, caller engine.Caller, req PlanRequest) (Action, error) {
	action, err := s.Plan(ctx, caller, req)
	if err != nil {
		return Action{}, err
	}
	if err := s.plans.Finish(action.ID); err != nil {
		return Action{}, err
	}
	return s.Status(caller, PlanRef{PlanID: action.ID})
}

func (s *Service) authorize(caller engine.Caller, p approval.Plan, write bool) error {
	change, err := approval.ChangeOf[Change](p)
	if err != nil {
		return err
	}
	// Either scope lets a Grant read its plan.
	scope := engine.ScopeBusinessAction
	if rights, err := s.Access.Rights(caller, scope); err != nil && !write && rights.Has(engine.ScopeBusinessRead) {
		scope = engine.ScopeBusinessRead
	}
	rights, _, err := s.enter(caller, change.SystemID, scope)
	if err == nil && !overlap(rights.RolesIn(change.SystemID), change.Roles) {
		return roleRequired(change.SystemID, change.Command, change.Roles)
	}
	return err
}

// checkPlan says why a plan no longer fits its release or the records.
func checkPlan(tx *store.Tx, p approval.Plan) error {
	change, err := approval.ChangeOf[Change](p)
	if err != nil {
		return err
	}
	current, err := currentRelease(tx, change.SystemID)
	if err != nil {
		return err
	}
	if current.Pin != change.Pin {
		return staleRelease()
	}
	if change.After.ID != "" {
		record, _, err := records.Get(tx, recordKey(change.SystemID, change.After.ID))
		if err != nil {
			return err
		}
		if expected := change.After.Version - 1; record.Version != expected {
			return staleVersion(record.ID, expected)
		}
	}
	object, _ := current.Definition.object(change.After.Object) // the plan was made under this release
	return checkUnique(tx, change.SystemID, object, change.After)
}

func (s *Service) apply(tx *store.Tx, _ engine.Caller, p approval.Plan) (any, error) {
	change, err := approval.ChangeOf[Change](p)
	if err != nil {
		return nil, err
	}
	user, _, err := store.Users.Get(tx, p.UserID.Key())
	if err != nil {
		return nil, err
	}
	cause := Event{
		At:        s.Now().UTC(),
		Command:   change.Command,
		User:      user.Name,
		PlanID:    p.ID,
		ReleaseID: change.ReleaseID,
	}
	if p.Decision != nil {
		cause.ApprovedBy = p.Decision.User
	}
	current, err := currentRelease(tx, change.SystemID)
	if err != nil {
		return nil, err
	}
	object, _ := current.Definition.object(change.After.Object) // the plan was made under this release
	saved := []Record{change.After}
	err = save(tx, change.SystemID, object, cause, saved)
	return outcome{RecordID: saved[0].ID, Version: saved[0].Version, State: saved[0].State}, err
}

func staleRelease() error {
	return message.Error(CodeStaleRelease, "business/stale_release")
}

func staleVersion(id string, expected int) error {
	return message.Error(CodeStaleVersion, "business/stale_version", id, expected)
}

func roleRequired(system, command string, roles []string) error {
	return message.Error(CodeRoleRequired, "business/role_required", command, message.Either(roles), system, roles[0])
}
