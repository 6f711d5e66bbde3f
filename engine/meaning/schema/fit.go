package schema

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/store/phrase"
)

// The limits on a schema. Sizes are bytes of JSON.
const (
	maxTableBytes = 24 << 10
	// maxListBytes holds for each of the links, metrics, filters and other tables' names.
	maxListBytes = 6 << 10
	maxColumns   = 100
	// narrowedAbove is the width from which a search leaves out a table's other columns.
	narrowedAbove = 40
	// Values are added while the schema stays within smallSchemaBytes, or within bytesPerColumn if that is more.
	smallSchemaBytes = 9_600
	bytesPerColumn   = 120
)

// fitted describes as much of a choice as the limits allow, and notes what it leaves out.
func (c choice) fitted(req Request) Schema {
	found := Schema{Ontology: c.model.View.Ontology.Name, Tables: []Table{}}
	tableBytes, listBytes := maxTableBytes, maxListBytes
	if req.Uncut {
		tableBytes, listBytes = math.MaxInt, math.MaxInt
	}
	described := firstWithin(tableBytes, c.tables, func(t *meaning.Table) Table { return c.withColumns(t, req) })
	shown := c.tables[:len(described)]
	for i, table := range shown {
		if table.IsView {
			found.Views = append(found.Views, described[i])
		} else {
			found.Tables = append(found.Tables, described[i])
		}
	}
	links := linksOf(c.model, shown)
	found.Links = firstWithin(listBytes, links, describeLink)
	found.Metrics = firstWithin(listBytes, c.metrics, same)
	found.Filters = firstWithin(listBytes, c.filters, same)
	if req.Table == "" {
		others := slices.Concat(c.tables[len(shown):], c.unchosen())
		found.OtherTables = firstWithin(listBytes, others, func(t *meaning.Table) string { return t.Name })
		found.noteFirst(phrase.Of("schema/other_tables"), len(found.OtherTables), len(others))
	}

	found.noteFirst(phrase.Of("schema/tables"), len(shown), len(c.tables))
	found.noteFirst(phrase.Of("schema/links"), len(found.Links), len(links))
	found.noteFirst(phrase.Of("schema/metrics"), len(found.Metrics), len(c.metrics))
	found.noteFirst(phrase.Of("schema/filters"), len(found.Filters), len(c.filters))
	if slices.ContainsFunc(described, func(t Table) bool { return t.MoreColumns > 0 }) {
		found.noteCut(phrase.Of("schema/columns_cut"))
	}
	return found
}

func (c choice) unchosen() []*meaning.Table {
	return slices.DeleteFunc(slices.Clone(c.model.Tables), func(t *meaning.Table) bool {
		return slices.Contains(c.tables, t)
	})
}

func (s *Schema) noteFirst(what phrase.Phrase, shown, total int) {
	if shown < total {
		s.noteCut(phrase.Of("schema/list_cut", what, shown, total))
	}
}

// firstWithin describes items in order while they fit in a number of bytes. The first always does.
func firstWithin[T, U any](bytes int, items []T, describe func(T) U) []U {
	fitting := []U{}
	for _, item := range items {
		described := describe(item)
		bytes -= sizeOf(described) + len(",")
		if bytes < 0 && len(fitting) > 0 {
			break
		}
		fitting = append(fitting, described)
	}
	return fitting
}

func same[T any](item T) T { return item }

func sizeOf(value any) int {
	data, _ := json.Marshal(value) // what cannot be encoded fails at the door
	return len(data)
}

// withColumns describes a table. Of a wide one it keeps the columns that identify, date
// and link its rows, then those that match the search, and if none does then the first ones.
func (c choice) withColumns(t *meaning.Table, req Request) Table {
	table := describeTable(t)
	table.Columns = engine.Map(t.Columns, func(column *meaning.Column) Column {
		described := describeColumn(column, req.MarkColumns)
		described.matches = len(c.words) > 0 && c.words.ofColumn(column).words() > 0
		return described
	})
	if req.Uncut || len(t.Columns) <= narrowedAbove {
		return table
	}
	central := map[*meaning.Column]bool{t.Title: true, t.Time: true}
	for _, link := range c.model.Links {
		central[link.From], central[link.To] = true, true
	}
	isNarrowed := slices.ContainsFunc(table.Columns, func(column Column) bool { return column.matches })
	kept := ranked(table.Columns, func(column Column) int {
		switch {
		case central[column.of] || slices.Contains(t.Key, column.of):
			return 3
		case column.matches:
			return 2
		case isNarrowed:
			return 0
		}
		return 1
	})
	kept = kept[:min(len(kept), maxColumns)]
	table.Columns = slices.DeleteFunc(table.Columns, func(column Column) bool {
		return !slices.ContainsFunc(kept, func(k Column) bool { return k.of == column.of })
	})
	table.MoreColumns = len(t.Columns) - len(table.Columns)
	return table
}

// addValues shows the values that were found while they fit: of columns that match the search, then the shortest lists.
func (s *Schema) addValues(req Request) {
	var categories []*Column
	columns := 0
	for _, table := range s.Tables {
		columns += len(table.Columns)
		for i := range table.Columns {
			if column := &table.Columns[i]; len(column.found) > 0 {
				column.Distinct, categories = len(column.found), append(categories, column)
			}
		}
	}
	slices.SortStableFunc(categories, func(a, b *Column) int {
		return cmp.Compare(sizeOf(a.found), sizeOf(b.found))
	})
	categories = ranked(categories, func(column *Column) int {
		if column.matches {
			return 2
		}
		return 1
	})
	free, isCut := max(smallSchemaBytes, columns*bytesPerColumn)-sizeOf(s), false
	for _, column := range categories {
		// What a search asks for is shown even where descriptions have used up the room.
		size := sizeOf(column.found)
		if req.Uncut || size <= free || column.matches && size <= free+maxListBytes {
			column.Values, column.Distinct, free = column.found, 0, free-size
		} else {
			isCut = true
		}
	}
	if isCut {
		s.noteCut(phrase.Of("schema/values_cut"))
	}
}
