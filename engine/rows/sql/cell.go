package sql

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// FormatDecimal writes unscaled × 10^-scale with exactly scale digits after the point.
func FormatDecimal(unscaled *big.Int, scale int) string {
	digits, negative := strings.CutPrefix(unscaled.String(), "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// FormatFloat writes the shortest text that reads back as the same value of the given bit size.
func FormatFloat(value float64, bits int) string {
	if math.IsInf(value, 0) {
		return strings.TrimPrefix(strconv.FormatFloat(value, 'g', -1, bits), "+") + "inity"
	}
	if size := math.Abs(value); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(value, 'e', -1, bits)
	}
	return strconv.FormatFloat(value, 'f', -1, bits)
}

// FormatTime writes a DATE, or a DATETIME with any fraction of a second at its type's scale.
func FormatTime(value time.Time, typ Type) string {
	switch {
	case typ.Kind == Date:
		return value.Format(time.DateOnly)
	case value.Nanosecond() == 0 || typ.Scale == 0:
		return value.Format(time.DateTime)
	}
	return value.Format(time.DateTime + "." + strings.Repeat("0", typ.Scale))
}
