package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// longTextBytes is the size from which a text adds enough to a query's memory to be noted.
const longTextBytes = 128

// longTextsOf returns what a part notes as its LongTexts.
func (v *versionBuild) longTextsOf(ctx context.Context, part store.Part) (map[string]int, error) {
	for _, earlier := range v.last.Parts {
		if v.service.path(earlier.File) == part.File {
			return earlier.LongTexts, nil
		}
	}
	texts := slices.DeleteFunc(slices.Clone(v.ColumnsOf(part)), func(column store.Column) bool {
		return column.Name == "" || column.Type != sql.Type{Kind: sql.Varchar}.String()
	})
	if len(texts) == 0 || part.Rows == 0 {
		return nil, nil
	}
	bench, err := v.bench()
	if err != nil {
		return nil, err
	}
	longest := engine.Map(texts, func(column store.Column) string { return "MAX(strlen(" + column.Stored + "))" })
	rows, err := bench.Rows(ctx, "SELECT "+strings.Join(longest, ", ")+" FROM "+sql.DuckParquet(part.File))
	if err != nil {
		return nil, err
	}
	long := map[string]int{}
	for i, column := range texts {
		if size, _ := rows[0][i].(int64); size >= longTextBytes {
			long[strings.ToLower(column.Name)] = int(size)
		}
	}
	return long, nil
}
