package cell

import (
	"strconv"
	"strings"
	"time"

	"github.com/otflash/flash/engine/rows/sql"
)

var booleanWords = map[string]string{
	"true": "true", "t": "true", "yes": "true", "y": "true", "1": "true",
	"false": "false", "f": "false", "no": "false", "n": "false", "0": "false",
}

// Spell writes a value as DuckDB reads a type other than VARCHAR, and reports whether the type holds
// it exactly. A missing value is "". Zoned times are converted to zone.
func (r *Reading) Spell(value string, typ sql.Type, zone *time.Location) (string, bool) {
	if r.isSpelled(value, typ) {
		return value, true
	}
	return r.respell(value, typ, zone)
}

func (r *Reading) respell(value string, typ sql.Type, zone *time.Location) (string, bool) {
	value = tidy(value)
	if value == "" || isMissing(value) {
		return "", true
	}
	switch {
	case typ.IsTemporal():
		return r.spellTime(value, typ, zone)
	case typ.Kind == sql.Boolean:
		word, known := booleanWords[strings.ToLower(Plain(value))]
		return word, known
	}
	return r.spellNumber(value, typ)
}

func (r *Reading) spellNumber(value string, typ sql.Type) (string, bool) {
	if r.Unit == Seconds {
		seconds, isClock := scanClock(value)
		if !isClock {
			return "", false
		}
		value = strconv.Itoa(seconds)
	}
	n, isNumeral := scanNumeral(value)
	read, fits := n.under(r.mark)
	if !isNumeral || !fits || n.unit != "" && n.unit != r.Unit || n.isMarked && !n.negative && r.hasBareAmounts {
		return "", false
	}
	if len(read.fraction) > typ.Scale {
		read.fraction = strings.TrimRight(read.fraction, "0")
	}
	// Most values are spelled right already, and are spared a copy.
	text := n.body
	onlyPoint := r.mark == Point && read.fraction != "" && len(text) == len(read.whole)+1+len(read.fraction)
	if n.negative || n.exponent != 0 || !n.plain && !onlyPoint {
		text = read.String()
	}
	switch {
	case typ.Kind == sql.Decimal:
		return text, len(read.fraction) <= typ.Scale && len(read.whole) <= typ.Precision-typ.Scale
	case typ.Kind == sql.BigInt && len(read.whole) < bigIntDigits:
		return text, read.fraction == ""
	case typ.IsInteger():
		bits := 8 << (typ.Kind - sql.TinyInt)
		_, err := strconv.ParseInt(text, 10, bits)
		return text, err == nil
	}
	bits := 32 << (typ.Kind - sql.Float)
	_, err := strconv.ParseFloat(text, bits)
	return text, err == nil
}

func (r *Reading) spellTime(value string, typ sql.Type, zone *time.Location) (string, bool) {
	value = withSeparators(value)
	s, isStamp := scanStamp(value)
	d, fits := s.under(r.order)
	fraction := strings.TrimRight(s.fraction, "0")
	if !isStamp || !fits || len(fraction) > typ.Scale {
		return "", false
	}
	if len(value) == len(time.DateOnly) && value[4] == '-' && value[7] == '-' {
		return value, true
	}
	at := d.midnight().Add(s.clock)
	if s.hasZone {
		at = at.Add(-s.offset).In(zone)
	}
	text := at.Format(time.DateTime)
	if typ.Kind == sql.Date {
		return text[:len(time.DateOnly)], strings.HasSuffix(text, " 00:00:00")
	}
	return strings.TrimSuffix(text+"."+fraction, "."), true
}
