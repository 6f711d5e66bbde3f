package cell

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Mark is a decimal mark. The other one groups thousands.
type Mark uint8

// The marks.
const (
	Point Mark = iota
	Comma
)

const (
	percent = "%"
	// phoneDigits is the length from which a number after a plus sign is taken for a telephone's.
	phoneDigits = 8
)

var currencyWords = setOf("USD", "EUR", "GBP", "JPY", "CNY", "RMB", "CHF", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "KRW", "INR", "BRL", "MXN",
	"SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RUB", "TRY", "ZAR", "AED", "SAR", "元", "円", "원", "zł", "Kč", "kr", "kr.", "Fr.", "Rs", "Rs.")

// A numeral is a number's text taken apart, before its separators are given a meaning.
type numeral struct {
	body, unit string
	exponent   int
	negative   bool
	// exact marks a body whose point is a decimal point; plain, one of digits alone.
	exact, plain bool
	scientific   bool
	// code marks digits that are probably no quantity, such as 007, 1E5 or +4915112345.
	code bool
}

// A number is a numeral under one decimal mark.
type number struct {
	negative        bool
	whole, fraction string
}

func scanNumeral(text string) (n numeral, ok bool) {
	text, n.exact = strings.CutPrefix(text, Exact)
	if text == "" {
		return n, false
	}
	signed := false
	if n.body = text; !isDigit(text[0]) || !isDigit(text[len(text)-1]) {
		if signed, ok = n.undress(text); !ok {
			return n, false
		}
	}
	digits, rest := cutDigits(n.body)
	if at := strings.LastIndexByte(rest, 'e') & strings.LastIndexByte(rest, 'E'); at >= 0 && !n.cutExponent(len(digits)+at) {
		return n, false
	}
	n.plain = digits == n.body
	n.code = n.code || len(digits) > 1 && digits[0] == '0' || signed && !n.negative && len(digits) >= phoneDigits && rest == ""
	return n, true
}

// undress takes the sign and the unit from around the digits, in whichever order they stand.
func (n *numeral) undress(text string) (signed, ok bool) {
	first, last := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")
	if first < 0 {
		// A spreadsheet's accounting format shows zero as a dash beside the currency.
		before, after, dashed := strings.Cut(text, "-")
		n.body, n.unit = "0", strings.TrimSpace(before+after)
		return false, dashed && isCurrency(n.unit) && !currencyWords[n.unit]
	}
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') && !currencyWords[text[:first]] {
		first--
	}
	n.body = text[first : last+1]
	before, after := text[:first], text[last+1:]
	if before == "-" && after == "" {
		n.negative = true
		return true, true
	}
	for _, noCents := range [...]string{",-", ".-", ",–", ".–"} {
		if rest, found := strings.CutPrefix(after, noCents); found {
			n.body, after = n.body+noCents[:1]+"00", strings.TrimPrefix(rest, "-")
		}
	}
	signs := 0
	take := func(from *string, sign string) bool {
		left, right, found := strings.Cut(*from, sign)
		if found {
			*from = left + right
		}
		return found
	}
	if take(&before, "+") {
		signs++
	}
	if take(&before, "-") || take(&before, "−") || take(&before, "–") || after == "-" && take(&after, "-") || strings.Contains(after, ")") && take(&before, "(") && take(&after, ")") {
		signs, n.negative = signs+1, true
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	if n.unit = before + after; n.unit == "％" {
		n.unit = percent
	}
	if n.unit == percent {
		n.exponent = -2
	}
	return signs > 0, signs <= 1 && (before == "" || after == "") && (n.unit == "" || n.unit == percent || isCurrency(n.unit))
}

// isCurrency accepts a code, or a symbol with the letters that tell one dollar from another.
func isCurrency(unit string) bool {
	symbol, size := utf8.DecodeLastRuneInString(unit)
	letters := unit[:len(unit)-size]
	return currencyWords[unit] || unicode.Is(unicode.Sc, symbol) && len(letters) <= 2 && strings.TrimFunc(letters, unicode.IsUpper) == ""
}

func (n *numeral) cutExponent(at int) bool {
	mantissa, power := n.body[:at], n.body[at+1:]
	digits := strings.TrimLeft(power, "+-")
	if all, rest := cutDigits(digits); all == "" || rest != "" || len(digits) > 3 || len(power)-len(digits) > 1 || atoi(digits) > 324 {
		return false
	}
	if power[0] == '-' {
		n.exponent -= atoi(digits)
	} else {
		n.exponent += atoi(digits)
	}
	n.body, n.scientific, n.code = mantissa, true, !n.exact && digits == power && !strings.ContainsAny(mantissa, ".,")
	return mantissa != ""
}

// under reads the numeral with a decimal mark.
func (n *numeral) under(mark Mark) (number, bool) {
	whole, fraction := n.body, ""
	if !n.plain {
		if n.exact {
			mark = Point
		}
		if at := strings.IndexByte(n.body, ".,"[mark]); at >= 0 {
			whole, fraction = n.body[:at], n.body[at+1:]
		}
		var grouped bool
		if _, rest := cutDigits(fraction); rest != "" {
			return number{}, false
		}
		if whole, grouped = ungroup(whole); !grouped {
			return number{}, false
		}
	}
	if n.exponent != 0 {
		whole, fraction = shift(whole, fraction, n.exponent)
	}
	for whole != "" && whole[0] == '0' {
		whole = whole[1:]
	}
	return number{negative: n.negative, whole: whole, fraction: fraction}, true
}

// ungroup removes the one separator that stands between groups of three digits, or of two as in India.
func ungroup(whole string) (string, bool) {
	digits, rest := cutDigits(whole)
	if rest == "" {
		return digits, true
	}
	separator, size := utf8.DecodeRuneInString(rest)
	if digits == "" || len(digits) > 3 || digits[0] == '0' || len(rest) < size+3 || !strings.ContainsRune(".,'’ \u00a0\u202f\u2009", separator) {
		return "", false
	}
	between, lead := rest[:size], len(digits)
	for rest != "" {
		var group string
		tail, separated := strings.CutPrefix(rest, between)
		group, rest = cutDigits(tail)
		if indian := len(group) == 2 && rest != "" && between == "," && lead <= 2; !separated || len(group) != 3 && !indian {
			return "", false
		}
		digits += group
	}
	return digits, true
}

func shift(whole, fraction string, by int) (string, string) {
	digits, point := whole+fraction, len(whole)+by
	digits = strings.Repeat("0", max(-point, 0)) + digits + strings.Repeat("0", max(point-len(digits), 0))
	return digits[:max(point, 0)], digits[max(point, 0):]
}

func (n number) String() string {
	text := n.whole
	if text == "" {
		text = "0"
	}
	if n.fraction != "" {
		text += "." + n.fraction
	}
	if n.negative {
		return "-" + text
	}
	return text
}

// float is near enough to recognise a total.
func (n number) float() (value float64) {
	for _, digits := range [...]string{n.whole, n.fraction} {
		for i := range len(digits) {
			value = value*10 + float64(digits[i]-'0')
		}
	}
	if value /= math.Pow10(len(n.fraction)); n.negative {
		return -value
	}
	return value
}
