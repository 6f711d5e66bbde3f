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
	// Percent is the unit of a column of percentages.
	Percent = "%"
	// groupSeparators may stand between thousands.
	groupSeparators = ".,'’ \u00a0\u202f\u2009"
	// phoneDigits is the length from which a number after a plus sign is taken for a telephone's.
	phoneDigits = 8
)

var currencyWords = setOf(
	"USD", "EUR", "GBP", "JPY", "CNY", "RMB", "CHF", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "KRW",
	"INR", "BRL", "MXN", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "RUB", "TRY", "ZAR", "AED", "SAR",
	"元", "円", "원", "zł", "Kč", "kr", "kr.", "Fr.", "Rs", "Rs.",
)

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
	// isMarked says that its sign is written as DR or CR.
	isMarked bool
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
	n.body = text
	if !isDigit(text[0]) || !isDigit(text[len(text)-1]) {
		signed, ok = n.cutSignAndUnit(text)
		if !ok {
			return n, false
		}
	}
	digits, rest := cutDigits(n.body)
	if at := max(strings.LastIndexByte(rest, 'e'), strings.LastIndexByte(rest, 'E')); at >= 0 {
		ok = n.cutExponent(len(digits) + at)
		if !ok {
			return n, false
		}
	}
	n.plain = digits == n.body
	zeroPadded := len(digits) > 1 && digits[0] == '0'
	likePhone := signed && !n.negative && len(digits) >= phoneDigits && rest == ""
	n.code = n.code || zeroPadded || likePhone
	return n, true
}

// cutSignAndUnit takes the sign and the unit from around the digits, in whichever order they stand.
func (n *numeral) cutSignAndUnit(text string) (signed, ok bool) {
	first := strings.IndexAny(text, "0123456789")
	last := strings.LastIndexAny(text, "0123456789")
	if first < 0 {
		// A spreadsheet's accounting format shows zero as a dash beside the currency.
		before, after, dashed := strings.Cut(text, "-")
		n.body = "0"
		n.unit = strings.TrimSpace(before + after)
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
			n.body = n.body + noCents[:1] + "00"
			after = strings.TrimPrefix(rest, "-")
		}
	}
	before, plus := without(before, "+")
	before, after, n.negative = cutMinus(before, after)
	if !plus && !n.negative && !isCurrency(strings.TrimSpace(after)) {
		after = n.cutSide(after)
		// CR 123 may be a reference, but CR 123.00 is an amount.
		if !n.isMarked && strings.HasSuffix(before, " ") && strings.ContainsAny(n.body, ".,") {
			before = n.cutSide(strings.TrimSpace(before))
		}
	}
	before = strings.TrimSpace(before)
	after = strings.TrimSpace(after)
	n.unit = before + after
	if n.unit == "％" {
		n.unit = Percent
	}
	if n.unit == Percent {
		n.exponent = -2
	}
	oneSign := !plus || !n.negative
	oneSide := before == "" || after == ""
	knownUnit := n.unit == "" || n.unit == Percent || isCurrency(n.unit)
	return plus || n.negative, oneSign && oneSide && knownUnit
}

// cutSide takes DR or CR off the end of the text beside the digits. A debit is negative, as on a bank's statement.
func (n *numeral) cutSide(after string) string {
	rest := strings.TrimSuffix(after, ".")
	if len(rest) < len("DR") {
		return after
	}
	rest, side := rest[:len(rest)-2], rest[len(rest)-2:]
	// In lower case, cr stands for crore.
	n.negative = side == "DR" || side == "Dr"
	n.isMarked = n.negative || side == "CR" || side == "Cr"
	if n.isMarked {
		return rest
	}
	return after
}

// cutMinus takes what makes a number negative out of the text before and after its digits: -7, 7- or (7).
func cutMinus(before, after string) (restBefore, restAfter string, found bool) {
	for _, minus := range [...]string{"-", "−", "–"} {
		if rest, found := without(before, minus); found {
			return rest, after, true
		}
	}
	switch {
	case after == "-":
		return before, "", true
	case strings.Contains(before, "(") && strings.Contains(after, ")"):
		before, _ = without(before, "(")
		after, _ = without(after, ")")
		return before, after, true
	}
	return before, after, false
}

// without removes the first sign from text, and reports whether there was one.
func without(text, sign string) (string, bool) {
	left, right, found := strings.Cut(text, sign)
	return left + right, found
}

// isCurrency accepts a code, or a symbol with the letters that tell one dollar from another.
func isCurrency(unit string) bool {
	symbol, size := utf8.DecodeLastRuneInString(unit)
	letters := unit[:len(unit)-size]
	hasSymbol := unicode.Is(unicode.Sc, symbol) && len(letters) <= 2 && strings.TrimFunc(letters, unicode.IsUpper) == ""
	return hasSymbol || currencyWords[unit]
}

// cutExponent takes the power of ten, whose letter e is at the given place, off the body.
func (n *numeral) cutExponent(at int) bool {
	const largestPower = 324 // of a float64
	mantissa, power := n.body[:at], n.body[at+1:]
	digits := strings.TrimLeft(power, "+-")
	all, rest := cutDigits(digits)
	signs := len(power) - len(digits)
	if all == "" || rest != "" || signs > 1 || len(digits) > 3 || atoi(digits) > largestPower {
		return false
	}
	if power[0] == '-' {
		n.exponent -= atoi(digits)
	} else {
		n.exponent += atoi(digits)
	}
	n.body, n.scientific = mantissa, true
	n.code = !n.exact && signs == 0 && !strings.ContainsAny(mantissa, ".,")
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
		whole, grouped = ungroup(whole)
		if !grouped {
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
	leadsGroups := digits != "" && len(digits) <= 3 && digits[0] != '0'
	if !leadsGroups || len(rest) < size+3 || !strings.ContainsRune(groupSeparators, separator) {
		return "", false
	}
	between := rest[:size]
	lead := len(digits)
	for rest != "" {
		var group string
		tail, separated := strings.CutPrefix(rest, between)
		group, rest = cutDigits(tail)
		indian := len(group) == 2 && rest != "" && between == "," && lead <= 2
		if !separated || len(group) != 3 && !indian {
			return "", false
		}
		digits += group
	}
	return digits, true
}

// shift moves the decimal point to the right, or for a negative count to the left.
func shift(whole, fraction string, by int) (string, string) {
	digits := whole + fraction
	point := len(whole) + by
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
	value /= math.Pow10(len(n.fraction))
	if n.negative {
		return -value
	}
	return value
}
