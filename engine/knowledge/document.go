package knowledge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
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
	Origin       string          `json:"origin,omitempty"`
	OriginSHA256 string          `json:"originSha256,omitempty"`
	Bytes        int             `json:"bytes"`
	Passages     int             `json:"passages"`
	Tables       []span          `json:"tables,omitempty"`
	Gaps         []phrase.Phrase `json:"gaps,omitempty"`
	CreatedAt    time.Time       `json:"createdAt"`
	// UnreadPages are those that the text lacks all or some of.
	UnreadPages []int `json:"unreadPages,omitempty"`
	// NamedInChunks says that its chunkIds name it. Those of a version from before that stay as they were issued.
	NamedInChunks bool `json:"namedInChunks,omitzero"`
	// Extractor is the edition of the extractor that gave the text.
	Extractor int `json:"extractor,omitzero"`
	// IsLost says that its stored text was damaged and is gone, until its file is read again.
	IsLost bool `json:"isLost,omitzero"`
	// Confirmation is set on a statement that a person confirmed, which has no file.
	Confirmation *Confirmation `json:"confirmation,omitempty"`
}

// isOutmoded reports whether today's extractor would read the file otherwise than its text has it.
func (d Document) isOutmoded() bool { return d.IsLost || d.Extractor < extract.Edition(d.File.Path) }

// A span is a range of bytes in a document's text.
type span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

const stampKey = "documents"

var (
	documents = store.NewBucket[Document]("documents")
	// passages and tables are keyed by partKey.
	passages = store.RebuildableBucket[index.Passage]("passages")
	tables   = store.RebuildableBucket[extract.Table]("document_tables")
	// stamps names the last change, so that an index can tell whether it holds it.
	stamps = store.NewBucket[string]("index_stamps")
)

// EntryID is the id in the index of the document's nth passage, from 0.
func (d Document) EntryID(n int) string { return partKey(d.ID, n) }

// partKey is the key of a document's nth passage or table, from 0.
func partKey(document store.ID, n int) string { return fmt.Sprintf("%s/%07d", document.Key(), n) }

func parsePartKey(key string) (document store.ID, n int, err error) {
	first, second, _ := strings.Cut(key, "/")
	document, err = store.ParseID(first)
	if err != nil {
		return 0, 0, err
	}
	n, err = strconv.Atoi(second)
	return document, n, err
}

func entriesOf(doc Document, all []index.Passage) []index.Entry {
	entries := make([]index.Entry, len(all))
	for n, passage := range all {
		title := strings.Join(passage.Headings, "\n")
		if !strings.Contains(strings.ToLower(title), strings.ToLower(doc.Name)) {
			title += "\n" + doc.Name
		}
		entries[n] = index.Entry{ID: doc.EntryID(n), Group: doc.group(), Title: title, Text: passage.Text}
	}
	return entries
}

// Label names the document and its version in the audit log.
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

// ListDocuments is the Lister of documents.
func (s *Service) ListDocuments(view *access.View) (list []engine.Resource, err error) {
	all, err := s.allDocuments()
	for _, doc := range all {
		if canRead(view, doc.BaseID) && doc.Confirmation.holdsAt(s.Now()) {
			list = append(list, engine.Resource{
				ID:          doc.ID,
				Name:        doc.Name,
				Version:     doc.Version,
				KnowledgeID: doc.BaseID,
			})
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
