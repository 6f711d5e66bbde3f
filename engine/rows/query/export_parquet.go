package query

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// A ParquetWriter is duckdb.WriteParquet. It is handed in, so that a test
// which imports only this package's types need not link DuckDB, which is slow.
type ParquetWriter func(
	ctx context.Context, dir string, columns []sql.Column, each func(func(engine.Row) error) error, out io.Writer,
) error

func (s *Service) exportParquet(ctx context.Context, stmt *sql.Statement, out io.Writer) (written Exported, _ error) {
	dir, err := os.MkdirTemp(filepath.Join(s.Root, store.TempDir), "export")
	if err != nil {
		return Exported{}, fmt.Errorf("make a folder for the export: %w", err)
	}
	defer os.RemoveAll(dir)
	each := func(write func(engine.Row) error) (err error) {
		written, err = s.eachRow(ctx, stmt, write)
		return err
	}
	err = s.WriteParquet(ctx, dir, stmt.Columns, each, out)
	return written, err
}
