package doctable

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// averageDigits is how many more decimals an average has than its column.
const averageDigits = 4

// A Filter keeps the rows whose cell compares so with Value. An empty cell passes only is_null.
type Filter struct {
	Column string  `json:"column" required:"true"`
	Op     Op      `json:"op" required:"true"`
	Value  Literal `json:"value,omitempty"`
}

// An Op is an operator of a Filter, spelled in letters.
type Op string

// SchemaEnum lists the operators that take at most one value, as a Filter has no more.
func (Op) SchemaEnum() []string {
	var words []string
	for _, operator := range catalog.Operators {
		if operator.Values == 0 || operator.Values == 1 {
			words = append(words, operator.InLetters())
		}
	}
	return words
}

// A Literal is a JSON string, or a JSON number exactly as it was written.
type Literal string

// UnmarshalJSON never reads a number as a float.
func (l *Literal) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) != nil {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = Literal(number)
	return nil
}

// An Aggregate is an output column. count without a column counts rows.
type Aggregate struct {
	Op     string `json:"op" required:"true" enum:"count,count_distinct,sum,avg,min,max"`
	Column string `json:"column,omitempty"`
	As     string `json:"as,omitempty"`
}

// An Order sorts by an output column.
type Order struct {
	Column     string `json:"column" required:"true"`
	Descending bool   `json:"descending,omitzero"`
}

// comparisons lists, for each operator, the outcomes of compare that pass.
var comparisons = map[catalog.Op][]int{
	catalog.OpEqual: {0}, catalog.OpNotEqual: {-1, 1},
	catalog.OpGreater: {1}, catalog.OpAtLeast: {0, 1},
	catalog.OpLess: {-1}, catalog.OpAtMost: {-1, 0},
}

// textMatches holds the test of each operator that matches text.
var textMatches = map[catalog.Op]func(text, part string) bool{
	catalog.OpContains:    strings.Contains,
	catalog.OpNotContains: func(text, part string) bool { return !strings.Contains(text, part) },
	catalog.OpStartsWith:  strings.HasPrefix,
	catalog.OpEndsWith:    strings.HasSuffix,
}

func (g grid) run(plan Computation) (_ grid, err error) {
	for _, filter := range plan.Filters {
		if err := g.filter(filter); err != nil {
			return g, err
		}
	}
	if len(plan.GroupBy)+len(plan.Aggregates) > 0 {
		if g, err = g.group(plan.GroupBy, plan.Aggregates); err != nil {
			return g, err
		}
	}
	for _, order := range slices.Backward(plan.OrderBy) {
		i, err := g.column(order.Column)
		if err != nil {
			return g, err
		}
		// As text, 9 would come after 10.
		if !g.columns[i].numeric && slices.ContainsFunc(g.rows, func(row []value) bool { return figure.MatchString(row[i].text) }) {
			g.warn("SORTED_AS_TEXT", "doctable/sorted_text", g.columns[i].Name, g.columns[i].obstacle)
		}
		slices.SortStableFunc(g.rows, func(a, b []value) int {
			if order.Descending {
				return b[i].compare(a[i])
			}
			return a[i].compare(b[i])
		})
	}
	return g, nil
}

func (c Column) isOrdered() bool { return c.numeric || c.SQLDataType == "DATE" }

func (c Column) refuse(op string) error {
	return message.Error(CodeInvalid, "doctable/needs_numbers_not", op, c.Name, c.obstacle)
}

// operand reads a filter's value as the column's cells were read.
func (c Column) operand(text string) (value, error) {
	number, unit := parseFigure(strings.TrimSpace(text))
	_, notDate := time.Parse(time.DateOnly, text)
	switch {
	case c.numeric && number != nil && (unit == "" || unit == cmp.Or(c.Unit, "%")):
		return numberValue(number), nil
	case c.numeric || text == "" || c.SQLDataType == "DATE" && notDate != nil:
		return value{}, message.Error(CodeInvalid, "doctable/not_value_which", text, c.Name, c.SQLDataType)
	}
	return value{text: text}, nil
}

// test returns the function that tells whether a cell of the column passes a filter.
func (c Column) test(f Filter) (func(value) bool, error) {
	operator, _ := catalog.Op(f.Op).Operator() // the schema lets no other through
	switch {
	case operator.Values == 0:
		return func(v value) bool { return v.isNull() == operator.PassesNull }, nil
	case operator.MatchesText:
		matches, part := textMatches[operator.Op], strings.ToLower(string(f.Value))
		return func(v value) bool { return !v.isNull() && matches(strings.ToLower(v.text), part) }, nil
	case operator.Op != catalog.OpEqual && operator.Op != catalog.OpNotEqual && !c.isOrdered():
		return nil, c.refuse(string(f.Op))
	}
	operand, err := c.operand(string(f.Value))
	outcomes := comparisons[operator.Op]
	return func(v value) bool { return !v.isNull() && slices.Contains(outcomes, v.compare(operand)) }, err
}

