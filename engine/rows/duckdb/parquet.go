package duckdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
)

const conversionMemory = 512 << 20

// A parquetWriter gathers rows in a scratch folder, and has a Workbench convert them.
type parquetWriter struct {
	*RowFile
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
	bench, err := OpenWorkbench(Options{TempDir: w.dir, MemoryBytes: conversionMemory, TimeZone: "UTC"})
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

// WriteParquet writes to out, as one Parquet file, the rows that each gives to its argument. dir is a scratch folder.
func WriteParquet(
	ctx context.Context, dir string, columns []sql.Column, each func(func(engine.Row) error) error, out io.Writer,
) error {
	file, err := NewRowFile(dir)
	if err != nil {
		return fmt.Errorf("start a file of rows: %w", err)
	}
	writer := &parquetWriter{RowFile: file, dir: dir, columns: columns}
	if err := errors.Join(each(writer.write), file.Close()); err != nil {
		return err
	}
	if err := writer.convert(ctx, out); err != nil {
		return fmt.Errorf("write the Parquet export: %w", err)
	}
	return nil
}
