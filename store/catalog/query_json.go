package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Agents write filters and orders in several ways that can each mean only one thing. They are all read here.

func decodeStrictly(data []byte, into any) error {
	return json.Unmarshal(data, into, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
}

// A fieldName is a field under any of the keys that are used for one.
type fieldName struct{ Field, Column, Dimension, Metric string }

func (n fieldName) String() string { return cmp.Or(n.Field, n.Column, n.Dimension, n.Metric) }

// UnmarshalJSON also takes a list as the value, and a named filter's name alone.
func (f *Filter) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*f = Filter{}
		return json.Unmarshal(data, &f.Field)
	}
	var written struct {
		fieldName
		Table, Via, Op, Operator, Than, Whose string
		Top, Bottom                           int
		Or, Empty                             bool
		Value                                 jsontext.Value
		Values                                []Scalar
	}
	err := decodeStrictly(data, &written)
	*f = Filter{
		Table:  written.Table,
		Field:  written.String(),
		Op:     Op(cmp.Or(written.Op, written.Operator)),
		Values: written.Values,
		Via:    written.Via,
		Than:   written.Than,
		Whose:  written.Whose,
		Top:    written.Top,
		Bottom: written.Bottom,
		Or:     written.Or,
		Empty:  written.Empty,
	}
	return cmp.Or(err, f.setValue(written.Value))
}

func (f *Filter) setValue(value jsontext.Value) error {
	switch {
	case value == nil:
		return nil
	case value[0] == '[':
		return json.Unmarshal(value, &f.Values)
	}
	return json.Unmarshal(value, &f.Value)
}

// Filters is a list of filters, which may also be written as an object of fields and their values.
type Filters []Filter

// UnmarshalJSON implements json.Unmarshaler.
func (all *Filters) UnmarshalJSON(data []byte) error {
	var values map[string]jsontext.Value
	if json.Unmarshal(data, &values) != nil {
		return json.Unmarshal(data, (*[]Filter)(all))
	}
	for _, field := range slices.Sorted(maps.Keys(values)) {
		filter := Filter{Field: field}
		if err := filter.setValue(values[field]); err != nil {
			return err
		}
		*all = append(*all, filter)
	}
	return nil
}

// UnmarshalJSON also takes "revenue", "revenue desc" and "-revenue".
func (o *Order) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		at := strings.LastIndexByte(text, ' ')
		if direction := strings.ToLower(text[at+1:]); at > 0 && (direction == "asc" || direction == "desc") {
			*o = Order{Field: text[:at], Direction: direction}
		} else if field, descending := strings.CutPrefix(text, "-"); descending {
			*o = Order{Field: field, Direction: "desc"}
		} else {
			*o = Order{Field: text}
		}
		return nil
	}
	var written struct {
		fieldName
		Direction        string
		Desc, Descending bool
	}
	err := decodeStrictly(data, &written)
	*o = (Order{Field: written.String(), Direction: strings.ToLower(written.Direction)})
	if written.Desc || written.Descending {
		o.Direction = "desc"
	}
	return err
}
