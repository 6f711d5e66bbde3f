package ingest

import (
	"fmt"

	"github.com/otflash/flash/engine/load/cell"
	"github.com/otflash/flash/engine/rows/sql"
)

func readingOf(value string) cell.Reading {
	var profile cell.Profile
	profile.Add(value, 0)
	return profile.Reading(cell.Hints{Delimiter: ","})
}

// addFolderColumns gives a section the columns of its key=value folders, but for those that it has itself.
func (s *section) addFolderColumns() {
	for _, column := range s.folders {
		if s.indexOf(column.Name) < 0 {
			s.shapes = append(s.shapes, shape{Name: column.Name, Shape: readingOf(column.Value).Shape, folder: &column})
		}
	}
}

// folderValue writes the value of a folder's column as DuckDB SQL.
func (b *build) folderValue(s section, own shape, typ sql.Type) (string, error) {
	value := own.folder.Value
	if typ.Kind != sql.Varchar {
		reading := readingOf(value)
		spelled, fits := reading.Spell(value, typ, b.zone)
		if !fits || reading.Doubt != nil {
			return "", b.wouldLose(s.whole(), own.Name, value, typ)
		}
		value = spelled
	}
	if value == "" {
		return nullOf(typ), nil
	}
	return fmt.Sprintf("CAST(%s AS %s)", sql.DuckString(value), typ.DuckDB()), nil
}

func nullOf(typ sql.Type) string { return "CAST(NULL AS " + typ.DuckDB() + ")" }
