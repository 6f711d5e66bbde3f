package knowledge

import (
	"errors"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/index/extract"
	"github.com/otflash/flash/store"
)

// A Reader is one caller's consistent sight of an ontology's documents. It is good only within Service.Read.
type Reader struct {
	service *Service
	tx      *store.Tx
	caller  engine.Caller
	view    *access.View
	now     time.Time
}

// Read runs use as the caller. It audits the action, with the subject that use returns.
func (s *Service) Read(
	caller engine.Caller, view *access.View, action string, use func(Reader) (subject string, err error),
) error {
	subject, err := s.read(caller, view, use)
	entry := caller.Audit(s.Now(), action, subject)
	if refusal, ok := errors.AsType[*engine.Error](err); ok {
		entry.ErrorCode = string(refusal.Code)
	}
	return errors.Join(err, s.Audit.Record(entry))
}

func (s *Service) read(
	caller engine.Caller, view *access.View, use func(Reader) (string, error),
) (subject string, err error) {
	unlock, err := s.lockForReading(len(view.KnowledgeBases) > 0)
	if err != nil {
		return "", err
	}
	defer unlock()
	err = s.DB.View(func(tx *store.Tx) error {
		subject, err = use(Reader{service: s, tx: tx, caller: caller, view: view, now: s.Now()})
		return err
	})
	return subject, err
}

// Document finds a document. One that the caller may not see answers as one that does not exist.
func (r Reader) Document(id store.ID) (Document, error) {
	doc, found, err := documents.Get(r.tx, id.Key())
	if err != nil {
		return Document{}, err
	}
	if !found || !canRead(r.view, doc.BaseID) || !doc.Confirmation.holdsAt(r.now) {
		return Document{}, message.Error(CodeDocumentNotFound, "knowledge/no_document_with_id", id)
	}
	if doc.IsLost {
		return Document{}, lostText(doc)
	}
	return doc, nil
}

// Chunk returns a document's nth passage, from 0.
func (r Reader) Chunk(doc Document, n int) (Chunk, error) {
	passage, found, err := passages.Get(r.tx, partKey(doc.ID, n))
	if err == nil && !found {
		err = message.Error(engine.CodeInvalidArgument, "knowledge/no_chunk", doc.Name)
	}
	return Chunk{Passage: passage, Doc: doc, Number: n}, err
}

// Table returns a document's nth table, from 0.
func (r Reader) Table(doc Document, n int) (extract.Table, error) {
	table, _, err := tables.Get(r.tx, partKey(doc.ID, n))
	return table, err
}
