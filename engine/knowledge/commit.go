package knowledge

import (
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
)

// A change is a new version of a document, a new record for the same text, or its removal.
type change struct {
	// before is the zero Document for a new one, and after for a removed one.
	before, after Document
	// passages and tables are the new version's; without passages the text stays.
	passages []index.Passage
	tables   []extract.Table
	by       engine.Actor
}

func (c *change) isRemoval() bool { return c.after.Name == "" }

func (c *change) changesText() bool { return c.isRemoval() || c.passages != nil }

// commit writes the changes as one transaction, giving new documents their ids, and then brings the index in line.
func (s *Service) commit(changes []*change) error {
	if len(changes) == 0 {
		return nil
	}
	return s.commitWith(func(tx *store.Tx) ([]*change, error) {
		for _, c := range changes {
			if err := s.write(tx, c); err != nil {
				return nil, err
			}
		}
		return changes, nil
	})
}

// commitWith is commit for changes that write itself makes.
func (s *Service) commitWith(write func(*store.Tx) ([]*change, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ensureIndex(); err != nil {
		return err
	}
	var stale []string
	var fresh []index.Entry
	stamp := engine.NewID("change")
	err := s.DB.Update(func(tx *store.Tx) error {
		changes, err := write(tx)
		if err != nil {
			return err
		}
		for _, c := range changes {
			if c.changesText() {
				for n := range c.before.Passages {
					stale = append(stale, c.before.EntryID(n))
				}
			}
			fresh = append(fresh, entriesOf(c.after, c.passages)...)
		}
		return stamps.Put(tx, stampKey, stamp)
	})
	if err != nil {
		return err
	}
	return s.index.Apply(stale, fresh, stamp)
}

func (s *Service) write(tx *store.Tx, c *change) (err error) {
	if !c.changesText() {
		return documents.Put(tx, c.after.ID.Key(), c.after)
	}
	if c.before.ID == 0 {
		c.after.ID, err = tx.NextID()
	} else {
		err = deleteParts(tx, c.before)
	}
	if err != nil {
		return err
	}
	if c.isRemoval() {
		return errors.Join(
			documents.Delete(tx, c.before.ID.Key()),
			tx.Audit(c.by.Audit(s.Now(), "document.remove", c.before.Name)),
		)
	}
	c.after.NamedInChunks = true
	subject := c.after.Label() + ", file " + c.after.File.SHA256
	return errors.Join(
		documents.Put(tx, c.after.ID.Key(), c.after),
		putParts(tx, passages, c.after.ID, c.passages),
		putParts(tx, tables, c.after.ID, c.tables),
		tx.Audit(c.by.Audit(s.Now(), "document.publish", subject)),
	)
}

func deleteParts(tx *store.Tx, doc Document) (err error) {
	for n := range doc.Passages {
		err = errors.Join(err, passages.Delete(tx, partKey(doc.ID, n)))
	}
	for n := range doc.Tables {
		err = errors.Join(err, tables.Delete(tx, partKey(doc.ID, n)))
	}
	return err
}

func putParts[T any](tx *store.Tx, bucket store.Bucket[T], document store.ID, parts []T) (err error) {
	for n, part := range parts {
		err = errors.Join(err, bucket.Put(tx, partKey(document, n), part))
	}
	return err
}
