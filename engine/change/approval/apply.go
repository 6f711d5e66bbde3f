package approval

import (
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"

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
//
//  1. Read the plan as it stands now, and check the caller and the order against it.
//  2. If it is Ready, carry it out. If it turns out to be a Conflict, store it as one, so that it stays one.
//  3. If the commit itself fails, nobody knows whether the change was made, and the error says so.
//  4. Audit any other refusal, outside the transaction, which it rolls back.
func (s *Service) Apply(caller engine.Caller, order Order) (State, error) {
	var p Plan
	committing := false
	err := s.DB.Update(func(tx *store.Tx) (err error) {
		p, err = s.settle(tx, caller, order)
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

// settle stores a plan as Applied or as a Conflict. For one that was applied before, it returns store.ErrStop.
func (s *Service) settle(tx *store.Tx, caller engine.Caller, order Order) (Plan, error) {
	p, err := s.current(tx, order.ID)
	if err != nil {
		return p, err
	}
	if err := s.admit(caller, p, order); err != nil {
		return p, err
	}
	if p.Status == Applied {
		return p, store.ErrStop
	}
	if p.Status == Ready {
		if err := s.carryOut(tx, caller, &p); err != nil {
			return p, err
		}
	}
	return p, put(tx, p)
}

// admit lets through a plan that is Ready or Applied, and a Conflict, which is then stored as one.
func (s *Service) admit(caller engine.Caller, p Plan, order Order) error {
	if err := s.authorize(caller, p, order.ID, order.Kind, true); err != nil {
		return err
	}
	needsToken := p.Mode == HumanRequired || order.Token != ""
	switch {
	case order.Hash != "" && order.Hash != p.Hash:
		return message.Error(CodeHashMismatch, "approval/hash_mismatch")
	case p.Status == Conflict:
		return nil
	case p.Status != Ready && p.Status != Applied:
		return p.refusal()
	case needsToken && !hmac.Equal([]byte(order.Token), []byte(s.token(p))):
		return message.Error(CodeTokenInvalid, "approval/token_invalid")
	}
	return nil
}

func (s *Service) carryOut(tx *store.Tx, caller engine.Caller, p *Plan) error {
	if p.HeldUp != nil {
		return p.HeldUp
	}
	result, err := s.kinds[p.Kind].Apply(tx, caller, *p)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return fmt.Errorf("encode the result of %s: %w", p.ID, err)
	}
	p.Status = Applied
	p.Receipt = &Receipt{ID: engine.NewID("receipt"), AppliedAt: s.Now().UTC(), Result: encoded}
	return tx.Audit(caller.Audit(p.Receipt.AppliedAt, "plan.apply", p.label()))
}
