package typed

import (
	"fmt"

	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// amongThose is the test of a filter that chooses a column's values by a measure, as in "customers whose revenue is
// over 100":
//
//  1. Take the measure for each value of the column. A value that has none of its rows has a count of 0.
//  2. Keep the values whose figure passes the filter's test, or has its rank.
//  3. Let a row pass if its value is among those.
func (p *planner) amongThose(subject term, filter catalog.Filter) (test, error) {
	_, values, _ := filter.Test()
	ranks := filter.Top != 0 || filter.Bottom != 0
	tests := filter.Op != "" || len(values) > 0 || filter.Than != ""
	isRankValid := filter.Top >= 0 && filter.Bottom >= 0 && (filter.Top == 0 || filter.Bottom == 0)
	if filter.Whose == "" || subject.column == nil || ranks == tests || !isRankValid {
		return nil, invalid("typed/whose_form", filter.Field)
	}
	figures, err := p.figuresFor(subject.column, filter)
	if err != nil {
		return nil, err
	}
	const alias = "whose"
	key, figure := name(alias, figures.Items[0].Alias), name(alias, figures.Items[1].Alias)
	chosen := &sql.Select{Items: []sql.SelectItem{{Expr: key}}, From: derived(figures, alias), Where: isPresent(key)}
	if ranks {
		order := []sql.OrderItem{{Expr: figure, Descending: filter.Top > 0}}
		rank := &sql.Call{Name: "RANK", Over: &sql.Window{OrderBy: order}}
		chosen.Where = and(chosen.Where, isPresent(figure))
		chosen.Qualify = operation("<=", rank, number(fmt.Sprint(filter.Top+filter.Bottom)))
	} else {
		passes, err := p.testOfFigure(figures, filter)
		if err != nil {
			return nil, err
		}
		chosen.Where = and(chosen.Where, passes(figure))
	}
	return func(subject sql.Expr) sql.Expr {
		return &sql.Subquery{Op: "IN", Left: subject, Query: &sql.Query{Body: chosen}}
	}, nil
}

// figuresFor selects each value of a column, and the filter's measure for it.
func (p *planner) figuresFor(column *meaning.Column, filter catalog.Filter) (*sql.Select, error) {
	by := catalog.Dimension{Table: column.Table.Name, Field: column.Name, Via: filter.Via}
	groups := p.newGrouping([]catalog.Dimension{by}, selection{})
	figure, err := groups.valueForFilter(filter.Whose)
	if err != nil {
		return nil, err
	}
	if column.Table.KeepsRows() {
		everyRow, _ := meaning.NewAggregate(column.Table, "count", meaning.EachRow) // rows can always be counted
		_, err = groups.add(everyRow, catalog.Measure{})
	}
	if err != nil {
		return nil, err
	}
	from, err := groups.relation()
	return &sql.Select{Items: numbered(measurePrefix, append(groups.keys(), figure)), From: from}, err
}

func (p *planner) testOfFigure(figures *sql.Select, filter catalog.Filter) (test, error) {
	if filter.Than != "" {
		other, err := p.overall(filter.Than)
		if err != nil {
			return nil, err
		}
		return comparedWith(filter, other)
	}
	stmt, err := sql.Resolve(&sql.Query{Body: figures}, p.View, p.now)
	if err != nil {
		return nil, err
	}
	return testOf(filter, stmt.Columns[1].Type, p.now)
}
