package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// A database is the rowSource of a connection's tables, which it reads in one snapshot. For each table:
//
//  1. Choose the columns, from the schema as it is in the snapshot.
//  2. If the table has a cursor, and its last copy can be built on, merge the new and changed rows into that.
//  3. Else stream all rows into chunks of Parquet, checking each value.
//  4. If the rows are those of the last copy, give that copy's inputs, so that no version is made.
type database struct {
	source.Database
	connection catalog.Connection
	catalog    *catalog.Catalog
	listed     []source.Listed
	// tables are keyed by the id of their source.
	tables map[string]source.Table
}

func (c *change) openDatabase(
	ctx context.Context, connection catalog.Connection, given source.Secret,
) (db *database, err error) {
	c.scratch.progress(engine.Progress{Step: phrase.Of("connection/connecting", connection.ID)})
	db = &database{connection: connection, catalog: &c.snapshot.Catalog, tables: map[string]source.Table{}}
	err = c.signIn(connection, given, func(secret source.Secret) (err error) {
		db.Database, err = c.options.Drivers.OpenDatabase(ctx, c.Root, connection, secret)
		return err
	})
	if err != nil {
		return nil, err
	}
	db.listed, err = db.List(ctx)
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// find prefers the exact name to one in another letter case. A name without a schema is looked for in the usual ones.
func (db *database) find(name source.TableName) (source.Listed, bool) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for _, listed := range db.listed {
			isInSchema := same(listed.Schema, name.Schema) || name.Schema == "" && listed.IsUsual
			if isInSchema && same(listed.Name, name.Name) {
				return listed, true
			}
		}
	}
	return source.Listed{}, false
}

// begin takes the snapshot for those of the sources that the connection feeds, and describes their tables in it.
func (db *database) begin(ctx context.Context, sources []catalog.Source) (err error) {
	var ids []string
	var names []source.TableName
	for _, declared := range sources {
		if !db.connection.Feeds(declared) {
			continue
		}
		name := source.TableName{Schema: declared.Reader.Schema, Name: declared.Reader.Table}
		listed, exists := db.find(name)
		if !exists || !listed.IsReadable {
			return message.Error(source.CodeChanged, "connection/table_gone",
				db.connection.ID, name, declared.TableName())
		}
		ids, names = append(ids, declared.ID), append(names, listed.TableName)
	}
	err = db.Begin(ctx, names)
	for i := 0; i < len(ids) && err == nil; i++ {
		db.tables[ids[i]], err = db.Describe(ctx, names[i])
	}
	return err
}

// A tableCopy is the copying of one table.
type tableCopy struct {
	*versionBuild
	db *database
	// remote is the table in the database, and last what was copied from it before.
	remote source.Table
	last   store.Copy
	// selection holds the columns that are read, and names what they are called here.
	selection source.Selection
	names     []string
}

func (db *database) inputs(ctx context.Context, v *versionBuild) (inputs []input, err error) {
	t := &tableCopy{versionBuild: v, db: db, remote: db.tables[v.source.ID], last: v.standing.Copy}
	reader := v.source.Reader
	v.copied = store.Copy{
		From: hashOf(placeOf(db.connection), t.remote.TableName, reader.Cursor, v.zone.String()), Key: t.remote.Key,
	}
	t.chooseColumns()
	if err := t.checkSchema(); err != nil {
		return nil, err
	}
	chunks, isMerged, err := t.followCursor(ctx)
	isSame := false
	if err == nil && !isMerged {
		chunks, isSame, err = t.copyWhole(ctx)
	}
	if err != nil {
		return nil, err
	}
	t.describe()
	if isSame && !v.rereads && v.service.isCurrent(db.catalog, v.table, v.source, v.table.Current.Inputs) {
		v.copied.Chunks = t.last.Chunks
		asInput := func(held store.InputFile) input { return input{fingerprint: held} }
		return engine.Map(v.table.Current.Inputs, asInput), nil
	}
	for _, chunk := range chunks {
		inputs = append(inputs, t.inputOf(chunk))
		if reader.Cursor != "" {
			chunk.File = v.keep(chunk.File)
			v.copied.Chunks = append(v.copied.Chunks, chunk)
		}
	}
	return inputs, nil
}

// copyWhole reads every row. isSame says that they are the rows of the last copy.
func (t *tableCopy) copyWhole(ctx context.Context) (chunks []store.Part, isSame bool, err error) {
	rows := t.selection
	rows.Columns = slices.Clone(rows.Columns)
	if err := t.db.Measure(ctx, &rows); err != nil {
		return nil, false, err
	}
	if err := t.checkStaysTyped(ctx, rows); err != nil {
		return nil, false, err
	}
	if err := t.settleColumns(rows); err != nil {
		return nil, false, err
	}
	read, err := t.read(ctx, "")
	if err != nil {
		return nil, false, err
	}
	t.copied.Digest = read.digest
	if t.source.Reader.Cursor != "" {
		t.copied.Position, t.copied.WholeAt = read.position, t.service.Now()
	}
	switch {
	case !t.isLikeLast():
	case t.last.Digest != "":
		isSame = t.last.Digest == read.digest
	default:
		isSame, err = t.haveSameRows(ctx, t.lastChunks(), read.chunks)
	}
	return read.chunks, isSame, err
}

// isLikeLast reports whether the last copy was of the same columns, and is whole.
func (t *tableCopy) isLikeLast() bool {
	return t.last.From == t.copied.From && slices.Equal(t.last.Columns, t.copied.Columns) &&
		!slices.ContainsFunc(t.last.Chunks, t.service.isDamaged)
}

// inputOf has the columns in the input's fingerprint, since a chunk's bytes do not hold their names.
func (t *tableCopy) inputOf(chunk store.Part) input {
	name := t.remote.String()
	chunk.Columns = t.copied.Columns
	fingerprint := store.InputFile{Path: name, Size: chunk.Bytes, SHA256: chunk.SHA256, Reading: hashOf(chunk.Columns)}
	return input{name: name, path: chunk.File, chunk: &chunk, fingerprint: fingerprint}
}

// describeChunk is the describer of a chunk, which is stored as a part is.
func describeChunk(_ context.Context, _ *build, in input) (file typedFile, names []string, _ error) {
	file = typedFile{input: in, from: sql.DuckParquet(in.path) + " AS file"}
	for _, column := range in.chunk.Columns {
		typ, _ := sql.ParseType(column.Type) // it was written from a Type
		file.columns = append(file.columns, typedColumn{value: "file." + column.Stored, typ: typ})
		names = append(names, column.Name)
	}
	return file, names, nil
}
