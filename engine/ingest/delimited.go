package ingest

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store"
)

const sniffBytes = 64 << 10

// readDelimited reads the files twice: to learn each column's type from every value, then to
// write the values in one spelling. DuckDB's own sniffer is not used, as it misreads ordinary files.
func readDelimited(ctx context.Context, b *build) (string, error) {
	var profiles []profile
	names, err := eachRecord(ctx, b, "Reading", func(_ input, _ int, record []string) error {
		if profiles == nil {
			profiles = make([]profile, len(record))
		}
		for i, value := range record {
			profiles[i].add(value)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	types, err := fixedTypes(b.options, names)
	if err != nil {
		return "", err
	}
	profiles = append(profiles, make([]profile, len(names)-len(profiles))...)
	declarations := make([]string, len(names))
	for i, name := range names {
		types[i] = cmp.Or(types[i], profiles[i].typ())
		b.columns = append(b.columns, store.Column{Name: name, Stored: storedName(i), Type: types[i].String()})
		declarations[i] = fmt.Sprintf("%s: '%s'", storedName(i), types[i].DuckDB())
	}
	clean := filepath.Join(b.dir, "clean.csv")
	return fmt.Sprintf(`FROM read_csv(%s, auto_detect = false, header = false, hive_partitioning = false, delim = ',', quote = '"', escape = '"', columns = {%s})`,
		sql.DuckPath(clean), strings.Join(declarations, ", ")), writeClean(ctx, b, clean, names, types)
}

func writeClean(ctx context.Context, b *build, path string, names []string, types []sql.Type) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := csv.NewWriter(bufio.NewWriterSize(file, 1<<20))
	_, err = eachRecord(ctx, b, "Converting", func(in input, line int, record []string) error {
		for i, value := range record {
			var fits bool
			if record[i], fits = spell(value, types[i]); !fits {
				return wouldLose(fmt.Sprintf("%s, line %d", in.name, line), names[i], value, types[i])
			}
		}
		return out.Write(record)
	})
	out.Flush()
	return errors.Join(err, out.Error(), file.Close())
}

// eachRecord visits the data rows of every file, with their values in the first file's column order.
func eachRecord(ctx context.Context, b *build, verb string, visit func(in input, line int, record []string) error) (names []string, err error) {
	for _, in := range b.inputs {
		err := withInput(ctx, in, verb, b.progress, func(raw io.Reader) error {
			records := newRecordReader(b, in, raw)
			_, headers, err := nextRecord(records, in, max(b.options.HeaderRow, 1))
			if errors.Is(err, io.EOF) {
				return engine.Errorf(CodeUnreadable, "%s has no header row.", in.name).Remedy("Put the column names in the first row, or check --header-row.")
			}
			if err != nil {
				return err
			}
			own, err := b.nameColumns(in, headers)
			if names == nil {
				names = own
			}
			if err != nil {
				return err
			}
			positions, err := b.alignColumns(in, names, own)
			if err != nil {
				return err
			}
			return eachDataRow(b, records, in, positions, visit)
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

func eachDataRow(b *build, records *csv.Reader, in input, positions []int, visit func(input, int, []string) error) error {
	type held struct {
		line   int
		record []string
	}
	var pending []held
	footer := *cmp.Or(b.options.FooterRows, new(0))
	for {
		line, record, err := nextRecord(records, in, b.options.FirstRow)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for pending = append(pending, held{line, record}); len(pending) > 0 && pending[0].line+footer <= line; pending = pending[1:] {
			row := pending[0]
			if len(row.record) != len(positions) {
				return engine.Errorf(CodeUnreadable, "%s, line %d has %d values, but the header has %d.", in.name, row.line, len(row.record), len(positions)).
					Remedy("Quote values that hold the delimiter, or set --delimiter, --header-row or --footer-rows.")
			}
			if err := visit(in, row.line, engine.Map(positions, func(i int) string { return row.record[i] })); err != nil {
				return err
			}
		}
	}
}

func newRecordReader(b *build, in input, raw io.Reader) *csv.Reader {
	decoder := encoding.UTF8Validator
	if named, err := htmlindex.Get(b.options.Encoding); err == nil {
		decoder = named.NewDecoder()
	}
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(decoder)), sniffBytes)
	delimiter := delimiterOf(b.options)
	if delimiter == "" {
		start, _ := text.Peek(sniffBytes) // a short file ends early, and a read error comes again
		lines := strings.Split(strings.TrimLeft(string(start), "\r\n"), "\n")
		header := lines[min(max(b.options.HeaderRow-1, 0), len(lines)-1)]
		delimiter = slices.MaxFunc([]string{",", "\t", ";", "|"}, func(x, y string) int { return strings.Count(header, x) - strings.Count(header, y) })
	}
	b.decide("%s is separated by %q.", in.name, delimiter)
	records := csv.NewReader(text)
	records.Comma, _ = utf8.DecodeRuneInString(delimiter)
	records.FieldsPerRecord = -1
	return records
}

// nextRecord returns the next record that is not blank and starts at or after a line.
func nextRecord(records *csv.Reader, in input, fromLine int) (int, []string, error) {
	for {
		record, err := records.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return 0, nil, engine.Errorf(CodeUnreadable, "%s, line %d: %v.", in.name, malformed.StartLine, malformed.Err).Remedy("Put the value in double quotes, and double the quotes inside it.")
		}
		if errors.Is(err, encoding.ErrInvalidUTF8) {
			return 0, nil, engine.Errorf(CodeUnreadable, "%s is not UTF-8.", in.name).Remedy("Name its encoding with --encoding, such as gbk or windows-1252.")
		}
		if err != nil {
			return 0, nil, err
		}
		if line, _ := records.FieldPos(0); line >= fromLine && slices.ContainsFunc(record, func(value string) bool { return strings.TrimSpace(value) != "" }) {
			return line, record, nil
		}
	}
}
