package ingest

import (
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine/sql"
)

// roomyPrecision is given to every decimal that fits it, so that a column's type survives larger values.
const roomyPrecision = 18

// A profile is the narrowest type that holds every value of a column so far.
type profile struct {
	kind         sql.Kind
	whole, scale int
}

func (p *profile) add(value string) {
	if value = strings.TrimSpace(value); value == "" || p.kind == sql.Varchar {
		return
	}
	seen := classify(value)
	p.whole, p.scale = max(p.whole, seen.whole), max(p.scale, seen.scale)
	switch low, high := min(p.kind, seen.kind), max(p.kind, seen.kind); {
	case low == sql.Null || low == high || low == sql.BigInt && high == sql.Decimal || low == sql.Date:
		p.kind = high
	default:
		p.kind = sql.Varchar
	}
}

func (p *profile) typ() sql.Type {
	switch {
	case p.kind == sql.Null || p.kind == sql.Decimal && p.whole+p.scale > sql.MaxPrecision:
		return sql.Type{Kind: sql.Varchar}
	case p.kind == sql.Decimal:
		return sql.DecimalType(max(p.whole+p.scale, roomyPrecision), p.scale)
	case p.kind == sql.DateTime:
		return sql.Type{Kind: sql.DateTime, Scale: p.scale}
	}
	return sql.Type{Kind: p.kind}
}

func classify(value string) profile {
	if whole, fraction, ok := splitNumber(value); ok {
		_, err := strconv.ParseInt(value, 10, 64)
		switch {
		case len(whole) > 1 && whole[0] == '0' || fraction == "" && err != nil:
			return profile{kind: sql.Varchar} // an id, whose digits are not a quantity
		case fraction == "":
			return profile{kind: sql.BigInt, whole: len(whole)}
		}
		return profile{kind: sql.Decimal, whole: len(whole), scale: len(fraction)}
	}
	if strings.EqualFold(value, "true") || strings.EqualFold(value, "false") {
		return profile{kind: sql.Boolean}
	}
	if _, err := time.Parse(time.DateOnly, value); err == nil {
		return profile{kind: sql.Date}
	}
	_, fraction, _ := strings.Cut(value, ".")
	if _, err := time.Parse(time.DateTime, strings.Replace(value, "T", " ", 1)); err == nil && len(fraction) <= sql.MaxTimeScale {
		return profile{kind: sql.DateTime, scale: len(fraction)}
	}
	return profile{kind: sql.Varchar}
}

func splitNumber(value string) (whole, fraction string, ok bool) {
	whole, fraction, _ = strings.Cut(strings.TrimPrefix(value, "-"), ".")
	return whole, fraction, whole+fraction != "" && strings.Trim(whole+fraction, "0123456789") == ""
}

// spell writes a value as DuckDB reads the type, and reports whether the type holds it exactly.
func spell(value string, typ sql.Type) (string, bool) {
	if typ.Kind == sql.Varchar {
		return value, true
	}
	if value = strings.TrimSpace(value); value == "" {
		return "", true
	}
	whole, fraction, isNumber := splitNumber(value)
	whole, fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	switch {
	case typ.IsInteger():
		digits, _, _ := strings.Cut(value, ".")
		_, err := strconv.ParseInt(digits, 10, 8<<(typ.Kind-sql.TinyInt))
		return digits, isNumber && fraction == "" && err == nil
	case typ.Kind == sql.Decimal:
		return value, isNumber && len(fraction) <= typ.Scale && len(whole) <= typ.Precision-typ.Scale
	case typ.IsNumeric():
		_, err := strconv.ParseFloat(value, 64)
		return value, err == nil
	}
	seen := classify(value)
	return value, seen.kind == typ.Kind && seen.scale <= typ.Scale || seen.kind == sql.Date && typ.Kind == sql.DateTime
}
