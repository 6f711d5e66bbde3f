package ingest

import (
	"bytes"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// followCursor brings the last copy up to date from the rows that are new or changed, if it can be built on.
//
//  1. Read the rows from a little before the cursor's position, since a transaction may commit after a later one.
//  2. Set aside those that the copy has already.
//  3. Take the keys of the others out of the chunks that have them, and add them as a chunk of their own.
//  4. Count the table's rows. If the copy has more or fewer, some were deleted or came too late: copy it whole.
func (t *tableCopy) followCursor(ctx context.Context) (chunks []store.Part, isMerged bool, err error) {
	isDue := t.service.Now().Sub(t.last.WholeAt) >= t.db.connection.FullCopyInterval()
	if t.source.Reader.Cursor == "" || t.rereads || isDue || t.last.Position == "" || t.last.From != t.copied.From {
		return nil, false, nil
	}
	chosen := t.selection
	defer func() {
		if !isMerged {
			t.selection = chosen
		}
	}()
	isSelected, err := t.selectNewRows(ctx)
	if err != nil || !isSelected || !t.isLikeLast() {
		return nil, false, err
	}
	recent, err := t.read(ctx, t.last.Position)
	if err != nil {
		return nil, false, err
	}
	chunks, changed, err := t.mergeByKey(ctx, t.lastChunks(), recent.chunks)
	if err != nil {
		return nil, false, err
	}
	count, err := t.db.Count(ctx, t.remote.TableName)
	if err != nil {
		return nil, false, err
	}
	if count != rowsIn(chunks) {
		t.decide(phrase.Of("connection/cursor_missed_rows"))
		return nil, false, nil
	}
	t.copied.Position, t.copied.WholeAt = recent.position, t.last.WholeAt
	if changed == 0 {
		t.copied.Digest = t.last.Digest
	}
	t.decide(phrase.Of("connection/rows_by_cursor", changed, t.source.Reader.Cursor))
	return chunks, true, nil
}

// selectNewRows narrows the selection, unless the cursor's type has changed. A measured type starts from the last one.
func (t *tableCopy) selectNewRows(ctx context.Context) (isSelected bool, err error) {
	rows := t.selection
	rows.Columns = slices.Clone(rows.Columns)
	for i, column := range rows.Columns {
		if column.Arrival == source.Measured {
			rows.Columns[i].Type = typeIn(t.last.Columns, column.Name)
		}
		if strings.EqualFold(column.Name, t.source.Reader.Cursor) {
			rows.Cursor = rows.Columns[i]
		}
	}
	if rows.Cursor.Type.Kind == sql.Null || rows.Cursor.Type != typeIn(t.last.Columns, rows.Cursor.Name) {
		return false, nil
	}
	rows.Since, err = stepBack(t.last.Position, rows.Cursor.Type, t.source.Reader.Overlap)
	if err != nil {
		return false, err
	}
	if err := t.db.Measure(ctx, &rows); err != nil {
		return false, err
	}
	return true, t.settleColumns(rows)
}

// stepBack returns the value that lies an overlap before a position.
func stepBack(position string, typ sql.Type, overlap string) (string, error) {
	badOverlap := message.Error(engine.CodeInvalidArgument, "connection/overlap_of_other_kind", overlap, typ)
	if !typ.IsTemporal() {
		steps, err := strconv.ParseInt(orElse(overlap, catalog.DefaultStepOverlap), 10, 64)
		at, isNumber := new(big.Int).SetString(position, 10)
		if err != nil || !isNumber {
			return "", badOverlap
		}
		return at.Sub(at, big.NewInt(steps)).String(), nil
	}
	layout := preciseTime
	if typ.Kind == sql.Date {
		layout = time.DateOnly
	}
	span, err := time.ParseDuration(orElse(overlap, catalog.DefaultTimeOverlap))
	at, notTime := time.Parse(layout, position)
	if err != nil || notTime != nil {
		return "", badOverlap
	}
	if since := at.Add(-span); since.Year() >= 1 {
		at = since
	}
	return at.Format(layout), nil
}

func orElse(text string, fallback any) string {
	if text == "" {
		return fmt.Sprint(fallback)
	}
	return text
}

// A cursorWatch finds the cursor's greatest value among the rows that are read, and so in their own snapshot.
type cursorWatch struct {
	// at is the cursor's place in a row, or -1.
	at       int
	greatest []byte
	// horizon is the last time that counts. One row from the far future would else hide every change until then.
	horizon []byte
}

// watchCursor also refuses a cursor that cannot work.
func (t *tableCopy) watchCursor(position string) (*cursorWatch, error) {
	const widestZoneOffset = 15 * time.Hour
	cursor, table := t.source.Reader.Cursor, t.source.TableName()
	watch := &cursorWatch{at: engine.IndexFold(t.names, cursor), greatest: []byte(position)}
	if cursor == "" {
		return watch, nil
	}
	typ := typeIn(t.copied.Columns, cursor)
	switch {
	case !typ.IsTemporal() && !typ.IsInteger() && (typ.Kind != sql.Decimal || typ.Scale > 0):
		return nil, message.Error(engine.CodeInvalidArgument, "connection/bad_cursor", table, cursor)
	case t.mergeKey() == nil:
		return nil, message.Error(engine.CodeInvalidArgument, "connection/cursor_needs_key", table)
	case typ.IsTemporal():
		watch.horizon = t.service.Now().UTC().Add(widestZoneOffset).AppendFormat(nil, time.DateTime)
	}
	return watch, nil
}

// see compares texts: times sort as they are spelled, and so do numbers of one length.
func (w *cursorWatch) see(values [][]byte) {
	if w.at < 0 || len(values[w.at]) == 0 {
		return
	}
	value := withoutZone(values[w.at])
	isGreater := bytes.Compare(value, w.greatest) > 0
	if w.horizon == nil {
		value, _, _ = bytes.Cut(value, []byte("."))
		isGreater = isDigit(value[0]) && (len(value) > len(w.greatest) || len(value) == len(w.greatest) && isGreater)
	} else {
		isGreater = isGreater && bytes.Compare(value, w.horizon) <= 0 && !isZeroDate(value)
	}
	if isGreater {
		w.greatest = append(w.greatest[:0], value...)
	}
}

// mergeKey gives the stored names of the database's key or, as for a view, of the catalog's. It is nil without one.
func (t *tableCopy) mergeKey() (stored []string) {
	key := t.remote.Key
	if len(key) == 0 {
		key = t.source.Key
	}
	for _, name := range key {
		at := engine.IndexFold(t.names, name)
		if at < 0 {
			return nil
		}
		stored = append(stored, storedName(at))
	}
	return stored
}

func (t *tableCopy) lastChunks() []store.Part {
	return engine.Map(t.last.Chunks, func(chunk store.Part) store.Part {
		chunk.File = t.service.path(chunk.File)
		return chunk
	})
}

func rowsOfChunks(chunks ...store.Part) string {
	return sql.DuckParquet(engine.Map(chunks, func(chunk store.Part) string { return chunk.File })...)
}

// mergeByKey returns the held rows with the recent ones in place of those that have their keys, and how many differed.
func (t *tableCopy) mergeByKey(ctx context.Context, held, recent []store.Part) ([]store.Part, int64, error) {
	byKey := " USING (" + strings.Join(t.mergeKey(), ", ") + ")"
	const differing = "FROM %[1]s EXCEPT ALL SELECT held.* FROM %[2]s AS held SEMI JOIN %[1]s AS recent%[3]s"
	fresh, err := t.writeChunk(ctx, fmt.Sprintf(differing, rowsOfChunks(recent...), rowsOfChunks(held...), byKey))
	if err != nil || fresh.Rows == 0 {
		return held, 0, err
	}
	withFresh := " JOIN " + rowsOfChunks(fresh) + " AS fresh" + byKey
	const places = "SELECT DISTINCT held.file_index::BIGINT FROM "
	outdated, err := t.rows(ctx, places+rowsOfChunks(held...)+" AS held SEMI"+withFresh)
	if err != nil {
		return nil, 0, err
	}
	for _, row := range outdated {
		chunk := &held[row[0].(int64)]
		*chunk, err = t.writeChunk(ctx, "SELECT held.* FROM "+rowsOfChunks(*chunk)+" AS held ANTI"+withFresh)
		if err != nil {
			return nil, 0, err
		}
	}
	var chunks []store.Part
	all := slices.DeleteFunc(append(held, fresh), func(chunk store.Part) bool { return chunk.Rows == 0 })
	for _, group := range groupsToMerge(all) {
		if len(group) > 1 {
			group[0], err = t.writeChunk(ctx, "FROM "+rowsOfChunks(group...))
		}
		if err != nil {
			return nil, 0, err
		}
		chunks = append(chunks, group[0])
	}
	return chunks, fresh.Rows, nil
}

func (t *tableCopy) haveSameRows(ctx context.Context, a, b []store.Part) (bool, error) {
	if len(a) == 0 || rowsIn(a) != rowsIn(b) {
		return false, nil
	}
	const query = "SELECT 1 FROM (FROM %s EXCEPT ALL FROM %s) LIMIT 1"
	differing, err := t.rows(ctx, fmt.Sprintf(query, rowsOfChunks(a...), rowsOfChunks(b...)))
	return len(differing) == 0, err
}
