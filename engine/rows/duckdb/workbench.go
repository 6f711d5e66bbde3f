package duckdb

import (
	"cmp"
	"context"
	dbsql "database/sql"
	"slices"
	"strings"
	"syscall"
)

// A Workbench is an instance that may read and write any file, for ingestion.
// It runs only SQL that Flash composed, and its errors are for the operator.
type Workbench struct{ db *dbsql.DB }

// OpenWorkbench starts a Workbench. Close it after the job to give its memory back.
// It keeps nothing of one statement for the next, so any job can use any Workbench.
func OpenWorkbench(options Options) (*Workbench, error) {
	db, err := open(options, "enable_external_file_cache = false")
	if err != nil {
		return nil, err
	}
	return &Workbench{db: db}, nil
}

// Exec runs a statement and returns the number of rows that it wrote.
func (w *Workbench) Exec(ctx context.Context, statement string) (int64, error) {
	result, err := w.db.ExecContext(ctx, statement)
	if err != nil {
		return 0, cmp.Or(ctx.Err(), diskFull(err))
	}
	return result.RowsAffected()
}

// Rows returns a small result as the driver's values.
func (w *Workbench) Rows(ctx context.Context, query string) ([][]any, error) {
	var rows [][]any
	err := eachRow(ctx, w.db, query, func(values []any) error {
		rows = append(rows, slices.Clone(values))
		return nil
	})
	return rows, cmp.Or(ctx.Err(), diskFull(err))
}

// diskFull gives DuckDB's words for a full disk their error number back.
func diskFull(err error) error {
	if err != nil && strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()) {
		return syscall.ENOSPC
	}
	return err
}

// Close stops the instance.
func (w *Workbench) Close() error { return w.db.Close() }
