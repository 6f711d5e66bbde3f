package sql

import (
	"slices"
	"strings"
)

// convert is an implicit cast. It fails on overflow, and gives NULL for text that is no such value.
func convert(n *node, to Type) *node {
	switch {
	case n.typ == to:
		return n
	case n.isNull:
		return &node{pos: n.pos, typ: to, isNull: true}
	case n.typ.Kind == Varchar:
		converted := cast(n.pos, n, to)
		if converted.fn == castFunction {
			converted.fn = impliedCast
		}
		return converted
	}
	return &node{pos: n.pos, typ: to, fn: convertFunction, args: []*node{n}}
}

// cast is CAST: NULL where the value does not fit.
func cast(pos Pos, n *node, to Type) *node {
	if n.typ == to || n.isNull {
		return convert(n, to)
	}
	// Between a date and a number, the value is its digits: 20260301.
	switch {
	case n.typ.IsTemporal() && to.Kind == Boolean, to.IsTemporal() && n.typ.Kind == Boolean:
		panic(refuse(pos, CodeType, "sql/cannot_cast", n.typ, to))
	case to.IsTemporal() && n.typ.IsNumeric():
		n = asText(asInteger(n))
	}
	if n.isText() && to.IsTemporal() {
		if value := moment(n.pos, n.text); value != nil {
			return convert(value, to)
		}
	}
	return &node{pos: pos, typ: to, fn: castFunction, args: []*node{n}}
}

// A param converts an argument to what a function takes, or refuses it.
type param func(*node) *node

func asAny(n *node) *node { return n }

func asText(n *node) *node { return convert(n, Type{Kind: Varchar}) }

func asBoolean(n *node) *node {
	if n.typ.IsTemporal() {
		panic(refuse(n.pos, CodeType, "sql/expected_condition", n.typ))
	}
	return convert(n, Type{Kind: Boolean})
}

// asNumber keeps a number's type. Text is read as a DOUBLE, unless it is a literal that spells a number.
func asNumber(n *node) *node {
	switch {
	case n.typ.IsTemporal():
		panic(refuse(n.pos, CodeType, "sql/expected_number", n.typ))
	case n.isText() && numberPattern.MatchString(strings.TrimSpace(n.text)):
		return number(n.pos, strings.TrimSpace(n.text))
	case n.typ.Kind == Varchar:
		return &node{pos: n.pos, typ: Type{Kind: Double}, fn: impliedCast, args: []*node{n}}
	case !n.typ.IsNumeric():
		return convert(n, Type{Kind: TinyInt})
	}
	return n
}

func asInteger(n *node) *node {
	n = asNumber(n)
	if n.typ.IsInteger() {
		return n
	}
	return convert(n, Type{Kind: BigInt})
}

func asBigInt(n *node) *node { return convert(asInteger(n), Type{Kind: BigInt}) }

func asDouble(n *node) *node { return convert(asNumber(n), Type{Kind: Double}) }

// asConstantText takes text that must be known now, such as a format or a unit.
func asConstantText(n *node) *node {
	if !n.isText() {
		panic(refuse(n.pos, CodeType, "sql/needs_constant_text"))
	}
	return n
}

// asConstantInteger takes a whole number that must be known now, such as a mode.
func asConstantInteger(n *node) *node {
	n = asInteger(n)
	if _, known := n.integer(); !known {
		panic(refuse(n.pos, CodeType, "sql/needs_constant_integer"))
	}
	return n
}

// asMoment keeps a DATE or DATETIME, and reads text as one.
func asMoment(n *node) *node {
	switch {
	case n.typ.IsTemporal():
		return n
	case n.isText():
		if value := moment(n.pos, n.text); value != nil {
			return value
		}
		panic(notADate(n))
	case n.isConstant() && n.typ.IsInteger() && moment(n.pos, n.text) != nil:
		return moment(n.pos, n.text)
	case n.typ.Kind == Varchar || n.typ.Kind == Null:
		return convert(n, Type{Kind: DateTime, Scale: MaxTimeScale})
	}
	panic(refuse(n.pos, CodeType, "sql/expected_date", n.typ))
}

func widen(pos Pos, a, b Type) Type {
	wider, exists := Wider(a, b)
	if !exists {
		panic(refuse(pos, CodeType, "sql/no_common_type", a, b))
	}
	return wider
}

// unify converts the nodes, in place, to their common type and returns it.
func unify(nodes []*node) Type {
	var common Type
	for _, n := range nodes {
		common = widen(n.pos, common, n.typ)
	}
	for i, n := range nodes {
		nodes[i] = convert(n, common)
	}
	return common
}

// makeComparable is unify for comparisons, where text yields to the date or number beside it.
func makeComparable(nodes []*node) {
	has := func(test func(Type) bool) bool {
		return slices.ContainsFunc(nodes, func(n *node) bool { return test(n.typ) })
	}
	temporal, floating := has(Type.IsTemporal), has(Type.isFloating)
	numeric, boolean := has(Type.IsNumeric), has(func(t Type) bool { return t.Kind == Boolean })
	for i, n := range nodes {
		switch {
		case temporal && n.typ.Kind != Null:
			nodes[i] = asMoment(n)
		case n.typ.Kind != Varchar:
		case numeric && !floating && !n.isText():
			// Through DOUBLE, two long ids that differ in their last digit would be equal.
			nodes[i] = convert(n, DecimalType(MaxPrecision, 9))
		case numeric:
			nodes[i] = asNumber(n)
		case boolean:
			nodes[i] = asBoolean(n)
		}
	}
	unify(nodes)
}
