package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// A Field is a visible column of a table.
type Field struct {
	table *access.Table
	Name  string
	Type  sql.Type
}

// A compiler turns a typed query into SQL over a view's tables.
type compiler struct {
	catalog.Query
	view       *access.View
	links      []access.Link
	dimensions []Field
}

// Compile turns a typed query into a tree for query.Service.RunTree. Tables are joined along links,
// which are usually view.Links(). Each measure is computed from its own table, every row of which
// counts once in a group however many rows of another table it is linked to.
func Compile(view *access.View, links []access.Link, q catalog.Query) (*sql.Query, error) {
	if q.Table == "" && len(view.Tables) == 1 {
		q.Table = view.Tables[0].Name
	}
	q, err := WithNames(q)
	if err != nil {
		return nil, err
	}
	c := &compiler{Query: q, view: view, links: links}
	for _, d := range q.Dimensions {
		found, err := c.field(d.Table, d.Field)
		if err == nil && d.Grain != "" && !found.Type.IsTemporal() {
			err = invalid("typed/grain_needs_date", found.Name, found.Type, d.Grain)
		}
		if err != nil {
			return nil, err
		}
		c.dimensions = append(c.dimensions, found)
	}
	shape := &Shape{Query: q, Branches: c.branches, TypeOf: func(i int) sql.Type { return c.dimensions[i].Type }}
	tree, err := shape.Tree()
	return tree, message.WithoutPosition(err)
}

func (c *compiler) table(name string) (*access.Table, error) {
	name = cmp.Or(name, c.Table)
	if table := c.view.TableNamed(name); table != nil {
		return table, nil
	}
	if err := c.view.Unfit(name); err != nil {
		return nil, err
	}
	known := engine.Map(c.view.Tables, func(t access.Table) string { return t.Name })
	return nil, message.Error(sql.CodeUnknownTable, "typed/no_table", name, message.Suggest(name, known))
}

func (c *compiler) field(tableName, name string) (Field, error) {
	table, err := c.table(tableName)
	if err != nil {
		return Field{}, err
	}
	return FieldOf(table, name)
}

// FieldOf finds a visible column of a table, without regard to case.
func FieldOf(table *access.Table, name string) (Field, error) {
	column := table.Column(name)
	if column == nil {
		known := engine.Map(table.Columns, func(c access.Column) string { return c.Name })
		suggestion := message.Suggest(name, known)
		return Field{}, message.Error(sql.CodeUnknownColumn, "typed/no_column", table.Name, name, suggestion)
	}
	typ, err := sql.ParseType(column.Type)
	return Field{table: table, Name: column.Name, Type: typ}, err
}

// Grained cuts a date to the start of its period. A period of whole days is a DATE.
func Grained(value, grain string) string {
	switch grain {
	case "":
		return value
	case "hour":
		return "CAST(DATE_TRUNC(" + value + ", 'hour') AS DATETIME)"
	}
	return "CAST(DATE_TRUNC(" + value + ", '" + grain + "') AS DATE)"
}

// branches makes one branch for each table that is measured,
// and one more for each measure whose filters reach into another table.
func (c *compiler) branches(shift *catalog.Shift) ([]Branch, error) {
	var branches []Branch
	shared := map[*access.Table]int{}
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
			filter.Table = cmp.Or(filter.Table, home.Name)
			if strings.EqualFold(filter.Table, home.Name) {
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
			at = len(branches)
			branches = append(branches, added)
			if far == nil {
				shared[home] = at
			}
		}
		branches[at].Aggregates[i], err = c.aggregate(home, m, near)
		if err != nil {
			return nil, err
		}
	}
	if len(branches) > 0 || len(c.dimensions) == 0 {
		return branches, nil
	}
	values, err := c.branch(c.dimensions[0].table, c.Filters, shift)
	return []Branch{values}, err
}

func (c *compiler) aggregate(home *access.Table, m catalog.Measure, filters []catalog.Filter) (Aggregate, error) {
	column := func(name string) (string, error) {
		found, err := FieldOf(home, name)
		sums := !slices.Contains([]string{"min", "max", "count", "distinct"}, m.Aggregate)
		if err == nil && m.Field != "" && sums && found.Type.Kind > sql.Double {
			err = invalid("typed/aggregate_needs_number", found.Name, found.Type, m.Aggregate)
		}
		return found.SQL(), err
	}
	value, err := "1", error(nil)
	switch {
	case m.Field != "" && m.Expression == "":
		value, err = column(m.Field)
	case m.Field == "" && m.Expression != "":
		value, err = Bind(m.Expression, column)
	case m.Field != "" || m.Aggregate != "count":
		err = invalid("typed/field_or_expression", m.Name)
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
		return Aggregate{}, err
	case m.Aggregate == "quantile":
		return Quantile(value, "1", m.Quantile)
	case plainAggregates[m.Aggregate] == "":
		return Aggregate{}, invalid("typed/unknown_aggregate", m.Aggregate)
	}
	return Plain(m.Aggregate, value), nil
}

// SQL names the column with its table. It is empty for the zero Field.
func (f Field) SQL() string {
	if f.table == nil {
		return ""
	}
	return sql.QuoteName(f.table.Name) + "." + sql.QuoteName(f.Name)
}

// condition writes a filter.
// Under a shift of its column, it picks the rows that would pass if they were that much later.
func (c *compiler) condition(filter catalog.Filter, shift *catalog.Shift) (*access.Table, string, error) {
	found, err := c.field(filter.Table, filter.Field)
	if err != nil {
		return nil, "", err
	}
	subject := found.SQL()
	if shift != nil {
		if moved, _ := c.field(shift.Table, shift.Field); moved == found {
			subject = "DATE_ADD(" + subject + ", " + Interval(*shift) + ")"
		}
	}
	text, err := Condition(subject, found.Type, filter)
	return found.table, text, err
}