func (g *grid) filter(f Filter) error {
	i, err := g.column(f.Column)
	if err != nil {
		return err
	}
	column := g.columns[i]
	passes, err := column.test(f)
	if err != nil {
		return err
	}
	cells := engine.Map(g.rows, func(row []value) string { return row[i].text })
	if g.rows = slices.DeleteFunc(g.rows, func(row []value) bool { return !passes(row[i]) }); len(g.rows) == 0 && f.Op == "eq" && !column.numeric {
		g.warn("FILTER_VALUE_NOT_FOUND", "doctable/no_remaining_row", f.Value, column.Name, message.Suggest(string(f.Value), slices.Compact(slices.Sorted(slices.Values(cells)))))
	}
	return nil
}

// group keeps groups in the order of their first rows. Without keys there is one, even of no rows.
func (g grid) group(keys []string, aggregates []Aggregate) (grid, error) {
	out := grid{warnings: g.warnings}
	var keyColumns []int
	for _, key := range keys {
		i, err := g.column(key)
		if err != nil {
			return out, err
		}
		keyColumns, out.columns = append(keyColumns, i), append(out.columns, g.columns[i])
	}
	var groups [][][]value
	places := map[string]int{}
	if len(keys) == 0 {
		groups, out.rows = append(groups, g.rows), [][]value{nil}
	}
	for r := 0; r < len(g.rows) && len(keys) > 0; r++ {
		key := engine.Map(keyColumns, func(i int) value { return g.rows[r][i] })
		id := fmt.Sprintf("%q", engine.Map(key, func(v value) string { return v.text }))
		if _, seen := places[id]; !seen {
			places[id], groups, out.rows = len(groups), append(groups, nil), append(out.rows, key)
		}
		groups[places[id]] = append(groups[places[id]], g.rows[r])
	}
	for _, a := range aggregates {
		column, compute, err := g.aggregator(a)
		if err != nil {
			return out, err
		}
		if _, err := out.column(column.Name); err == nil {
			return out, message.Error(CodeInvalid, "doctable/two_output_columns", column.Name)
		}
		out.columns = append(out.columns, column)
		for r, rows := range groups {
			out.rows[r] = append(out.rows[r], compute(rows))
		}
	}
	return out, nil
}

func (g grid) aggregator(a Aggregate) (Column, func([][]value) value, error) {
	counted := Column{Name: cmp.Or(a.As, a.Op), SQLDataType: "BIGINT", numeric: true}
	if a.Op == "count" && a.Column == "" {
		return counted, func(rows [][]value) value { return countOf(rows) }, nil
	}
	i, err := g.column(a.Column)
	if err != nil {
		return counted, nil, err
	}
	column := g.columns[i]
	switch {
	case strings.HasPrefix(a.Op, "count"):
		column = counted
	case !column.isOrdered() || !column.numeric && (a.Op == "sum" || a.Op == "avg"):
		return column, nil, column.refuse(a.Op)
	case a.Op == "avg":
		column = decimalColumn("", column.scale+averageDigits)
	}
	column.Name = cmp.Or(a.As, a.Op+"("+g.columns[i].Name+")")
	return column, func(rows [][]value) value {
		return fold(a.Op, slices.DeleteFunc(engine.Map(rows, func(row []value) value { return row[i] }), value.isNull), column.scale)
	}, nil
}

func countOf[T any](items []T) value { return numberValue(apd.New(int64(len(items)), 0)) }

func fold(op string, values []value, scale int32) value {
	switch {
	case op == "count":
		return countOf(values)
	case op == "count_distinct":
		slices.SortFunc(values, value.compare)
		return countOf(slices.CompactFunc(values, func(a, b value) bool { return a.text == b.text }))
	case len(values) == 0:
		return value{}
	case op == "min":
		return slices.MinFunc(values, value.compare)
	case op == "max":
		return slices.MaxFunc(values, value.compare)
	}
	total := new(apd.Decimal)
	for _, v := range values {
		_, _ = exact.Add(total, total, v.number) // figures are far shorter than the precision
	}
	if op == "avg" {
		_, _ = exact.Quo(total, total, countOf(values).number) // the count is not zero
	}
	return numberValue(atScale(total, scale))
}
