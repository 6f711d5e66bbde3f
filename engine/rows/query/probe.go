package query

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// Probe returns the first MaxRows rows of a question that Flash asks of the caller's data in order to answer or to
// warn. It is governed and cached, and has no receipt. view must be the caller's, computed for this call.
func (s *Service) Probe(ctx context.Context, view *access.View, tree *sql.Query) ([]engine.Row, error) {
	stmt, err := sql.Resolve(tree, view, s.Now())
	if err != nil {
		return nil, err
	}
	return s.probe(ctx, view, stmt, !readsLive(stmt))
}
