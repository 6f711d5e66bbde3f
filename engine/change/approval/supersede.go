package approval

import (
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// Supersede ends a plan of the caller's that still waits, because a later one holds its change too.
// Otherwise approving the earlier one would put the later one out of date.
func (s *Service) Supersede(caller engine.Caller, id string) error {
	return s.DB.Update(func(tx *store.Tx) error {
		p, err := stored(tx, id)
		if err != nil || p.GrantID != caller.GrantID || p.Status != Pending {
			return err
		}
		p.Status, p.Conflict = Conflict, message.Error(CodeWithdrawn, "boards/superseded")
		return errors.Join(put(tx, p), tx.Audit(caller.Audit(s.Now(), "plan.supersede", p.label())))
	})
}

// IsSuperseded reports a plan that Supersede has ended. Nothing of it was lost.
func (p Plan) IsSuperseded() bool {
	return p.Conflict != nil && p.Conflict.Phrase.ID == "boards/superseded"
}
