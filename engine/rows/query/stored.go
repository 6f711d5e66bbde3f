package query

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// readsStoredFiles names the backend that answers from the workspace's own files.
const readsStoredFiles = "duckdb"

// execute runs a statement on the backend, unless a file that it reads is damaged, or is by the time that it ends.
func (s *Service) execute(
	ctx context.Context, stmt *sql.Statement, emitted string, visit func(engine.Row) error,
) error {
	if err := s.checkStored(stmt); err != nil {
		return err
	}
	err := s.backend.Query(ctx, emitted, stmt, visit)
	return cmp.Or(s.checkStored(stmt), err)
}

// checkStored names neither table nor file to the caller, since a rule may read one that is hidden.
func (s *Service) checkStored(stmt *sql.Statement) error {
	if s.backend.Name() != readsStoredFiles {
		return nil
	}
	for _, table := range stmt.AllTables() {
		for _, part := range table.Version.Parts {
			err := s.Stored.Check(part.File)
			if _, isDamaged := errors.AsType[*store.DamagedFileError](err); isDamaged {
				slog.Warn("a table's file is lost or damaged; run `flash doctor --repair`", "file", part.File)
				return message.Error(engine.CodeTableDamaged, "damage/table")
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
