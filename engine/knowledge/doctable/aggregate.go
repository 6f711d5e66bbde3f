package doctable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
)

// averageDigits is how many more decimals an average has than its column.
const averageDigits = 4

// An Aggregate is an output column. count without a column counts rows.
type Aggregate struct {
	Op     AggregateOp `json:"op" required:"true" enum:"count,count_distinct,sum,avg,min,max"`
	Column string      `json:"column,omitempty"`
	As     string      `json:"as,omitempty"`
}

// An AggregateOp is the function of an Aggregate.
type AggregateOp string

// The aggregate functions.
const (
	Count         AggregateOp = "count"
	CountDistinct AggregateOp = "count_distinct"
	Sum           AggregateOp = "sum"
	Average       AggregateOp = "avg"
	Min           AggregateOp = "min"
	Max           AggregateOp = "max"
)

// group gives a row for each group: its keys, and then its aggregates.
func (g grid) group(keys []string, aggregates []Aggregate) (grid, error) {
	out := grid{warnings: g.warnings}
	var keyColumns []int
	for _, key := range keys {
		i, err := g.column(key)
		if err != nil {
			return out, err
		}
		keyColumns = append(keyColumns, i)
		out.columns = append(out.columns, g.columns[i])
	}
	groups := g.groupsBy(keyColumns)
	out.rows = engine.Map(groups, func(group rowGroup) []value { return group.key })
	for _, a := range aggregates {
		column, aggregate, err := g.aggregator(a)
		if err != nil {
			return out, err
		}
		if _, err := out.column(column.Name); err == nil {
			return out, message.Error(CodeInvalid, "doctable/output_name_taken", column.Name)
		}
		out.columns = append(out.columns, column)
		for r, group := range groups {
			out.rows[r] = append(out.rows[r], aggregate(group.rows))
		}
	}
	return out, nil
}

type rowGroup struct {
	key  []value
	rows [][]value
}

// groupsBy keeps groups in the order of their first rows. Without columns there is one, even of no rows.
func (g grid) groupsBy(columns []int) []rowGroup {
	if len(columns) == 0 {
		return []rowGroup{{rows: g.rows}}
	}
	var groups []rowGroup
	places := map[string]int{}
	for _, row := range g.rows {
		key := engine.Map(columns, func(i int) value { return row[i] })
		id := fmt.Sprintf("%q", engine.Map(key, func(v value) string { return v.text }))
		at, seen := places[id]
		if !seen {
			at = len(groups)
			places[id] = at
			groups = append(groups, rowGroup{key: key})
		}
		groups[at].rows = append(groups[at].rows, row)
	}
	return groups
}

// aggregator returns an aggregate's output column, and the function that gives its value for a group's rows.
func (g grid) aggregator(a Aggregate) (Column, func([][]value) value, error) {
	counted := Column{Name: cmp.Or(a.As, string(a.Op)), SQLDataType: "BIGINT", numeric: true}
	if a.Op == Count && a.Column == "" {
		return counted, func(rows [][]value) value { return countOf(rows) }, nil
	}
	i, err := g.column(a.Column)
	if err != nil {
		return counted, nil, err
	}
	column := g.columns[i]
	switch {
	case a.Op == Count || a.Op == CountDistinct:
		column = counted
	case !column.isOrdered() || !column.numeric && (a.Op == Sum || a.Op == Average):
		return column, nil, column.refuse(string(a.Op))
	case a.Op == Average:
		column = decimalColumn("", column.scale+averageDigits)
	}
	column.Name = cmp.Or(a.As, string(a.Op)+"("+g.columns[i].Name+")")
	return column, func(rows [][]value) value {
		values := engine.Map(rows, func(row []value) value { return row[i] })
		return fold(a.Op, slices.DeleteFunc(values, value.isNull), column.scale)
	}, nil
}

func countOf[T any](items []T) value { return numberValue(apd.New(int64(len(items)), 0)) }

func fold(op AggregateOp, values []value, scale int32) value {
	switch {
	case op == Count:
		return countOf(values)
	case op == CountDistinct:
		slices.SortFunc(values, value.compare)
		return countOf(slices.CompactFunc(values, func(a, b value) bool { return a.text == b.text }))
	case len(values) == 0:
		return value{}
	case op == Min:
		return slices.MinFunc(values, value.compare)
	case op == Max:
		return slices.MaxFunc(values, value.compare)
	}
	total := new(apd.Decimal)
	for _, v := range values {
		_, _ = exact.Add(total, total, v.number) // figures are far shorter than the precision
	}
	if op == Average {
		_, _ = exact.Quo(total, total, countOf(values).number) // the count is not zero
	}
	return numberValue(atScale(total, scale))
}
