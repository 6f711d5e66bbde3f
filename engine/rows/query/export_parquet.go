package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

const conversionMemory = 512 << 20

// A parquetWriter gathers rows in a scratch folder, and has a Workbench convert them.
type parquetWriter struct {
	*duckdb.RowFile
	dir     string
	columns []sql.Column
}

func (w *parquetWriter) write(row engine.Row) error {
	for _, cell := range row {
		if cell == nil {
			w.Plain("")
		} else {
			w.Text(fmt.Sprint(cell))
		}
	}
	return w.EndRow()
}

// convert writes the gathered rows to out as one Parquet file.
func (w *parquetWriter) convert(ctx context.Context, out io.Writer) error {
	bench, err := duckdb.OpenWorkbench(duckdb.Options{TempDir: w.dir, MemoryBytes: conversionMemory, TimeZone: "UTC"})
	if err != nil {
		return fmt.Errorf("open DuckDB to write Parquet: %w", err)
	}
	path := filepath.Join(w.dir, "answer.parquet")
	_, err = bench.Exec(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet)", w.selectRows(), sql.DuckString(path)))
	if err := errors.Join(err, bench.Close()); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return err
}

var duckNameEscaper = strings.NewReplacer(`"`, `""`, "\x00", "")

// selectRows is DuckDB's query for the gathered rows, with their types and with names that differ.
func (w *parquetWriter) selectRows() string {
	var types, outputs []string
	taken := map[string]bool{}
	for i, column := range w.columns {
		typ := column.Type.DuckDB()
		if column.Type.Kind == sql.LargeInt {
			typ = "DECIMAL(38,0)" // Parquet has no 128-bit integer
		}
		types = append(types, typ)
		name := duckNameEscaper.Replace(engine.UniqueName(column.Name, taken))
		outputs = append(outputs, fmt.Sprintf(`c%d AS "%s"`, i+1, name))
	}
	return "SELECT " + strings.Join(outputs, ", ") + " FROM " + w.From(types)
}

func (s *Service) exportParquet(ctx context.Context, stmt *sql.Statement, out io.Writer) (Exported, error) {
	dir, err := os.MkdirTemp(filepath.Join(s.Root, store.TempDir), "export")
	if err != nil {
		return Exported{}, fmt.Errorf("make a folder for the export: %w", err)
	}
	defer os.RemoveAll(dir)
	file, err := duckdb.NewRowFile(dir)
	if err != nil {
		return Exported{}, fmt.Errorf("start a file of rows: %w", err)
	}
	writer := &parquetWriter{RowFile: file, dir: dir, columns: stmt.Columns}
	written, err := s.eachRow(ctx, stmt, writer.write)
	if err := errors.Join(err, file.Close()); err != nil {
		return Exported{}, err
	}
	if err := writer.convert(ctx, out); err != nil {
		return written, fmt.Errorf("write the Parquet export: %w", err)
	}
	return written, nil
}
