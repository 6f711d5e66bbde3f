package duckdb

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
)

// defaultLineSize is DuckDB's own limit on a line of CSV, which sizes its buffers.
const defaultLineSize = 2_000_000

// A RowFile carries rows into a Workbench, as CSV in one strict spelling. Go's Parquet writer is
// not used for that, as it would double the time that the program takes to compile.
type RowFile struct {
	file    *os.File
	out     *bufio.Writer
	line    []byte
	longest int
}

// NewRowFile creates a RowFile in a folder, which the caller removes.
func NewRowFile(dir string) (*RowFile, error) {
	file, err := os.CreateTemp(dir, "rows*.csv")
	if err != nil {
		return nil, fmt.Errorf("create a file for rows: %w", err)
	}
	return &RowFile{file: file, out: bufio.NewWriterSize(file, 1<<20)}, nil
}

// Plain adds a number, date or boolean to the row, or NULL if value is empty.
func (f *RowFile) Plain(value string) { f.line = append(append(f.line, value...), ',') }

// Text adds any text to the row.
func (f *RowFile) Text(value string) {
	if strings.IndexByte(value, '"') >= 0 { // far quicker than finding nothing to replace
		value = strings.ReplaceAll(value, `"`, `""`)
	}
	f.line = append(append(append(f.line, '"'), value...), '"', ',')
}

// PlainBytes is Plain without the making of a string.
func (f *RowFile) PlainBytes(value []byte) { f.line = append(append(f.line, value...), ',') }

// TextBytes is Text without the making of a string.
func (f *RowFile) TextBytes(value []byte) {
	if bytes.IndexByte(value, '"') >= 0 {
		f.Text(string(value))
		return
	}
	f.line = append(append(append(f.line, '"'), value...), '"', ',')
}

// Row is the row so far, as it will be written.
func (f *RowFile) Row() []byte { return f.line }

// Path is that of the file.
func (f *RowFile) Path() string { return f.file.Name() }

// EndRow writes the row. Each ends in a spare column, so that a lone NULL is no blank line.
func (f *RowFile) EndRow() error {
	f.line = append(f.line, '\n')
	_, err := f.out.Write(f.line)
	f.longest = max(f.longest, len(f.line))
	f.line = f.line[:0]
	return err
}

// Close finishes the file.
func (f *RowFile) Close() error { return errors.Join(f.out.Flush(), f.file.Close()) }

// From returns a FROM item for the rows, whose columns are c1, c2 and so on, of the given DuckDB types.
func (f *RowFile) From(types []string) string {
	var columns strings.Builder
	for i, typ := range types {
		fmt.Fprintf(&columns, "c%d: '%s', ", i+1, typ)
	}
	return fmt.Sprintf(`(SELECT * EXCLUDE spare FROM read_csv(%s, auto_detect = false, header = false,
		hive_partitioning = false, delim = ',', quote = '"', escape = '"',
		new_line = '\n', allow_quoted_nulls = false, max_line_size = %d, columns = {%sspare: 'BOOLEAN'}))`,
		sql.DuckPath(f.file.Name()), max(f.longest+1, defaultLineSize), &columns)
}
