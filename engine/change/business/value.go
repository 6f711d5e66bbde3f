package business

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/sql"
	"github.com/otflash/flash/store/phrase"
)

// maxText bounds a VARCHAR value, in characters.
const maxText = 4000

// Fields are a record's values by name. Each is a string, a bool or nil; numbers and dates are exact strings.
type Fields = map[string]any

var (
	// numberForm bounds the exponent, so that no short text makes a huge number.
	numberForm  = regexp.MustCompile(`^[+-]?(\d{1,80}(\.\d{0,80})?|\.\d{1,80})([eE][+-]?\d{1,2})?$`)
	integerBits = map[sql.Kind]int{sql.TinyInt: 8, sql.SmallInt: 16, sql.Int: 32, sql.BigInt: 64}
)

func (f Field) sqlType() sql.Type {
	typ, _ := sql.ParseType(f.Type) // compiling has checked it
	return typ
}

// familyOf groups the types whose values can stand for each other. It is empty for a type that no field may have.
func familyOf(typ sql.Type) string {
	switch {
	case typ.IsInteger() || typ.Kind == sql.Decimal:
		return "number"
	case typ.IsTemporal():
		return "time"
	case typ.Kind == sql.Varchar || typ.Kind == sql.Boolean:
		return typ.String()
	}
	return ""
}

// misfit says why a value does not fit. It is no whole sentence, and goes into another message.
func misfit(id phrase.ID, args ...any) error {
	return message.Error(engine.CodeInvalidArgument, id, args...)
}

// conform spells a value as its type stores it. It never rounds or cuts: its error completes "the value …".
func conform(value any, typ sql.Type) (any, error) {
	text, isText := value.(string)
	switch {
	case value == nil || typ.Kind == sql.Boolean && !isText:
		return value, nil
	case typ.Kind == sql.Boolean:
		return nil, misfit("business/not_boolean")
	case !isText:
		return nil, misfit("business/is_boolean", typ)
	case typ.IsTemporal():
		return conformTime(text, typ)
	case typ.IsNumeric():
		return conformNumber(text, typ)
	case utf8.RuneCountInString(text) > maxText:
		return nil, misfit("business/text_too_long", maxText)
	case strings.ContainsRune(text, 0):
		return nil, misfit("business/text_has_nul")
	}
	return text, nil
}

func conformNumber(text string, typ sql.Type) (any, error) {
	if !numberForm.MatchString(text) {
		return nil, misfit("business/not_number")
	}
	number, _ := new(big.Rat).SetString(text)
	shift := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(typ.Scale)), nil)
	number.Mul(number, new(big.Rat).SetInt(shift))
	if !number.IsInt() {
		return nil, misfit("business/too_many_decimals", typ)
	}
	digits := sql.MaxPrecision
	if typ.Kind == sql.Decimal {
		digits = typ.Precision
	}
	unscaled := number.Num().String()
	_, overflow := strconv.ParseInt(unscaled, 10, integerBits[typ.Kind])
	overflowsInteger := integerBits[typ.Kind] != 0 && overflow != nil
	if overflowsInteger || len(strings.TrimPrefix(unscaled, "-")) > digits {
		return nil, misfit("business/number_too_large", typ)
	}
	return sql.FormatDecimal(number.Num(), typ.Scale), nil
}

func conformTime(text string, typ sql.Type) (any, error) {
	layout := time.DateTime
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	moment, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
	if err != nil {
		return nil, misfit("business/not_date")
	}
	step := 24 * time.Hour
	if typ.Kind == sql.DateTime {
		step = time.Second
		for range typ.Scale {
			step /= 10
		}
	}
	if !moment.Truncate(step).Equal(moment) {
		return nil, misfit("business/time_too_fine", typ)
	}
	return sql.FormatTime(moment, typ), nil
}
