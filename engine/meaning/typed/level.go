package typed

import (
	"slices"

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

func (p *planner) levelOf(a *meaning.Aggregate) (*level, error) {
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

// decidesMoment reports whether a term is one that moments are found by. A term speaks of time if it is the level's
// date, a year or a month that stands beside that, or a column of a calendar that the date is linked to.
func (l *level) decidesMoment(t term) bool {
	date := l.time.column
	isBeside := t.column != nil && t.column.Table == date.Table && t.column.Role == catalog.RoleTime &&
		!t.typ.IsTemporal()
	isInCalendar := slices.ContainsFunc(t.way, func(link meaning.Link) bool { return link.From == date })
	isInGroup := l.over == catalog.FirstInGroup || l.over == catalog.LastInGroup
	return isInGroup || t.column == date || isBeside || isInCalendar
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
