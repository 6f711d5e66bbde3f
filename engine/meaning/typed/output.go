package typed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// resultAlias names the subquery that has a column for each dimension and each measure.
const resultAlias = "r"

// outputs are the columns of that subquery.
type outputs struct {
	*planner
	computed *sql.Select
	// names holds their names in the query.
	names []string
}

func (p *planner) write() error {
	p.main = p.newGrouping(p.Dimensions, selection{filters: p.Filters, has: p.Has})
	compute := p.groups
	if p.List {
		compute = p.listing
	}
	o, err := compute()
	if err != nil {
		return err
	}
	body := &sql.Select{From: derived(o.computed, resultAlias)}
	for i, output := range o.names {
		at := engine.IndexFold(measureNames(p.Measures), output)
		if at < 0 && !p.Dimensions[i].Hidden || at >= 0 && !p.Measures[at].Hidden {
			body.Items = append(body.Items, sql.SelectItem{Expr: o.column(i), Alias: output})
		}
	}
	body.Where, err = o.having()
	if err != nil {
		return err
	}
	p.Tree = &sql.Query{Body: body}
	body.Qualify, p.Tree.OrderBy, err = o.ending()
	return err
}

// groups computes a row for each group.
func (p *planner) groups() (outputs, error) {
	o := outputs{planner: p, names: p.dimensionNames()}
	var figures []sql.Expr
	for i, m := range p.Measures {
		if !p.isOutput(i) {
			continue
		}
		value, err := p.main.value(i)
		if err != nil {
			return o, err
		}
		figures, o.names = append(figures, value), append(o.names, m.Name)
	}
	from, err := p.main.relation()
	if err != nil {
		return o, err
	}
	for _, other := range p.compared {
		groups, err := other.relation()
		if err != nil {
			return o, err
		}
		from = pairedWith(from, groups, other.on)
	}
	items := slices.Concat(numbered(dimensionPrefix, p.main.keys()), numbered(measurePrefix, figures))
	o.computed = &sql.Select{Items: items, From: from}
	return o, nil
}

// isOutput is false for a hidden measure that only serves others, which compute it by their own groups.
func (p *planner) isOutput(place int) bool {
	m := p.Measures[place]
	isThat := func(output string) bool { return strings.EqualFold(output, m.Name) }
	isTested := slices.ContainsFunc(p.Having, func(f catalog.Filter) bool { return isThat(f.Field) || isThat(f.Than) })
	isSorted := slices.ContainsFunc(p.Order, func(o catalog.Order) bool { return isThat(o.Field) })
	return !m.Hidden || !p.measured[place].serves || isTested || isSorted || p.Top != nil && isThat(p.Top.By)
}

// listing computes a row for each row of the query's table, and for each different value that it has beyond a link.
func (p *planner) listing() (outputs, error) {
	home, err := p.tableWithRows(cmp.Or(p.Table, p.Dimensions[0].Table))
	if err != nil {
		return outputs{}, err
	}
	b, err := p.main.newBranch(home, home.Time, true)
	if err != nil {
		return outputs{}, err
	}
	rows := b.rows()
	listed := &sql.Select{Items: numbered(dimensionPrefix, rows.dimensions), From: rows.from, Where: and(rows.where...)}
	return outputs{planner: p, computed: listed, names: p.dimensionNames()}, nil
}

func (o outputs) column(place int) sql.Expr { return name(resultAlias, o.computed.Items[place].Alias) }

// find returns the place of a dimension or a measure.
func (o outputs) find(wanted string) (int, error) {
	if at := engine.IndexFold(o.names, wanted); at >= 0 {
		return at, nil
	}
	known := append(measureNames(o.ShownMeasures()), o.dimensionNames()...)
	return 0, invalid("typed/no_output", wanted, message.Suggest(wanted, known))
}

// having tests the outputs, each as the type that it has.
func (o outputs) having() (sql.Expr, error) {
	if len(o.Having) == 0 {
		return nil, nil
	}
	stmt, err := sql.Resolve(&sql.Query{Body: o.computed}, o.View, o.now)
	if err != nil {
		return nil, err
	}
	var tests []sql.Expr
	for _, filter := range o.Having {
		if filter.Or {
			return nil, invalid("typed/or_form", filter.Field)
		}
		if filter.Whose != "" || filter.Top != 0 || filter.Bottom != 0 {
			return nil, invalid("typed/whose_form", filter.Field)
		}

		at, err := o.find(filter.Field)
		if err != nil {
			return nil, err
		}
		holds, err := o.testOf(filter, stmt.Columns[at].Type)
		if err != nil {
			return nil, err
		}
		tests = append(tests, holds(o.column(at)))
	}
	return and(tests...), nil
}

func (o outputs) testOf(filter catalog.Filter, typ sql.Type) (test, error) {
	if filter.Than == "" {
		return testOf(filter, typ, o.now)
	}
	other, err := o.find(filter.Than)
	if err != nil {
		return nil, err
	}
	return comparedWith(filter, o.column(other))
}

func (o outputs) ascending(places []int) []sql.OrderItem {
	return engine.Map(places, func(at int) sql.OrderItem { return sql.OrderItem{Expr: o.column(at)} })
}

// ending writes the top N and the order. The dimensions come last in both, so that an answer is always the same.
func (o outputs) ending() (top sql.Expr, order []sql.OrderItem, err error) {
	for _, by := range o.Order {
		at, err := o.find(by.Field)
		direction := strings.ToLower(cmp.Or(by.Direction, "asc"))
		if err != nil || direction != "asc" && direction != "desc" {
			return nil, nil, cmp.Or(err, invalid("typed/unknown_direction", by.Direction))
		}
		order = append(order, sql.OrderItem{Expr: o.column(at), Descending: direction == "desc"})
	}
	every, _ := o.dimensionsNamed(o.dimensionNames()) // they are all there
	isHidden := func(at int) bool { return o.Dimensions[at].Hidden }
	ties := o.ascending(slices.Concat(slices.DeleteFunc(slices.Clone(every), isHidden),
		slices.DeleteFunc(every, func(at int) bool { return !isHidden(at) })))
	if o.Top == nil {
		return nil, slices.Concat(order, ties), nil
	}
	ranking, err := o.ranking()
	if err != nil {
		return nil, nil, err
	}
	per, err := o.dimensionsNamed(o.Top.Per)
	window := &sql.Window{PartitionBy: engine.Map(per, o.column), OrderBy: slices.Concat(ranking, ties)}
	place := &sql.Call{Name: "ROW_NUMBER", Over: window}
	if o.Top.Ties {
		place.Name, window.OrderBy = "RANK", ranking
	}
	top = operation("<=", place, number(fmt.Sprint(o.Top.N)))
	if o.Top.Skip > 0 {
		top = operation("BETWEEN", place, number(fmt.Sprint(o.Top.Skip+1)), number(fmt.Sprint(o.Top.N)))
	}

	return top, slices.Concat(order, o.ascending(per), ranking, ties), err
}

func (o outputs) ranking() ([]sql.OrderItem, error) {
	by := o.Top.By
	if first := slices.IndexFunc(o.Measures, isShown); first >= 0 {
		by = cmp.Or(by, o.Measures[first].Name)
	}
	at, err := o.find(by)
	switch {
	case err != nil:
		return nil, err
	case o.Top.N < 1:
		return nil, invalid("typed/empty_top", o.Top.N)
	case o.Top.Bottom:
		return []sql.OrderItem{{Expr: o.column(at), Nulls: "LAST"}}, nil
	}
	return []sql.OrderItem{{Expr: o.column(at), Descending: true}}, nil
}
