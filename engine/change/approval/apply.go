package approval

import (
	"crypto/hmac"
	"encoding/json"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// An Order asks to apply a plan. Hash may be empty where a tool takes none, and Token where no person had to approve.
type Order struct {
	Kind, ID, Hash, Token string
}

// Apply makes a Ready plan's change, its receipt and its audit entry in one transaction.
// A plan that is Applied already gives the same receipt again.
func (s *Service) Apply(caller engine.Caller, order Order) (State, error) {
	var p Plan
	committing := false
	err := s.DB.Update(func(tx *store.Tx) (err error) {
		if p, err = s.current(tx, order.ID); err != nil {
			return err
		}
		if err := s.admit(caller, p, order); err != nil {
			return err
		}
		if p.Status == Applied {
			return store.ErrStop // nothing to write
		}
		if p.Status == Ready {
			if err := s.carryOut(tx, caller, &p); err != nil {
				return err
			}
		}
		err = put(tx, p)
		committing = err == nil
		return err
	})
	switch {
	case errors.Is(err, store.ErrStop):
		return s.state(p), nil
	case err != nil && committing:
		return State{}, message.OutcomeUnknown("approval/commit_failed").Because(err)
	case err == nil && p.Status == Applied:
		return s.state(p), nil
	case err == nil:
		err = p.refusal()
	}
	entry := caller.Audit(s.Now(), "plan.apply", p.ID)
	entry.ErrorCode = string(message.Candid(err).Code)
	return State{}, errors.Join(err, s.Audit.Record(entry))
}

// admit lets through a plan that is Ready or Applied, and a Conflict, which is then stored as one.
func (s *Service) admit(caller engine.Caller, p Plan, order Order) error {
	if err := s.authorize(caller, p, order.ID, order.Kind, true); err != nil {
		return err
	}
	switch {
	case order.Hash != "" && order.Hash != p.Hash:
		return message.Error(CodeHashMismatch, "approval/planhash_not_plan")
	case p.Status == Conflict:
	case p.Status != Ready && p.Status != Applied:
		return p.refusal()
	case (p.Mode == HumanRequired || order.Token != "") && !hmac.Equal([]byte(order.Token), []byte(s.token(p))):
		return message.Error(CodeTokenInvalid, "approval/approvaltoken_missing_not")
	}
	return nil
}

func (s *Service) carryOut(tx *store.Tx, caller engine.Caller, p *Plan) error {
	kind := s.kinds[p.Kind]
	if p.Decision != nil {
		approver, stands, err := store.Users.Get(tx, p.Decision.UserID.Key())
		if stands {
			stands, err = kind.MayDecide(approver, *p)
		}
		if err != nil || !stands {
			p.Status, p.Conflict = Conflict, message.Error(CodeWithdrawn, "approval/approved_plan_but", p.Decision.User)
			return err
		}
	}
	result, err := kind.Apply(tx, caller, *p)
	if err != nil {
		return err
	}
	p.Status, p.Receipt = Applied, &Receipt{ID: engine.NewID("receipt"), AppliedAt: s.Now().UTC()}
	if p.Receipt.Result, err = json.Marshal(result); err != nil {
		return err
	}
	return tx.Audit(caller.Audit(p.Receipt.AppliedAt, "plan.apply", p.label()))
}
