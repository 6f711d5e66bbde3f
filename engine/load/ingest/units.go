package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/metric"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store"
	"github.com/otflash/flash/store/catalog"
)

// A unit is inputs that are computed together.
type unit struct {
	store.Unit
	inputs []input
	// isCounted says that the last build knows how many rows it has.
	isCounted bool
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
	for i, in := range v.files {
		if i == 0 || !together {
			units = append(units, unit{offset: notInLast})
		}
		units[len(units)-1].inputs = append(units[len(units)-1].inputs, in)
	}
	recipe := hashOf(v.Recipe, v.record.Read)
	lastRecipe := recipe
	if v.lastRowsStillFit() {
		lastRecipe = hashOf(v.Recipe, v.lastRecord.Read)
	}
	hasRows := len(v.last.Parts) > 0 && !slices.ContainsFunc(v.last.Parts, v.service.isDamaged)
	for i := range units {
		u := &units[i]
		contents := engine.Map(u.inputs, input.content)
		u.Key = hashOf(recipe, contents)
		u.Partials = map[string]store.Rollup{}
		if last, known := v.lastUnits[hashOf(lastRecipe, contents)]; known {
			u.Rows, u.isCounted = last.Rows, true
			if hasRows {
				u.offset = last.offset
			}
		}
	}
	return units
}

// lastRowsStillFit reports whether the last version's rows can stay as they are stored under the new schema. They can
// where columns come or go, where a type gains or loses digits, and where a column gets its first values.
func (v *versionBuild) lastRowsStillFit() bool {
	if len(v.source.Transforms) > 0 {
		return false // what they compute depends on the types
	}
	v.emptied = map[string]bool{}
	for i, name := range v.schema.names {
		was, now := typeIn(v.lastRecord.Read, name), v.schema.types[i]
		isExact := func(t sql.Type) bool { return t.IsInteger() || t.Kind == sql.Decimal }
		switch {
		case was.Kind == sql.Null || was == now:
		case isExact(was) && isExact(now), was.IsTemporal() && now.IsTemporal():
		case !v.schema.hadValues[i] && now.Kind != sql.Varchar: // as text, a marker such as NA is a value
			v.emptied[strings.ToLower(name)] = true
		default:
			v.emptied = nil
			return false
		}
	}
	return true
}

// typeIn returns the type of the named column, or the zero Type.
func typeIn(columns []store.Column, name string) (typ sql.Type) {
	for _, column := range columns {
		if strings.EqualFold(column.Name, name) {
			typ, _ = sql.ParseType(column.Type) // a stored type always parses
			break
		}
	}
	return typ
}

// rowsOf returns a unit's rows: from the last version where they are in it, and else from its files.
func (v *versionBuild) rowsOf(ctx context.Context, u *unit) (_ piece, err error) {
	if u.rows.path != "" {
		return u.rows, nil
	}
	if u.offset != notInLast {
		parts, err := v.lastRows(ctx, u.offset, u.Rows)
		if err == nil {
			u.rows, err = v.merge(ctx, parts)
		}
		return u.rows, err
	}
	var sections []section
	for _, in := range u.inputs {
		more, err := v.sectionsOf(ctx, in)
		if err != nil {
			return piece{}, err
		}
		sections = append(sections, more...)
	}
	v.readFiles += len(u.inputs)
	u.rows, err = v.load(ctx, sections, v.schema, v.pipeline)
	u.Rows = u.rows.rows
	return u.rows, err
}

func (v *versionBuild) makeUnit(ctx context.Context, u *unit, rollups []metric.Rollup) error {
	if !u.isCounted {
		if _, err := v.rowsOf(ctx, u); err != nil {
			return err
		}
	}
	for _, rollup := range rollups {
		if partial := v.lastUnits[u.Key].Partials[rollup.Recipe]; v.service.isWhole(partial.File) {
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
		u.Partials[rollup.Recipe] = store.Rollup{File: v.keep(partial.path), Rows: partial.rows}
	}
	return nil
}
