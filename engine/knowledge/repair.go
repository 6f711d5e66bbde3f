package knowledge

import (
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
)

func lostText(doc Document) *engine.Error {
	return message.Error(engine.CodeWorkspaceDamaged, "damage/document", doc.Name)
}

// CheckIndex reads all the files of the index, and changes none.
func (s *Service) CheckIndex() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index != nil {
		return s.index.Check(true)
	}
	return index.Check(s.path(indexDir))
}

// RepairIndex builds the index again if it is damaged.
func (s *Service) RepairIndex() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ensureIndex()
}

// LostDocuments returns, by name, the failure of each document that Salvage has left without its text.
func (s *Service) LostDocuments() (map[string]*engine.Error, error) {
	all, err := s.allDocuments()
	lost := map[string]*engine.Error{}
	for _, doc := range all {
		if doc.IsLost {
			lost[doc.Name] = lostText(doc)
		}
	}
	return lost, err
}

// Salvage deletes the text of each document that has a damaged passage or table, so that the others can be read, and
// a run reads that one's file again. A confirmed statement has no file, so it is removed; it returns their names.
func (s *Service) Salvage() (removed []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.DB.Update(func(tx *store.Tx) error {
		if err := errors.Join(passages.Salvage(tx), tables.Salvage(tx)); err != nil {
			return err
		}
		all, err := documents.List(tx, "")
		for _, doc := range all {
			isWhole := hasAll(tx, passages, doc.ID, doc.Passages) && hasAll(tx, tables, doc.ID, len(doc.Tables))
			if err != nil || isWhole {
				continue
			}
			if doc.Confirmation != nil {
				removed = append(removed, doc.Name)
				key := doc.BaseID.Key() + doc.ID.Key()
				err = errors.Join(s.write(tx, &change{before: doc}), statements.Delete(tx, key))
				continue
			}
			err = deleteParts(tx, doc)
			doc.IsLost, doc.Passages, doc.Tables = true, 0, nil
			err = errors.Join(err, documents.Put(tx, doc.ID.Key(), doc))
		}
		// A stamp that the index does not have makes it be built again.
		return errors.Join(err, stamps.Put(tx, stampKey, engine.NewID("change")))
	})
	return removed, err
}

func hasAll[T any](tx *store.Tx, bucket store.Bucket[T], document store.ID, count int) bool {
	parts, err := bucket.List(tx, document.Key())
	return err == nil && len(parts) == count
}
