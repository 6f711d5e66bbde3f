package sql

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/store"
)

// DuckRows is a FROM item for the rows of a version, in the order of its parts. Their files are under root.
func DuckRows(root string, version store.TableVersion) string {
	var selects []string
	for rest := version.Parts; len(rest) > 0; {
		// Neighbours with the same columns are one scan.
		count := 1
		for count < len(rest) && slices.Equal(rest[count].Columns, rest[0].Columns) {
			count++
		}
		from := DuckParquet(engine.Map(rest[:count], func(p store.Part) string { return filepath.Join(root, p.File) })...)
		if count == len(version.Parts) && rest[0].Columns == nil {
			return from
		}
		selects = append(selects, DuckAsColumns(version.Columns, version.ColumnsOf(rest[0]), from))
		rest = rest[count:]
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")"
}

// DuckAsColumns selects the wanted columns from a FROM item that has columns of its own.
func DuckAsColumns(wanted, own []store.Column, from string) string {
	return selectAs(wanted, own, from, Type.DuckDB)
}

// dorisRows is a FROM item for the copies of a version's parts.
func dorisRows(database string, version store.TableVersion) string {
	var selects []string
	for _, part := range version.Parts {
		from := DorisName(database) + "." + DorisName(DorisTable(part.File))
		if len(version.Parts) == 1 && part.Columns == nil {
			return from
		}
		selects = append(selects, selectAs(version.Columns, version.ColumnsOf(part), from, Type.Doris))
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")"
}

func selectAs(wanted, own []store.Column, from string, spell func(Type) string) string {
	byName := make(map[string]store.Column, len(own))
	for _, column := range own {
		byName[strings.ToLower(column.Name)] = column
	}
	values := engine.Map(wanted, func(column store.Column) string {
		value := "NULL"
		found, isThere := byName[strings.ToLower(column.Name)]
		if isThere {
			value = "part." + found.Stored
		}
		if found.Type != column.Type {
			typ, _ := ParseType(column.Type) // a stored type always parses
			value = "CAST(" + value + " AS " + spell(typ) + ")"
		}
		return value + " AS " + column.Stored
	})
	return "SELECT " + strings.Join(values, ", ") + " FROM " + from + " AS part"
}
