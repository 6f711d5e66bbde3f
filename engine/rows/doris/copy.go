package doris

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

const (
	// loadingSuffix marks a table that is being filled. No query reads it.
	loadingSuffix = "_loading"
	// visibleWithin is how long loaded rows may take to show.
	visibleWithin = 5 * time.Minute
	bucketBytes   = 1 << 30
	maxPartRows   = 10_000_000
)

// A file is one of a version's parts or rollups.
type file struct {
	path    string
	columns []store.Column
	rows    int64
}

func filesOf(version store.TableVersion) (files []file) {
	for _, part := range version.Parts {
		files = append(files, file{part.File, version.ColumnsOf(part), part.Rows})
	}
	for _, rollup := range version.Rollups {
		files = append(files, file{rollup.File, rollup.Columns, rollup.Rows})
	}
	return files
}

// Copy gives each of a version's files a table, and returns how many it had to load. One call may run at a time.
func (b *Backend) Copy(
	ctx context.Context, version store.TableVersion, progress engine.Reporter,
) (loaded int, err error) {
	for _, f := range filesOf(version) {
		table := sql.DorisTable(f.path)
		// Recorded first, so that Sweep finds whatever a crash leaves.
		err := b.db.Update(func(tx *store.Tx) error { return store.DorisCopies.Put(tx, f.path, b.options.Database) })
		if err != nil {
			return loaded, fmt.Errorf("record the copy of %s: %w", f.path, err)
		}
		rows, err := b.count(ctx, table)
		if err == nil && rows == f.rows {
			continue
		}
		if err != nil && !engine.HasCode(err, CodeNotSynced) {
			return loaded, err
		}
		if err := b.load(ctx, f, table, progress); err != nil {
			return loaded, err
		}
		loaded++
	}
	return loaded, nil
}

func (b *Backend) count(ctx context.Context, table string) (int64, error) {
	rows, err := b.ask(ctx, "SELECT COUNT(*) AS n FROM %s", b.qualified(table))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(rows[0]["n"], 10, 64)
}

// load fills a new table and names it only once its rows are counted, so that no query sees a part.
func (b *Backend) load(ctx context.Context, f file, table string, progress engine.Reporter) error {
	if err := b.stored.Check(f.path); err != nil {
		return err
	}
	info, err := os.Stat(filepath.Join(b.root, f.path))
	if err != nil {
		return fmt.Errorf("copy a table version to Doris: %w", err)
	}
	loading := table + loadingSuffix
	if err := b.drop(ctx, loading); err != nil {
		return err
	}
	if err := b.create(ctx, loading, f.columns, 1+info.Size()/bucketBytes); err != nil {
		return err
	}
	parts := 1 + info.Size()/b.options.PartBytes
	partRows := min(max(1, (f.rows+parts-1)/parts), maxPartRows)
	if err := b.loadParts(ctx, f, loading, partRows, progress); err != nil {
		return err
	}
	if err := cmp.Or(b.stored.Check(f.path), b.awaitRows(ctx, loading, f.rows)); err != nil {
		return err
	}
	if err := b.drop(ctx, table); err != nil {
		return err
	}
	_, err = b.ask(ctx, "ALTER TABLE %s RENAME %s", b.qualified(loading), sql.DorisName(table))
	return err
}

// create makes the row's number the key, since a STRING or DOUBLE cannot be one.
func (b *Backend) create(ctx context.Context, table string, columns []store.Column, buckets int64) error {
	definitions := []string{"n BIGINT NOT NULL"}
	for _, column := range columns {
		typ, err := sql.ParseType(column.Type)
		if err != nil {
			return err
		}
		definitions = append(definitions, column.Stored+" "+typ.Doris()+" NULL")
	}
	const statement = `CREATE TABLE %s (%s) DUPLICATE KEY(n) DISTRIBUTED BY HASH(n) BUCKETS %d ` +
		`PROPERTIES ("replication_num" = "%d")`
	replicas := int64(b.options.Replicas)
	_, err := b.ask(ctx, statement, b.qualified(table), strings.Join(definitions, ", "), max(buckets, replicas), replicas)
	return err
}

func (b *Backend) drop(ctx context.Context, table string) error {
	_, err := b.ask(ctx, "DROP TABLE IF EXISTS %s", b.qualified(table))
	return err
}

func (b *Backend) loadParts(
	ctx context.Context, f file, table string, partRows int64, progress engine.Reporter,
) (err error) {
	dir, err := os.MkdirTemp(filepath.Join(b.root, store.TempDir), "load")
	if err != nil {
		return fmt.Errorf("make a folder for a load: %w", err)
	}
	defer os.RemoveAll(dir)
	bench, err := duckdb.OpenWorkbench(b.options.Workbench)
	if err != nil {
		return fmt.Errorf("open DuckDB to cut a table into parts: %w", err)
	}
	defer func() { err = errors.Join(err, bench.Close()) }()
	// Doris remembers labels for days, so those of an earlier try, whose table is gone, must not come again.
	attempt := engine.NewID("flash")
	for first := int64(0); first < f.rows; first += partRows {
		progress(engine.Progress{Step: phrase.Of("progress/loading_into_doris"), Done: first, Total: f.rows})
		p := part{table: table, path: filepath.Join(dir, "part.parquet"), label: fmt.Sprintf("%s_%d", attempt, first)}
		rows := b.selectRows(f, first, first+partRows-1)
		p.rows, err = bench.Exec(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet)", rows, sql.DuckString(p.path)))
		if err != nil {
			return fmt.Errorf("cut a part from %s: %w", f.path, err)
		}
		if err := b.send(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// selectRows is DuckDB's query for a range of a file's rows, each with its number.
func (b *Backend) selectRows(f file, first, last int64) string {
	values := engine.Map(f.columns, func(c store.Column) string {
		if c.Type == "LARGEINT" { // Parquet has no 128-bit integer
			return fmt.Sprintf("CAST(CAST(%s AS HUGEINT) AS VARCHAR) AS %[1]s", c.Stored)
		}
		return c.Stored
	})
	const query = "SELECT file_row_number AS n, %s" +
		" FROM read_parquet(%s, hive_partitioning = false, file_row_number = true)" +
		" WHERE file_row_number BETWEEN %d AND %d"
	return fmt.Sprintf(query, strings.Join(values, ", "), sql.DuckPath(filepath.Join(b.root, f.path)), first, last)
}

// awaitRows waits until the loaded rows show, since Doris may publish them after it has answered.
func (b *Backend) awaitRows(ctx context.Context, table string, want int64) error {
	for try, started := 0, time.Now(); ; try++ {
		rows, err := b.count(ctx, table)
		if err != nil || rows == want {
			return err
		}
		if rows > want || time.Since(started) > visibleWithin {
			return loadFailed("doris/row_count_differs", rows, want).Retry()
		}
		if err := pause(ctx, try); err != nil {
			return err
		}
	}
}

// pause waits longer after each try, up to some six seconds.
func pause(ctx context.Context, try int) error {
	select {
	case <-time.After(50 * time.Millisecond << min(try, 7)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
