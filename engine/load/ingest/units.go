package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A unit is inputs that are computed together.
type unit struct {
	store.Unit
	inputs []int
	// offset is where its rows start in the last version, or notInLast.
	offset int64
	rows   piece
}

const notInLast = -1

// units makes each input a unit, unless duplicates must be found across them.
func (v *versionBuild) units() (units []unit) {
	offset := int64(0)
	for _, last := range v.lastRecord.Units {
		v.lastUnits[last.Key] = unit{Unit: last, offset: offset}
		offset += last.Rows
	}
	isDedup := func(t catalog.Transform) bool { return t.Kind == catalog.Dedup }
	together := slices.ContainsFunc(v.source.Transforms, isDedup)
	for i := range v.files {
		if i == 0 || !together {
			units = append(units, unit{offset: notInLast})
		}
		units[len(units)-1].inputs = append(units[len(units)-1].inputs, i)
	}
	recipe := hashOf(v.service.recipe(v.source), v.record.Read)
	hasRows := !v.service.isLost(v.last.File)
	for i := range units {
		u := &units[i]
		contents := engine.Map(u.inputs, func(i int) string { return v.Inputs[i].SHA256 })
		u.Key = hashOf(recipe, contents)
		u.Partials = map[string]store.Rollup{}
		if last, known := v.lastUnits[u.Key]; known {
			u.Rows = last.Rows
			if hasRows {
				u.offset = last.offset
			}
		}
	}
	return units
}

// rowsOf returns a unit's rows: from the last version where they are in it, and else from its files.
func (v *versionBuild) rowsOf(ctx context.Context, u *unit) (_ piece, err error) {
	if u.rows.path != "" {
		return u.rows, nil
	}
	if u.offset != notInLast {
		u.rows, err = v.lastRows(ctx, u.offset, u.Rows)
		return u.rows, err
	}
	var parts []part
	for _, i := range u.inputs {
		more, err := v.partsOf(ctx, i)
		if err != nil {
			return piece{}, err
		}
		parts = append(parts, more...)
	}
	u.rows, err = v.load(ctx, parts, v.schema, v.pipeline)
	u.Rows = u.rows.rows
	return u.rows, err
}

func (v *versionBuild) lastRows(ctx context.Context, offset, count int64) (piece, error) {
	path := v.service.path(v.last.File)
	if count == v.last.Rows {
		return piece{path, count}, nil
	}
	const query = "SELECT * EXCLUDE file_row_number" +
		" FROM read_parquet(%s, hive_partitioning = false, file_row_number = true)" +
		" WHERE file_row_number BETWEEN %d AND %d"
	return v.write(ctx, fmt.Sprintf(query, sql.DuckPath(path), offset, offset+count-1))
}

func (v *versionBuild) makeUnit(ctx context.Context, u *unit, rollups []metric.Rollup) error {
	last, known := v.lastUnits[u.Key]
	if !known {
		if _, err := v.rowsOf(ctx, u); err != nil {
			return err
		}
	}
	for _, rollup := range rollups {
		if partial := last.Partials[rollup.Recipe]; !v.service.isLost(partial.File) {
			u.Partials[rollup.Recipe] = partial
		}
		if u.Partials[rollup.Recipe].File != "" {
			continue
		}
		rows, err := v.rowsOf(ctx, u)
		if err != nil {
			return err
		}
		partial, err := v.aggregate(ctx, rollup.Build, rows)
		if err != nil {
			return err
		}
		u.Partials[rollup.Recipe] = store.Rollup{File: v.keep(partial), Rows: partial.rows}
	}
	return nil
}

// makeRows writes the version's rows, copying those of neighbouring old units in one go.
func (v *versionBuild) makeRows(ctx context.Context, units []unit) error {
	var runs []unit
	for _, u := range units {
		if len(runs) == 0 || !runs[len(runs)-1].wasFollowedBy(u) {
			runs = append(runs, u)
			continue
		}
		run := &runs[len(runs)-1]
		run.Rows += u.Rows
		run.rows = piece{} // it would hold only the first of them
	}
	var pieces []piece
	for _, run := range runs {
		rows, err := v.rowsOf(ctx, &run)
		if err != nil {
			return err
		}
		pieces = append(pieces, rows)
	}
	all, err := v.join(ctx, pieces)
	v.File = v.keep(all)
	return err
}

// wasFollowedBy reports whether the rows of next came directly after the unit's own in the last version.
func (u unit) wasFollowedBy(next unit) bool {
	return u.offset != notInLast && next.offset == u.offset+u.Rows
}
