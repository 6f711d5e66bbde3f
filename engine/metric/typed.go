package metric

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/sql"
	"github.com/otflash/flash/store/catalog"
)

// A field is a visible column of a table.
type field struct {
	table *engine.Table
	name  string
	typ   sql.Type
}

// A compiler turns a typed query into SQL over a view's tables.
type compiler struct {
	catalog.Query
	view       *engine.View
	links      []engine.Link
	dimensions []field
}

// Compile turns a typed query into a tree for query.Service.RunTree. Tables are joined along links,
// which are usually view.Links(). Each measure is computed from its own table, every row of which
// counts once in a group however many rows of another table it is linked to.
func Compile(view *engine.View, links []engine.Link, q catalog.Query) (*sql.Query, error) {
	if q.Table == "" && len(view.Tables) == 1 {
		q.Table = view.Tables[0].Name
	}
	q, err := withNames(q)
	if err != nil {
		return nil, err
	}
	c := &compiler{Query: q, view: view, links: links}
	for _, d := range q.Dimensions {
		found, err := c.field(d.Table, d.Field)
		if err == nil && d.Grain != "" && !found.typ.IsTemporal() {
			err = invalid("%q is %s, so it has no %s.", found.name, found.typ, d.Grain).Remedy("Give a grain only to a date.")
		}
		if err != nil {
			return nil, err
		}
		c.dimensions = append(c.dimensions, found)
	}
	tree, err := (&shape{Query: q, branches: c.branches, typeOf: func(i int) sql.Type { return c.dimensions[i].typ }}).tree()
	return tree, withoutPosition(err)
}

func (c *compiler) table(name string) (*engine.Table, error) {
	name = cmp.Or(name, c.Table)
	if table := c.view.TableNamed(name); table != nil {
		return table, nil
	}
	if err := c.view.Unfit(name); err != nil {
		return nil, err
	}
	known := engine.Map(c.view.Tables, func(t engine.Table) string { return t.Name })
	return nil, engine.Errorf(sql.CodeUnknownTable, "There is no table %.80q in this ontology.%s", name, engine.Suggest(name, known)).Remedy("Set table to a name from dfc_ontology_resources.")
}

func (c *compiler) field(tableName, name string) (field, error) {
	table, err := c.table(tableName)
	if err != nil {
		return field{}, err
	}
	return fieldOf(table, name)
}

func fieldOf(table *engine.Table, name string) (field, error) {
	column := table.Column(name)
	if column == nil {
		known := engine.Map(table.Columns, func(c engine.Column) string { return c.Name })
		return field{}, engine.Errorf(sql.CodeUnknownColumn, "%q has no column %.80q.%s", table.Name, name, engine.Suggest(name, known)).Remedy("Use one of the table's columns.")
	}
	typ, err := sql.ParseType(column.Type)
	return field{table: table, name: column.Name, typ: typ}, err
}

// grained cuts a date to the start of its period. A period of whole days is a DATE.
func grained(value, grain string) string {
	switch grain {
	case "":
		return value
	case "hour":
		return "CAST(DATE_TRUNC(" + value + ", 'hour') AS DATETIME)"
	}
	return "CAST(DATE_TRUNC(" + value + ", '" + grain + "') AS DATE)"
}

// branches makes one branch for each table that is measured, and one more for each measure whose filters reach into another table.
func (c *compiler) branches(shift *catalog.Shift) ([]branch, error) {
	var branches []branch
	shared := map[*engine.Table]int{}
	for i, m := range c.Measures {
		if m.Aggregate == "" {
			continue
		}
		home, err := c.table(m.Table)
		if err != nil {
			return nil, err
		}
		var near, far []catalog.Filter
		for _, filter := range m.Filters {
			if filter.Table = cmp.Or(filter.Table, home.Name); strings.EqualFold(filter.Table, home.Name) {
				near = append(near, filter)
			} else {
				far = append(far, filter)
			}
		}
		at, exists := shared[home]
		if !exists || far != nil {
			added, err := c.branch(home, slices.Concat(c.Filters, far), shift)
			if err != nil {
				return nil, err
			}
			if at, branches = len(branches), append(branches, added); far == nil {
				shared[home] = at
			}
		}
		if branches[at].aggregates[i], err = c.aggregate(home, m, near); err != nil {
			return nil, err
		}
	}
	if len(branches) > 0 || len(c.dimensions) == 0 {
		return branches, nil
	}
	values, err := c.branch(c.dimensions[0].table, c.Filters, shift)
	return []branch{values}, err
}

func (c *compiler) aggregate(home *engine.Table, m catalog.Measure, filters []catalog.Filter) (aggregate, error) {
	column := func(name string) (string, error) {
		found, err := fieldOf(home, name)
		if sums := !slices.Contains([]string{"min", "max", "count", "distinct"}, m.Aggregate); err == nil && m.Field != "" && sums && found.typ.Kind > sql.Double {
			err = invalid("%q is %s, so it has no %s.", found.name, found.typ, m.Aggregate).Remedy("Measure a numeric column, or count this one.")
		}
		return found.sql(), err
	}
	value, err := "1", error(nil)
	switch {
	case m.Field != "" && m.Expression == "":
		value, err = column(m.Field)
	case m.Field == "" && m.Expression != "":
		value, err = Bind(m.Expression, column)
	case m.Field != "" || m.Aggregate != "count":
		err = invalid("%q needs either a field or an expression.", m.Name).Remedy("Name the column to aggregate in field.")
	}
	for _, filter := range filters {
		var holds string
		if err == nil {
			_, holds, err = c.condition(filter, nil)
		}
		value = "IF(" + holds + ", " + value + ", NULL)"
	}
	switch {
	case err != nil:
		return aggregate{}, err
	case m.Aggregate == "quantile":
		return quantile(value, "1", m.Quantile)
	case plainAggregates[m.Aggregate] == "":
		return aggregate{}, invalid("%.20q is not an aggregate.", m.Aggregate).Remedy("Use sum, avg, min, max, count, distinct, median, quantile, stddev or variance.")
	}
	return plain(m.Aggregate, value), nil
}

func (f field) sql() string {
	if f.table == nil {
		return ""
	}
	return quote(f.table.Name) + "." + quote(f.name)
}

// condition writes a filter. Under a shift of its column, it picks the rows that would pass if they were that much later.
func (c *compiler) condition(filter catalog.Filter, shift *catalog.Shift) (*engine.Table, string, error) {
	found, err := c.field(filter.Table, filter.Field)
	if err != nil {
		return nil, "", err
	}
	subject := found.sql()
	if shift != nil {
		if moved, _ := c.field(shift.Table, shift.Field); moved == found {
			subject = "DATE_ADD(" + subject + ", " + interval(*shift) + ")"
		}
	}
	text, err := condition(subject, found.typ, filter)
	return found.table, text, err
}
