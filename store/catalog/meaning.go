package catalog

import (
	"strings"
)

// None stands where a name or a choice could, and stops it from being guessed.
const None = "none"

// IsNone reports whether a declared value is None.
func IsNone(value string) bool { return strings.EqualFold(value, None) }

// A TableNote says what a table's rows are.
type TableNote struct {
	Label    string   `json:"label,omitempty"`
	Synonyms []string `json:"synonyms,omitempty"`
	// Key holds the columns that together tell rows apart, and Title is the one that names a row.
	Key   Names  `json:"key,omitempty"`
	Title string `json:"title,omitempty"`
	// Time is the date that "in 2025" and "monthly" mean: a column, or table.column of a table that rows belong to.
	Time string `json:"time,omitempty"`
}

// A ColumnNote says what a column means.
type ColumnNote struct {
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Unit        string   `json:"unit,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`

	Role Role `json:"role,omitempty"`
	// Aggregate is what a number means when it is named by itself.
	Aggregate string `json:"aggregate,omitempty"`
	Format    string `json:"format,omitempty"`
	// Currency is the column that says which currency each amount is in.
	Currency string `json:"currency,omitempty"`
	// Entity is the thing that a key stands for, where that has no table of its own. Title is the column that names it.
	Entity string `json:"entity,omitempty"`
	Title  string `json:"title,omitempty"`
	// Values holds other words for some of the column's values.
	Values map[string][]string `json:"values,omitempty"`
}

// A Role says how a column is used.
type Role string

// The roles.
const (
	RoleKey       Role = "key"
	RoleDimension Role = "dimension"
	RoleMeasure   Role = "measure"
	RoleTime      Role = "time"
	RoleFlag      Role = "flag"
)

// The values that a ColumnNote's choices can have.
var (
	Roles             = []Role{RoleKey, RoleDimension, RoleMeasure, RoleTime, RoleFlag, None}
	DefaultAggregates = []string{"sum", "avg", "min", "max", None}
	Formats           = []string{"number", "integer", "percent", "currency", None}
)

// A NamedFilter is a SQL condition on a source's rows that can be asked for by name.
type NamedFilter struct {
	ID          string   `json:"id"`
	Source      string   `json:"source"`
	Expression  string   `json:"expression"`
	Description string   `json:"description,omitempty"`
	Synonyms    []string `json:"synonyms,omitempty"`
}

// A View is a SQL query that is queried like a table, under each caller's own rules.
type View struct {
	ID          string `json:"id"`
	SQL         string `json:"sql"`
	Description string `json:"description,omitempty"`
}

// Names are column names. One may be written without a list.
type Names []string

// IsNone reports whether None stands in place of the names.
func (n Names) IsNone() bool { return len(n) == 1 && IsNone(n[0]) }

// UnmarshalYAML reads a scalar or a list.
func (n *Names) UnmarshalYAML(decode func(any) error) error {
	return (*Patterns)(n).UnmarshalYAML(decode)
}

// UnmarshalJSON mirrors UnmarshalYAML.
func (n *Names) UnmarshalJSON(data []byte) error { return (*Patterns)(n).UnmarshalJSON(data) }

// Links are an ontology's links. None in place of the list is read as one link from nowhere to None,
// which stops every guess of a link.
type Links []Link

// UnmarshalYAML reads a list, or None.
func (l *Links) UnmarshalYAML(decode func(any) error) error {
	var word string
	if decode(&word) == nil && IsNone(word) {
		*l = Links{{To: None}}
		return nil
	}
	return decode((*[]Link)(l))
}

// UnmarshalJSON mirrors UnmarshalYAML.
func (l *Links) UnmarshalJSON(data []byte) error {
	return l.UnmarshalYAML(func(into any) error { return decodeStrictly(data, into) })
}

// StopsGuess reports a link that leads to None.
func (l Link) StopsGuess() bool { return IsNone(l.To) }

// Ends lists the columns that the link names.
func (l Link) Ends() []string {
	switch {
	case !l.StopsGuess():
		return []string{l.From, l.To}
	case l.From == "":
		return nil
	}
	return []string{l.From}
}
