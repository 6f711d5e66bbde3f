package sql

import (
	"fmt"
	"strings"
)

const (
	// divisionScale is how many digits a decimal quotient has beyond its dividend's.
	divisionScale = 4
	// overflowScale is the scale that a product keeps when its digits would pass 38.
	overflowScale = 6
)

// promote gives an integer result the next wider type, as Doris does, up to BIGINT.
func promote(t Type) Type {
	if t.IsInteger() && t.Kind < BigInt {
		t.Kind++
	}
	return t
}

func bindAdd(b binding) *node {
	if b.args[0].fn == intervalFunction {
		return shift(b.pos, shiftForward, b.args[1], b.args[0])
	}
	return bindSum(b, shiftForward)
}

func bindSubtract(b binding) *node { return bindSum(b, shiftBack) }

func bindSum(b binding, direction *Function) *node {
	if b.args[1].fn == intervalFunction {
		return shift(b.pos, direction, b.args[0], b.args[1])
	}
	b.args[0].refuseInterval()
	b.args[0] = asNumber(b.args[0])
	b.args[1] = asNumber(b.args[1])
	b.typ = promote(widen(b.pos, b.args[0].typ, b.args[1].typ))
	if b.typ.Kind == Decimal {
		// Where 38 digits are too few Doris would round the operands.
		// Keeping the scale makes a huge value fail instead.
		b.typ = DecimalType(b.typ.Precision+1, b.typ.Scale)
	}
	return b.convertArgs()
}

// fittedScale is the scale that Doris keeps of a product or a dividend whose digits may pass 38.
func fittedScale(precision, scale int) int {
	if precision <= MaxPrecision {
		return scale
	}
	return max(MaxPrecision-(precision-scale), min(scale, overflowScale))
}

// convertArgs computes in the result's type, where the engine detects overflow.
func (b binding) convertArgs() *node {
	for i, arg := range b.args {
		b.args[i] = convert(arg, b.typ)
	}
	return b.node
}

// clockUnits are the units shorter than a day, with the digits of a second that each needs.
var clockUnits = map[string]int{"HOUR": 0, "MINUTE": 0, "SECOND": 0, "MILLISECOND": 3, "MICROSECOND": 6}

// shift moves a date by an interval. A DATE stays one unless the unit is shorter than a day.
func shift(pos Pos, direction *Function, moment, interval *node) *node {
	moment.refuseInterval()
	moment = asMoment(moment)
	if digits, withinDay := clockUnits[interval.unit]; withinDay {
		moment = convert(moment, Type{Kind: DateTime, Scale: max(moment.typ.Scale, digits)})
	}
	return &node{pos: pos, typ: moment.typ, fn: direction, args: []*node{moment, interval}}
}

func bindNegate(b binding) *node {
	b.args[0] = asNumber(b.args[0])
	b.typ = promote(b.args[0].typ)
	return b.convertArgs()
}

func bindMultiply(b binding) *node {
	b.args[0] = asNumber(b.args[0])
	b.args[1] = asNumber(b.args[1])
	b.typ = promote(widen(b.pos, b.args[0].typ, b.args[1].typ))
	if b.typ.Kind != Decimal {
		return b.convertArgs()
	}
	left, right := b.args[0].typ.asDecimal(), b.args[1].typ.asDecimal()
	precision, scale := left.Precision+right.Precision, left.Scale+right.Scale
	if scale > MaxPrecision {
		panic(refuse(b.pos, CodeType, "sql/product_scale", MaxPrecision))
	}
	b.typ = DecimalType(precision, fittedScale(precision, scale))
	return b.node
}

func emitMultiply(c emitted) string {
	if c.typ.Kind != Decimal {
		return infix("*")(c)
	}
	// DuckDB multiplies in its operands' width, so each is first made as wide as the product.
	width := max(c.typ.Precision, c.node.args[0].typ.Scale+c.node.args[1].typ.Scale)
	factor := func(i int) string {
		return fmt.Sprintf("CAST(%s AS DECIMAL(%d,%d))", c.args[i], width, c.node.args[i].typ.Scale)
	}
	return factor(0) + " * " + factor(1)
}

func bindDivide(b binding) *node {
	b.args[0] = asNumber(b.args[0])
	b.args[1] = asNumber(b.args[1])
	if widen(b.pos, b.args[0].typ, b.args[1].typ).Kind != Decimal {
		b.typ = Type{Kind: Double}
		return b.convertArgs()
	}
	dividend, divisor := b.args[0].typ.asDecimal(), b.args[1].typ.asDecimal()
	precision := dividend.Precision + divisor.Scale + divisionScale
	b.typ = DecimalType(precision, fittedScale(precision, dividend.Scale)+divisionScale)
	return b.node
}

func emitDivide(c emitted) string {
	if c.typ.Kind != Decimal {
		return c.args[0] + " / NULLIF(" + c.args[1] + ", 0)"
	}
	dividend, divisor := c.node.args[0].typ.asDecimal(), c.node.args[1].typ.asDecimal()
	return truncatedQuotient(c.args[0], dividend, c.args[1], divisor, c.typ.Scale)
}

// truncatedQuotient divides decimals as Doris does.
// DuckDB would go through DOUBLE, so it is done on their unscaled integers.
func truncatedQuotient(dividend string, dividendType Type, divisor string, divisorType Type, scale int) string {
	places := scale + divisorType.Scale - dividendType.Scale
	shifted := unscaled(dividend, dividendType) + " * " + powerOfTen(places)
	if places < 0 {
		shifted = unscaled(dividend, dividendType) + " // " + powerOfTen(-places)
	}
	return scaled(shifted+" // NULLIF("+unscaled(divisor, divisorType)+", 0)", scale)
}

func powerOfTen(exponent int) string {
	return "CAST('1" + strings.Repeat("0", exponent) + "' AS HUGEINT)"
}

// scaled undoes unscaled.
func scaled(digits string, scale int) string {
	unit := fmt.Sprintf("CAST('1e-%d' AS DECIMAL(%d,%[1]d))", scale, min(scale+1, MaxPrecision))
	return "CAST(" + digits + " AS DECIMAL(38,0)) * " + unit
}

// unscaled writes a decimal's digits, without its point, as a 128-bit integer.
func unscaled(value string, typ Type) string {
	switch {
	case typ.Scale == 0:
		return "CAST(" + value + " AS HUGEINT)"
	case typ.Precision+typ.Scale <= MaxPrecision:
		zeros := strings.Repeat("0", typ.Scale)
		return fmt.Sprintf("CAST(CAST(%s AS DECIMAL(38,%d)) * 1%s AS HUGEINT)", value, typ.Scale, zeros)
	}
	// Multiplying could overflow although the digits fit.
	return "CAST(replace(CAST(" + value + " AS VARCHAR), '.', '') AS HUGEINT)"
}
