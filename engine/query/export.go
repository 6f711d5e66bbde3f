package query

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
)

// A Format is a kind of file that an answer can be exported as.
type Format string

// The export formats.
const (
	CSV     Format = "csv"
	Parquet Format = "parquet"
)

// Export writes the whole answer to a query, under the same rules as Run, and returns the number of rows.
func (s *Service) Export(ctx context.Context, caller engine.Caller, req Request, format Format, out io.Writer) (int64, error) {
	view, query, err := s.read(caller, req)
	if err != nil {
		return 0, err
	}
	entry := s.newEntry(caller, "query.export", view, query)
	stmt, err := sql.Resolve(query.tree, view, entry.Time)
	if err == nil && format == Parquet {
		entry.Query.Rows, err = s.exportParquet(ctx, stmt, out)
	} else if err == nil {
		entry.Query.Rows, err = s.exportCSV(ctx, stmt, out)
	}
	if err != nil {
		return 0, s.auditFailure(entry, err)
	}
	return entry.Query.Rows, s.Audit.Record(entry)
}

func (s *Service) exportCSV(ctx context.Context, stmt *sql.Statement, out io.Writer) (int64, error) {
	writer, err := newCSVWriter(bufio.NewWriterSize(out, 1<<20), stmt.Columns)
	if err != nil {
		return 0, err
	}
	rows, err := s.eachRow(ctx, stmt, writer.write)
	if err != nil {
		return 0, err
	}
	return rows, writer.finish()
}

// eachRow visits the whole answer and returns the number of rows.
func (s *Service) eachRow(ctx context.Context, stmt *sql.Statement, visit func(engine.Row) error) (rows int64, err error) {
	emitted, err := s.backend.Emit(stmt, sql.NoLimit)
	if err != nil {
		return 0, err
	}
	err = s.lanes.runSlow(ctx, func(ctx context.Context) error {
		// The timeout bounds the engine's work. Writing takes as long as the answer is large.
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		timed, stopTimer := s.withTimeout(context.Background())
		defer stopTimer()
		disarm := context.AfterFunc(timed, func() { cancel(context.Cause(timed)) })
		return s.backend.Query(ctx, emitted, stmt.Columns, func(row engine.Row) error {
			if rows++; rows == 1 {
				disarm()
			}
			return visit(row)
		})
	})
	return rows, err
}

type csvWriter struct {
	out     *csv.Writer
	columns []sql.Column
	record  []string
}

func newCSVWriter(out io.Writer, columns []sql.Column) (*csvWriter, error) {
	w := &csvWriter{out: csv.NewWriter(out), columns: columns, record: make([]string, len(columns))}
	return w, w.out.Write(engine.Map(columns, func(c sql.Column) string { return inertText(c.Name) }))
}

func (w *csvWriter) write(row engine.Row) error {
	for i, cell := range row {
		switch text, isString := cell.(string); {
		case cell == nil:
			w.record[i] = ""
		case !isString:
			w.record[i] = fmt.Sprint(cell)
		case w.columns[i].Type.Kind == sql.Varchar:
			w.record[i] = inertText(text)
		default:
			w.record[i] = text
		}
	}
	return w.out.Write(w.record)
}

func (w *csvWriter) finish() error {
	w.out.Flush()
	return w.out.Error()
}

// inertText keeps a spreadsheet from running text as a formula.
func inertText(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
