package duckdb

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	driver "github.com/duckdb/duckdb-go/v2"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

const idleConnections = 8

// A Backend answers resolved statements from a workspace's Parquet files.
type Backend struct {
	root    string
	own     *instance
	workers *workers
}

// NewBackend starts opening DuckDB, while the rest of the program starts too.
func NewBackend(root string, options Options) *Backend {
	return &Backend{
		root: root, own: newInstance(root, options),
		workers: &workers{root: root, options: options, running: map[*worker]context.CancelCauseFunc{}},
	}
}

// An instance is DuckDB, locked down. That is a second fence only: the resolver decides what a caller may read.
type instance struct{ db func() (*dbsql.DB, error) }

func newInstance(root string, options Options) *instance {
	tables := filepath.Join(root, store.TablesDir)
	b := &instance{db: sync.OnceValues(func() (*dbsql.DB, error) {
		db, err := open(options,
			"parquet_metadata_cache = true",
			// What a large query has freed goes back to the system, where a worker may need it.
			"allocator_flush_threshold = '32MiB'", "allocator_bulk_deallocation_flush_threshold = '32MiB'",
			// DuckDB checks a path both before and after it reads it as a pattern.
			"allowed_directories = ["+sql.DuckString(tables)+", "+sql.DuckPath(tables)+"]",
			"enable_external_access = false",
			"lock_configuration = true",
		)
		if err == nil {
			db.SetMaxIdleConns(idleConnections)
		}
		return db, err
	})}
	go func() { _, _ = b.db() }() // the first query reports a failure
	return b
}

// Name is the backend's name in receipts.
func (b *Backend) Name() string { return "duckdb" }

// Emit writes the statement in the backend's SQL, with at most limit rows.
func (b *Backend) Emit(stmt *sql.Statement, limit int64) (string, error) {
	return stmt.DuckDB(b.root, limit)
}

// Query runs a statement's emitted SQL and passes each row to visit. Its errors never hold the engine's own words.
func (b *Backend) Query(ctx context.Context, emitted string, stmt *sql.Statement, visit func(engine.Row) error) error {
	asked := task{SQL: emitted, Columns: stmt.Columns, IsExport: stmt.IsExport}
	if stmt.Demanding {
		return b.workers.query(ctx, asked, visit)
	}
	return b.own.query(ctx, asked, visit)
}

// A task is a query as an instance takes it, here or in a worker.
type task struct {
	SQL      string
	Columns  []sql.Column
	IsExport bool
}

func (b *instance) query(ctx context.Context, asked task, visit func(engine.Row) error) error {
	db, err := b.db()
	if err != nil {
		return err
	}
	spell := func(values []any) error {
		row := make(engine.Row, len(values))
		for i, value := range values {
			spelled, err := cell(value, asked.Columns[i].Type)
			if err != nil {
				return err
			}
			row[i] = spelled
		}
		return visit(row)
	}
	if asked.IsExport {
		err = eachRowByPages(ctx, db, asked.SQL, spell)
	} else {
		err = eachRow(ctx, db, asked.SQL, spell)
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return translate(failure)
	}
	return err
}

// CheckLive refuses a table that lives in Doris.
func (b *Backend) CheckLive(_ context.Context, table *access.Table) error {
	return message.Error(engine.CodeQueryFailed, "duckdb/table_in_doris", table.Name)
}

// Close stops the instance once running queries have ended.
func (b *Backend) Close() error {
	b.workers.endIdle()
	db, err := b.own.db()
	if err != nil {
		return err
	}
	return db.Close()
}

// cell spells one of the driver's values as every backend does.
func cell(value any, typ sql.Type) (any, error) {
	switch v := value.(type) {
	case nil, string, bool:
		return v, nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case int8, int16, int32, *big.Int:
		return fmt.Sprint(v), nil
	case driver.Decimal:
		return sql.FormatDecimal(v.Value, int(v.Scale)), nil
	case float32:
		return sql.FormatFloat(float64(v), 32), nil
	case float64:
		return sql.FormatFloat(v, 64), nil
	case time.Time:
		v = v.UTC()
		if v.Year() < 0 || v.Year() > 9999 {
			return nil, outOfRange()
		}
		return sql.FormatTime(v, typ), nil
	}
	return nil, fmt.Errorf("a %s column came back as %T", typ, value)
}

func outOfRange() *engine.Error {
	return message.Error(engine.CodeOverflow, "duckdb/overflow")
}

func outOfMemory() *engine.Error {
	return message.Error(engine.CodeQueryMemory, "duckdb/out_of_memory")
}

// damagedFile matches DuckDB's words for a Parquet file that it cannot decode, to which it gives no type of their own.
var damagedFile = regexp.MustCompile(`(?i)^(Invalid Input |Invalid )?Error: .*(parquet|TProtocol|thrift|snappy|` +
	`decompress|out of buffer|page|dictionary offset|corrupt)`)

// translate keeps only the kind of an engine error. Its text can quote the policy and name hidden columns.
func translate(failure *driver.Error) error {
	is := func(types ...driver.ErrorType) bool { return slices.Contains(types, failure.Type) }
	switch {
	case is(driver.ErrorTypeIO) || damagedFile.MatchString(failure.Msg):
		return message.Error(engine.CodeQueryFailed, "duckdb/unreadable_table")
	case is(driver.ErrorTypeConversion) && strings.Contains(failure.Msg, "convert string '"+sql.DuckTextTooLong+"'"):
		return message.Error(engine.CodeOverflow, "duckdb/text_too_long", sql.MaxTextBytes>>10)
	case is(driver.ErrorTypeOutOfRange, driver.ErrorTypeConversion, driver.ErrorTypeDecimal):
		return outOfRange()
	case is(driver.ErrorTypeOutOfMemory):
		return outOfMemory()
	case strings.Contains(failure.Msg, "More than one row returned by a subquery"):
		return message.Error(engine.CodeQueryFailed, "duckdb/subquery_rows")
	case is(driver.ErrorTypeInvalidInput, driver.ErrorTypeSyntax):
		return message.Error(engine.CodeQueryFailed, "duckdb/bad_argument")
	}
	kind, _, _ := strings.Cut(failure.Msg, ":")
	slog.Warn("the engine refused a query", "kind", kind)
	return message.Error(engine.CodeQueryFailed, "duckdb/failed").Because(failure)
}
