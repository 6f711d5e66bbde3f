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

// A Filter keeps the rows whose cell passes its operator. An empty cell passes only is_null and excludes.
type Filter struct {
	Column string     `json:"column" required:"true"`
	Op     catalog.Op `json:"op" required:"true"`
	Value  *Literal   `json:"value,omitempty"`
	Values []Literal  `json:"values,omitempty"`
}

// read returns the filter's operator with all of its values.
func (f Filter) read() (catalog.Operator, []Literal, error) {
	literals := f.Values
	if f.Value != nil {
		literals = append([]Literal{*f.Value}, literals...)
	}
	operator, isKnown := f.Op.Operator()
	switch {
	case !isKnown:
		return operator, nil, message.Error(engine.CodeInvalidArgument, "typed/unknown_operator",
			f.Op, f.Op.SchemaDescription())
	case operator.Values == 0: // a value beside it does no harm
	case !operator.Takes(len(literals)):
		return operator, nil, message.Error(CodeInvalid, "typed/value_count",
			f.Column, len(literals), f.Op, catalog.MaxFilterValues)
	}
	return operator, literals, nil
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

// comparisons lists, for each operator that compares by order, the outcomes of compare that pass.
var comparisons = map[catalog.Op][]int{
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

// test returns the function that tells whether a cell of the column that is not empty passes an operator.
func (c Column) test(operator catalog.Operator, literals []Literal) (func(value) bool, error) {
	if operator.Values == 0 {
		return func(value) bool { return operator.Op == catalog.OpNotNull }, nil
	}
	if operator.MatchesText {
		part := strings.ToLower(string(literals[0]))
		return func(v value) bool { return textMatches[operator.Op](strings.ToLower(v.text), part) }, nil
	}
	outcomes, compares := comparisons[operator.Op]
	if (compares || operator.Op == catalog.OpBetween) && !c.isOrdered() {
		return nil, c.refuse(operator.InLetters())
	}
	operands := make([]value, len(literals))
	for i, literal := range literals {
		operand, err := c.operand(string(literal))
		if err != nil {
			return nil, err
		}
		operands[i] = operand
	}
	isListed := func(v value) bool {
		return slices.ContainsFunc(operands, func(operand value) bool { return v.compare(operand) == 0 })
	}
	switch operator.Op {
	case catalog.OpEqual, catalog.OpIn:
		return isListed, nil
	case catalog.OpNotEqual, catalog.OpNotIn, catalog.OpExcludes:
		return func(v value) bool { return !isListed(v) }, nil
	case catalog.OpBetween:
		return func(v value) bool { return v.compare(operands[0]) >= 0 && v.compare(operands[1]) <= 0 }, nil
	}
	return func(v value) bool { return slices.Contains(outcomes, v.compare(operands[0])) }, nil
}

func (g *grid) filter(f Filter) error {
	i, err := g.column(f.Column)
	if err != nil {
		return err
	}
	operator, literals, err := f.read()
	if err != nil {
		return err
	}
	column := g.columns[i]
	passes, err := column.test(operator, literals)
	if err != nil {
		return err
	}
	cells := engine.Map(g.rows, func(row []value) string { return row[i].text })
	g.rows = slices.DeleteFunc(g.rows, func(row []value) bool {
		if row[i].isNull() {
			return !operator.PassesNull
		}
		return !passes(row[i])
	})
	wantsListed := operator.Op == catalog.OpEqual || operator.Op == catalog.OpIn
	if len(g.rows) == 0 && wantsListed && !column.numeric {
		suggestion := message.Suggest(string(literals[0]), slices.Compact(slices.Sorted(slices.Values(cells))))
		g.warn("FILTER_VALUE_NOT_FOUND", "doctable/value_not_found", literals[0], column.Name, suggestion)
	}
	return nil
}
