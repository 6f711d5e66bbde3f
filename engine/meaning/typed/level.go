package typed

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A level is a figure, such as a stock, that is read at one moment of each period:
//
//  1. Find the moments: the first or the last time of the table's rows in each of the query's periods, and for each
//     of the things that have their own. Only what the query says of time counts here, so a group has the same
//     figure as a filter on it, and the groups add up to the total. A level "in group" counts all that it says.
//  2. Join each row to its moment, and let it count only if it is of that time.
type level struct {
	over catalog.OverTime
	time term
	per  []term
}

// levelOf returns nil for an aggregate that is none.
func (p *planner) levelOf(a *meaning.Aggregate) (*level, error) {
	if a.OverTime == "" {
		return nil, nil
	}
	way, err := p.model.Way(a.Table, a.Time.Table, "")
	l := &level{over: a.OverTime, time: columnTerm(way, a.Time)}
	for _, thing := range a.Per {
		l.per = append(l.per, columnTerm(thing.Way, thing.Column))
	}
	return l, err
}

// terms lists the level's own, the time last.
func (l *level) terms() []dimension {
	var terms []dimension
	for _, t := range append(slices.Clone(l.per), l.time) {
		terms = append(terms, dimension{term: t})
	}
	return terms
}

// decidesMoment reports whether a term is one that moments are found by: one that speaks of time alone.
func (l *level) decidesMoment(t term) bool {
	if l.over == catalog.FirstInGroup || l.over == catalog.LastInGroup {
		return true
	}
	values := meaning.LeavesOf[*meaning.Value](t.value)
	return values != nil && !slices.ContainsFunc(values, func(v *meaning.Value) bool {
		return !l.speaksOfTime(slices.Concat(t.way, v.Way), v.Column)
	})
}

// speaksOfTime is true of the level's date, of a year or a month that stands beside it,
// and of the columns of a calendar that it is linked to.
func (l *level) speaksOfTime(way meaning.Way, column *meaning.Column) bool {
	date := l.time.column
	isBeside := column.Table == date.Table && column.Role == catalog.RoleTime && !column.Type.IsTemporal()
	isInCalendar := slices.ContainsFunc(way, func(link meaning.Link) bool { return link.From == date })
	return column == date || isBeside || isInCalendar
}

// conditionsIn returns the parts of a metric's filter that moments are found by. Both l and the filter may be nil.
func (l *level) conditionsIn(filter sql.Expr) []condition {
	if l == nil || filter == nil {
		return nil
	}
	if all, isOperation := filter.(*sql.Operation); isOperation && all.Op == "AND" {
		return slices.Concat(engine.Map(all.Args, l.conditionsIn)...)
	}
	holds := condition{term: term{value: filter}, test: func(e sql.Expr) sql.Expr { return e }, fits: never}
	if !l.decidesMoment(holds.term) {
		return nil
	}
	return []condition{holds}
}

// rowsAtLevel returns the branch's rows and, if it has a level, the test of those that count.
func (b *branch) rowsAtLevel() (rows joined, atMoment []sql.Expr) {
	if b.level == nil {
		return b.rows(), nil
	}
	wider, moments := *b, *b
	wider.dimensions = slices.Concat(b.dimensions, b.level.terms())
	rows = wider.rows()

	moments.dimensions = nil
	moments.conditions = slices.DeleteFunc(slices.Clone(b.conditions), func(c condition) bool {
		return !b.level.decidesMoment(c.term)
	})
	var own []sql.Expr
	for i, d := range wider.dimensions {
		if i >= len(b.dimensions) || b.level.decidesMoment(d.term) {
			moments.dimensions, own = append(moments.dimensions, d), append(own, rows.dimensions[i])
		}
	}
	const alias = "moments"
	last := len(own) - 1
	var pairs []sql.Expr
	for i, key := range own[:last] {
		pairs = append(pairs, operation("<=>", name(alias, nth(dimensionPrefix, i)), key))
	}
	rows.from = pairedWith(rows.from, derived(moments.moments(), alias), and(pairs...))
	rows.dimensions = rows.dimensions[:len(b.dimensions)]
	return rows, []sql.Expr{operation("=", own[last], name(alias, nth(measurePrefix, 0)))}
}

// moments selects the first or the last value of the branch's last dimension, for each group of the others.
func (b *branch) moments() sql.Body {
	rows := b.rows()
	last, function := len(rows.dimensions)-1, meaning.Max
	if b.level.over == catalog.First || b.level.over == catalog.FirstInGroup {
		function = meaning.Min
	}
	moment := plain(function, false, rows.dimensions[last])
	times := arm{
		from: rows.from, where: rows.where, dimensions: rows.dimensions[:last], figures: map[int]steps{0: moment},
	}
	return times.grouped(1)
}

// pairedWith joins a subquery that has one row for each group, or just one where on is nil.
func pairedWith(left, groups sql.Relation, on sql.Expr) sql.Relation {
	if on == nil {
		return &sql.Join{Kind: "CROSS", Left: left, Right: groups}
	}
	return &sql.Join{Kind: "LEFT", Left: left, Right: groups, On: on}
}
