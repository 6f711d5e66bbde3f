// Package knowledge keeps documents, finds their passages, and issues the evidence that lets an agent cite them.
package knowledge

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/index"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// The ways in which knowledge calls fail.
var (
	CodeBaseNotFound     = engine.NotFound.Code("KNOWLEDGE_BASE_NOT_FOUND")
	CodeDocumentNotFound = engine.NotFound.Code("DOCUMENT_NOT_FOUND")
	CodeEvidenceInvalid  = engine.Invalid.Code("EVIDENCE_INVALID")
	CodeEvidenceStale    = engine.Invalid.Code("EVIDENCE_STALE")
)

// What can be built again, relative to the workspace.
const (
	indexDir    = store.StateDir + "/index"
	pdfCacheDir = store.StateDir + "/cache"
)

// batchBytes is how much text goes into one commit of the store and of the index.
const batchBytes = 1 << 20

// An Amender applies an edit to the catalog, declares its ontologies, and returns the result.
type Amender func(edit func(*catalog.Catalog)) (*catalog.Catalog, error)

// A Service holds a workspace's documents. Import, Run, Remove and Declare are the operator's, who runs them one at a time.
type Service struct {
	trust.Core
	amend Amender

	// mu makes a change of the store and of the index one step for readers.
	mu    sync.RWMutex
	index *index.Index
}

// NewService returns a Service, which opens its index on first use.
func NewService(core trust.Core, amend Amender) *Service { return &Service{Core: core, amend: amend} }

// Close releases the index.
func (s *Service) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeIndex()
}

func (s *Service) closeIndex() (err error) {
	if s.index != nil {
		err, s.index = s.index.Close(), nil
	}
	return err
}

func (s *Service) path(relative string) string { return filepath.Join(s.Root, relative) }

// A Reader is one caller's consistent sight of an ontology's documents.
type Reader struct {
	*Service
	tx     *store.Tx
	Caller engine.Caller
	View   *access.View
	now    time.Time
}

// Read runs use as the caller, and audits it.
func (s *Service) Read(caller engine.Caller, view *access.View, action string, use func(Reader) (subject string, err error)) error {
	unlock, err := s.lockForReading(len(view.KnowledgeBases) > 0)
	if err != nil {
		return err
	}
	var subject string
	err = func() error {
		defer unlock()
		return s.DB.View(func(tx *store.Tx) (err error) {
			subject, err = use(Reader{Service: s, tx: tx, Caller: caller, View: view, now: s.Now()})
			return err
		})
	}()
	entry := caller.Audit(s.Now(), action, subject)
	if refusal, ok := errors.AsType[*engine.Error](err); ok {
		entry.ErrorCode = string(refusal.Code)
	}
	return errors.Join(err, s.Audit.Record(entry))
}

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
	if s.index == nil {
		if s.index, err = index.Open(s.path(indexDir)); err != nil {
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
	if s.index, err = index.Open(s.path(indexDir)); err != nil {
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
			if batch, size = append(batch, entriesOf(doc, all)...), size+doc.Bytes; err != nil || size < batchBytes {
				return err
			}
			err, batch, size = s.index.Apply(nil, batch, "unfinished"), nil, 0
			return err
		})
	})
	if err != nil {
		return err
	}
	return s.index.Apply(nil, batch, stamp)
}

// QueryScopes are what Gather and RunPlan need.
var QueryScopes = []engine.Scope{engine.ScopeGraph, engine.ScopeKnowledge}
