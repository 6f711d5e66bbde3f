package knowledge

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
)

// A Document is the current version of one text in a knowledge base.
type Document struct {
	ID      store.ID `json:"id"`
	BaseID  store.ID `json:"baseId"`
	Name    string   `json:"name"`
	Version store.ID `json:"version"`
	// File is the copy in data/ as it was when it was read, and Encoding what it was read as.
	File     store.InputFile `json:"file"`
	Encoding string          `json:"encoding,omitempty"`
	// Origin is the path that was imported, and OriginSHA256 what it held then.
	Origin       string    `json:"origin,omitempty"`
	OriginSHA256 string    `json:"originSha256,omitempty"`
	Bytes        int       `json:"bytes"`
	Passages     int       `json:"passages"`
	Tables       []span    `json:"tables,omitempty"`
	Gaps         []string  `json:"gaps,omitempty"`
	CreatedAt    time.Time `json:"createdAt"`
	// Confirmation is set on a statement that a person confirmed, which has no file.
	Confirmation *Confirmation `json:"confirmation,omitempty"`
}

// A span is a range of bytes in a document's text.
type span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

const stampKey = "documents"

var (
	documents = store.NewBucket[Document]("documents")
	// passages and tables are keyed by partKey.
	passages = store.NewBucket[index.Passage]("passages")
	tables   = store.NewBucket[extract.Table]("document_tables")
	// stamps names the last change, so that an index can tell whether it holds it.
	stamps = store.NewBucket[string]("index_stamps")
)

// PartKey is the key of a document's nth passage or table, from 0, and a passage's id in the index.
func PartKey(document store.ID, n int) string { return fmt.Sprintf("%s/%07d", document.Key(), n) }

func parsePartKey(key string) (document store.ID, n int, err error) {
	first, second, _ := strings.Cut(key, "/")
	n, err = strconv.Atoi(second)
	err = errors.Join(err, document.UnmarshalJSON([]byte(first)))
	return document, n, err
}

func entriesOf(doc Document, all []index.Passage) []index.Entry {
	entries := make([]index.Entry, len(all))
	for n, passage := range all {
		title := strings.Join(passage.Headings, "\n")
		if !strings.Contains(strings.ToLower(title), strings.ToLower(doc.Name)) {
			title += "\n" + doc.Name
		}
		entries[n] = index.Entry{ID: PartKey(doc.ID, n), Group: doc.group(), Title: title, Text: passage.Text}
	}
	return entries
}

// A change is a new version of a document, a new record for the same text, or its removal.
type change struct {
	// before is the zero Document for a new one, and after for a removed one.
	before, after Document
	// passages and tables are the new version's; without passages the text stays.
	passages []index.Passage
	tables   []extract.Table
}

func (c *change) isRemoval() bool { return c.after.Name == "" }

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
			for n := 0; n < c.before.Passages && (c.isRemoval() || c.passages != nil); n++ {
				stale = append(stale, PartKey(c.before.ID, n))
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
	if !c.isRemoval() && c.passages == nil {
		return documents.Put(tx, c.after.ID.Key(), c.after)
	}
	if c.before.ID == 0 {
		c.after.ID, err = tx.NextID()
	} else {
		err = errors.Join(replaceParts(tx, passages, c.before.ID, c.before.Passages, nil), replaceParts(tx, tables, c.before.ID, len(c.before.Tables), nil))
	}
	if err != nil {
		return err
	}
	if c.isRemoval() {
		return errors.Join(documents.Delete(tx, c.before.ID.Key()), tx.Audit(store.AuditEntry{Time: s.Now(), Action: "document.remove", Subject: c.before.Name}))
	}
	return errors.Join(
		documents.Put(tx, c.after.ID.Key(), c.after),
		replaceParts(tx, passages, c.after.ID, 0, c.passages),
		replaceParts(tx, tables, c.after.ID, 0, c.tables),
		tx.Audit(store.AuditEntry{Time: s.Now(), Action: "document.publish", Subject: c.after.Label() + ", file " + c.after.File.SHA256}),
	)
}

func replaceParts[T any](tx *store.Tx, bucket store.Bucket[T], document store.ID, old int, parts []T) (err error) {
	for n := range old {
		err = errors.Join(err, bucket.Delete(tx, PartKey(document, n)))
	}
	for n, part := range parts {
		err = errors.Join(err, bucket.Put(tx, PartKey(document, n), part))
	}
	return err
}

func (d Document) Label() string { return fmt.Sprintf("%s version %s", d.Name, d.Version) }

func (s *Service) allDocuments() (all []Document, err error) {
	err = s.DB.View(func(tx *store.Tx) error {
		all, err = documents.List(tx, "")
		return err
	})
	return all, err
}

func canRead(view *access.View, base store.ID) bool {
	return slices.ContainsFunc(view.KnowledgeBases, func(k store.KnowledgeBase) bool { return k.ID == base })
}

// DocumentAt finds a visible document. With a version, it refuses any other.
func (r Reader) DocumentAt(id, version store.ID) (Document, error) {
	doc, found, err := documents.Get(r.tx, id.Key())
	switch {
	case err != nil:
		return Document{}, err
	case !found || !canRead(r.View, doc.BaseID) || !doc.Confirmation.holdsAt(r.now):
		return Document{}, message.Error(CodeDocumentNotFound, "knowledge/no_document_id", id)
	case version != 0 && version != doc.Version:
		return Document{}, Stale(doc.Name, version, doc.Version)
	}
	return doc, nil
}

func Stale(name string, version, current store.ID) error {
	return message.Error(CodeEvidenceStale, "knowledge/refers_version_which", version, name, current)
}

// ListDocuments is the Lister of documents.
func (s *Service) ListDocuments(view *access.View) (list []engine.Resource, err error) {
	all, err := s.allDocuments()
	for _, doc := range all {
		if canRead(view, doc.BaseID) && doc.Confirmation.holdsAt(s.Now()) {
			list = append(list, engine.Resource{ID: doc.ID, Name: doc.Name, Version: doc.Version, KnowledgeID: doc.BaseID})
		}
	}
	return list, err
}

// ListBindings is the Lister of knowledge bindings. A binding's id is its knowledge base's.
func ListBindings(view *access.View) ([]engine.Resource, error) {
	return engine.Map(view.KnowledgeBases, func(k store.KnowledgeBase) engine.Resource {
		return engine.Resource{ID: k.ID, Name: k.Name, Description: k.Description, KnowledgeID: k.ID}
	}), nil
}

func (r Reader) Table(doc Document, tableIndex int) (extract.Table, error) {
	table, _, err := tables.Get(r.tx, PartKey(doc.ID, tableIndex))
	return table, err
}
