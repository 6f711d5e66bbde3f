package metric

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/catalog"
)

// An Explorable is a figure that can be explored: a metric, a number under its default aggregate, or a count of rows.
type Explorable struct {
	// Name is a metric's id, table.column, or table.* for the count.
	Name string
	// Label is the metric's or the column's, and for a count the table's.
	Label, Description string
	// Table and Aggregate are empty for a metric.
	Table, Aggregate string
	engine.Style

	measure catalog.Measure
	// tables are those that it aggregates, and time its default date, which may be nil.
	tables []*meaning.Table
	time   *meaning.Column
	// finest is the finest grain that it can be asked by.
	finest string
	// hasConditions is set for a metric that may leave out some of its table's rows.
	hasConditions bool
	// addsUp is set for a plain sum or count, which is zero in a period without rows.
	addsUp bool
}

// explorables lists the metrics, and then what each table has to measure. So data needs no catalog to be explored.
func explorables(model *meaning.Model) (all []Explorable) {
	for _, m := range model.Metrics() {
		if m.Problem == nil && isNumberMetric(m) {
			all = append(all, explorableMetric(model, m))
		}
	}
	for _, table := range model.Tables {
		if !table.KeepsRows() {
			continue
		}
		add := func(x Explorable, field string) {
			x.Table, x.tables, x.time, x.finest = table.Name, []*meaning.Table{table}, table.Time, "day"
			x.measure = catalog.Measure{Name: x.Name, Aggregate: x.Aggregate, Table: table.Name, Field: field}
			x.addsUp = x.Aggregate == "sum" || x.Aggregate == "count"
			all = append(all, x)
		}
		for _, c := range table.Columns {
			if c.Role == catalog.RoleMeasure && c.Type.IsNumeric() && !catalog.IsNone(c.Aggregate) {
				add(Explorable{
					Name: c.Path(), Label: cmp.Or(c.Label, c.Name), Description: c.Description,
					Aggregate: c.Aggregate, Style: typed.StyleOf(c.Unit, c.Format),
				}, c.Name)
			}
		}
		add(Explorable{Name: table.Name + ".*", Label: cmp.Or(table.Label, table.Name), Aggregate: "count"}, "")
	}
	return all
}

// isNumberMetric is false for the first or the last of some dates or texts.
func isNumberMetric(m *meaning.Metric) bool {
	only, isBare := m.Formula.(*meaning.Aggregate)
	if !isBare || only.Function != meaning.Min && only.Function != meaning.Max {
		return true
	}
	value, isColumn := only.Args[0].(*meaning.Value)
	return !isColumn || value.Column.Type.IsNumeric()
}

func explorableMetric(model *meaning.Model, m *meaning.Metric) Explorable {
	x := Explorable{
		Name: m.ID, Label: cmp.Or(m.Label, m.ID), Description: m.Description, Style: typed.StyleOf(m.Unit, m.Format),
		measure: catalog.Measure{Name: m.ID, Metric: m.ID}, tables: m.Tables(), time: m.Time(), finest: "day",
	}
	if finest := finestGrain(model, m); !x.tables[0].KeepsRows() && finest != "hour" {
		x.finest = finest
	}
	if only, isBare := m.Formula.(*meaning.Aggregate); isBare && only.OverTime == "" {
		x.addsUp = only.Function == meaning.Sum || only.Counts()
	}
	x.hasConditions = len(x.tables) > 1 || slices.ContainsFunc(m.Aggregates, func(a *meaning.Aggregate) bool {
		return a.Where != nil || len(a.Filters) > 0 || a.OverTime != ""
	})
	return x
}

// choose finds the named measures. Without names it takes the first that has a date, and a few of the same rows.
func choose(offered []Explorable, names []string) (chosen []Explorable, err error) {
	if len(names) == 0 && len(offered) > 0 {
		first := offered[max(slices.IndexFunc(offered, func(m Explorable) bool { return m.time != nil }), 0)]
		isOther := func(m Explorable) bool { return !m.isLike(first) || m.Table != first.Table }
		chosen = slices.DeleteFunc(slices.Clone(offered), isOther)
		return chosen[:min(len(chosen), usualMeasures)], nil
	}
	all := engine.Map(offered, func(m Explorable) string { return m.Name })
	for i, name := range names {
		at := slices.Index(all, name)
		if at < 0 {
			return nil, message.Error(meaning.CodeMetricNotFound, "meaning/no_metric", name, message.Suggest(name, all))
		}
		if !slices.Contains(names[:i], name) {
			chosen = append(chosen, offered[at])
		}
	}
	if len(chosen) > MaxExplored {
		return nil, message.Error(engine.CodeInvalidArgument, "explore/too_many_measures", MaxExplored)
	}
	return chosen, nil
}

// isLike reports whether two measures are of the same rows and date.
func (m Explorable) isLike(other Explorable) bool {
	return slices.Equal(m.tables, other.tables) && m.time == other.time
}

// compared lists the measure and, where a window compares, its earlier value and the change.
func (m Explorable) compared(w Window) []catalog.Measure {
	if !w.Compares() {
		return []catalog.Measure{m.measure}
	}
	current, earlier := m.measure, m.measure
	current.Filters = within(w.Period)
	earlier.Name, earlier.Filters = m.Name+"_previous", within(w.Earlier)
	formula := "(%[1]s - %[2]s) / ABS(%[2]s)"
	if m.IsPercentage() {
		formula = "%s - %s"
	}
	formula = fmt.Sprintf(formula, sql.QuoteName(current.Name), sql.QuoteName(earlier.Name))
	return []catalog.Measure{current, earlier, {Name: m.Name + "_change", Formula: formula}}
}

// IsPercentage reports a measure whose change is told in points.
func (m Explorable) IsPercentage() bool { return typed.IsPercentage(m.Style) }

// A Facet is a column that a measure can be ranked by.
type Facet struct {
	// Field is written table.column. Label names the table only if that is not the measure's own.
	Field, Label string

	column *meaning.Column
}

func (f Facet) dimension() catalog.Dimension {
	return catalog.Dimension{Table: f.column.Table.Name, Field: f.column.Name, Name: f.Field}
}

// facetsOf lists the categories of a measure's table and of the tables that its rows belong to. After them come the
// things that have no table of their own, which have many more values.
func (e *explorer) facetsOf(m Explorable) []Facet {
	home := m.tables[0]
	var categories, things []Facet
	for _, table := range append([]*meaning.Table{home}, e.model.Parents(home)...) {
		for _, c := range table.Columns {
			f := Facet{Field: c.Path(), Label: cmp.Or(c.Label, c.Name), column: c}
			if table != home {
				f.Label = cmp.Or(table.Label, table.Name) + " › " + f.Label
			}
			namesOneRow := table == home && (c == table.Title || slices.Equal(table.Key, []*meaning.Column{c}))
			switch {
			case namesOneRow || c.Type.IsTemporal():
			case isCategory(c) || c.Role == catalog.RoleTime:
				categories = append(categories, f)
			case c.Entity != "":
				things = append(things, f)
			}
		}
	}
	all := slices.Concat(categories, things)
	return slices.DeleteFunc(all[:min(len(all), maxLinkedDimensions)], func(f Facet) bool {
		q := catalog.Query{Dimensions: []catalog.Dimension{f.dimension()}, Measures: []catalog.Measure{m.measure}}
		_, err := typed.Compile(e.model, q, e.now)
		return err != nil
	})
}
