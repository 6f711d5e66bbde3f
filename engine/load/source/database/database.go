// Package database reads PostgreSQL, MySQL, MariaDB and SQLite. It never writes to them.
package database

import (
	"context"
	dbsql "database/sql"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

const (
	connectTimeout = 10 * time.Second
	// maxSnapshotTries bounds how often a snapshot is begun again, because a table was rewritten just as it began.
	maxSnapshotTries = 5
)

// Open signs in to the database that a connection names.
func Open(ctx context.Context, root string, c catalog.Connection, secret source.Secret) (source.Database, error) {
	limited, cancel := context.WithTimeout(ctx, min(connectTimeout, c.SilenceLimit()))
	defer cancel()
	open := openPostgres
	switch c.Driver() {
	case catalog.MySQL:
		open = openMySQL
	case catalog.SQLite:
		open = openSQLite
	}
	db, err := open(limited, root, c, secret)
	switch {
	case ctx.Err() != nil && err != nil:
		return nil, ctx.Err()
	case limited.Err() != nil && err != nil:
		return nil, silent(c, min(connectTimeout, c.SilenceLimit()))
	}
	return db, err
}

type eachRow = func(values [][]byte) error

// A session is what the three kinds of database share.
type session struct {
	connection catalog.Connection
	// send runs one statement.
	send func(ctx context.Context, statement string, args []string, each eachRow) error
	// explain words a failure that the database itself reported. It returns nil for any other.
	explain func(err error) error
	quote   func(name string) string
}

// query runs one statement, and gives up if the database is silent for too long.
func (s session) query(ctx context.Context, statement string, args []string, each eachRow) error {
	watched, dog, stop := source.Watch(ctx, s.connection.SilenceLimit())
	defer stop()
	var own error
	err := s.send(watched, statement, args, func(values [][]byte) error {
		dog.Pause()
		own = each(values)
		dog.Resume()
		return own
	})
	switch {
	case own != nil || err == nil:
		return own
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(context.Cause(watched), source.ErrSilent):
		return silent(s.connection, s.connection.SilenceLimit())
	}
	if explained := s.explain(err); explained != nil {
		return explained
	}
	return lost(s.connection, err)
}

// texts returns a small result, in which NULL is empty.
func (s session) texts(ctx context.Context, statement string, args ...string) (rows [][]string, err error) {
	return rows, s.query(ctx, statement, args, func(values [][]byte) error {
		rows = append(rows, engine.Map(values, func(value []byte) string { return string(value) }))
		return nil
	})
}

func (s session) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.texts(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s session) from(name source.TableName) string {
	if name.Schema == "" {
		return " FROM " + s.quote(name.Name)
	}
	return " FROM " + s.quote(name.Schema) + "." + s.quote(name.Name)
}

// fromWhere follows the outputs of a query for a selection's rows. Since is a number or a time that Flash wrote.
func (s session) fromWhere(rows source.Selection) string {
	if rows.Since == "" {
		return s.from(rows.Table)
	}
	cursor, since := s.quote(rows.Cursor.Name), rows.Since
	if rows.Cursor.Type.IsTemporal() {
		since = "'" + since + "'"
	}
	return s.from(rows.Table) + " WHERE " + cursor + " >= " + since + " OR " + cursor + " IS NULL"
}

func outputs(columns []source.Column) string {
	return "SELECT " + strings.Join(engine.Map(columns, func(c source.Column) string { return c.Expression }), ", ")
}

func (s session) Read(ctx context.Context, rows source.Selection, each eachRow) error {
	return s.query(ctx, outputs(rows.Columns)+s.fromWhere(rows), nil, each)
}

func (s session) Count(ctx context.Context, name source.TableName) (int64, error) {
	counted, err := s.texts(ctx, "SELECT count(*)"+s.from(name))
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(counted[0][0], 10, 64)
}

func (session) Confirm(context.Context) error { return nil }

// sendOn sends statements through one connection of database/sql.
func sendOn(conn *dbsql.Conn) func(context.Context, string, []string, eachRow) error {
	return func(ctx context.Context, statement string, args []string, each eachRow) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		rows, err := conn.QueryContext(ctx, statement, engine.Map(args, func(arg string) any { return arg })...)
		if err != nil {
			return err
		}
		defer rows.Close()
		names, err := rows.Columns()
		if err != nil {
			return err
		}
		values, targets := make([][]byte, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &cell{value: &values[i], buffer: []byte{}}
		}
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			if err := each(values); err != nil {
				cancel() // else closing the rows would read them all
				return err
			}
		}
		return rows.Err()
	}
}

