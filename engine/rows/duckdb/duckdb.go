// Package duckdb runs SQL on embedded DuckDB. It holds the program's only cgo import.
package duckdb

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"

	_ "github.com/duckdb/duckdb-go/v2" // registers the driver

	"github.com/otflash/flash/engine/rows/sql"
)

// Options are what every instance needs.
type Options struct {
	// TempDir is where work that outgrows MemoryBytes spills.
	TempDir     string
	MemoryBytes int64
	// SpillBytes bounds what spills. Zero leaves that to DuckDB, which takes most of the disk.
	SpillBytes int64
	TimeZone   string
}

// open starts an in-memory instance that loads no extensions, and then runs the extra settings.
func open(options Options, extra ...string) (*dbsql.DB, error) {
	db, err := dbsql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		return nil, fmt.Errorf("start DuckDB: %w", err)
	}
	settings := append([]string{
		"TimeZone = " + sql.DuckString(options.TimeZone),
		"temp_directory = " + sql.DuckString(options.TempDir),
		fmt.Sprintf("memory_limit = '%dB'", options.MemoryBytes),
	}, extra...)
	if options.SpillBytes > 0 {
		settings = append([]string{fmt.Sprintf("max_temp_directory_size = '%dB'", options.SpillBytes)}, settings...)
	}
	for _, setting := range settings {
		if _, err := db.ExecContext(context.Background(), "SET GLOBAL "+setting); err != nil {
			return nil, errors.Join(fmt.Errorf("configure DuckDB: %w", err), db.Close())
		}
	}
	return db, nil
}

// A querier is an instance, or one connection to it.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*dbsql.Rows, error)
}

// eachRow passes the driver's values of each row to visit, in a slice that it reuses.
func eachRow(ctx context.Context, db querier, query string, visit func([]any) error) (err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]any, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(values); err != nil {
			return err
		}
	}
	return rows.Err()
}
