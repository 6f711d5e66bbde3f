package query

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// review adds to an answer what the caller's rows say about its joins, filters and sums.
// It reports false if it ran out of time, so that the next call may do better.
func (s *Service) review(ctx context.Context, view *access.View, stmt *sql.Statement, found *answer) (finished bool) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	review := stmt.Review(found.rows, func(probe *sql.Statement) ([]engine.Row, error) {
		return s.probe(ctx, view, probe, !readsLive(stmt))
	})
	found.review = review.And(found.review)
	return ctx.Err() == nil
}

// reviewAccess finds the figures that set a caller's own rows against everyone's. It is not kept with an answer,
// since a link can be guessed without a change to any table that the answer read.
func reviewAccess(view *access.View, stmt *sql.Statement) sql.Review {
	if !stmt.MixesAccess() {
		return sql.Review{}
	}
	plain := *view
	plain.Tables = slices.DeleteFunc(slices.Clone(view.Tables), func(t access.Table) bool { return t.Rollup })
	return stmt.ReviewAccess(engine.Map(meaning.Of(&plain).Links, meaning.Link.Ends))
}

// probe answers a review's question. What it learns of a table version serves every later query under the same policy.
func (s *Service) probe(ctx context.Context, view *access.View, stmt *sql.Statement, keep bool) ([]engine.Row, error) {
	emitted, err := s.backend.Emit(stmt, MaxRows)
	if err != nil {
		return nil, err
	}
	key := engine.SHA256([]byte("probe " + view.PolicyHash + " " + emitted))
	if found, cached := s.cache.get(key); cached {
		return found.rows, nil
	}
	found, err := s.fetch(ctx, stmt, emitted, MaxRows)
	if err != nil {
		return nil, err
	}
	if keep {
		s.cache.put(key, found)
	}
	return found.rows, nil
}
