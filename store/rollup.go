package store

import (
	"encoding/json"

	"github.com/otflash/flash/store/catalog"
)

// A Rollup is an immutable Parquet file of a table version's aggregates.
type Rollup struct {
	// Name starts with a space, as no table's does.
	Name string `json:"name"`
	// Recipe identifies what is computed, apart from the rows that it is computed from.
	Recipe  string   `json:"recipe"`
	File    string   `json:"file"`
	Columns []Column `json:"columns"`
	Rows    int64    `json:"rows"`
}

// Files lists the files that a version is made of.
func (v TableVersion) Files() (files []string) {
	for _, part := range v.Parts {
		files = append(files, part.File)
	}
	for _, rollup := range v.Rollups {
		files = append(files, rollup.File)
	}
	return files
}

// Analytics is what the catalog declares for one ontology's metrics and dashboards.
type Analytics struct {
	ConfigHash string          `json:"configHash"`
	Catalog    catalog.Catalog `json:"catalog"`
	// DashboardIDs is keyed by a dashboard's id in the catalog, in lower case.
	DashboardIDs map[string]ID `json:"dashboardIds,omitempty"`
}

// A Build is what a table's next ingestion can reuse of its last. Losing it costs only time.
type Build struct {
	// Reading identifies the reader's options, and Shapes holds what they found in each file, by its content
	// and any reading of its own.
	Reading string                     `json:"reading"`
	Shapes  map[string]json.RawMessage `json:"shapes"`
	// Read are the columns before any transform.
	Read []Column `json:"read"`
	// Units are in the order of their rows in the current version.
	Units []Unit `json:"units"`
	// Reader is the source's at the time, and Found what each file turned out to be, by the keys of Shapes.
	// Format 1 has neither.
	Reader catalog.Reader   `json:"reader,omitzero"`
	Found  map[string]Found `json:"found,omitempty"`
	// OldText names the columns of Read that have been text since format 1.
	OldText []string `json:"oldText,omitempty"`
	// Copy is set for a table that comes from a database.
	Copy Copy `json:"copy,omitzero"`
}

// Found is what reading a file found out.
type Found struct {
	Options catalog.ReadOptions `json:"options,omitzero"`
	Rows    int64               `json:"rows"`
	// SkippedTop and SkippedEnd hash the first label that an option left out below the header and at the end.
	SkippedTop string `json:"skippedTop,omitempty"`
	SkippedEnd string `json:"skippedEnd,omitempty"`
}

// A Unit is one file, or all the files of a source that removes duplicates.
type Unit struct {
	// Key identifies the unit's content and all that was done to it.
	Key  string `json:"key"`
	Rows int64  `json:"rows"`
	// Partials holds the unit's own share of each rollup, by the rollup's Recipe.
	Partials map[string]Rollup `json:"partials,omitempty"`
}

// Builds is keyed by table id.
var Builds = NewBucket[Build]("builds")
