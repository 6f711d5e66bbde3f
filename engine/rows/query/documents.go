package query

import "github.com/otflash/flash/engine/rows/sql"

// documentsName is the backend in the receipt for a document's table.
const documentsName = "document"

// documentBackend is DuckDB over tables that bring their own cells.
type documentBackend struct{ Backend }

func (documentBackend) Name() string { return documentsName }

func (documentBackend) Emit(stmt *sql.Statement, limit int64) (string, error) {
	return stmt.DuckDBOverCells(limit)
}

// ForDocuments returns the road for the tables of documents, which duckDB runs. It shares this one's lanes.
func (s *Service) ForDocuments(duckDB Backend) *Service {
	road := *s
	road.backend, road.cache = documentBackend{duckDB}, newCache(0)
	return &road
}
