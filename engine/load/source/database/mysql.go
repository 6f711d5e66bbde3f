package database

import (
	"context"
	dbsql "database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// mySQL is MariaDB too. Its schemas are its databases.
type mySQL struct {
	session
	pool *dbsql.DB
	conn *dbsql.Conn
	// own is the database that the URL names.
	own string
}

func openMySQL(ctx context.Context, root string, c catalog.Connection, secret source.Secret) (source.Database, error) {
	config, err := mySQLConfig(root, c)
	if err != nil {
		return nil, message.Error(engine.CodeInvalidArgument, "connection/url_not_taken", c.ID, err)
	}
	config.Passwd, config.Logger = secret.Password, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, message.Error(engine.CodeInvalidArgument, "connection/url_not_taken", c.ID, saying(err))
	}
	m := &mySQL{pool: dbsql.OpenDB(connector), own: config.DBName}
	m.session = session{connection: c, explain: m.explain, quote: quoteWith("`")}
	m.conn, err = m.pool.Conn(ctx)
	if err == nil {
		m.send = sendOn(m.conn)
		if err := m.setUp(ctx); err != nil {
			m.Close()
			return nil, err
		}
		return m, nil
	}
	_ = m.pool.Close() // it has no connection
	if explained := m.explain(err); explained != nil {
		return nil, explained
	}
	return nil, unreachable(c, err)
}

func (m *mySQL) setUp(ctx context.Context) error {
	seconds := max(int(m.connection.SilenceLimit().Seconds())/2, 1)
	return m.run(ctx, "SET NAMES utf8mb4", "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		// A server's own limit on a result would shorten the copy, or the list of tables, in silence.
		fmt.Sprintf("SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, sql_mode = '',"+
			" net_write_timeout = 3600, lock_wait_timeout = %d", seconds))
}

func (m *mySQL) Close() { _, _ = m.conn.Close(), m.pool.Close() } // it has written nothing

// errRewritten is a table that was truncated or altered after the snapshot began.
var errRewritten = errors.New("a table's definition has changed")

func (m *mySQL) explain(err error) error {
	failure, isServers := errors.AsType[*mysql.MySQLError](err)
	if !isServers {
		return nil
	}
	switch failure.Number {
	case 1045, 1698, 1820, 1862:
		return wrongSignIn(m.connection, failure.Message)
	case 1205:
		return message.Error(source.CodeUnavailable, "connection/locked", m.connection.ID).Retry()
	case 1040, 1053, 1317, 1927:
		return lost(m.connection, errors.New(failure.Message))
	case 1412:
		return message.Error(source.CodeUnavailable, "connection/keeps_changing", m.connection.ID).Because(errRewritten)
	}
	return refused(m.connection, failure.Message)
}

// nameOf leaves out the schema that the URL names, so that the catalog follows a change of the URL.
func (m *mySQL) nameOf(schema, name string) source.TableName {
	if schema == m.own {
		schema = ""
	}
	return source.TableName{Schema: schema, Name: name}
}

// List has only the tables on which the account has some privilege.
func (m *mySQL) List(ctx context.Context) ([]source.Listed, error) {
	rows, err := m.texts(ctx, `SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, VIEW_DEFINITION
		FROM information_schema.TABLES LEFT JOIN information_schema.VIEWS USING (TABLE_SCHEMA, TABLE_NAME)
		WHERE TABLE_TYPE IN ('BASE TABLE', 'VIEW', 'SYSTEM VERSIONED')
			AND TABLE_SCHEMA NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')
		ORDER BY BINARY TABLE_SCHEMA, BINARY TABLE_NAME`)
	listed := engine.Map(rows, func(row []string) source.Listed {
		return source.Listed{
			TableName: m.nameOf(row[0], row[1]), IsUsual: row[0] == m.own, IsReadable: true,
			IsView: row[2] == "VIEW", Definition: row[3],
		}
	})
	listed = slices.CompactFunc(listed, func(a, b source.Listed) bool { return a.TableName == b.TableName })
	for i := 0; i < len(listed) && err == nil; i++ {
		if listed[i].IsUsual {
			err = m.run(ctx, "SELECT 1"+m.from(listed[i].TableName)+" LIMIT 0")
		}
		if engine.HasCode(err, source.CodeRefused) {
			listed[i].IsReadable, err = false, nil
		}
	}
	return listed, err
}

// Begin reads a row of each table at once, which keeps it from being altered, renamed or truncated until the end.
func (m *mySQL) Begin(ctx context.Context, tables []source.TableName) error {
	statements := []string{"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"}
	for _, name := range tables {
		statements = append(statements, "SELECT 1"+m.from(name)+" LIMIT 1")
	}
	for range maxSnapshotTries {
		if err := m.run(ctx, statements...); !errors.Is(err, errRewritten) {
			return err
		}
	}
	return unsettled(m.connection)
}

