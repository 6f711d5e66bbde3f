package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/duckdb"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

const (
	// A chunk ends at chunkRows, which is five of the engine's row groups, or at chunkBytes of text.
	// Changing one row rewrites one chunk.
	chunkRows  = 614_400
	chunkBytes = 256 << 20
	// rowsPerReport is how often progress is told.
	rowsPerReport = 4096
)

// A stream turns the rows that a database sends into chunks. One chunk is converted while the next arrives.
type stream struct {
	*tableCopy
	values []valueWriter
	cursor *cursorWatch

	file                *duckdb.RowFile
	rows                int64
	fileRows, fileBytes int
	sum                 xxh3.Uint128
	converting          *errgroup.Group
	chunks              []store.Part
}

// copiedRows are in chunks, whose files have absolute paths.
type copiedRows struct {
	chunks []store.Part
	// digest is the same for the same rows in any order, as a database keeps none.
	digest string
	// position is the cursor's greatest value so far.
	position string
}

// read copies the selection. The cursor's position starts from an earlier one, so that no rows leave it where it was.
func (t *tableCopy) read(ctx context.Context, position string) (read copiedRows, err error) {
	s := &stream{tableCopy: t}
	s.cursor, err = t.watchCursor(position)
	if err != nil {
		return read, err
	}
	s.values = engine.Map(t.selection.Columns, func(column source.Column) valueWriter {
		return valueWriter{Column: column, zone: t.zone}
	})
	s.file, err = duckdb.NewRowFile(t.dir)
	if err != nil {
		return read, err
	}
	var converting context.Context
	s.converting, converting = errgroup.WithContext(ctx)
	s.converting.SetLimit(1)
	s.tellProgress()
	err = t.db.Read(converting, t.selection, func(values [][]byte) error { return s.add(converting, values) })
	if err == nil && (s.fileRows > 0 || s.rows == 0) {
		err = s.endChunk(converting)
	} else {
		_ = s.file.Close() // it is not used
	}
	// A conversion that fails also ends the reading, and is then the cause.
	if failure := s.converting.Wait(); failure != nil || err != nil {
		return read, t.blame(errors.Join(failure, err))
	}
	for i, column := range s.values {
		if column.zeroDates > 0 {
			t.decideOn(t.names[i], phrase.Of("connection/zero_dates", column.zeroDates))
		}
	}
	return copiedRows{chunks: s.chunks, digest: hashOf(s.rows, s.sum), position: string(s.cursor.greatest)}, nil
}

// blame names the table in a failure that the database reported while it was read.
func (t *tableCopy) blame(err error) error {
	failure, isKnown := errors.AsType[*engine.Error](err)
	if !isKnown || failure.Code != source.CodeRefused && failure.Code != source.CodeUnavailable {
		return err
	}
	named, cause := *failure, failure.AsPhrase()
	if t.discreet && failure.Code == source.CodeRefused { // the database's words can quote a value
		cause = phrase.Of("connection/refused_quietly")
	}
	named.Phrase = phrase.Of("connection/while_copying", t.remote.TableName, cause)
	return message.Agent.Error(&named)
}

func (s *stream) add(ctx context.Context, values [][]byte) (err error) {
	s.rows++
	for i, value := range values {
		if !s.values[i].write(s.file, value) {
			return s.refuse(values, i)
		}
	}
	s.cursor.see(values)
	hash := xxh3.Hash128(s.file.Row())
	s.sum.Hi, s.sum.Lo = s.sum.Hi+hash.Hi, s.sum.Lo+hash.Lo
	s.fileRows, s.fileBytes = s.fileRows+1, s.fileBytes+len(s.file.Row())
	if err := s.file.EndRow(); err != nil {
		return err
	}
	if s.rows%rowsPerReport == 0 {
		s.tellProgress()
	}
	if s.fileRows < chunkRows && s.fileBytes < chunkBytes {
		return nil
	}
	if err := s.endChunk(ctx); err != nil {
		return err
	}
	next, err := duckdb.NewRowFile(s.dir)
	if err == nil {
		s.file, s.fileRows, s.fileBytes = next, 0, 0
	}
	return err
}

func (s *stream) tellProgress() {
	state := engine.Progress{Step: phrase.Of("progress/copying", s.remote.TableName), Done: s.rows}
	if s.selection.Since == "" && s.remote.EstimatedRows > 0 {
		state.Done, state.Total = min(s.rows, s.remote.EstimatedRows-1), s.remote.EstimatedRows
	}
	s.progress(state)
}

// endChunk waits for the last chunk's conversion, and starts this one's.
func (s *stream) endChunk(ctx context.Context) error {
	file, rows := s.file, int64(s.fileRows)
	if err := file.Close(); err != nil {
		return err
	}
	types := engine.Map(s.selection.Columns, func(column source.Column) string { return column.Type.DuckDB() })
	s.converting.Go(func() error {
		chunk, err := s.writeChunk(ctx, "FROM "+file.From(types))
		if err == nil && chunk.Rows != rows {
			err = fmt.Errorf("%d of %d rows of %s were stored", chunk.Rows, rows, s.remote.TableName)
		}
		s.chunks = append(s.chunks, chunk)
		err = s.unreadable(ctx, input{name: s.remote.String(), path: file.Path()}, err)
		return errors.Join(err, os.Remove(file.Path()))
	})
	return nil
}

// writeChunk saves the result of DuckDB SQL.
func (t *tableCopy) writeChunk(ctx context.Context, query string) (store.Part, error) {
	written, err := t.write(ctx, query)
	if err != nil {
		return store.Part{}, err
	}
	return sealed(written.part())
}

// nameRow names a row by its key where it has one, and else by its number.
func (t *tableCopy) nameRow(columns []source.Column, values [][]byte, number int64) phrase.Phrase {
	var key []string
	for i, column := range columns {
		if slices.Contains(t.remote.Key, column.Name) {
			key = append(key, fmt.Sprintf("%s = %.60s", column.Name, strings.ToValidUTF8(string(values[i]), "?")))
		}
	}
	if len(key) == 0 || t.discreet {
		return phrase.Of("connection/row_number", number)
	}
	return phrase.Of("connection/row_with_key", message.Commas(key))
}

// refuse names a value by its table, its column and its row.
func (s *stream) refuse(values [][]byte, at int) error {
	row := s.nameRow(s.selection.Columns, values, s.rows)
	column, table := s.selection.Columns[at], s.source.TableName()
	if column.Type.Kind == sql.Varchar {
		return message.Error(source.CodeValue, "connection/not_text", table, column.Name, row)
	}
	return message.Error(source.CodeValue, "connection/value_does_not_fit",
		table, column.Name, row, s.quoted(string(values[at])), column.Type)
}