// A cell scans any value as text, and keeps NULL apart from the empty text.
type cell struct {
	value  *[]byte
	buffer []byte
}

func (c *cell) Scan(value any) error {
	c.buffer = c.buffer[:0]
	switch value := value.(type) {
	case nil:
		*c.value = nil
		return nil
	case []byte:
		c.buffer = append(c.buffer, value...)
	case string:
		c.buffer = append(c.buffer, value...)
	case int64:
		c.buffer = strconv.AppendInt(c.buffer, value, 10)
	case uint64:
		c.buffer = strconv.AppendUint(c.buffer, value, 10)
	case float32:
		c.buffer = strconv.AppendFloat(c.buffer, float64(value), 'f', -1, 32)
	case float64:
		c.buffer = strconv.AppendFloat(c.buffer, value, 'f', -1, 64)
	default:
		return errors.New("the driver gave a value that is neither a number nor text")
	}
	*c.value = c.buffer
	return nil
}

func quoteWith(mark string) func(string) string {
	return func(name string) string { return mark + strings.ReplaceAll(name, mark, mark+mark) + mark }
}

// number reads a count that the database wrote, or zero for NULL.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

var textType = sql.Type{Kind: sql.Varchar}

// fitDigits gives a column the DECIMAL that holds so many digits before and after the point, and those of the type
// that it has. Past what a DECIMAL holds, it is text.
func fitDigits(column *source.Column, whole, scale int) {
	// The engine computes much faster up to this precision.
	const quickPrecision = 18
	if has := column.Type; has.Kind == sql.Decimal && scale <= has.Scale && whole <= has.Precision-has.Scale {
		return
	}
	switch digits := whole + scale; {
	case column.Type == textType || digits > sql.MaxPrecision:
		column.Type, column.Arrival = textType, source.AsText
	case digits > quickPrecision:
		column.Type = sql.DecimalType(sql.MaxPrecision, scale)
	default:
		column.Type = sql.DecimalType(quickPrecision, scale)
	}
}

// addKeyColumn adds one column to a table's last foreign key, or to a new one.
func addKeyColumn(table *source.Table, isNew bool, column string, target source.TableName, targetColumn string) {
	if isNew {
		table.ForeignKeys = append(table.ForeignKeys, source.ForeignKey{Target: target})
	}
	key := &table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns = append(key.Columns, column)
	if targetColumn != "" {
		key.TargetColumns = append(key.TargetColumns, targetColumn)
	}
}

// saying is the first line of a driver's error. No driver repeats a password.
func saying(err error) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(err.Error()), " "), ".")
}

func silent(c catalog.Connection, waited time.Duration) error {
	return message.Error(source.CodeUnavailable, "connection/silent", c.ID, waited).Retry()
}

func lost(c catalog.Connection, err error) error {
	return message.Error(source.CodeUnavailable, "connection/lost", c.ID, saying(err)).Retry()
}

func unreachable(c catalog.Connection, err error) error {
	return message.Error(source.CodeUnavailable, "connection/unreachable", c.ID, saying(err)).Retry()
}

func refused(c catalog.Connection, says string) error {
	return message.Error(source.CodeRefused, "connection/refused", c.ID, says)
}

func wrongSignIn(c catalog.Connection, says string) error {
	return message.Error(source.CodeSignIn, "connection/sign_in_refused", c.ID, says)
}

func unsettled(c catalog.Connection) error {
	return message.Error(source.CodeUnavailable, "connection/keeps_changing", c.ID).Retry()
}