func (m *mySQL) Describe(ctx context.Context, name source.TableName) (table source.Table, err error) {
	table.TableName = name
	if name.Schema == "" {
		name.Schema = m.own
	}
	ask := func(outputs, from, rest string) (rows [][]string) {
		if err == nil {
			const query = "SELECT %s FROM information_schema.%s WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? %s"
			rows, err = m.texts(ctx, fmt.Sprintf(query, outputs, from, rest), name.Schema, name.Name)
		}
		return rows
	}
	for _, row := range ask("TABLE_COMMENT, TABLE_ROWS, ENGINE", "TABLES", "AND TABLE_TYPE <> 'VIEW'") {
		table.Comment, table.EstimatedRows = row[0], int64(number(row[1]))
		if !slices.Contains([]string{"InnoDB", "ROCKSDB"}, row[2]) {
			table.Caution = phrase.Of("connection/engine_has_no_snapshot", row[2])
		}
	}
	const ofColumns = "COLUMN_NAME, COLUMN_COMMENT, COLUMN_TYPE, DATA_TYPE, NUMERIC_PRECISION," +
		" coalesce(NUMERIC_SCALE, DATETIME_PRECISION), COLLATION_NAME, PRIVILEGES"
	for _, row := range ask(ofColumns, "COLUMNS", "ORDER BY ORDINAL_POSITION") {
		column := source.Column{Name: row[0], Comment: row[1], Native: row[2], Expression: m.quote(row[0])}
		setMySQLType(&column, strings.ToLower(row[3]), number(row[4]), number(row[5]))
		column.IgnoresCase = strings.HasSuffix(row[6], "_ci")
		if !strings.Contains(row[7], "select") {
			column.Arrival = source.Forbidden
		}
		table.Columns = append(table.Columns, column)
	}
	indexes := map[string][]string{}
	for _, row := range ask("INDEX_NAME, COLUMN_NAME", "STATISTICS", "AND NON_UNIQUE = 0 ORDER BY SEQ_IN_INDEX") {
		indexes[row[0]] = append(indexes[row[0]], row[1])
	}
	table.Key = indexes["PRIMARY"]
	for _, columns := range indexes {
		if len(columns) == 1 {
			table.Unique = append(table.Unique, columns[0])
		}
	}
	const ofKeys = "ORDINAL_POSITION, COLUMN_NAME," +
		" REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME, REFERENCED_COLUMN_NAME"
	const foreign = "AND REFERENCED_TABLE_NAME IS NOT NULL ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION"
	for i, row := range ask(ofKeys, "KEY_COLUMN_USAGE", foreign) {
		addKeyColumn(&table, i == 0 || row[0] == "1", row[1], m.nameOf(row[2], row[3]), row[4])
	}
	return table, err
}

// mySQLIntegers gives each type its kind where it is signed, and where it is not.
// TINYINT(1) is among them: it stands for a boolean, but holds any small number.
var mySQLIntegers = map[string][2]sql.Type{
	"tinyint":   {{Kind: sql.TinyInt}, {Kind: sql.SmallInt}},
	"smallint":  {{Kind: sql.SmallInt}, {Kind: sql.Int}},
	"year":      {{Kind: sql.SmallInt}, {Kind: sql.SmallInt}},
	"mediumint": {{Kind: sql.Int}, {Kind: sql.Int}},
	"int":       {{Kind: sql.Int}, {Kind: sql.BigInt}},
	"bigint":    {{Kind: sql.BigInt}, sql.DecimalType(20, 0)},
}

var (
	mySQLTexts    = []string{"char", "varchar", "tinytext", "text", "mediumtext", "longtext"}
	mySQLBinaries = []string{
		"binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector",
		"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon",
		"geometrycollection", "geomcollection",
	}
)

func setMySQLType(column *source.Column, name string, precision, scale int) {
	column.Type = textType
	switch types, isInteger := mySQLIntegers[name]; {
	case isInteger && strings.Contains(column.Native, "unsigned"):
		column.Type = types[1]
	case isInteger:
		column.Type = types[0]
	case name == "bit" && precision < 64:
		column.Type, column.Expression = sql.Type{Kind: sql.BigInt}, column.Expression+" + 0"
	case name == "bit":
		column.Type, column.Expression = sql.DecimalType(20, 0), column.Expression+" + 0"
	case name == "decimal" && precision <= sql.MaxPrecision:
		column.Type = sql.DecimalType(precision, scale)
	case name == "decimal":
		column.Type, column.Arrival = sql.Type{}, source.Measured
	case name == "float":
		// The server prints a FLOAT with only six digits, and a sum with all of them.
		column.Type, column.Expression = sql.Type{Kind: sql.Float}, column.Expression+" + 0e0"
	case name == "double":
		column.Type = sql.Type{Kind: sql.Double}
	case name == "date":
		column.Type = sql.Type{Kind: sql.Date}
	case name == "datetime" || name == "timestamp":
		column.Type, column.IsZoned = sql.Type{Kind: sql.DateTime, Scale: scale}, name == "timestamp"
	case slices.Contains(mySQLBinaries, name):
		column.Arrival, column.Expression = source.Binary, "lower(hex("+column.Expression+"))"
	case !slices.Contains(mySQLTexts, name):
		column.Arrival = source.AsText
	}
}

// Measure counts the digits that a DECIMAL of over 38 really has. The server pads each value to the declared scale.
func (m *mySQL) Measure(ctx context.Context, rows *source.Selection) error {
	for i, column := range rows.Columns {
		if column.Arrival != source.Measured {
			continue
		}
		const sizes = "SELECT length(truncate(max(abs(%[1]s)), 0))," +
			" max(length(trim(TRAILING '0' FROM substring_index(concat(%[1]s + 0.0), '.', -1))))"
		found, err := m.texts(ctx, fmt.Sprintf(sizes, column.Expression)+m.fromWhere(*rows))
		if err != nil {
			return err
		}
		fitDigits(&rows.Columns[i], number(found[0][0]), number(found[0][1]))
	}
	return nil
}
