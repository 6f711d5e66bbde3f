package ingest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/phrase"
)

// A reader looks at one file.
type reader func(context.Context, *build, input) (part, error)

// A part is a file whose columns are known.
type part struct {
	input
	shapes []shape
	place  func(line int) phrase.Phrase
	// load returns DuckDB SQL that selects the columns at positions as the schema's, and if numbered, then
	// each row's line.
	load func(ctx context.Context, s schema, positions []int, numbered bool) (query string, err error)
}

// A shape is a column of one file.
// Shapes are remembered, so that a table's types can be settled without reading its old files again.
type shape struct {
	Name  string `json:"name"`
	Spare bool   `json:"spare,omitzero"`
	// Type is set where the file has types of its own, and Shape elsewhere.
	Type string `json:"type,omitempty"`
	cell.Shape
}

// A schema is the columns that all of a source's files are read as.
type schema struct {
	names []string
	types []sql.Type
	// given marks the types that the user fixed.
	given []bool
	// first names the file that the names come from.
	first string
}

// open looks at every file that an input holds.
func (b *build) open(ctx context.Context, in input) (parts []part, err error) {
	files, kind, err := b.unpack(ctx, in)
	for i := 0; i < len(files) && err == nil; i++ {
		var found part
		found, err = readers[kind](ctx, b, files[i])
		parts = append(parts, found)
	}
	return parts, err
}

// positionsIn finds each of the schema's columns in a file, which may have spare ones besides.
func (s schema) positionsIn(p part) ([]int, error) {
	positions := engine.Map(s.names, func(name string) int {
		return slices.IndexFunc(p.shapes, func(own shape) bool { return strings.EqualFold(name, own.Name) })
	})
	var have []string
	matches := !slices.Contains(positions, -1)
	for i, own := range p.shapes {
		if !own.Spare {
			have = append(have, own.Name)
			matches = matches && slices.Contains(positions, i)
		}
	}
	if !matches {
		own := message.Commas(message.Quoted(have))
		wanted := message.Commas(message.Quoted(s.names))
		return nil, message.Error(engine.CodeFileUnreadable, "ingest/other_columns", p.name, own, s.first, wanted)
	}
	return positions, nil
}

// settle gives each column the type that the user fixed, or else one that holds its values in every file.
func (b *build) settle(parts []part) (s schema, err error) {
	s.first = parts[0].name
	for _, own := range parts[0].shapes {
		if !own.Spare || len(parts) == 1 {
			s.names = append(s.names, own.Name)
		}
	}
	s.types, err = fixedTypes(b.options, s.names)
	if err != nil {
		return s, err
	}
	byColumn := make([][]shape, len(s.names))
	for _, p := range parts {
		positions, err := s.positionsIn(p)
		if err != nil {
			return s, err
		}
		for i, at := range positions {
			byColumn[i] = append(byColumn[i], p.shapes[at])
		}
	}
	for i, shapes := range byColumn {
		s.given = append(s.given, s.types[i].Kind != sql.Null)
		s.types[i] = cmp.Or(s.types[i], widest(shapes))
	}
	return s, nil
}

// widest returns the type that holds a column in each of the files.
func widest(shapes []shape) (typ sql.Type) {
	var spelled []cell.Shape
	var types []sql.Type
	for _, own := range shapes {
		if known, err := sql.ParseType(own.Type); own.Type != "" && err == nil {
			types = append(types, known)
		} else {
			spelled = append(spelled, own.Shape)
		}
	}
	if spelled != nil {
		types = append(types, cell.TypeOf(spelled))
	}
	for _, other := range types {
		var exists bool
		typ, exists = sql.Wider(typ, other)
		if !exists {
			return sql.Type{Kind: sql.Varchar}
		}
	}
	return typ
}

func (s schema) columns() []store.Column {
	columns := make([]store.Column, len(s.names))
	for i, name := range s.names {
		columns[i] = store.Column{Name: name, Stored: storedName(i), Type: s.types[i].String()}
	}
	return columns
}

var readers = map[string]reader{
	"csv": readSheets(openDelimited(",")), "tsv": readSheets(openDelimited("\t")), "xlsx": readSheets(openWorkbook),
	"json": readSheets(openJSON), "jsonl": readSheets(openJSON),
	"parquet": describer(describeParquet).read, "arrow": describer(describeArrow).read,
	source.Zip: nil, // unpack finds the kind of what it holds
}
