package database

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// sqliteFile is read where it lies, through SQLite itself. A copy of the file would miss its write-ahead log.
type sqliteFile struct {
	session
	pool *dbsql.DB
	conn *dbsql.Conn
}

func openSQLite(ctx context.Context, root string, c catalog.Connection, _ source.Secret) (source.Database, error) {
	path := source.Resolve(root, c.Path())
	if _, err := os.Stat(path); err != nil {
		return nil, message.Error(source.CodeUnavailable, "connection/no_file", c.ID, err)
	}
	// A file from elsewhere may have views that call functions with effects, which an untrusted schema cannot.
	options := fmt.Sprintf("mode=ro&_pragma=busy_timeout(%d)&_pragma=trusted_schema(0)",
		min(c.SilenceLimit()/2, connectTimeout).Milliseconds())
	pool, err := dbsql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return nil, err
	}
	s := &sqliteFile{pool: pool}
	// In double quotes, the name of a column that is gone would be read as text.
	s.session = session{connection: c, explain: s.explain, quote: quoteWith("`")}
	s.conn, err = pool.Conn(ctx)
	if err != nil {
		_ = pool.Close() // it has no connection
		return nil, s.explain(err)
	}
	s.send = sendOn(s.conn)
	return s, nil
}

func (s *sqliteFile) Close() { _, _ = s.conn.Close(), s.pool.Close() } // it has written nothing

func (s *sqliteFile) explain(err error) error {
	if failure, isSQLites := errors.AsType[*sqlite.Error](err); isSQLites {
		switch failure.Code() & 0xff {
		case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
			return message.Error(source.CodeUnavailable, "connection/locked", s.connection.ID).Retry()
		case codes.SQLITE_ERROR:
			return refused(s.connection, saying(err))
		}
	}
	return message.Error(engine.CodeFileUnreadable, "connection/not_sqlite", s.connection.Path(), saying(err))
}

// List leaves out virtual tables, such as a text index, and the tables that hold their insides.
func (s *sqliteFile) List(ctx context.Context) (listed []source.Listed, err error) {
	all, err := s.texts(ctx, `SELECT t.name, t.type, (SELECT sql FROM sqlite_schema s WHERE s.name = t.name)
		FROM pragma_table_list t
		WHERE t.schema = 'main' AND t.type IN ('table', 'view') AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY 1`)
	for i := 0; i < len(all) && err == nil; i++ {
		table := source.Listed{TableName: source.TableName{Name: all[i][0]}, IsUsual: true, IsReadable: true}
		table.IsView, table.Definition = all[i][1] == "view", all[i][2]
		// A view may need a table that is gone, or a function of the program that made it.
		err = s.run(ctx, "SELECT *"+s.from(table.TableName)+" LIMIT 0")
		if engine.HasCode(err, source.CodeRefused) {
			table.IsReadable, err = false, nil
		}
		listed = append(listed, table)
	}
	return listed, err
}

// Begin has its snapshot from the first read on.
func (s *sqliteFile) Begin(ctx context.Context, _ []source.TableName) error {
	return s.run(ctx, "BEGIN", "SELECT count(*) FROM sqlite_schema")
}

func (s *sqliteFile) Describe(ctx context.Context, name source.TableName) (table source.Table, err error) {
	table.TableName = name
	ask := func(query string) (rows [][]string) {
		if err == nil {
			rows, err = s.texts(ctx, query, name.Name)
		}
		return rows
	}
	for _, row := range ask("SELECT name, type FROM pragma_table_xinfo(?) WHERE hidden <> 1") {
		// The plus takes the declared type away, by which the driver would parse times in a way of its own.
		table.Columns = append(table.Columns, source.Column{
			Name: row[0], Native: row[1], Arrival: source.Measured, Expression: "+" + s.quote(row[0]),
		})
	}
	for _, row := range ask("SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk") {
		table.Key = append(table.Key, row[0])
	}
	if len(table.Key) == 1 {
		table.Unique = slices.Clone(table.Key)
	}
	for _, row := range ask(`SELECT min(c.name) FROM pragma_index_list(?) i, pragma_index_info(i.name) c
		WHERE i."unique" AND NOT i.partial GROUP BY i.name HAVING count(*) = 1`) {
		table.Unique = append(table.Unique, row[0])
	}
	for _, row := range ask(`SELECT seq, "from", "table", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq`) {
		addKeyColumn(&table, row[0] == "0", row[1], source.TableName{Name: row[2]}, row[3])
	}
	return table, err
}

// Read compares times as times, since their texts may be spelled in several ways.
func (s *sqliteFile) Read(ctx context.Context, rows source.Selection, each eachRow) error {
	where := s.fromWhere(rows)
	if rows.Since != "" && rows.Cursor.Type.IsTemporal() {
		where = s.from(rows.Table) + fmt.Sprintf(" WHERE coalesce(julianday(%s) >= julianday('%s'), true)",
			s.quote(rows.Cursor.Name), rows.Since)
	}
	respelled := make([][]byte, len(rows.Columns))
	return s.query(ctx, outputs(rows.Columns)+where, nil, func(values [][]byte) error {
		for i, column := range rows.Columns {
			if values[i] != nil && column.Type.IsTemporal() {
				respelled[i] = respellTime(respelled[i][:0], values[i], column.Type)
				values[i] = respelled[i]
			}
		}
		return each(values)
	})
}
