package knowledge

import (
	"log/slog"
	"os"

	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
)

// Close releases the index.
func (s *Service) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeIndex()
}

func (s *Service) closeIndex() (err error) {
	if s.index != nil {
		err = s.index.Close()
		s.index = nil
	}
	return err
}

// lockForReading shares the lock with other readers, unless the index has to be opened or built first.
func (s *Service) lockForReading(needsIndex bool) (unlock func(), err error) {
	s.mu.RLock()
	stamp, _, err := stamps.Load(s.DB, stampKey)
	if err == nil && (!needsIndex || s.index != nil && s.index.Holds(stamp)) {
		return s.mu.RUnlock, nil
	}
	s.mu.RUnlock()
	s.mu.Lock()
	if err := s.ensureIndex(); err != nil {
		s.mu.Unlock()
		return nil, err
	}
	return s.mu.Unlock, nil
}

// ensureIndex opens the index, and builds it from the store if it is lost, damaged or behind. The caller holds mu.
func (s *Service) ensureIndex() error {
	stamp, _, err := stamps.Load(s.DB, stampKey)
	if err != nil {
		return err
	}
	if err := s.DB.InPlace(); err != nil { // or else the index would be made anew where the workspace was
		return err
	}
	if s.index == nil {
		s.index, err = index.Open(s.path(indexDir))
		if err != nil {
			slog.Warn("building the index again", "cause", err)
		}
	}
	if s.index != nil && s.index.Holds(stamp) {
		return nil
	}
	_ = s.closeIndex() // its files go next
	if err := os.RemoveAll(s.path(indexDir)); err != nil {
		return err
	}
	s.index, err = index.Open(s.path(indexDir))
	if err != nil {
		return err
	}
	return s.rebuild(stamp)
}

func (s *Service) rebuild(stamp string) error {
	var batch []index.Entry
	size := 0
	err := s.DB.View(func(tx *store.Tx) error {
		return documents.Each(tx, "", func(_ string, doc Document) error {
			all, err := passages.List(tx, doc.ID.Key())
			if err != nil {
				return err
			}
			batch = append(batch, entriesOf(doc, all)...)
			size += doc.Bytes
			if size < batchBytes {
				return nil
			}
			// This stamp is no change's, so an index that a crash leaves unfinished is built again.
			err = s.index.Apply(nil, batch, "unfinished")
			batch, size = nil, 0
			return err
		})
	})
	if err != nil {
		return err
	}
	return s.index.Apply(nil, batch, stamp)
}
