package ingest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/otflash/flash/engine/load/source"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
)

// While a version is built, the File of each of its parts is an absolute path.

const (
	// A part with fewer than smallRows is small. More than maxSmallParts of them in a row are merged.
	smallRows     = 500_000
	maxSmallParts = 8
	// mergedRows ends a merged part, which bounds what taking one file out of it must write.
	mergedRows = 2_000_000
)

// makeParts gives the version its parts.
func (v *versionBuild) makeParts(ctx context.Context, units []unit) error {
	var parts []store.Part
	for i := 0; i < len(units); i++ {
		u := &units[i]
		if u.offset == notInLast {
			rows, err := v.rowsOf(ctx, u)
			if err != nil {
				return err
			}
			parts = append(parts, rows.part())
			continue
		}
		count := u.Rows
		for ; i+1 < len(units) && units[i+1].offset == u.offset+count; i++ {
			count += units[i+1].Rows
		}
		kept, err := v.lastRows(ctx, u.offset, count)
		if err != nil {
			return err
		}
		parts = append(parts, kept...)
	}
	parts = slices.DeleteFunc(parts, func(part store.Part) bool { return part.Rows == 0 })
	for _, group := range groupsToMerge(parts) {
		if err := v.addPart(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

func (p piece) part() store.Part {
	return store.Part{File: p.path, Rows: p.rows, Bytes: p.bytes, SHA256: p.sha256}
}

// sealed gives a part that has been written its size and its checksum.
func sealed(part store.Part) (store.Part, error) {
	info, err := os.Stat(part.File)
	if err != nil {
		return part, err
	}
	part.Bytes = info.Size()
	part.SHA256, err = source.HashFile(part.File)
	return part, err
}

// addPart gives the version one part with the rows of a group.
func (v *versionBuild) addPart(ctx context.Context, group []store.Part) (err error) {
	var part store.Part
	if len(group) == 1 {
		part = group[0]
	} else {
		merged, err := v.merge(ctx, group)
		if err != nil {
			return err
		}
		part = merged.part()
	}
	if strings.HasPrefix(part.File, v.dir) && part.SHA256 == "" {
		part, err = sealed(part)
		if err != nil {
			return err
		}
	}
	part.LongTexts, err = v.longTextsOf(ctx, part)
	if err != nil {
		return err
	}
	part.File = v.keep(part.File)
	v.Parts = append(v.Parts, part)
	return nil
}

// groupsToMerge divides parts into the groups that each become one. A version without rows has one empty group.
func groupsToMerge(parts []store.Part) (groups [][]store.Part) {
	if len(parts) == 0 {
		return [][]store.Part{nil}
	}
	for len(parts) > 0 {
		small := slices.IndexFunc(parts, func(part store.Part) bool { return part.Rows >= smallRows })
		if small < 0 {
			small = len(parts)
		}
		count := 1
		// A part is merged only with at least as many rows as its own, so no row is written more than a few times.
		if small > maxSmallParts && parts[0].Rows <= rowsIn(parts[1:small]) {
			for rows := parts[0].Rows; count < small && rows < mergedRows; count++ {
				rows += parts[count].Rows
			}
		}
		groups = append(groups, parts[:count])
		parts = parts[count:]
	}
	return groups
}

func rowsIn(parts []store.Part) (rows int64) {
	for _, part := range parts {
		rows += part.Rows
	}
	return rows
}

// merge returns the rows of parts as one file with the version's columns.
func (v *versionBuild) merge(ctx context.Context, parts []store.Part) (piece, error) {
	switch {
	case len(parts) == 0:
		return v.write(ctx, sql.DuckAsColumns(v.Columns, nil, "(SELECT 1 LIMIT 0)"))
	case len(parts) == 1 && parts[0].Columns == nil:
		return piece{path: parts[0].File, rows: parts[0].Rows}, nil
	}
	return v.write(ctx, "FROM "+sql.DuckRows("/", store.TableVersion{Columns: v.Columns, Parts: parts}))
}

// lastRows returns a range of the last version's rows: the parts that lie within it, and cuts from those at its ends.
func (v *versionBuild) lastRows(ctx context.Context, offset, count int64) (parts []store.Part, err error) {
	for _, part := range v.last.Parts {
		from, to := max(offset, 0), min(offset+count, part.Rows)
		offset -= part.Rows
		if from >= to {
			continue
		}
		part = v.adopt(part)
		if to-from < part.Rows {
			const query = "(FROM read_parquet(%s, hive_partitioning = false, file_row_number = true)" +
				" WHERE file_row_number BETWEEN %d AND %d)"
			rows := fmt.Sprintf(query, sql.DuckPath(part.File), from, to-1)
			cut, err := v.write(ctx, sql.DuckAsColumns(v.Columns, v.ColumnsOf(part), rows))
			if err != nil {
				return nil, err
			}
			part = cut.part()
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// adopt describes a part of the last version as one of this version.
func (v *versionBuild) adopt(part store.Part) store.Part {
	part.File = v.service.path(part.File)
	part.Columns = slices.Clone(v.last.ColumnsOf(part))
	for i, column := range part.Columns {
		if v.emptied[strings.ToLower(column.Name)] || typeIn(v.Columns, column.Name).Kind == sql.Null {
			part.Columns[i].Name = ""
		}
	}
	if slices.Equal(part.Columns, v.Columns) {
		part.Columns = nil
	}
	return part
}
