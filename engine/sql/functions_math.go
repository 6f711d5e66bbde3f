package sql

import "strconv"

var mathFunctions = []*Function{
	{Name: "ABS", Signature: "ABS(x)", Help: "The absolute value.", bind: func(b binding) *node { b.needArgs(1, 1); return bindNegate(b) }, duckdb: renamed("abs")},
	{Name: "ROUND", Signature: "ROUND(x[, places])", Help: "Rounds half away from zero.", bind: takesFrom(1, roundedType, asNumber, asPlaces), duckdb: renamed("round")},
}

// asPlaces takes a number of decimal places, which must be known now because it sets the result's type.
func asPlaces(n *node) *node {
	if n = asInteger(n); !n.isConstant() || n.typ.Kind != TinyInt {
		panic(refuse(n.pos, CodeType, "Write the number of places as a small constant.", "The number of decimal places must be a constant."))
	}
	return n
}

func roundedType(args []*node) Type {
	typ, places := args[0].typ, 0
	if len(args) > 1 {
		places, _ = strconv.Atoi(args[1].text)
	}
	if typ.Kind != Decimal {
		return promote(typ)
	}
	scale := min(max(places, 0), typ.Scale)
	return DecimalType(typ.wholeDigits()+1+scale, scale)
}
