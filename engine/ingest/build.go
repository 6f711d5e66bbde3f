package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/duckdb"
	"github.com/otflash/flash/engine/ingest/grid"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// An input is one file of a table: what to call it in messages, and where to read it.
type input struct{ name, path string }

// A build is one table version being written, in a scratch folder of its own.
type build struct {
	inputs   []input
	options  catalog.ReadOptions
	zone     *time.Location
	progress engine.Reporter
	bench    *duckdb.Workbench
	dir      string
	// maxRows stops the reading of each file early, for a sample; zero reads all.
	maxRows int

	file        string
	columns     []store.Column
	rows        int64
	decisions   []string
	columnNotes []columnNote
}

// A reader sets a build's columns, and returns DuckDB SQL that selects them under their stored names.
type reader func(context.Context, *build) (query string, err error)

func (s *Service) build(ctx context.Context, declared catalog.Reader, inputs []input, progress engine.Reporter) (b *build, err error) {
	b = &build{inputs: inputs, options: declared.ReadOptions, zone: s.Now().Location(), progress: progress}
	if b.dir, err = os.MkdirTemp(s.path(store.TempDir), "build"); err != nil {
		return nil, err
	}
	options := s.options.DuckDB
	options.TempDir, b.file = filepath.Join(b.dir, "spill"), filepath.Join(b.dir, "table.parquet")
	if b.bench, err = duckdb.OpenWorkbench(options); err == nil {
		err = errors.Join(b.write(ctx, declared.Kind), b.bench.Close())
	}
	if err != nil {
		b.discard()
		return nil, err
	}
	return b, nil
}

func (b *build) write(ctx context.Context, kind string) error {
	kind, err := b.unpack(ctx, kind)
	if err != nil {
		return err
	}
	query, err := readers[kind](ctx, b)
	if err != nil {
		return err
	}
	for _, note := range b.columnNotes {
		b.decide("%s", note)
	}
	b.progress(engine.Progress{Step: "Writing " + b.inputs[0].name})
	b.rows, err = b.bench.Exec(ctx, "COPY ("+query+") TO "+sql.DuckString(b.file)+" (FORMAT parquet)")
	return b.unreadable(ctx, b.inputs[0], err)
}

func (b *build) discard() { _ = os.RemoveAll(b.dir) } // the next start clears what is left

func (b *build) decide(format string, args ...any) {
	if decision := fmt.Sprintf(format, args...); !slices.Contains(b.decisions, decision) {
		b.decisions = append(b.decisions, decision)
	}
}

// A columnNote is a decision that holds for several columns.
type columnNote struct {
	columns []string
	note    string
}

func (n columnNote) String() string {
	const listed = 6
	names := strings.Join(n.columns[:min(len(n.columns), listed)], ", ")
	if len(n.columns) > listed {
		names += fmt.Sprintf(" and %d more", len(n.columns)-listed)
	}
	if len(n.columns) > 1 {
		return "Each of the columns " + names + " " + n.note + "."
	}
	return "Column " + names + " " + n.note + "."
}

func (b *build) decideOn(column, note string) {
	i := slices.IndexFunc(b.columnNotes, func(n columnNote) bool { return n.note == note })
	if i < 0 {
		b.columnNotes = append(b.columnNotes, columnNote{columns: []string{column}, note: note})
	} else if !slices.Contains(b.columnNotes[i].columns, column) {
		b.columnNotes[i].columns = append(b.columnNotes[i].columns, column)
	}
}

// unreadable explains a failure of DuckDB to read a file.
func (b *build) unreadable(ctx context.Context, in input, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), in.path, in.name), "\n")
	return engine.Errorf(CodeUnreadable, "%s could not be ingested: %s", in.name, cause).Because(err).Remedy("Check that the file is complete, or export it again.")
}

// nameColumns gives blank and repeated headers names of their own.
func (b *build) nameColumns(in input, headers []string) ([]string, error) {
	if err := grid.CheckWidth(in.name, len(headers)); err != nil {
		return nil, err
	}
	names, taken := make([]string, len(headers)), map[string]bool{}
	for i, header := range headers {
		header = strings.Join(strings.Fields(header), " ")
		if names[i] = engine.UniqueName(cmp.Or(header, "column_"+strconv.Itoa(i+1)), taken); names[i] != header {
			b.decide("Column %d has a blank or repeated header, so it is named %s.", i+1, names[i])
		}
	}
	return names, nil
}

// alignColumns returns where each of the table's columns stands in a further file.
func (b *build) alignColumns(in input, want, have []string) ([]int, error) {
	positions := engine.Map(want, func(name string) int {
		return slices.IndexFunc(have, func(other string) bool { return strings.EqualFold(name, other) })
	})
	if len(want) != len(have) || slices.Contains(positions, -1) {
		return nil, engine.Errorf(CodeUnreadable, "%s has the columns %s, but %s has %s.", in.name, engine.QuoteList(have, ", "), b.inputs[0].name, engine.QuoteList(want, ", ")).
			Remedy("Give every file of a table the same columns, or import this one under another --name.")
	}
	return positions, nil
}

func storedName(i int) string { return "c" + strconv.Itoa(i+1) }

// withInput opens a file for use, reporting how much of it has been read and stopping when ctx ends.
func withInput(ctx context.Context, in input, verb string, progress engine.Reporter, use func(io.Reader) error) error {
	file, err := os.Open(in.path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		state := engine.Progress{Step: verb + " " + in.name, Total: info.Size()}
		err = use(readerFunc(func(buffer []byte) (int, error) {
			n, err := file.Read(buffer)
			state.Done += int64(n)
			progress(state)
			return n, cmp.Or(ctx.Err(), err)
		}))
	}
	return errors.Join(err, file.Close())
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }
