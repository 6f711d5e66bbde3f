package grid

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// MaxRowBytes is the longest that one row of delimited text may be.
const MaxRowBytes = 16 << 20

const (
	blockBytes = 64 << 10
	plainBytes = 4 << 10
)

var (
	errOpenQuote = errors.New("a quote is opened and never closed")
	errLongRow   = errors.New("the row is longer than 16 MiB, perhaps since a quote is never closed")
	errNotText   = errors.New("it holds a zero byte, so the file is not text in this encoding")
	errStray     = errors.New("text follows the closing quote of a value")
)

// A dialect is how delimited text is written.
type dialect struct {
	delimiter string
	// spaced marks text with a space after every delimiter.
	spaced bool
}

// records splits text into rows. encoding/csv cannot serve: it drops blank rows, which users count,
// knows no lone CR, and either refuses 5" disk or lets an open quote swallow the rest of the file.
type records struct {
	dialect
	from io.Reader
	// checked refuses zero bytes and invalid UTF-8.
	checked bool
	row     Row

	text     string
	block    []byte
	ended    bool
	nextLine int
}

// each visits the rows. After an error, row.Line is where it was met.
func (r *records) each(visit func(*Row) error) error {
	for r.nextLine = 1; r.text != "" || !r.ended; {
		r.row.Line = r.nextLine
		used, breaks, err := r.split()
		switch {
		case err != nil:
		case used < 0:
			err = r.fill()
		case used > MaxRowBytes:
			err = errLongRow
		case r.checked && !utf8.ValidString(r.text[:used]):
			err = encoding.ErrInvalidUTF8
		default:
			r.row.Number++
			r.text, r.nextLine = r.text[used:], r.nextLine+1+breaks
			err = visit(&r.row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *records) fill() error {
	if len(r.text) > MaxRowBytes {
		return errLongRow
	}
	// Doubling keeps the rereading of a long row linear.
	if size := max(blockBytes, len(r.text)); len(r.block) < size {
		r.block = make([]byte, size)
	}
	n, err := io.ReadFull(r.from, r.block)
	r.text += string(r.block[:n])
	if zero := strings.IndexByte(r.text, 0); r.checked && zero >= 0 {
		r.row.Line += countBreaks(r.text[:zero])
		return errNotText
	}
	if r.ended = err == io.EOF || err == io.ErrUnexpectedEOF; r.ended { //nolint:errorlint // a wrapped one is the reader's own failure
		return nil
	}
	if err != nil {
		r.row.Line += countBreaks(r.text)
	}
	return err
}

func countBreaks(text string) int {
	return strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n")
}

// splitPlain is split for the usual row, a short line without quotes, which needs no look at each byte.
// It returns 0 for any other row.
func (r *records) splitPlain() (used int) {
	end := strings.IndexByte(r.text[:min(len(r.text), plainBytes)], '\n')
	line := strings.TrimSuffix(r.text[:max(end, 0)], "\r")
	if end < 0 || r.spaced || len(r.delimiter) > 1 || strings.IndexByte(line, '"') >= 0 || strings.IndexByte(line, '\r') >= 0 {
		return 0
	}
	cells, delimiter := r.row.Cells[:0], r.delimiter[0]
	for at := strings.IndexByte(line, delimiter); at >= 0; at = strings.IndexByte(line, delimiter) {
		cells, line = append(cells, line[:at]), line[at+1:]
	}
	r.row.Cells = append(cells, line)
	return end + 1
}

// split reads the next row into r.row, and returns the bytes that it took, or -1 if it needs more text.
func (r *records) split() (used, breaks int, err error) {
	if used = r.splitPlain(); used > 0 {
		return used, 0, nil
	}
	text, cells, lead := r.text, r.row.Cells[:0], r.delimiter[0]
	for at := 0; ; at += len(r.delimiter) {
		for r.spaced && at < len(text) && text[at] == ' ' {
			at++
		}
		value, length := "", 0
		if at < len(text) && (text[at] == '"' || text[at] == '=') {
			if value, length, err = r.quoted(text[at:]); err != nil || length < 0 {
				return length, 0, err
			}
			breaks += countBreaks(value)
		}
		end := at + length
		for ; end < len(text); end++ {
			if c := text[end]; c == lead && (len(r.delimiter) == 1 || strings.HasPrefix(text[end:], r.delimiter)) || c == '\n' || c == '\r' {
				break
			}
		}
		if end+1 >= len(text) && !r.ended {
			return -1, 0, nil
		}
		switch {
		case length == 0:
			value = text[at:end]
		case strings.TrimSpace(text[at+length:end]) == "":
		case strings.ContainsAny(value, "\r\n"+r.delimiter) || strings.Contains(text[at+length:end], `"`):
			return 0, 0, errStray
		default:
			value = text[at:end] // as in: "Big" deal
		}
		if r.spaced {
			value = strings.TrimRight(value, " ")
		}
		cells, at = append(cells, value), end
		if at == len(text) || text[at] == '\n' || text[at] == '\r' {
			r.row.Cells = cells
			if strings.HasPrefix(text[at:], "\r\n") {
				at++
			}
			return min(at+1, len(text)), breaks, nil
		}
	}
}

// quoted reads a value in quotes, or in the ="007" that keeps a spreadsheet from dropping zeros.
// Its length is 0 if the value is neither, and -1 if more text is needed.
func (r *records) quoted(text string) (value string, length int, err error) {
	start := 1
	if text[0] == '=' {
		if start = 2; !strings.HasPrefix(text, `="`) {
			return "", 0, nil
		}
	}
	for end := start; ; end += 2 {
		next := strings.IndexByte(text[end:], '"')
		switch end += next; {
		case !r.ended && (next < 0 || end+1 == len(text)):
			return "", -1, nil
		case next < 0:
			return "", 0, errOpenQuote
		case !strings.HasPrefix(text[end:], `""`):
			return strings.ReplaceAll(text[start:end], `""`, `"`), end + 1, nil
		}
	}
}
