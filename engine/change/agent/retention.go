package agent

import (
	"errors"
	"fmt"
	"time"

	"github.com/otflash/flash/store"
)

// Sweep settles the runs that a crash left without a worker. It then deletes those that began before a time
// and are not running, with their transcripts and keys.
func (s *Service) Sweep(before time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.DB.Update(func(tx *store.Tx) error {
		all, err := runs.List(tx, "")
		if err != nil {
			return err
		}
		for _, r := range all {
			if err := s.sweepRun(tx, r, before); err != nil {
				return fmt.Errorf("sweep the task %s: %w", r.ID, err)
			}
		}
		return runKeys.Sweep(tx)
	})
}

func (s *Service) sweepRun(tx *store.Tx, r record, before time.Time) error {
	settled := withoutWorker(r.Status)
	switch {
	case s.workers.Find(r.ID) != nil:
		return nil
	case r.CreatedAt.Before(before):
		every := func(Message) bool { return true }
		return errors.Join(runs.Delete(tx, r.ID), transcripts.DeleteWhere(tx, r.ID+"/", every))
	case settled != r.Status:
		r.Status = settled
		return runs.Put(tx, r.ID, r)
	}
	return nil
}
