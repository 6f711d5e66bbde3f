package source

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// A Database is one session that only reads. Call Begin before anything but List, and Close at the end.
type Database interface {
	// List returns the tables and views of every schema.
	List(ctx context.Context) ([]Listed, error)
	// Begin starts the one snapshot in which the tables are read.
	Begin(ctx context.Context, tables []TableName) error
	Describe(ctx context.Context, name TableName) (Table, error)
	// Measure gives a type to each column of a selection whose type only its values tell.
	// One that has a type already keeps it, if that holds the values.
	Measure(ctx context.Context, rows *Selection) error
	// Read calls each with every row's values, which last only for the call. NULL is nil. A number is in decimal
	// notation, a boolean t or f, and a date or a time as in ISO 8601.
	Read(ctx context.Context, rows Selection, each func(values [][]byte) error) error
	Count(ctx context.Context, name TableName) (int64, error)
	// Confirm fails if it has turned out that the snapshot did not hold for all that was read.
	Confirm(ctx context.Context) error
	Close()
}

// A TableName has no Schema where it is in the database that the URL names, and that has no schemas.
type TableName struct{ Schema, Name string }

func (n TableName) String() string { return strings.TrimPrefix(n.Schema+"."+n.Name, ".") }

// A Listed is a table or a view.
type Listed struct {
	TableName
	// IsUsual marks one in a schema that is read when none is named.
	IsUsual    bool
	IsReadable bool
	// Definition is a view's SQL, if the account may see it.
	IsView     bool
	Definition string
}

// A Table is what a database says of a table or a view.
type Table struct {
	TableName
	Comment string
	Columns []Column
	Key     []string
	// Unique names the columns that tell rows apart by themselves.
	Unique      []string
	ForeignKeys []ForeignKey
	// EstimatedRows is zero where it is unknown.
	EstimatedRows int64
	// Caution says how reading it falls short of a snapshot.
	Caution phrase.Phrase
}

// A ForeignKey has no TargetColumns where it leads to the target's primary key.
type ForeignKey struct {
	Columns       []string
	Target        TableName
	TargetColumns []string
}

// An Arrival says what becomes of a column.
type Arrival int

// The arrivals.
const (
	// Typed is a type that Flash has.
	Typed Arrival = iota
	// Measured is a type that depends on the values.
	Measured
	// AsText is a type that Flash lacks.
	AsText
	// Binary is left out, unless it is asked for as text.
	Binary
	// Forbidden is a column that the account may not read.
	Forbidden
)

// A Column is a column of a Table.
type Column struct {
	Name, Comment string
	// Native is the database's name for its type, and Type is what it arrives as.
	Native  string
	Type    sql.Type
	Arrival Arrival
	// IsZoned marks moments, which Read gives in UTC.
	IsZoned bool
	// IgnoresCase marks text that the database compares without regard to letter case.
	IgnoresCase bool
	// Expression is the database's SQL for the value that Read gives.
	Expression string
}

// A Selection is some columns of a table. With Since, it has only the rows whose Cursor is NULL or no less than that.
type Selection struct {
	Table   TableName
	Columns []Column
	Cursor  Column
	Since   string
}

// SQLiteExtensions are those that SQLite files usually have.
var SQLiteExtensions = []string{".sqlite", ".sqlite3", ".db", ".db3"}

// IsSQLite reports whether a file is a SQLite database: by its extension, or else by its first bytes.
func IsSQLite(path string) bool {
	const header = "SQLite format 3\x00"
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || KindOf(path) != "" {
		return false
	}
	if slices.ContainsFunc(SQLiteExtensions, func(extension string) bool { return HasExtension(path, extension) }) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(header))))
	return err == nil && string(start) == header
}
