package catalog

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// A Reader says where a table's rows come from and how to read them.
type Reader struct {
	Kind  string   `json:"kind"`
	Files Patterns `json:"files,omitempty"`
	// Connection and Schema lead to the Table that a reader of kind database copies.
	// For the kind doris, Table is the db.name that is queried in place.
	Connection string `json:"connection,omitempty"`
	Schema     string `json:"schema,omitempty"`
	Table      string `json:"table,omitempty"`
	// Cursor is the column that grows whenever a row is added or changed. Overlap is how far back from its last
	// value rows are read again: a duration, or a number where the column is one.
	Cursor      string `json:"cursor,omitempty"`
	Overlap     string `json:"overlap,omitempty"`
	ReadOptions `json:",inline"`
	// Exclude lists the paths of files that are not read, though a pattern matches them.
	Exclude Patterns `json:"exclude,omitempty"`
	// FolderColumns gives each file a column for each folder above it that is named key=value.
	FolderColumns bool `json:"folder_columns,omitzero"`
	// PerFile holds the readings of the files that are not read with the options above.
	PerFile []FileReading `json:"per_file,omitempty"`
}

// ReadOptions settle what a file leaves open. Rows count from 1, blank ones included.
type ReadOptions struct {
	Encoding   string `json:"encoding,omitempty"`
	Delimiter  string `json:"delimiter,omitempty"`
	Decimal    string `json:"decimal,omitempty"`
	DateOrder  string `json:"date_order,omitempty"`
	HeaderRow  int    `json:"header_row,omitzero"`
	FirstRow   int    `json:"first_row,omitzero"`
	FooterRows *int   `json:"footer_rows,omitempty"`
	Sheet      string `json:"sheet,omitempty"`
	// Member is a pattern for the files to read in a zip archive.
	Member string `json:"member,omitempty"`
	// PadRows says that a short row lacks its last values.
	PadRows bool `json:"pad_rows,omitzero"`
	// Escape says how a quote is written within a value: double or backslash.
	Escape string `json:"escape,omitempty"`
	// OtherColumns lets a file both lack columns of the table and add others, which is else taken for a mistake.
	OtherColumns bool `json:"other_columns,omitzero"`
	// Types fixes the SQL type of the named columns.
	Types map[string]string `json:"types,omitempty"`
}

// Patterns are paths or globs relative to the workspace. One may be written without a list.
type Patterns []string

// Match lists the files that the patterns name in the workspace at root, each once.
// A pattern that is the path of a file means that file, whatever characters it holds.
func (p Patterns) Match(root string) ([]string, error) {
	workspace := os.DirFS(root)
	var paths []string
	seen := map[string]bool{}
	for _, pattern := range p {
		matches := []string{pattern}
		if info, err := os.Stat(root + "/" + pattern); err != nil || info.IsDir() {
			matches, err = doublestar.Glob(workspace, pattern, doublestar.WithFilesOnly())
			if err != nil {
				return nil, fmt.Errorf("pattern %q: %w", pattern, err)
			}
			slices.Sort(matches)
		}
		for _, path := range matches {
			if !seen[path] {
				seen[path] = true
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// MarshalYAML writes a single pattern as a scalar.
func (p Patterns) MarshalYAML() (any, error) {
	if len(p) == 1 {
		return p[0], nil
	}
	return []string(p), nil
}

// UnmarshalYAML reads a scalar or a list.
func (p *Patterns) UnmarshalYAML(decode func(any) error) error {
	var one string
	if decode(&one) == nil {
		*p = Patterns{one}
		return nil
	}
	return decode((*[]string)(p))
}

// MarshalJSON mirrors MarshalYAML.
func (p Patterns) MarshalJSON() ([]byte, error) {
	value, _ := p.MarshalYAML()
	return json.Marshal(value)
}

// UnmarshalJSON mirrors UnmarshalYAML.
func (p *Patterns) UnmarshalJSON(data []byte) error {
	return p.UnmarshalYAML(func(into any) error { return json.Unmarshal(data, into) })
}
