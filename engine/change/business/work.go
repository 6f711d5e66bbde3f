package business

import (
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/store"
)

// A WorkRequest asks for a page of what waits for the caller's user in a system.
type WorkRequest struct {
	SystemID string `json:"systemId" required:"true"`
	engine.Paging
}

// The kinds of WorkItem.
const (
	WorkApproval = "APPROVAL"
	WorkRecord   = "RECORD"
)

// A WorkItem is a plan that the user may approve, with the record that it would make; or a record that they
// may move on.
type WorkItem struct {
	Kind string `json:"kind"`
	Record
	Commands    []string `json:"commands"`
	PlanID      string   `json:"planId,omitempty"`
	Requester   string   `json:"requester,omitempty"`
	ApprovalURL string   `json:"approvalUrl,omitempty"`
}

// WorkItems lists the approvals that wait for the user, and then the records, state by state.
func (s *Service) WorkItems(caller engine.Caller, req WorkRequest) (page engine.List[WorkItem], err error) {
	items, err := s.approvals(caller, req.SystemID)
	if err != nil {
		return page, err
	}
	w := windowOf(req.Paging)
	skip, take := w.pass(len(items))
	items = items[skip : skip+take]
	err = s.read(caller, req.SystemID, engine.ScopeBusinessRead, func(tx *store.Tx, d systemView) error {
		for _, object := range d.Definition.Objects {
			for _, state := range object.States {
				found, err := d.work(tx, object.Key, state, w)
				if err != nil {
					return err
				}
				items = append(items, found...)
			}
		}
		page = pageOf(items, req.Paging, w.total)
		return nil
	})
	return page, s.auditRead(caller, "business.work", req.SystemID, err)
}

// work returns the window's part of the records that the user may move on from a state.
func (d systemView) work(tx *store.Tx, object, state string, w *window) ([]WorkItem, error) {
	var roles []string
	for _, command := range d.commandsFrom(object, state) {
		if command.To != "" && command.To != state {
			roles = append(roles, command.Roles...)
		}
	}
	if roles == nil {
		return nil, nil
	}
	found, err := d.list(tx, object, state, d.reach(roles, object, state), w)
	items := make([]WorkItem, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		items[i] = WorkItem{Kind: WorkRecord, Record: found[i]}
		items[i].Commands, err = d.commandsOn(found[i])
	}
	return items, err
}

func (s *Service) approvals(caller engine.Caller, systemID string) (items []WorkItem, err error) {
	rights, system, err := s.enter(caller, systemID, engine.ScopeBusinessRead)
	if err != nil {
		return nil, err
	}
	waiting, err := s.plans.Waiting(rights.User)
	if err != nil {
		return nil, err
	}
	for _, review := range filter(waiting, func(r approval.Review) bool { return r.Kind == PlanKind }) {
		change, err := approval.ChangeOf[Change](review.Plan)
		if err != nil {
			return nil, err
		}
		if change.SystemID == system.ID {
			items = append(items, WorkItem{
				Kind: WorkApproval, Record: change.After, Commands: []string{change.Command},
				PlanID: review.ID, Requester: review.Requester, ApprovalURL: s.plans.ApprovalURL(review.ID),
			})
		}
	}
	return items, nil
}
