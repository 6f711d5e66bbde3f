package query

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// A Backend is an engine that holds the tables.
type Backend interface {
	// Name is its name in receipts.
	Name() string
	// Emit writes a statement in its SQL, with at most limit rows.
	Emit(stmt *sql.Statement, limit int64) (string, error)
	// Query runs a statement's emitted SQL.
	// Its errors never hold the engine's own words, and it returns the cause of a context that ends.
	Query(ctx context.Context, emitted string, stmt *sql.Statement, visit func(engine.Row) error) error
	// CheckLive fails unless a table that is queried in place can be read as it was declared.
	CheckLive(ctx context.Context, table *access.Table) error
}

func isLive(table *access.Table) bool { return table.Version.Live != "" }

// readsLive reports whether the statement reads rows that can change at any time,
// so that nothing about it may be cached.
func readsLive(stmt *sql.Statement) bool { return slices.ContainsFunc(stmt.AllTables(), isLive) }

func (s *Service) checkLive(ctx context.Context, tables ...*access.Table) error {
	if !slices.ContainsFunc(tables, isLive) {
		return nil
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	for _, table := range tables {
		if !isLive(table) {
			continue
		}
		if err := s.backend.CheckLive(ctx, table); err != nil {
			return err
		}
	}
	return nil
}
