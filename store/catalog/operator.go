package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// An Op names a filter's operator, in any of its spellings.
type Op string

// The operators, as Flash itself spells them.
const (
	OpEqual       Op = "="
	OpNotEqual    Op = "!="
	OpLess        Op = "<"
	OpAtMost      Op = "<="
	OpGreater     Op = ">"
	OpAtLeast     Op = ">="
	OpIn          Op = "in"
	OpNotIn       Op = "not_in"
	OpExcludes    Op = "excludes"
	OpBetween     Op = "between"
	OpContains    Op = "contains"
	OpNotContains Op = "not_contains"
	OpStartsWith  Op = "starts_with"
	OpEndsWith    Op = "ends_with"
	OpIsNull      Op = "is_null"
	OpNotNull     Op = "not_null"
)

// ValueList is the Values of an operator that takes one value or more.
const ValueList = -1

// MaxFilterValues bounds a list of values.
const MaxFilterValues = 1000

// An Operator is one way in which a filter tests a field.
type Operator struct {
	Op Op
	// Word spells in letters an operator that is a symbol. Aliases are accepted too.
	Word    string
	Aliases []string
	// Values is how many values it takes, or ValueList.
	Values int
	// MatchesText marks a search for a part of a text, without regard to case.
	MatchesText bool
	// PassesNull marks an operator that holds where the field has no value.
	PassesNull bool
	// Sign stands for it in a title, if Op does not.
	Sign string
}

// Operators lists every operator. Schemas, messages and each compiler of filters follow this table.
var Operators = []Operator{
	{Op: OpEqual, Word: "eq", Aliases: []string{"=="}, Values: 1},
	{Op: OpNotEqual, Word: "ne", Aliases: []string{"neq", "<>"}, Values: 1},
	{Op: OpLess, Word: "lt", Values: 1},
	{Op: OpAtMost, Word: "lte", Values: 1},
	{Op: OpGreater, Word: "gt", Values: 1},
	{Op: OpAtLeast, Word: "gte", Values: 1},
	{Op: OpIn, Values: ValueList, Sign: "="},
	{Op: OpNotIn, Values: ValueList, Sign: "≠"},
	{Op: OpExcludes, Values: ValueList, Sign: "≠", PassesNull: true},
	{Op: OpBetween, Values: 2, Sign: "="},
	{Op: OpContains, Values: 1, MatchesText: true},
	{Op: OpNotContains, Values: 1, MatchesText: true},
	{Op: OpStartsWith, Values: 1, MatchesText: true},
	{Op: OpEndsWith, Values: 1, MatchesText: true},
	{Op: OpIsNull, PassesNull: true},
	{Op: OpNotNull, Aliases: []string{"is_not_null"}},
}

// Operator finds what a spelling means. Letter case does not matter, and a space may stand for an underscore.
func (op Op) Operator() (Operator, bool) {
	spelling := strings.ReplaceAll(strings.ToLower(string(op)), " ", "_")
	for _, operator := range Operators {
		isOwn := spelling == string(operator.Op) || spelling == operator.InLetters()
		if isOwn || slices.Contains(operator.Aliases, spelling) {
			return operator, true
		}
	}
	return Operator{}, false
}

// Takes reports whether the operator can use so many values.
func (o Operator) Takes(count int) bool {
	if o.Values == ValueList {
		return count > 0 && count <= MaxFilterValues
	}
	return count == o.Values
}

// InLetters spells the operator without symbols.
func (o Operator) InLetters() string { return cmp.Or(o.Word, string(o.Op)) }

// SchemaDescription lists the operators for a JSON schema. They are no enum, as other spellings are accepted too.
func (Op) SchemaDescription() string {
	var names []string
	for _, operator := range Operators {
		names = append(names, string(operator.Op))
	}
	return strings.Join(names, " ")
}

// Test returns the filter's operator with all of its values. isKnown is false if Op spells none.
func (f Filter) Test() (operator Operator, values []Scalar, isKnown bool) {
	values = f.Values
	if f.Value != nil {
		values = append([]Scalar{*f.Value}, values...)
	}
	usual := OpEqual
	if f.Values != nil {
		usual = OpIn
	}
	operator, isKnown = cmp.Or(f.Op, usual).Operator()
	return operator, values, isKnown
}
