package cell

import (
	"cmp"
	"math"

	"github.com/otflash/flash/engine/rows/sql"
)

// Most values of a large file are bare numbers and ISO dates. The shortcuts here give the results
// of the general rules for those, with far less work.

// usualDigits is how many digits a float64 holds exactly.
const usualDigits = 15

// A usualNumber is digits with perhaps a point between them.
type usualNumber struct{ digits, whole, scale int }

func scanUsualNumber(value string) (n usualNumber, ok bool) {
	if value == "" || len(value) > usualDigits {
		return n, false
	}
	n.whole = len(value)
	for i := range len(value) {
		switch c := value[i]; {
		case isDigit(c):
			n.digits = n.digits*10 + int(c-'0')
		case c == '.' && n.scale == 0 && 0 < i && i < len(value)-1:
			n.whole = i
			n.scale = len(value) - 1 - i
		default:
			return n, false
		}
	}
	return n, true
}

// usualYear returns the year of a date such as 2024-01-31, or 0. It leaves leap days to the general rules.
func usualYear(value string) int {
	if len(value) != len("2024-01-31") || value[4] != '-' || value[7] != '-' {
		return 0
	}
	for _, i := range [...]int{0, 1, 2, 3, 5, 6, 8, 9} {
		if !isDigit(value[i]) {
			return 0
		}
	}
	if month, day := atoi(value[5:7]), atoi(value[8:]); month > 12 || day < 1 || day > daysInMonth[month] {
		return 0
	}
	return atoi(value[:4])
}

var daysInMonth = [...]int{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// isSpelled reports whether value is one of the usual two, and the type surely holds it.
func (r *Reading) isSpelled(value string, typ sql.Type) bool {
	if typ.IsTemporal() {
		return usualYear(value) > 0
	}
	n, ok := scanUsualNumber(value)
	switch {
	case !ok:
		return false
	case typ.Kind == sql.Decimal:
		fits := n.scale <= typ.Scale && n.whole <= typ.Precision-typ.Scale
		return fits && (n.scale == 0 || r.mark == Point)
	}
	return typ.Kind == sql.BigInt && n.scale == 0
}

// forms are the usual values that a Profile has examined. Another of the same form can change only counts and sums.
type forms struct {
	// scales has, for each count of whole digits, a bit for each scale.
	scales              [usualDigits + 1]uint16
	firstYear, lastYear int
}

// addRepeat takes in a value of a known form and returns its class. It returns Blank for any other,
// which the caller must examine.
func (p *Profile) addRepeat(value string) Class {
	known := &p.examined
	if year := usualYear(value); year > 0 {
		if known.firstYear <= year && year <= known.lastYear {
			return Date
		}
		known.firstYear = min(cmp.Or(known.firstYear, year), year)
		known.lastYear = max(known.lastYear, year)
		return Blank
	}
	n, ok := scanUsualNumber(value)
	// A zero in front may make a code, and three decimals may be thousands.
	if !ok || value[0] == '0' || n.scale == 3 {
		return Blank
	}
	if form := uint16(1) << n.scale; known.scales[n.whole]&form == 0 {
		known.scales[n.whole] |= form
		return Blank
	}
	amount := float64(n.digits) / math.Pow10(n.scale)
	p.marks[Point].sum += amount
	if n.scale == 0 {
		p.marks[Comma].sum += amount
	}
	return Number
}
