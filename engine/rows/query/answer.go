package query

import (
	"context"
	"errors"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
)

// cellOverhead stands for a cell's quotes and comma, or for the whole of a boolean or null.
const cellOverhead = 5

// An answer is the part of a result that does not depend on who asked or when.
type answer struct {
	rows      []engine.Row
	sha256    string
	bytes     int
	truncated bool
	warnings  []engine.Warning
	verified  []bool
}

var errEnough = errors.New("enough rows")

func (s *Service) cachedAnswer(ctx context.Context, view *access.View, ready prepared, maxRows int) (found *answer, servedFrom string, err error) {
	stmt, emitted, key := ready.stmt, ready.emitted, ready.cacheKey
	if found, ok := s.cache.get(key); ok {
		return found, "cache", nil
	}
	if err := s.checkLive(ctx, stmt.Tables...); err != nil {
		return nil, "", err
	}
	if found, err = s.fetch(ctx, stmt, emitted, maxRows); err != nil {
		return nil, "", err
	}
	if s.review(ctx, view, stmt, found) && !readsLive(stmt) {
		s.cache.put(key, found)
	}
	return found, "table", nil
}

func (s *Service) fetch(ctx context.Context, stmt *sql.Statement, emitted string, maxRows int) (*answer, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()

	var found *answer
	err := s.lanes.run(ctx, func(ctx context.Context) error {
		found = &answer{rows: []engine.Row{}}
		return s.backend.Query(ctx, emitted, stmt.Columns, func(row engine.Row) error { return found.add(row, maxRows) })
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
	if a.bytes+size > MaxResultBytes {
		a.truncated = true
		a.warnings = append(a.warnings, message.Warning("RESULT_BYTES_LIMIT", "query/rows_cut_kib", MaxResultBytes>>10))
		return errEnough
	}
	a.rows, a.bytes = append(a.rows, row), a.bytes+size
	return nil
}

func (a *answer) result(stmt *sql.Statement) engine.TableResult {
	columns := make([]engine.ColumnContract, len(stmt.Columns))
	for i, c := range stmt.Columns {
		columns[i] = engine.ColumnContract{Name: c.Name, SQLDataType: c.Type.String(), SemanticsVerified: a.verified[i]}
	}
	return engine.TableResult{
		ContractVersion: engine.ContractVersion, Columns: columns,
		Rows: a.rows, RowCount: len(a.rows), Truncated: a.truncated, RowsSHA256: a.sha256,
		Warnings: append([]engine.Warning{}, a.warnings...),
	}
}
