package doctable

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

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

func (op Op) operator() catalog.Operator {
	operator, _ := catalog.Op(op).Operator() // the schema lets no other through
	return operator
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

// operand reads a filter's value as the column's cells were read.
func (c Column) operand(text string) (value, error) {
	number, unit := parseFigure(strings.TrimSpace(text))
	switch {
	case c.numeric && number != nil && (unit == "" || unit == cmp.Or(c.Unit, "%")):
		return numberValue(number), nil
	case c.numeric || text == "" || c.SQLDataType == dateType && !isDate(text):
		return value{}, message.Error(CodeInvalid, "doctable/bad_value", text, c.Name, c.SQLDataType)
	}
	return value{text: text}, nil
}

// test returns the function that tells whether a cell of the column passes a filter.
func (c Column) test(f Filter) (func(value) bool, error) {
	operator := f.Op.operator()
	switch {
	case operator.Values == 0:
		return func(v value) bool { return v.isNull() == operator.PassesNull }, nil
	case operator.MatchesText:
		matches := textMatches[operator.Op]
		part := strings.ToLower(string(f.Value))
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
	g.rows = slices.DeleteFunc(g.rows, func(row []value) bool { return !passes(row[i]) })
	if len(g.rows) == 0 && f.Op.operator().Op == catalog.OpEqual && !column.numeric {
		suggestion := message.Suggest(string(f.Value), slices.Compact(slices.Sorted(slices.Values(cells))))
		g.warn("FILTER_VALUE_NOT_FOUND", "doctable/value_not_found", f.Value, column.Name, suggestion)
	}
	return nil
}
