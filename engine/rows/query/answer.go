package query

import (
	"context"
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// WarnBytesLimit says that rows were cut to keep a result within MaxResultBytes.
const WarnBytesLimit engine.Code = "RESULT_BYTES_LIMIT"

// Where a receipt says that its rows came from.
const (
	fromTable  = "table"
	fromRollup = "rollup"
	fromCache  = "cache"
)

// cellOverhead stands for a cell's quotes and comma, or for the whole of a boolean or null.
const cellOverhead = 5

// An answer is the part of a result that does not depend on who asked or when.
type answer struct {
	rows      []engine.Row
	sha256    string
	bytes     int
	truncated bool
	// cutAtBytes is the limit on bytes, if it was that which cut the rows.
	cutAtBytes int
	review     sql.Review
	// generation is that of the view under which it was reviewed.
	generation uint64
}

// errEnough stops a backend that has more rows than are wanted.
var errEnough = errors.New("enough rows")

func (s *Service) fetch(ctx context.Context, stmt *sql.Statement, emitted string, maxRows int) (*answer, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()

	var found *answer
	err := s.lanes.run(ctx, stmt.User(), func(ctx context.Context) error {
		found = &answer{rows: []engine.Row{}}
		keep := func(row engine.Row) error { return found.add(row, maxRows) }
		return s.execute(ctx, stmt, emitted, keep)
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	found.sha256, err = engine.CanonicalSHA256(found.rows)
	return found, err
}

func (a *answer) add(row engine.Row, maxRows int) error {
	if len(a.rows) == maxRows {
		a.truncated = true
		return errEnough
	}
	size := 0
	for _, cell := range row {
		text, _ := cell.(string)
		size += len(text) + cellOverhead
	}
	maxBytes := MaxResultBytes
	if maxRows > MaxRows {
		maxBytes = maxChartBytes
	}
	if a.bytes+size > maxBytes {
		a.truncated, a.cutAtBytes = true, maxBytes
		return errEnough
	}
	a.rows = append(a.rows, row)
	a.bytes += size
	return nil
}

func (a *answer) result(stmt *sql.Statement, review sql.Review) engine.TableResult {
	columns := make([]engine.ColumnContract, len(stmt.Columns))
	for i, c := range stmt.Columns {
		verified := review.Doubts[i] == 0
		columns[i] = engine.ColumnContract{Name: c.Name, SQLDataType: c.Type.String(), SemanticsVerified: verified}
	}
	warnings := append([]engine.Warning{}, review.Warnings...)
	if a.cutAtBytes > 0 {
		warnings = append(warnings, message.Warning(WarnBytesLimit, "query/cut_at_bytes", a.cutAtBytes>>10))
	}
	return engine.TableResult{
		ContractVersion: engine.ContractVersion, Columns: columns,
		Rows: a.rows, RowCount: len(a.rows), Truncated: a.truncated, RowsSHA256: a.sha256,
		Warnings: warnings, Seen: stmt.Seen,
	}
}

// answerTo takes the answer from the cache, or else runs the query, reviews it and keeps it.
func (s *Service) answerTo(
	ctx context.Context, view *access.View, ready prepared,
) (_ *answer, servedFrom string, _ error) {
	stmt := ready.stmt
	if found, cached := s.cache.get(ready.cacheKey); cached {
		// A review also rests on guesses and on linked tables, which can change while the rows stay the same.
		if found.generation != view.Generation {
			found = new(*found)
			if s.review(ctx, view, stmt, found) {
				s.cache.put(ready.cacheKey, found)
			}
		}
		return found, fromCache, nil
	}
	if err := s.checkLive(ctx, stmt.AllTables()...); err != nil {
		return nil, "", err
	}
	found, err := s.fetch(ctx, stmt, ready.emitted, ready.basis.maxRows)
	if err != nil {
		return nil, "", err
	}
	reviewed := s.review(ctx, view, stmt, found)
	if reviewed && !readsLive(stmt) {
		s.cache.put(ready.cacheKey, found)
	}
	if readsOnlyRollups(stmt) {
		return found, fromRollup, nil
	}
	return found, fromTable, nil
}

func readsOnlyRollups(stmt *sql.Statement) bool {
	return len(stmt.Tables) > 0 && !slices.ContainsFunc(stmt.Tables, func(t *access.Table) bool { return !t.Rollup })
}
