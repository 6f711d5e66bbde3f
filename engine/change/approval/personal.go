package approval

import (
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store"
)

// notices holds, by user and plan id, the ids of people's own plans that were approved and then failed.
var notices = store.NewBucket[string]("plan_notices")

func noticeKey(user store.ID, id string) string { return user.Key() + "/" + id }

// Finish applies a plan that AwaitsFinish, in its requester's name, and leaves any other alone.
// No agent would try again, so a failure ends the plan as a Conflict, of which its requester gets a notice.
func (s *Service) Finish(id string) error {
	p, err := s.loadStored(id)
	finish := s.kinds[p.Kind].Finish
	if err != nil || !p.AwaitsFinish() || finish == nil {
		return err
	}
	if p, err = s.refresh(p); err != nil {
		return err
	}
	if p.HeldUp != nil {
		return p.HeldUp
	}
	failure := finish(p.Caller(), Order{Kind: p.Kind, ID: p.ID, Hash: p.Hash, Token: s.token(p)})
	if failure == nil {
		return nil
	}
	cause := message.Public(failure)
	conflict := message.Error(cause.Code, "approval/not_carried_out", cause)
	err = s.DB.Update(func(tx *store.Tx) error {
		p, err = stored(tx, id)
		if err != nil || p.Status != Ready && p.Status != Conflict {
			return err
		}
		p.Status, p.Conflict = Conflict, conflict
		return errors.Join(put(tx, p), notices.Put(tx, noticeKey(p.UserID, id), id))
	})
	if err != nil || p.Status == Applied {
		return err
	}
	return conflict
}

// Notices lists a signed-in user's own plans that were approved and then failed, until they dismiss them.
func (s *Service) Notices(user store.User) (failed []Entry, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		return notices.Each(tx, noticeKey(user.ID, ""), func(_, id string) error {
			p, err := stored(tx, id)
			failed = append(failed, entryOf(p))
			return err
		})
	})
	return failed, err
}

// Dismiss takes a plan off a signed-in user's Notices.
func (s *Service) Dismiss(user store.User, id string) error {
	return s.DB.Update(func(tx *store.Tx) error { return notices.Delete(tx, noticeKey(user.ID, id)) })
}

// Unapplied lists the plans of a kind that the caller's Grant made and that have not taken effect, the newest first.
func (s *Service) Unapplied(caller engine.Caller, kind string, keep func(Plan) bool) ([]Entry, error) {
	var made []Plan
	err := s.DB.View(func(tx *store.Tx) error {
		return keys.Each(tx, keyOf(caller.GrantID, kind, ""), func(_, id string) error {
			p, err := stored(tx, id)
			if err == nil && p.Status != Applied && keep(p) {
				made = append(made, p)
			}
			return err
		})
	})
	for i := 0; i < len(made) && err == nil; i++ {
		made[i], err = s.refresh(made[i])
	}
	sortNewestFirst(made)
	return engine.Map(made, entryOf), err
}
