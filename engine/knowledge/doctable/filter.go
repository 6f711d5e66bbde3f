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

// operand reads a filter's value as the column's cells were read.
func (c Column) operand(text string) (catalog.Scalar, error) {
	number, unit := parseFigure(strings.TrimSpace(text))
	switch {
	case c.numeric && number != nil && (unit == "" || unit == cmp.Or(c.Unit, "%")):
		return catalog.Scalar(number.Text('f')), nil
	case c.numeric || text == "" || c.SQLDataType == dateType && !isDate(text):
		return "", message.Error(CodeInvalid, "doctable/bad_value", text, c.Name, c.SQLDataType)
	}
	return catalog.Scalar(text), nil
}

// needOrder holds the operators that would compare figures kept as text by their spelling.
var needOrder = []catalog.Op{catalog.OpGreater, catalog.OpAtLeast, catalog.OpLess, catalog.OpAtMost, catalog.OpBetween}

// typedFilter translates a filter.
func (g *grid) typedFilter(f Filter) (catalog.Filter, error) {
	column, err := columnNamed(g.columns, f.Column)
	if err != nil {
		return catalog.Filter{}, err
	}
	operator, literals, err := f.read()
	filter := catalog.Filter{Field: column.Name, Op: operator.Op}
	switch {
	case err != nil || operator.Values == 0:
		return filter, err
	case slices.Contains(needOrder, operator.Op) && !column.isOrdered():
		return filter, column.refuse(operator.InLetters())
	}
	for _, literal := range literals {
		operand := catalog.Scalar(literal)
		if !operator.MatchesText {
			operand, err = column.operand(string(literal))
		}
		if err != nil {
			return filter, err
		}
		filter.Values = append(filter.Values, operand)
	}
	return filter, nil
}
