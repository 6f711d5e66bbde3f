package typed

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// A condition tests a term.
type condition struct {
	term
	test func(subject sql.Expr) sql.Expr
	// passesNull marks a test that holds for a row which is linked to nothing.
	passesNull bool
	// fits reports whether the test keeps or drops each period of a grain as a whole.
	fits func(grain string) bool
}

func never(string) bool { return false }

func (v viewpoint) conditions(rows selection) (all []condition, err error) {
	for i, filter := range rows.filters {
		found, err := v.term(filter.Table, filter.Field, filter.Via)
		if err != nil {
			return nil, err
		}
		holds, err := v.conditionOn(found, filter)
		if err != nil {
			return nil, err
		}
		if rows.shift != nil {
			holds = v.shifted(holds, *rows.shift)
		}
		if !filter.Or {
			all = append(all, holds)
			continue
		}
		last := len(all) - 1
		if last < 0 || hasFigure(filter) || hasFigure(rows.filters[i-1]) || !slices.Equal(all[last].way, holds.way) {
			return nil, invalid("typed/or_form", filter.Field)
		}
		all[last] = either(all[last], holds)
	}
	for _, linked := range rows.has {
		holds, err := v.hasLinked(linked)
		if err != nil {
			return nil, err
		}
		all = append(all, holds)
		// A row that has no owner is not one whose owner has nothing.
		if last := len(holds.way) - 1; last >= 0 && linked.None {
			all = append(all, condition{term: columnTerm(holds.way, holds.way[last].To), test: isPresent, fits: never})
		}
	}
	return all, nil
}

func hasFigure(filter catalog.Filter) bool { return filter.Than != "" || filter.Whose != "" }

// either passes the rows that pass one of two conditions at the end of the same way.
func either(a, b condition) condition {
	holds := term{
		way: a.way, value: operation("OR", a.test(a.value), b.test(b.value)), typ: sql.Type{Kind: sql.Boolean},
	}
	return condition{term: holds, test: func(e sql.Expr) sql.Expr {
		return e
	}, passesNull: a.passesNull || b.passesNull, fits: never}
}

func (p *planner) conditionOn(subject term, filter catalog.Filter) (c condition, err error) {
	c = condition{term: subject, fits: never}
	if filter.Whose != "" || filter.Top != 0 || filter.Bottom != 0 {
		c.test, err = p.amongThose(subject, filter)
		return c, err
	}

	if filter.Than != "" {
		figure, err := p.overall(filter.Than)
		if err != nil {
			return c, err
		}
		c.test, err = comparedWith(filter, figure)
		return c, err
	}
	operator, values, _ := filter.Test()
	if filter.Op == "" && len(values) == 0 && subject.typ.Kind == sql.Boolean {
		filter.Value = new(catalog.Scalar("true")) // a flag or a named filter that stands alone
	}
	c.passesNull = operator.PassesNull || filter.Empty
	c.fits = func(grain string) bool { return CutsBetween(filter, grain, p.now) }
	c.test, err = testOf(filter, subject.typ, p.now)
	return c, err
}

// shifted makes a condition on the shift's date pick the rows that would pass if they were that much later.
func (v viewpoint) shifted(c condition, shift catalog.Shift) condition {
	moved, err := v.term(shift.Table, shift.Field, "")
	if err != nil || c.column == nil || c.column != moved.column {
		return c
	}
	test, fits := c.test, c.fits
	c.test = func(subject sql.Expr) sql.Expr { return test(call("DATE_ADD", subject, interval(shift))) }
	c.fits = func(grain string) bool { return fits(grain) && MovesWhole(shift, grain) }
	return c
}

// hasLinked tests whether a key is among those of the linked rows that pass some filters.
func (v viewpoint) hasLinked(has catalog.Has) (condition, error) {
	target, err := v.tableWithRows(has.Table)
	if err != nil {
		return condition{}, err
	}
	owner, err := v.model.FindTable(cmp.Or(has.Of, v.Table, v.home.Name))
	if err != nil {
		return condition{}, err
	}
	inner := viewpoint{planner: v.planner, home: target, time: target.Time, usual: target.Name}
	key, linkedKey, err := v.keysOf(has, owner, inner)
	if err != nil {
		return condition{}, err
	}
	linked := &branch{planner: v.planner, home: target, source: target.Name, dimensions: []dimension{{term: linkedKey}}}
	linked.conditions, err = inner.conditions(selection{filters: has.Filters})
	if err != nil {
		return condition{}, err
	}
	rows := linked.rows()
	// One NULL among the keys would make NOT IN fail for every row.
	where := and(append(rows.where, isPresent(rows.dimensions[0]))...)
	keys := &sql.Query{
		Body: &sql.Select{Items: numbered(dimensionPrefix, rows.dimensions), From: rows.from, Where: where},
	}
	test := func(subject sql.Expr) sql.Expr {
		isLinked := &sql.Subquery{Op: "IN", Left: subject, Query: keys}
		switch {
		case !has.None:
			return isLinked
		case has.Field != "":
			return and(isPresent(subject), not(isLinked))
		}
		return operation("OR", isNull(subject), not(isLinked))
	}
	return condition{term: key, test: test, fits: never}, nil
}

// keysOf returns the two sides of a Has: the key of its owner, and that key as it is seen from the linked rows.
func (v viewpoint) keysOf(has catalog.Has, owner *meaning.Table, inner viewpoint) (own, linked term, err error) {
	if has.Field != "" {
		own, err = v.term(owner.Name, has.Field, "")
		if err == nil {
			linked, err = inner.term(owner.Name, has.Field, has.Via)
		}
		return own, linked, err
	}
	way, err := v.model.Way(owner, inner.home, has.Via)
	if err == nil && len(way) == 0 {
		err = invalid("typed/has_itself", owner.Name)
	}
	if err != nil {
		return own, linked, err
	}
	own, err = v.reach(way[0].From, "")
	return own, columnTerm(way[1:].Reversed(), way[0].To), err
}
