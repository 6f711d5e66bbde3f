package typed

import (
	"cmp"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// measured is what a measure is made of.
type measured struct {
	// formula is that of a metric or of an aggregate of rows: an expression over the model's Aggregates.
	formula sql.Expr
	// uses holds the places of the measures that it is computed from.
	uses []int
	// size is about the length of its expression, with those written out.
	size int
	// serves marks a measure that another, or a filter, uses.
	serves bool
}

func (p *planner) bindMeasures() error {
	p.measured = make([]measured, len(p.Measures))
	for i, m := range p.Measures {
		made := &p.measured[i]
		if err := p.bindMeasure(made, m, i); err != nil {
			return err
		}
		for _, used := range made.uses {
			p.measured[used].serves = true
			made.size += p.measured[used].size
		}
		if made.size > meaning.MaxFormulaBytes {
			return invalid("meaning/formula_too_large", meaning.MaxFormulaBytes>>10)
		}
		for _, a := range meaning.LeavesOf[*meaning.Aggregate](made.formula) {
			if !slices.Contains(p.homes, a.Table) {
				p.homes = append(p.homes, a.Table)
			}
		}
	}
	for _, filter := range p.rowFilters() {
		for _, used := range []string{filter.Than, filter.Whose} {
			if at, err := p.measureNamed(used, len(p.Measures)); err == nil {
				p.measured[at].serves = true
			}
		}
	}
	return nil
}

// rowFilters lists every filter of rows, wherever in the query it stands.
func (p *planner) rowFilters() []catalog.Filter {
	filters, has := slices.Clone(p.Filters), slices.Clone(p.Has)
	for _, m := range p.Measures {
		filters, has = append(filters, m.Filters...), append(has, m.Has...)
	}
	for _, linked := range has {
		filters = append(filters, linked.Filters...)
	}
	return filters
}

func (p *planner) bindMeasure(made *measured, m catalog.Measure, place int) (err error) {
	made.size = len(m.Formula) + len(m.Name)
	readsRows := m.Metric != "" || m.Aggregate != "" && m.Of == ""
	used := []string{m.Of}
	switch {
	case !readsRows && len(m.Has) > 0, m.Of != "" && m.Aggregate != "" && len(m.Filters) > 0:
		return invalid("typed/filter_on_computed", m.Name)
	case len(m.Per) > 0 && (m.Of == "" || m.Aggregate == ""):
		return invalid("typed/per_needs_measure", m.Name)
	case m.Metric != "":
		return p.bindMetric(made, m.Metric)
	case readsRows:
		made.formula, err = p.aggregateOfRows(m)
		return err
	case m.Formula != "":
		used, err = meaning.NamesIn(m.Formula)
	}
	for _, wanted := range used {
		at, missing := p.measureNamed(wanted, place)
		made.uses, err = append(made.uses, at), cmp.Or(err, missing)
	}
	return err
}

func (p *planner) bindMetric(made *measured, id string) error {
	metric, err := p.model.Metric(id)
	if err != nil {
		return err
	}
	made.formula, made.size = metric.Formula, metric.Size
	p.readsCatalog = p.readsCatalog || metric.Publication == nil
	return nil
}

func (p *planner) aggregateOfRows(m catalog.Measure) (sql.Expr, error) {
	home, err := p.tableWithRows(cmp.Or(m.Table, p.Table))
	isOwn := err == nil && home.Column(m.Field) != nil
	if linked := p.model.Column(m.Field); linked != nil && m.Table == "" && !isOwn {
		home, err = p.tableWithRows(linked.Table.Name)
		m.Field = linked.Name
	}
	if err != nil {
		return nil, err
	}
	value := meaning.EachRow
	switch {
	case m.Field != "" && m.Expression == "":
		var column *meaning.Column
		column, err = p.model.FindColumn(home, m.Field)
		value = &meaning.Value{Column: column}
	case m.Field == "" && m.Expression != "":
		value, err = p.model.RowValue(home, m.Expression)
	case m.Field != "" || m.Aggregate != "count":
		err = invalid("meaning/field_or_expression", m.Name)
	}
	if err != nil {
		return nil, err
	}
	a, err := meaning.NewAggregate(home, m.Aggregate, value)
	if err != nil {
		return nil, err
	}
	a.Fraction = m.Quantile
	return a, nil
}

func (p *planner) tableWithRows(wanted string) (*meaning.Table, error) {
	if err := p.model.View.Unfit(wanted); err != nil {
		return nil, err
	}
	return p.model.FindTable(wanted)
}

// value returns the expression of a measure within the grouping, and has the grouping compute what that reads.
func (g *grouping) value(place int) (value sql.Expr, err error) {
	if known := g.values[place]; known != nil {
		return known, nil
	}
	m, made := g.Measures[place], g.measured[place]
	switch {
	case made.formula != nil:
		value, err = g.aggregated(made.formula, m)
	case m.Formula != "":
		value, err = meaning.Bind(m.Formula, func(used *sql.Name) (sql.Expr, error) {
			at, _ := g.measureNamed(used.Column, place) // bindMeasure has found it
			return g.value(at)
		})
	case len(m.Per) > 0:
		value, err = g.regrouped(m, made.uses[0], m.Per)
	case g != g.main:
		err = invalid("typed/comparison_nested", m.Name)
	default:
		value, err = g.comparedValue(m, made.uses[0])
	}
	g.values[place] = value
	return value, err
}

// aggregated puts each aggregate of a formula into its branch, under the measure's own filters.
func (g *grouping) aggregated(formula sql.Expr, m catalog.Measure) (sql.Expr, error) {
	slots := map[*meaning.Aggregate]sql.Expr{}
	return sql.TryRewrite(formula, func(part sql.Expr) (_ sql.Expr, err error) {
		a, isAggregate := part.(*meaning.Aggregate)
		if isAggregate && slots[a] == nil {
			slots[a], err = g.add(a, m)
		}
		return slots[a], err
	})
}

// regrouped aggregates a measure, which is first computed for finer groups. Rows without a customer are no customer's,
// so a NULL group counts only among the query's own, where it is shown.
func (g *grouping) regrouped(m catalog.Measure, of int, per []catalog.Dimension) (sql.Expr, error) {
	inner := g.newGrouping(slices.Concat(g.dimensions, per), g.selection)
	value, err := inner.value(of)
	if err != nil {
		return nil, err
	}
	a, err := meaning.NewAggregate(nil, m.Aggregate, value)
	if err != nil {
		return nil, err
	}
	a.Fraction = m.Quantile
	figure, err := stepsOf(a, a.Args)
	if err != nil {
		return nil, err
	}
	if m.Aggregate == "avg" && len(m.Per) > 0 {
		figure = meanOf(value)
	}
	groups, err := inner.relation()
	if err != nil {
		return nil, err
	}
	keys := inner.keys()
	outer := arm{from: groups, dimensions: keys[:len(g.dimensions)], figures: map[int]steps{}}
	if len(m.Per) > 0 {
		outer.where = engine.Map(keys[len(g.dimensions):], isPresent)
	}
	slot, err := g.newSlot(a)
	outer.figures[slot] = figure
	g.arms = append(g.arms, outer)
	return name(g.alias, nth(measurePrefix, slot)), err
}

// overall is a subquery for a measure's one figure under its own filters alone.
func (p *planner) overall(wanted string) (sql.Expr, error) {
	all := p.newGrouping(nil, selection{})
	value, err := all.valueForFilter(wanted)
	if err != nil {
		return nil, err
	}
	from, err := all.relation()
	body := &sql.Select{Items: numbered(measurePrefix, []sql.Expr{value}), From: from}
	return &sql.Subquery{Query: &sql.Query{Body: body}}, err
}

// valueForFilter is the value of a measure that a filter names. Its own filters must not lead back to it.
func (g *grouping) valueForFilter(wanted string) (sql.Expr, error) {
	at, err := g.measureNamed(wanted, len(g.Measures))
	if err != nil {
		return nil, err
	}
	if slices.Contains(g.comparing, at) {
		return nil, invalid("typed/compared_with_itself", wanted)
	}
	g.comparing = append(g.comparing, at)
	defer func() { g.comparing = g.comparing[:len(g.comparing)-1] }()
	return g.value(at)
}

func (p *planner) tooComplex() error {
	return message.Error(sql.CodeTooComplex, "typed/too_many_aggregates", maxAggregates)
}
