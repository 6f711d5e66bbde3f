package store

import (
	"slices"
	"strings"
)

// A Permit is what one rule gives a user of a table: some columns of some rows.
type Permit struct {
	// Columns is empty for all of them.
	Columns []string `json:"columns,omitempty"`
	// Filters must all hold for a row.
	Filters []RowFilter `json:"filters,omitempty"`
}

// A RowFilter is a rule's condition, bound to its user.
type RowFilter struct {
	// Rows is SQL over all the columns of the table at the end of Path.
	Rows string `json:"rows"`
	// User and Attributes hold as much of the user as Rows reads.
	User       string              `json:"user,omitempty"`
	Attributes map[string][]string `json:"attributes,omitempty"`
	// Path leads to the row that a row belongs to. Without one, the condition is on the row itself.
	Path []LinkStep `json:"path,omitempty"`
}

// A LinkStep leads from a column to the rows of a table that have its value as their key.
type LinkStep struct {
	Column string `json:"column"`
	Table  ID     `json:"table"`
	Key    string `json:"key"`
}

// Seen is what a result drew on of one table. Here the permits list their columns, and may have none.
// It holds the text of rules: never show it to the caller.
type Seen struct {
	Table   ID       `json:"table"`
	Permits []Permit `json:"permits"`
}

// Gives reports whether the permit has every one of the columns.
func (p Permit) Gives(columns ...string) bool {
	return len(p.Columns) == 0 || !slices.ContainsFunc(columns, func(wanted string) bool {
		return !slices.ContainsFunc(p.Columns, func(name string) bool { return strings.EqualFold(name, wanted) })
	})
}

// HasRowsOf reports whether the permit provably has every row that another has.
func (p Permit) HasRowsOf(other Permit) bool {
	return !slices.ContainsFunc(p.Filters, func(f RowFilter) bool {
		return !slices.ContainsFunc(other.Filters, f.followsFrom)
	})
}

// followsFrom relies on a condition never losing a row when its user gains an attribute's value.
func (f RowFilter) followsFrom(other RowFilter) bool {
	for name, values := range other.Attributes {
		for _, value := range values {
			if _, isHeld := slices.BinarySearch(f.Attributes[name], value); !isHeld {
				return false
			}
		}
	}
	return f.Rows == other.Rows && f.User == other.User && slices.Equal(f.Path, other.Path)
}
