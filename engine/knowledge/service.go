// Package knowledge keeps documents, finds their passages, and issues the evidence that lets an agent cite them.
package knowledge

import (
	"path/filepath"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/trust"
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
	indexDir    = store.IndexDir
	pdfCacheDir = store.StateDir + "/cache"
)

// batchBytes is how much text goes into one commit of the store and of the index.
const batchBytes = 1 << 20

// An Amender applies an edit to the catalog, declares its ontologies, and returns the result.
type Amender func(edit func(*catalog.Catalog)) (*catalog.Catalog, error)

// A Service holds a workspace's documents.
// Import, Run, Remove and Declare are the operator's, who runs them one at a time.
type Service struct {
	trust.Core
	// URL gives the origin at which people reach the Studio.
	URL func() string
	// IsCopyBehind reports whether a file in data/ is the copy of an object whose bucket is failing or overdue.
	IsCopyBehind func(c *catalog.Catalog, file string) bool

	amend   Amender
	touched *lru.Cache[touchedFile, string]

	// mu makes a change of the store and of the index one step for readers.
	mu    sync.RWMutex
	index *index.Index
}

// NewService returns a Service, which opens its index on first use.
func NewService(core trust.Core, amend Amender, url func() string) *Service {
	touched, _ := lru.New[touchedFile, string](touchedFiles) // fails only for a size below one
	return &Service{Core: core, amend: amend, URL: url, touched: touched}
}

func (s *Service) path(relative string) string { return filepath.Join(s.Root, relative) }

// QueryScopes are what it takes to gather passages for a question, or to compute over a document's table.
var QueryScopes = []engine.Scope{engine.ScopeGraph, engine.ScopeKnowledge}
