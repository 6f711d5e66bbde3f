package cell

import (
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/otflash/flash/engine/rows/sql"
)

var notDigits, exponent = regexp.MustCompile(`[^0-9]`), regexp.MustCompile(`[0-9.,][eE][-+]?[0-9]`)

// significant is a number's digits, less the zeros at both ends, which a scale or a percent sign adds or moves.
func significant(number string) string {
	return strings.Trim(notDigits.ReplaceAllString(number, ""), "0")
}

func FuzzAColumnsTypeHoldsEachOfItsValues(f *testing.F) {
	for _, column := range []string{
		"1\n-1.5\n(7)\n7-", "1.234,5 €\n0,5 €", "12%\n0.5%", "1e3\n2", "1'000.5\n1 000", "$1,234.50\nN/A",
		"1:02:03\n26:00:00", "2024-02-29\n2024-03-01T00:30:00.5+08:00", "1/2/2024 1:05 PM\n13/2/2024",
		"Feb 1st, 2024", "2024年2月1日", "true\nFALSE",
	} {
		f.Add(column, false)
	}
	f.Fuzz(func(t *testing.T, column string, isElapsed bool) {
		values := strings.Split(column, "\n")
		reading := profileOf(values...).Reading(Hints{Delimiter: ",", IsElapsed: isElapsed})
		typ := TypeOf([]Shape{reading.Shape})
		if reading.Doubt != nil || typ.Kind == sql.Varchar {
			return
		}
		for _, value := range values {
			spelled, isKept := reading.Spell(value, typ, time.UTC)
			if !isKept {
				t.Fatalf("%q does not fit %s, the type of its own column", value, typ)
			}
			isExact := typ.Kind == sql.Decimal || typ.Kind == sql.BigInt
			if ClassOf(value) != Number || !isExact || exponent.MatchString(value) {
				continue
			}
			if _, isNumber := new(big.Rat).SetString(spelled); !isNumber || significant(spelled) != significant(value) {
				t.Fatalf("%q is spelled %q as %s", value, spelled, typ)
			}
		}
	})
}
