package store

import (
	"time"

	"github.com/otflash/flash/store/phrase"
)

// A Copy is what the next copy of a database's table needs to know of the last.
type Copy struct {
	// From identifies the database, the table and the cursor.
	From string `json:"from"`
	// Digest identifies the rows, in whatever order. It is empty once a cursor's rows have been merged in.
	Digest string `json:"digest,omitempty"`
	// Columns are those that were read, and LeftOut those that the catalog kept from being read.
	Columns []Column `json:"columns"`
	LeftOut []string `json:"leftOut,omitempty"`
	// Key is the table's primary key in the database.
	Key []string `json:"key,omitempty"`

	// The rest is kept only for a table with a cursor. Chunks hold its rows before any transform; without one they are
	// the version's parts. Position is the cursor's greatest value, as the database spells it.
	Chunks   []Part    `json:"chunks,omitempty"`
	Position string    `json:"position,omitempty"`
	WholeAt  time.Time `json:"wholeAt,omitzero"`
}

// Comments are what a database says of a table, and of its columns by their names in lower case.
type Comments struct {
	Table   string            `json:"table,omitempty"`
	Columns map[string]string `json:"columns,omitempty"`
}

// Health tells how the runs of a connection, or of a table of files, have ended.
type Health struct {
	SucceededAt time.Time `json:"succeededAt,omitzero"`
	// Declared identifies what the connection read at that time.
	Declared string `json:"declared,omitempty"`
	// IsFailing says that the last run failed. The last failure is kept after that too.
	IsFailing bool          `json:"failing,omitzero"`
	FailedAt  time.Time     `json:"failedAt,omitzero"`
	Code      string        `json:"code,omitempty"`
	Failure   phrase.Phrase `json:"failure,omitzero"`
	Remedy    phrase.Phrase `json:"remedy,omitzero"`
}

// A Mirror lists the copies of a bucket's objects, by their paths within its folder.
type Mirror map[string]MirroredObject

// A MirroredObject has the object's ETag and size, and the time of its copy's file.
type MirroredObject struct {
	ETag     string    `json:"etag"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

var (
	// Healths is keyed by "connection/" or "table/", and then an id in the catalog in lower case.
	Healths = NewBucket[Health]("healths")
	// Mirrors is keyed by folder.
	Mirrors = NewBucket[Mirror]("mirrors")
)
