package typed

import (
	"maps"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A Rollup is how one of a processor's rollups is computed.
type Rollup struct {
	Name    string
	Columns []string
	// Build reads the rows of the processor's table, and Merge several results of Build. Both go by the same name.
	Build, Merge *sql.Query
}

// A RollupSet gathers what the rollups of one processor keep. It has one for the states that merge, and one more for
// each value whose distinct count or quantile it keeps.
type RollupSet struct {
	keys []rollupKey
	// parts holds those of each rollup, by the end of its name. values holds what each aggregates, by its text.
	parts  map[string][]part
	values map[string]sql.Expr
}

// A rollupKey is a column that a rollup groups by.
type rollupKey struct {
	name  string
	value sql.Expr
}

// NewRollupSet returns a set that keeps nothing yet.
func NewRollupSet() *RollupSet {
	return &RollupSet{parts: map[string][]part{}, values: map[string]sql.Expr{}}
}

// GroupBy has the rollups group by a column or, given a grain, by its periods.
func (s *RollupSet) GroupBy(column *meaning.Column, grain string) {
	key := rollupKey{column.Name, name("", column.Name)}
	isWhole := column.Type.Kind == sql.Date &&
		slices.Index(catalog.Grains, grain) <= slices.Index(catalog.Grains, "day")
	if grain != "" && !isWhole {
		key = rollupKey{sql.PeriodColumn(grain, column.Name), grained(key.value, grain)}
	}
	if !slices.ContainsFunc(s.keys, func(other rollupKey) bool { return other.name == key.name }) {
		s.keys = append(s.keys, key)
	}
}

// Keep has the rollups hold the parts of a state. It returns the value that the state aggregates, over bare names.
func (s *RollupSet) Keep(state sql.Expr) (value sql.Expr) {
	for _, a := range meaning.LeavesOf[*meaning.Aggregate](state) {
		parts, suffix := partsOf(a, a.Where), ""
		if parts[0].kind == partEach {
			suffix = parts[0].name()
		}
		value = byBareNames(onlyIf(a.Where, a.Args[0]))
		s.values[parts[0].value] = value
		for _, p := range parts {
			if !slices.Contains(s.parts[suffix], p) {
				s.parts[suffix] = append(s.parts[suffix], p)
			}
		}
	}
	return value
}

// Rollups writes the rollups of a processor, over a table that goes by the given name.
func (s *RollupSet) Rollups(processor, table string) []Rollup {
	return engine.Map(slices.Sorted(maps.Keys(s.parts)), func(suffix string) Rollup {
		rollup := s.define(s.parts[suffix], &sql.TableRef{Name: table})
		rollup.Name = " " + processor + suffix // no name that a user can give starts with a space
		return rollup
	})
}

func (s *RollupSet) define(parts []part, from sql.Relation) (r Rollup) {
	keys := slices.Clone(s.keys)
	if parts[0].kind == partEach {
		keys, parts = append(keys, rollupKey{parts[0].name(), s.values[parts[0].value]}), parts[1:]
	}
	build, merge := arm{from: from, figures: map[int]steps{}}, arm{from: from, figures: map[int]steps{}}
	for _, key := range keys {
		r.Columns = append(r.Columns, key.name)
		build.dimensions = append(build.dimensions, key.value)
		merge.dimensions = append(merge.dimensions, name("", key.name))
	}
	for slot, p := range parts {
		r.Columns = append(r.Columns, p.name())
		build.figures[slot] = plain(partFunctions[p.kind], false, s.values[p.value])
		kinds := []partKind{p.kind}
		if p.kind == partSpread {
			build.figures[slot], kinds = spreadOfRows(s.values[p.value]), partKinds[meaning.Spread]
		}
		columns := engine.Map(kinds, func(kind partKind) sql.Expr { return name("", part{kind, p.value}.name()) })
		merge.figures[slot] = merged(p.kind, columns)
	}
	r.Build, r.Merge = &sql.Query{Body: build.grouped(len(parts))}, &sql.Query{Body: merge.grouped(len(parts))}
	return r
}
