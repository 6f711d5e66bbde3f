package store

import "github.com/otflash/flash/store/catalog"

// A Guess is what Flash made of a table's names and rows. The catalog's declarations win over it,
// and no access rule reads it.
type Guess struct {
	// Version is the table version that it was proved on.
	Version ID `json:"version"`
	// Sought is the ontology and the name under which that version's links were looked for, once they have been.
	Sought string `json:"sought,omitempty"`
	// NamesOnly marks a version with no rows to read, and Failed one whose rows could not all be read.
	NamesOnly bool `json:"namesOnly,omitzero"`
	Failed    bool `json:"failed,omitzero"`

	Key   []string `json:"key,omitempty"`
	Title string   `json:"title,omitempty"`
	// Time is the default date. A table without one may have TimeVia: its column whose link leads to
	// the table that dates its rows, as an order dates its lines.
	Time    string `json:"time,omitempty"`
	TimeVia string `json:"timeVia,omitempty"`
	// Columns holds roles, aggregates, formats, entities and their titles, by the column's name in lower case.
	Columns map[string]catalog.ColumnNote `json:"columns,omitempty"`
	Links   []GuessedLink                 `json:"links,omitempty"`
}

// A GuessedLink leads from a column to the column of a table in which each of its values stands once.
type GuessedLink struct {
	Column   string `json:"column"`
	ToTable  ID     `json:"toTable"`
	ToColumn string `json:"toColumn"`
	// Cardinality is many_to_one or one_to_one.
	Cardinality string `json:"cardinality"`
}
