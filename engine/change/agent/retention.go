package agent

import (
	"errors"
	"time"

	"github.com/otflash/flash/store"
)

// Forget deletes the runs that began before a time and are not running, with their transcripts.
func Forget(tx *store.Tx, before time.Time) (err error) {
	deleted := runs.DeleteWhere(tx, "", func(r record) bool {
		over := r.CreatedAt.Before(before) && r.Status != Running
		if over {
			err = errors.Join(err, transcripts.DeleteWhere(tx, r.ID+"/", func(Message) bool { return true }))
		}
		return over
	})
	return errors.Join(err, deleted)
}
