package sql

import (
	"fmt"
	"sync"
)

// A Kind is a Doris type without its sizes. The numeric kinds run from narrow to wide.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	LargeInt
	Decimal
	Float
	Double
	Varchar
	Date
	DateTime
)

// The largest sizes.
const (
	MaxPrecision = 38
	MaxTimeScale = 6
)

// A Type is a Doris type. Scale is a DECIMAL's digits after the point, or a DATETIME's digits of a second.
type Type struct {
	Kind             Kind
	Precision, Scale int
}

var kindNames = [...]string{
	"NULL", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "LARGEINT",
	"DECIMAL", "FLOAT", "DOUBLE", "VARCHAR", "DATE", "DATETIME",
}

var typeSpellings = map[string]Kind{
	"BOOLEAN": Boolean, "BOOL": Boolean,
	"TINYINT": TinyInt, "SMALLINT": SmallInt, "INT": Int, "INTEGER": Int,
	"BIGINT": BigInt, "SIGNED": BigInt, "LARGEINT": LargeInt, "UNSIGNED": LargeInt,
	"DECIMAL": Decimal, "DECIMALV3": Decimal, "NUMERIC": Decimal, "FLOAT": Float, "DOUBLE": Double, "REAL": Double,
	"VARCHAR": Varchar, "CHAR": Varchar, "STRING": Varchar, "TEXT": Varchar,
	"DATE": Date, "DATEV2": Date, "DATETIME": DateTime, "DATETIMEV2": DateTime, "TIMESTAMP": DateTime,
}

// integerDigits is the precision that each integer kind takes as a DECIMAL.
var integerDigits = map[Kind]int{Null: 1, Boolean: 1, TinyInt: 3, SmallInt: 5, Int: 10, BigInt: 20, LargeInt: 38}

// DecimalType returns DECIMAL(precision, scale), with the precision capped at 38.
func DecimalType(precision, scale int) Type {
	scale = min(scale, MaxPrecision)
	return Type{Kind: Decimal, Precision: min(max(precision, scale, 1), MaxPrecision), Scale: scale}
}

func sizedType(kind Kind, sizes []int64) (typ Type, valid bool) {
	switch {
	case kind == Decimal && len(sizes) == 0:
		return DecimalType(MaxPrecision, 9), true
	case kind == Decimal:
		precision, scale := sizes[0], append(sizes, 0)[1]
		valid = len(sizes) <= 2 && 1 <= precision && precision <= MaxPrecision && scale <= precision
		return DecimalType(int(precision), int(scale)), valid
	case kind == DateTime && len(sizes) == 1:
		return Type{Kind: DateTime, Scale: int(sizes[0])}, sizes[0] <= MaxTimeScale
	}
	return Type{Kind: kind}, len(sizes) <= 1
}

// parsedTypes spares each query from parsing the types of its tables' columns.
var parsedTypes sync.Map

// ParseType reads a type's name, such as DECIMAL(18,2).
func ParseType(text string) (typ Type, err error) {
	if cached, ok := parsedTypes.Load(text); ok {
		return cached.(Type), nil
	}
	defer catch("", &err)
	p := parser{text: text, tokens: tokenize(text)}
	typ = p.typeName()
	p.expectEnd()
	if text == typ.String() {
		parsedTypes.Store(text, typ)
	}
	return typ, nil
}

func (t Type) String() string {
	switch {
	case t.Kind == Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Kind == DateTime && t.Scale > 0:
		return fmt.Sprintf("DATETIME(%d)", t.Scale)
	}
	return kindNames[t.Kind]
}

// IsInteger reports whether t is one of the integer types.
func (t Type) IsInteger() bool { return TinyInt <= t.Kind && t.Kind <= LargeInt }

// IsNumeric reports whether t is an integer, decimal or floating-point type.
func (t Type) IsNumeric() bool { return TinyInt <= t.Kind && t.Kind <= Double }

// IsTemporal reports whether t is DATE or DATETIME.
func (t Type) IsTemporal() bool { return t.Kind == Date || t.Kind == DateTime }

func (t Type) isFloating() bool { return t.Kind == Float || t.Kind == Double }

// asDecimal is the DECIMAL that holds every value of an exact type.
func (t Type) asDecimal() Type {
	if t.Kind == Decimal {
		return t
	}
	return DecimalType(integerDigits[t.Kind], 0)
}

func (t Type) wholeDigits() int { return t.Precision - t.Scale }

// Wider returns the type that holds the values of both a and b, and whether there is one.
// Where 38 digits are too few it keeps the scale, so that a huge value fails rather than a small one being rounded.
func Wider(a, b Type) (Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a.Kind == Null:
		return b, true
	case a.Kind == Varchar || b.Kind == Varchar:
		return Type{Kind: Varchar}, true
	case a.IsTemporal():
		return Type{Kind: DateTime, Scale: max(a.Scale, b.Scale)}, true
	case b.IsTemporal():
		return Type{}, false
	case b.isFloating():
		return Type{Kind: Double}, true
	case b.Kind == Decimal:
		a = a.asDecimal()
		scale := max(a.Scale, b.Scale)
		return DecimalType(max(a.wholeDigits(), b.wholeDigits())+scale, scale), true
	}
	return b, true
}
