package query

import (
	"context"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// Scan visits up to most rows for Flash's own look-ups, governed and audited but without a receipt, and
// reports whether those were all. view must be the caller's, computed for this call.
func (s *Service) Scan(
	ctx context.Context, caller engine.Caller, view *access.View, tree *sql.Query, most int64, visit func(engine.Row),
) (complete bool, err error) {
	query := parsedOf(tree)
	entry := s.newEntry(caller, "query.scan", view, query)
	stmt, err := sql.Resolve(tree, view, entry.Time)
	if err != nil {
		return false, s.auditFailure(entry, err)
	}
	query.canonical.resolvedAs(stmt).recordIn(entry)
	emitted, err := s.backend.Emit(stmt, most+1)
	if err != nil {
		return false, s.auditFailure(entry, err)
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	err = s.lanes.runSlow(ctx, stmt.User(), func(ctx context.Context) error {
		return s.execute(ctx, stmt, emitted, func(row engine.Row) error {
			if entry.Query.Rows == most {
				return errEnough
			}
			entry.Query.Rows++
			visit(row)
			return nil
		})
	})
	if err != nil && !errors.Is(err, errEnough) {
		return false, s.auditFailure(entry, err)
	}
	return err == nil, s.Audit.Record(entry)
}
