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
		panic(refuse(pos, CodeSyntax, "sql/not_a_number", digits))
	}
	if strings.ContainsAny(digits, "eE") {
		value, _ := strconv.ParseFloat(digits, 64)
		if math.IsInf(value, 0) {
			panic(refuse(pos, CodeType, "sql/double_too_large", digits))
		}
		return &node{pos: pos, typ: Type{Kind: Double}, text: strconv.FormatFloat(value, 'g', -1, 64)}
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	precision := len(strings.TrimLeft(whole, "+-0")) + len(fraction)
	if precision > MaxPrecision {
		panic(refuse(pos, CodeType, "sql/too_many_digits", MaxPrecision))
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

// momentPattern has the groups year, month and day twice, with separators and without, and then the time of day.
var momentPattern = regexp.MustCompile(`^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)|(\d{4})(\d\d)(\d\d))` +
	`(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,6}))?)?)?$`)

// moment reads a string literal as a DATE or, if it has a time of day, a DATETIME. It returns nil for any other text.
func moment(pos Pos, written string) *node {
	match := momentPattern.FindStringSubmatch(withTimeSeparators(strings.TrimSpace(written)))
	if match == nil {
		return nil
	}
	part := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a part that is left out is zero
		return n
	}
	year, month, day := part(match[1]+match[4]), time.Month(part(match[2]+match[5])), part(match[3]+match[6])
	hour, minute, second, fraction := part(match[7]), part(match[8]), part(match[9]), match[10]
	value := time.Date(year, month, day, hour, minute, second, part((fraction + "000000000")[:9]), time.UTC)
	// time.Date carries a part that is out of range over into the next.
	dayExists := value.Month() == month && value.Day() == day
	timeExists := value.Hour() == hour && value.Minute() == minute && value.Second() == second
	switch {
	case !dayExists || !timeExists:
		return nil
	case match[7] == "":
		return timeConstant(pos, value, Type{Kind: Date})
	}
	return timeConstant(pos, value, Type{Kind: DateTime, Scale: len(fraction)})
}

// withTimeSeparators writes 20260301161208 as 20260301 16:12:08.
func withTimeSeparators(written string) string {
	if len(written) < 14 || !allDigits(written[:14]) {
		return written
	}
	return written[:8] + " " + written[8:10] + ":" + written[10:12] + ":" + written[12:]
}

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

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
