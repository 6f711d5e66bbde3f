package catalog

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/otflash/flash/store/phrase"
)

// A Query is a question as data: measures by dimensions. Its keys are single words, and so the
// same in YAML and in tool arguments. A field is a column of Table unless its own table is named, beside it or
// as table.column. A named filter is a field too, which is true or false.
type Query struct {
	Table string `json:"table,omitempty"`
	// List gives a row for each row of Table, in place of one for each group.
	List       bool        `json:"list,omitzero"`
	Dimensions []Dimension `json:"dimensions,omitempty"`
	Measures   []Measure   `json:"measures,omitempty"`
	Filters    []Filter    `json:"filters,omitempty"`
	Has        []Has       `json:"has,omitempty"`
	// Having, Order and Top name outputs.
	Having []Filter `json:"having,omitempty"`
	Order  []Order  `json:"order,omitempty"`
	Top    *Top     `json:"top,omitempty"`
}

// OwnTime is the field that stands for each measure's own default date.
const OwnTime = "$time"

// A Dimension groups by a column, or by the period that a date falls in.
type Dimension struct {
	Table string `json:"table,omitempty"`
	Field string `json:"field" required:"true"`
	// Via is a table, or a link's column, that the way to Table passes.
	Via   string `json:"via,omitempty"`
	Grain string `json:"grain,omitempty" enum:"hour,day,week,month,quarter,year"`
	// Name is the output's name, by default Field.
	Name string `json:"name,omitempty"`
	// Hidden keeps it out of the result, as for the key of things that are shown by their names.
	Hidden bool `json:"hidden,omitzero"`
}

// ShownDimensions lists those that are the first columns of the result.
func (q Query) ShownDimensions() []Dimension {
	return slices.DeleteFunc(slices.Clone(q.Dimensions), func(d Dimension) bool { return d.Hidden })
}

// ShownMeasures lists those that are the other columns.
func (q Query) ShownMeasures() []Measure {
	return slices.DeleteFunc(slices.Clone(q.Measures), func(m Measure) bool { return m.Hidden })
}

// Grains lists the periods, from fine to coarse. A week starts on Monday.
var Grains = []string{"hour", "day", "week", "month", "quarter", "year"}

// A Measure is a Metric of the model, an aggregate of rows or of another measure, a Formula over the measures
// before it, or a comparison of one of those.
type Measure struct {
	Name string `json:"name,omitempty"`
	// Hidden keeps a measure that only serves others out of the result.
	Hidden bool `json:"hidden,omitzero"`

	Metric string `json:"metric,omitempty"`

	Aggregate string `json:"aggregate,omitempty" enum:"sum,avg,min,max,count,distinct,median,quantile,stddev,variance"`
	Table     string `json:"table,omitempty"`
	// Field or Expression, SQL over Table's columns, is what is aggregated. A count of rows has neither.
	Field      string `json:"field,omitempty"`
	Expression string `json:"expression,omitempty"`
	Quantile   Scalar `json:"quantile,omitempty"`
	// Filters and Has hold for this metric or aggregate alone.
	Filters []Filter `json:"filters,omitempty"`
	Has     []Has    `json:"has,omitempty"`
	// Per makes the aggregate one of the measure named by Of, which is first computed for each of these groups.
	// Without it, an aggregate of a measure is taken over the query's own groups, but for the Within dimensions.
	Per []Dimension `json:"per,omitempty"`

	Formula string `json:"formula,omitempty"`

	// Show compares the measure named by Of: with its total over all but the Within dimensions, or with its
	// value at an earlier time.
	Show   string   `json:"show,omitempty" enum:"share,total,previous,change,growth"`
	Of     string   `json:"of,omitempty"`
	Within []string `json:"within,omitempty"`
	Since  *Shift   `json:"since,omitempty"`
}

// A Shift says how much earlier a comparison looks.
// Its defaults are the dimension that has a grain, and one such period.
type Shift struct {
	Table string `json:"table,omitempty"`
	Field string `json:"field,omitempty"`
	Count int    `json:"count,omitzero"`
	Grain string `json:"grain,omitempty" enum:"hour,day,week,month,quarter,year"`
}

// A Filter is a condition on a field.
// For a date, a value such as 2025, 2025-Q1, 2025-03 or 2025-03-01 stands for that whole period,
// and so does one such as "last month", which is counted from the day on which the query runs.
type Filter struct {
	Table string `json:"table,omitempty"`
	Field string `json:"field" required:"true"`
	Via   string `json:"via,omitempty"`
	// Op is by default =, or in where there are Values.
	Op     Op       `json:"op,omitempty"`
	Value  *Scalar  `json:"value,omitempty"`
	Values []Scalar `json:"values,omitempty"`
	// Or makes it an alternative to the filter before it, which is on the same table.
	Or bool `json:"or,omitzero"`
	// Empty also passes the rows that have no value.
	Empty bool `json:"empty,omitzero"`
	// Than names a measure to compare with, in place of a value. For a filter of rows it is one figure, taken under
	// its own filters alone. In Having it is the same group's.
	Than string `json:"than,omitempty"`
	// Whose names a measure that is tested in place of the field. It is taken for each of the field's values, under
	// its own filters alone. Top or Bottom, in place of a test, keep the values of that rank or better.
	Whose  string `json:"whose,omitempty"`
	Top    int    `json:"top,omitzero"`
	Bottom int    `json:"bottom,omitzero"`
}

// A Has keeps the rows that are linked to some row of Table which passes the Filters, or to None.
type Has struct {
	Table   string   `json:"table" required:"true"`
	None    bool     `json:"none,omitzero"`
	Filters []Filter `json:"filters,omitempty"`
	Via     string   `json:"via,omitempty"`
	// Of is the table whose rows have or lack them, by default the query's. With Field, that column's values do,
	// as for a customer who has no table of their own.
	Of    string `json:"of,omitempty"`
	Field string `json:"field,omitempty"`
}

// An Order sorts by an output.
type Order struct {
	Field     string `json:"field" required:"true"`
	Direction string `json:"direction,omitempty" enum:"asc,desc"`
}

// A Top keeps the first N rows by an output, in each group of the Per dimensions. The dimensions settle ties.
type Top struct {
	N int `json:"n" required:"true"`
	// By is by default the first measure shown.
	By     string   `json:"by,omitempty"`
	Bottom bool     `json:"bottom,omitzero"`
	Per    []string `json:"per,omitempty"`
	// Skip leaves out the first places.
	Skip int `json:"skip,omitzero"`
	// Ties also keeps the rows that tie with the last.
	Ties bool `json:"ties,omitzero"`
}

// A Scalar is a text, number or boolean, kept as it was written so that no digit is lost.
type Scalar string

// A notScalarError refuses a list, an object or null in the place of a Scalar.
type notScalarError struct{}

// Error is for the decoders of JSON and YAML, which may put it into a message of their own.
func (notScalarError) Error() string { return "a value is a text, a number or a boolean" }

func (notScalarError) AsPhrase() phrase.Phrase { return phrase.Of("catalog/not_scalar") }

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[', 'n':
		return notScalarError{}
	}
	*s = Scalar(data)
	return nil
}

// UnmarshalYAML implements yaml.BytesUnmarshaler.
func (s *Scalar) UnmarshalYAML(data []byte) error {
	var value any
	err := yaml.Unmarshal(data, &value)
	switch value := value.(type) {
	case string:
		*s = Scalar(value)
	case map[string]any, []any:
		return notScalarError{}
	default:
		written, _, _ := bytes.Cut(data, []byte(" #"))
		*s = Scalar(strings.TrimSpace(string(written)))
	}
	return err
}
