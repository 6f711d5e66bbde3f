package store

import "strings"

// A Part is an immutable Parquet file with some of a table version's rows. Versions share parts.
type Part struct {
	// File is relative to the workspace, so a workspace can be moved.
	File string `json:"file"`
	Rows int64  `json:"rows"`
	// Bytes and SHA256 are zero for a part that format 1 wrote.
	Bytes  int64  `json:"bytes,omitzero"`
	SHA256 string `json:"sha256,omitempty"`
	// Columns are the file's own, where they are not the version's. They match the version's by name: one that the
	// part lacks is NULL, and one of another type is cast. One without a name is no longer read.
	Columns []Column `json:"columns,omitempty"`
	// LongTexts has the bytes of the longest value of each column with a long one, by its name in lower case.
	LongTexts map[string]int `json:"longTexts,omitempty"`
}

// LongestText returns the bytes of a column's longest value, or zero if none is known to be long.
func (v TableVersion) LongestText(column string) (bytes int) {
	column = strings.ToLower(column)
	for _, part := range v.Parts {
		bytes = max(bytes, part.LongTexts[column])
	}
	return bytes
}

// ColumnsOf returns the columns that the file of one of the version's parts has.
func (v TableVersion) ColumnsOf(part Part) []Column {
	if part.Columns == nil {
		return v.Columns
	}
	return part.Columns
}

// A RestorePoint is what an undo needs, beside a retired version, to make it the current one again.
type RestorePoint struct {
	Build  Build       `json:"build"`
	Inputs []InputFile `json:"inputs"`
	// Origins are those that the next version's import changed, as they were before.
	Origins map[string]Origin `json:"origins,omitempty"`
}

// RestorePoints has the keys of RetiredVersions.
var RestorePoints = NewBucket[RestorePoint]("restore_points")
