package artifact

import (
	"errors"
	"time"

	"github.com/otflash/flash/engine/change/approval"
	"github.com/otflash/flash/store"
)

// Forget deletes the proposals from before a time with their keys, unless their plan is still kept.
func Forget(tx *store.Tx, before time.Time) (err error) {
	deleted := proposals.DeleteWhere(tx, "", func(p proposal) bool {
		kept, failure := approval.IsKept(tx, p.PlanID)
		err = errors.Join(err, failure)
		return p.CreatedAt.Before(before) && !kept
	})
	return errors.Join(err, deleted, proposalKeys.Sweep(tx))
}
