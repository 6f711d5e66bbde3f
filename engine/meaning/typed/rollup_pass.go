package typed

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// CodeNoRollup reports a question that a table without rows has no rollup for.
var CodeNoRollup = engine.Invalid.Code("ROLLUP_MISSING")

// ontoRollups moves a branch from its table's rows to the table's rollups, where those give exactly the same figures.
//
//  1. Take the rollups that keep every column of the caller's row rule.
//  2. For each figure, keep those that hold its parts, and that group by all else that it reads of the table: its
//     dimensions, its conditions and the keys of the links that it follows. A rollup's periods stand in for a date
//     where no dimension or condition cuts through one of them.
//  3. Give each figure the smallest. If one has none, the rows are read anyway, and then they serve all.
//  4. Make a branch for each rollup that was chosen.
func (b *branch) ontoRollups() ([]*branch, error) {
	if len(b.home.Version.Rollups) == 0 && b.home.KeepsRows() {
		return []*branch{b}, nil
	}
	figures := b.figures
	if len(figures) == 0 {
		figures = []figure{{}} // the dimensions' values alone, which any rollup has
	}
	var moved []*branch
	for _, f := range figures {
		smallest, lack := b.smallestRollup(f)
		switch {
		case smallest == nil && b.home.KeepsRows():
			return []*branch{b}, nil
		case smallest == nil:
			return nil, b.missingRollup(f, lack)
		}
		at := slices.IndexFunc(moved, func(other *branch) bool { return other.rollup == smallest.rollup })
		if at < 0 {
			moved = append(moved, smallest)
		} else {
			moved[at].figures = append(moved[at].figures, smallest.figures...)
		}
	}
	b.View = b.withRollups()
	return moved, nil
}

// smallestRollup returns the branch of one figure on the smallest rollup that serves it. Without one, it says what
// keeps the first that holds its parts from doing so, if any does.
func (b *branch) smallestRollup(f figure) (smallest *branch, lack phrase.Phrase) {
	tables := b.withRollups().Tables
	for i := range tables {
		rollup := &tables[i]
		if !rollup.Rollup || rollup.ID != b.home.ID {
			continue
		}
		move := &rollupMove{rollup: rollup}
		moved := move.branch(*b, f)
		switch {
		case moved == nil:
		case !move.lack.IsZero():
			if lack.IsZero() {
				lack = move.lack
			}
		case smallest == nil || isBetter(rollup, smallest.rollup):
			smallest = moved
		}
	}
	return smallest, lack
}

// isBetter prefers the rollup that serves more of the caller's rules, and then the smaller.
func isBetter(rollup, than *access.Table) bool {
	return cmp.Or(len(rollup.Unserved)-len(than.Unserved), cmp.Compare(rollup.Version.Rows, than.Version.Rows)) < 0
}

func (b *branch) missingRollup(f figure, lack phrase.Phrase) error {
	switch {
	case f.metric == "":
		return b.model.View.Unfit(b.home.Name)
	case !lack.IsZero():
	case b.home.LimitsRows():
		lack = phrase.Of("typed/lacks_rule_columns")
	case f.OfProcessor:
		return meaning.RunRequired(b.home.Source().ID, f.metric)
	default:
		lack = phrase.Of("typed/lacks_state")
	}
	return message.Error(CodeNoRollup, "typed/no_rollup", b.home.Name, f.metric, lack)
}

// A rollupMove rewrites a branch for one rollup, and notes the first thing that the rollup lacks.
type rollupMove struct {
	rollup *access.Table
	lack   phrase.Phrase
}

// branch returns nil if the rollup does not hold the figure's parts.
func (m *rollupMove) branch(b branch, f figure) *branch {
	b.rollup, b.source, b.figures = m.rollup, m.rollup.Name, nil
	b.dimensions = engine.Map(b.dimensions, m.dimension)
	b.conditions = engine.Map(b.conditions, m.condition)
	if b.level != nil {
		for _, own := range b.level.terms() {
			m.dimension(own)
		}
	}
	if f.Aggregate == nil {
		return &b
	}
	kept, left := keptIn(m.rollup, f.Aggregate)
	if kept == nil {
		return nil
	}
	if left != nil {
		m.condition(condition{term: term{value: left}, fits: never})
	}
	f.only = engine.Map(f.only, m.condition)
	b.figures = []figure{f}
	return &b
}

func (m *rollupMove) dimension(d dimension) dimension {
	missing := m.move(&d.term, func(kept string) bool {
		return d.grain != "" && MovesWhole(catalog.Shift{Count: 1, Grain: d.grain}, kept)
	})
	switch {
	case missing == nil:
	case d.grain != "" && missing == d.column:
		m.note("typed/lacks_grain", missing.Name, d.grain)
	default:
		m.note("typed/lacks_column", missing.Name)
	}
	return d
}

func (m *rollupMove) condition(c condition) condition {
	missing := m.move(&c.term, c.fits)
	switch {
	case missing == nil:
	case missing.Type.IsTemporal():
		m.note("typed/lacks_range", missing.Name)
	default:
		m.note("typed/lacks_filtered_column", missing.Name)
	}
	return c
}

func (m *rollupMove) note(id phrase.ID, args ...any) {
	if m.lack.IsZero() {
		m.lack = phrase.Of(id, args...)
	}
}

// move has a term read the rollup's periods in place of a date, where it needs to and those fit.
// It returns a column of the table that the term reads and the rollup does not group by, or nil.
func (m *rollupMove) move(t *term, fits func(grain string) bool) (missing *meaning.Column) {
	for _, leaf := range meaning.LeavesOf[*meaning.Value](t.value) {
		read := leaf.Column
		if way := slices.Concat(t.way, leaf.Way); len(way) > 0 {
			read = way[0].From
		}
		if m.rollup.Column(read.Name) == nil {
			missing = cmp.Or(missing, read)
		}
	}
	if missing == nil || missing != t.column || len(t.way) > 0 {
		return missing
	}
	for _, grain := range catalog.Grains {
		if bucket := sql.PeriodColumn(grain, missing.Name); m.rollup.Column(bucket) != nil && fits(grain) {
			t.value = &sql.Name{Table: nth("t", 0), Column: bucket}
			return nil
		}
	}
	return missing
}
