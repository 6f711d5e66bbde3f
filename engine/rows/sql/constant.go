package sql

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var numberPattern = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

func literal(e *Literal) *node {
	switch e.Kind {
	case NullLiteral:
		return &node{pos: e.Pos, isNull: true}
	case BoolLiteral:
		return &node{pos: e.Pos, typ: Type{Kind: Boolean}, text: strconv.FormatBool(strings.EqualFold(e.Text, "TRUE"))}
	case NumberLiteral:
		return number(e.Pos, e.Text)
	}
	return text(e.Pos, e.Text)
}

func text(pos Pos, value string) *node { return &node{pos: pos, typ: Type{Kind: Varchar}, text: value} }

// number types a numeric literal as Doris does: the narrowest integer, an exact DECIMAL, or with an exponent a DOUBLE.
func number(pos Pos, digits string) *node {
	if !numberPattern.MatchString(digits) {
		panic(refuse(pos, CodeSyntax, "sql/not_number", digits))
	}
	if strings.ContainsAny(digits, "eE") {
		value, _ := strconv.ParseFloat(digits, 64)
		if math.IsInf(value, 0) {
			panic(refuse(pos, CodeType, "sql/too_large_double", digits))
		}
		return &node{pos: pos, typ: Type{Kind: Double}, text: strconv.FormatFloat(value, 'g', -1, 64)}
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	precision := len(strings.TrimLeft(whole, "+-0")) + len(fraction)
	if precision > MaxPrecision {
		panic(refuse(pos, CodeType, "sql/number_more_than", MaxPrecision))
	}
	unscaled, _ := new(big.Int).SetString(whole+fraction, 10)
	n := &node{pos: pos, typ: DecimalType(precision, len(fraction)), text: FormatDecimal(unscaled, len(fraction))}
	if fraction == "" {
		n.typ = Type{Kind: LargeInt}
		for kind, bits := BigInt, 64; kind >= TinyInt; kind, bits = kind-1, bits/2 {
			if _, err := strconv.ParseInt(n.text, 10, bits); err == nil {
				n.typ.Kind = kind
			}
		}
	}
	return n
}

var momentPattern = regexp.MustCompile(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)|(\d{4})(\d\d)(\d\d))(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,6}))?)?)?$`)

// moment reads a string literal as a DATE or, if it has a time of day, a DATETIME. It returns nil for any other text.
func moment(pos Pos, written string) *node {
	if written = strings.TrimSpace(written); len(written) >= 14 && strings.Trim(written[:14], "0123456789") == "" {
		written = written[:8] + " " + written[8:10] + ":" + written[10:12] + ":" + written[12:]
	}
	match := momentPattern.FindStringSubmatch(written)
	if match == nil {
		return nil
	}
	part := func(digits string) int {
		n, _ := strconv.Atoi(digits)
		return n
	}
	year, month, day := part(match[1]+match[4]), time.Month(part(match[2]+match[5])), part(match[3]+match[6])
	hour, minute, second, fraction := part(match[7]), part(match[8]), part(match[9]), match[10]
	value := time.Date(year, month, day, hour, minute, second, part((fraction + "000000000")[:9]), time.UTC)
	if value.Month() != month || value.Day() != day || value.Hour() != hour || value.Minute() != minute || value.Second() != second {
		return nil
	}
	if match[7] == "" {
		return timeConstant(pos, value, Type{Kind: Date})
	}
	return timeConstant(pos, value, Type{Kind: DateTime, Scale: len(fraction)})
}

func timeConstant(pos Pos, value time.Time, typ Type) *node {
	return &node{pos: pos, typ: typ, text: FormatTime(value, typ)}
}

// integer returns the value of a whole constant, which may have been widened.
func (n *node) integer() (value int, known bool) {
	if n.fn == convertFunction {
		return n.args[0].integer()
	}
	value, err := strconv.Atoi(n.text)
	return value, err == nil && n.isConstant() && n.typ.IsInteger()
}
