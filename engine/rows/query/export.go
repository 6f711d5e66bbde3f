package query

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"io"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
)

// A Format is a kind of file that an answer can be exported as.
type Format string

// The export formats.
const (
	CSV     Format = "csv"
	Parquet Format = "parquet"
	XLSX    Format = "xlsx"
)

// Exported tells what an export wrote.
type Exported struct {
	Rows     int64            `json:"rowCount"`
	Warnings []engine.Warning `json:"warnings"`
	// first holds up to two rows, which tell a review whether anything was found.
	first []engine.Row
}

// A Download is where an export goes whose reader sees nothing but the file.
type Download interface {
	io.Writer
	// MarkStale is called before the first byte is written, if the rows are behind their source.
	MarkStale()
}

// Export writes the whole answer to a query, under the same rules and with the same warnings as Run.
func (s *Service) Export(
	ctx context.Context, caller engine.Caller, req Request, format Format, out io.Writer,
) (Exported, error) {
	admitted := s.admit(caller.UserID)
	defer admitted.leave()
	view, query, err := s.read(ctx, admitted, caller, req)
	if err != nil {
		return Exported{}, err
	}
	entry := s.newEntry(caller, "query.export", view, query)
	stmt, err := admitted.resolve(ctx, query.tree, view, entry.Time)
	if err != nil {
		return Exported{}, s.auditFailure(entry, err)
	}
	query.canonical.resolvedAs(stmt).recordIn(entry)
	stale := s.staleness(sourcesRead(view, stmt))
	if download, isDownload := out.(Download); isDownload && len(stale) > 0 {
		download.MarkStale()
	}
	export := s.exportCSV
	switch format {
	case Parquet:
		export = s.exportParquet
	case XLSX:
		export = s.exportXLSX
	}
	written, err := export(ctx, stmt, out)
	if err != nil {
		return Exported{}, s.auditFailure(entry, err)
	}
	reviewed := &answer{rows: written.first}
	s.review(ctx, view, stmt, reviewed)
	written.Warnings = append([]engine.Warning{}, reviewed.review.And(reviewAccess(view, stmt)).Warnings...)
	written.Warnings = append(written.Warnings, stale...)
	entry.Query.Rows = written.Rows
	return written, s.Audit.Record(entry)
}

func (s *Service) exportCSV(ctx context.Context, stmt *sql.Statement, out io.Writer) (Exported, error) {
	writer, err := newCSVWriter(bufio.NewWriterSize(out, 1<<20), stmt.Columns)
	if err != nil {
		return Exported{}, err
	}
	written, err := s.eachRow(ctx, stmt, writer.write)
	if err != nil {
		return Exported{}, err
	}
	if err := writer.finish(); err != nil {
		return written, fmt.Errorf("write the CSV export: %w", err)
	}
	return written, nil
}

// eachRow visits the whole answer.
func (s *Service) eachRow(
	ctx context.Context, stmt *sql.Statement, visit func(engine.Row) error,
) (written Exported, err error) {
	if err := s.checkLive(ctx, stmt.AllTables()...); err != nil {
		return Exported{}, err
	}
	stmt.IsExport = true
	emitted, err := s.backend.Emit(stmt, sql.NoLimit)
	if err != nil {
		return Exported{}, err
	}
	err = s.lanes.runSlow(ctx, stmt.User(), func(ctx context.Context) error {
		// The timeout bounds the engine's work. Writing takes as long as the answer is large.
		ctx, cancel := context.WithCancelCause(ctx)
		defer cancel(nil)
		timed, stopTimer := s.withTimeout(context.Background())
		defer stopTimer()
		disarm := context.AfterFunc(timed, func() { cancel(context.Cause(timed)) })
		return s.execute(ctx, stmt, emitted, func(row engine.Row) error {
			written.Rows++
			if written.Rows <= 2 {
				written.first = append(written.first, row)
				disarm()
			}
			return visit(row)
		})
	})
	return written, err
}

type csvWriter struct {
	out     *csv.Writer
	columns []sql.Column
	record  []string
}

func newCSVWriter(out io.Writer, columns []sql.Column) (*csvWriter, error) {
	w := &csvWriter{out: csv.NewWriter(out), columns: columns, record: make([]string, len(columns))}
	return w, w.out.Write(engine.Map(columns, func(c sql.Column) string { return engine.InertText(c.Name) }))
}

func (w *csvWriter) write(row engine.Row) error {
	for i, cell := range row {
		switch text, isString := cell.(string); {
		case cell == nil:
			w.record[i] = ""
		case !isString:
			w.record[i] = fmt.Sprint(cell)
		case w.columns[i].Type.Kind == sql.Varchar:
			w.record[i] = engine.InertText(text)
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
