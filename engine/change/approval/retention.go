package approval

import (
	"errors"
	"time"

	"github.com/otflash/flash/store"
)

// changeEach stores the plans that edit changes, and deletes, with its key, each one that it empties.
func changeEach(tx *store.Tx, edit func(*Plan) (changed bool)) (count int, err error) {
	var before, after []Plan
	err = plans.Each(tx, "", func(_ string, p Plan) error {
		if edited := p; edit(&edited) {
			before, after = append(before, p), append(after, edited)
		}
		return nil
	})
	for i, p := range before {
		if after[i].ID == "" {
			err = errors.Join(err, plans.Delete(tx, p.ID), keys.Delete(tx, p.GrantID+"/"+p.Kind+"/"+p.Key), waiting.Delete(tx, p.waitingKey()))
		} else {
			err = errors.Join(err, put(tx, after[i]))
		}
	}
	return len(before), err
}

// Forget deletes the plans that expired before a time. An applied one only loses what was shown to
// its approver: its key and receipt stay for good, so that a late retry never applies it again.
func Forget(tx *store.Tx, before time.Time) error {
	_, err := changeEach(tx, func(p *Plan) bool {
		switch shown := p.Summary; {
		case !p.ExpiresAt.Before(before):
			return false
		case p.Status == Applied:
			p.Summary = Summary{Title: shown.Title}
			return shown.Before != nil || shown.After != nil || shown.Previews != nil
		}
		*p = Plan{}
		return true
	})
	return err
}

// ExpireOpen ends every plan that could still be approved or applied, and returns how many.
// A restore does so, since such a plan may have been applied or rejected after the backup.
func ExpireOpen(tx *store.Tx) (int, error) {
	return changeEach(tx, func(p *Plan) bool {
		open := p.isOpen()
		if open {
			p.Status = Expired
		}
		return open
	})
}

// IsKept reports whether there is a plan with an id.
func IsKept(tx *store.Tx, id string) (bool, error) {
	_, found, err := plans.Get(tx, id)
	return found, err
}
