package audit

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// A Format is a kind of file that entries can be exported as.
type Format string

// The export formats.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
)

// An Export asks for every entry that matches, oldest first.
type Export struct {
	Filter
	Format Format `json:"format"`
}

// ExportAs is Export for an admin.
func (l *Log) ExportAs(ctx context.Context, caller engine.Caller, req Export, out io.Writer) (int, error) {
	if _, err := l.access.Admin(caller); err != nil {
		return 0, err
	}
	return l.Export(caller.Actor().In(ctx), req, out)
}

// Export writes the entries and returns how many. It is itself recorded, after them, even if it is cut short.
func (l *Log) Export(ctx context.Context, req Export, out io.Writer) (written int, err error) {
	m, err := l.matcherOf(req.Filter)
	if err != nil {
		return 0, err
	}
	buffered := bufio.NewWriterSize(out, 1<<16)
	write, err := writerOf(req.Format, buffered)
	if err != nil {
		return 0, err
	}
	first, last, err := l.span()
	if err != nil {
		return 0, err
	}
	subject := strings.TrimSuffix(string(req.Format)+", "+req.String(), ", ")
	if err := l.Record(engine.ActorOf(ctx).Audit(l.now(), "audit.export", subject)); err != nil {
		return 0, err
	}
	for from := first; from <= last; from += entriesPerRead {
		lines, err := l.between(m, from, min(last, from+entriesPerRead-1))
		if err != nil || ctx.Err() != nil {
			return written, cmp.Or(err, ctx.Err())
		}
		for _, line := range lines {
			if err := write(line); err != nil {
				return written, fmt.Errorf("write the audit export: %w", err)
			}
		}
		written += len(lines)
	}
	return written, buffered.Flush()
}

func writerOf(format Format, out *bufio.Writer) (func(Line) error, error) {
	switch format {
	case JSONLines:
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return func(line Line) error { return encoder.Encode(line) }, nil
	case CSV:
		writer := csv.NewWriter(out) // it writes straight into a buffer of this size
		return func(line Line) error { return writer.Write(csvRow(line)) }, writer.Write(csvHeader)
	}
	return nil, message.Error(engine.CodeInvalidArgument, "audit/no_format", format)
}

var csvHeader = strings.Fields(
	"seq time actor user user_id client grant_name grant_id action error subject tables rows receipt_id sql hash")

func csvRow(line Line) []string {
	var userID, tables, rows, receipt string
	if line.UserID != 0 {
		userID = line.UserID.String()
	}
	if query := line.Query; query != nil {
		tables, rows, receipt = strings.Join(query.Tables, ", "), strconv.FormatInt(query.Rows, 10), query.ReceiptID
	}
	return engine.Map([]string{
		line.Seq.String(), line.Time.Format(time.RFC3339Nano), string(line.Actor), line.User, userID,
		line.Client, line.GrantName, line.GrantID, line.Action, line.ErrorCode, line.Subject,
		tables, rows, receipt, line.SQL, line.Hash,
	}, engine.InertText)
}
