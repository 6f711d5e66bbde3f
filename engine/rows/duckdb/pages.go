package duckdb

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
)

// pageRows is one of the engine's row groups.
const pageRows = 122_880

// eachRowByPages is eachRow for an answer of any size. The driver holds a whole result in memory, outside the engine's
// limit. A temporary table is within that limit, and spills.
func eachRowByPages(ctx context.Context, db *dbsql.DB, query string, visit func([]any) error) (err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "CREATE OR REPLACE TEMP TABLE answer AS "+query); err != nil {
		return err
	}
	defer func() {
		_, failure := conn.ExecContext(context.WithoutCancel(ctx), "DROP TABLE answer")
		err = errors.Join(err, failure)
	}()
	var last dbsql.NullInt64
	err = conn.QueryRowContext(ctx, "SELECT max(rowid) FROM answer").Scan(&last)
	for first := int64(0); err == nil && last.Valid && first <= last.Int64; first += pageRows {
		const page = "FROM answer WHERE rowid >= %d AND rowid < %d ORDER BY rowid"
		err = eachRow(ctx, conn, fmt.Sprintf(page, first, first+pageRows), visit)
	}
	return err
}
