package question

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"github.com/otflash/flash/engine/meaning"
)

// numberWords are the words that numbers are written with.
type numberWords struct {
	// small holds the numbers that have a word of their own, and scales the zeros that a word adds.
	small, scales, times, ordinals phrases[int]
	percent, percentBefore, units  phrases[bool]
	// measures gives the short form of a unit.
	measures phrases[string]
}

func newNumberWords() numberWords {
	return numberWords{
		small: phrases[int]{}, scales: phrases[int]{}, times: phrases[int]{}, ordinals: phrases[int]{},
		percent: phrases[bool]{}, percentBefore: phrases[bool]{}, units: phrases[bool]{}, measures: phrases[string]{},
	}
}

// addNumbered gives the entries of a list the numbers from first on, by a step. A slash parts an entry's spellings.
func addNumbered(into phrases[int], list string, first, step int) {
	for i, entry := range listed(list) {
		for spelling := range strings.SplitSeq(entry, "/") {
			into[keyOf(spelling)] = first + i*step
		}
	}
}

func (n numberWords) add(file wordFile) {
	lists := file.Numbers
	addNumbered(n.small, lists.Words, 0, 1)
	addNumbered(n.small, lists.Digits, 0, 1)
	addNumbered(n.small, lists.Tens, 20, 10)
	addNumbered(n.ordinals, lists.Ordinals, 2, 1)

	for spelling, zeros := range lists.Scales {
		n.scales[keyOf(spelling)] = zeros
	}
	for spelling, count := range lists.Times {
		n.times[keyOf(spelling)] = count
	}
	for short, list := range lists.Measures {
		for _, spelling := range listed(list) {
			n.measures[keyOf(spelling)] = short
		}
	}
	for _, spelling := range listed(lists.Percent) {
		n.percent[keyOf(spelling)] = true
	}
	for _, spelling := range listed(lists.PercentBefore) {
		n.percentBefore[keyOf(spelling)] = true
	}
	for _, spelling := range listed(lists.Units) {
		n.units[keyOf(spelling)] = true
	}
}

// maxDigits is more than any number in a question needs.
const maxDigits = 38

// numberAt reads a number in digits, in words or in both, such as 1,200, 1.5k, twenty five, 十二 or 1万5千.
// It returns nil if none starts at the place.
func (n numberWords) numberAt(words []word, from int) (value *big.Rat, to int) {
	// total holds what has been scaled, last the zeros of its last scale, and pending what has not been yet.
	total, last := new(big.Rat), 0
	var pending *big.Rat
	for to = from; to < len(words); {
		if end, zeros := n.scales.longest(words, to); end > to && (to > from || startsWithScale(words[to], zeros)) {
			total, last, pending, to = scaled(total, pending, last, zeros), zeros, nil, end
			continue
		}
		next, end := n.plainAt(words, to)
		isUnitsAfterTens := pending != nil && next != nil && isTens(pending) && next.Cmp(big.NewRat(10, 1)) < 0 &&
			!words[to].isDigits() && !words[to-1].isDigits()
		switch {
		case isUnitsAfterTens:
			pending.Add(pending, next)
		case next == nil || pending != nil || to > from && words[to].isDigits() && !words[to-1].isHan():
			return sumOf(total, pending, last, words[from:to]), to
		default:
			pending = next
		}
		to = end
	}
	return sumOf(total, pending, last, words[from:to]), to
}

// startsWithScale is true of 十 and of "hundred", but not of a "k" that stands alone.
func startsWithScale(w word, zeros int) bool { return zeros == 1 || len(w.folded) > 5 }

func isTens(value *big.Rat) bool {
	return value.IsInt() && value.Num().Int64() >= 20 && value.Num().Int64()%10 == 0
}

func (n numberWords) plainAt(words []word, at int) (value *big.Rat, to int) {
	if words[at].isDigits() && len(words[at].folded) <= maxDigits {
		value, _ = new(big.Rat).SetString(strings.ReplaceAll(words[at].folded, ",", ""))
		return value, at + 1
	}
	if end, small := n.small.longest(words, at); end > at {
		return big.NewRat(int64(small), 1), end
	}
	return nil, at
}

func powerOfTen(zeros int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(zeros)), nil))
}

// scaled applies a scale: to all that came before if it is greater than the last, as in "two hundred thousand".
func scaled(total, pending *big.Rat, last, zeros int) *big.Rat {
	switch {
	case pending == nil && total.Sign() == 0:
		return powerOfTen(zeros)
	case pending == nil:
		pending = new(big.Rat)
	}
	if zeros > last {
		return total.Mul(total.Add(total, pending), powerOfTen(zeros))
	}
	return total.Add(total, pending.Mul(pending, powerOfTen(zeros)))
}

func sumOf(total, pending *big.Rat, last int, written []word) *big.Rat {
	if len(written) == 0 {
		return nil
	}
	if pending == nil {
		return total
	}
	// 一万五 is 15,000: a last digit takes the next lower scale.
	if len(written) > 1 && written[len(written)-2].isHan() && last > 1 {
		pending.Mul(pending, powerOfTen(last-1))
	}
	return total.Add(total, pending)
}

func digitsOf(value *big.Rat) string {
	decimals, _ := value.FloatPrec()
	return value.FloatString(decimals)
}

// fractionOf reads digits as a percentage.
func fractionOf(digits string) string { return dividedBy(digits, big.NewRat(100, 1)) }

func dividedBy(digits string, divisor *big.Rat) string {
	value, _ := new(big.Rat).SetString(digits) // digitsOf wrote them
	return digitsOf(value.Quo(value, divisor))
}

// matchNumbers adds the number that starts at a place, with its sign, its percent sign or its currency.
func (m *matcher) matchNumbers(from int) {
	n := m.numbers
	n.times.at(m.words, from, func(to, count int) {
		m.add(from, to, sense{kind: kindNumber, cue: cueTimes, values: []string{digitsOf(big.NewRat(int64(count), 1))}})
	})
	n.ordinals.at(m.words, from, func(to, place int) {
		m.add(from, to, sense{kind: kindNumber, isOrdinal: true, values: []string{strconv.Itoa(place)}, cost: margin})
	})
	start, isPercent := n.percentBefore.longest(m.words, from)
	isNegative := m.isMinus(start)
	if isNegative {
		start++
	}
	value, to := n.numberAt(m.words, start)
	if value == nil {
		return
	}
	if isNegative {
		value.Neg(value)
	}
	if end, found := n.percent.longest(m.words, to); found {
		to, isPercent = end, true
	}
	number := sense{kind: kindNumber, values: []string{digitsOf(value)}, isPercent: isPercent}
	if m.words[from].folded == "一" && to == from+1 {
		number.cost = margin // it starts many a word
	}
	m.add(from, to, number)
	n.measures.at(m.words, to, func(end int, unit string) {
		measured := number
		measured.unit = unit
		m.add(from, end, measured)
	})

	n.units.at(m.words, to, func(end int, _ bool) { m.add(from, end, number) })
}

// unitOf finds the unit that a column is declared to have, or that its name ends in. It is empty if there is none.
func (r *Reader) unitOf(column *meaning.Column) string {
	all := r.read(column.Name + " " + column.Unit).words
	for at := len(all) - 1; at >= 0; at-- {
		if _, unit := r.numbers.measures.longest(all, at); unit != "" {
			return unit
		}
	}
	for _, w := range r.nameOf(column.Name).words {
		if w.isUnit {
			return cmp.Or(r.numbers.measures[w.folded+" "], w.folded)
		}
	}
	return ""
}

// isMinus reports a dash that touches the number after it and nothing before, unlike that of "100-200".
func (m *matcher) isMinus(at int) bool {
	if at+1 >= len(m.words) || m.words[at].folded != "-" || m.words[at].end != m.words[at+1].start {
		return false
	}
	if at == 0 || m.words[at-1].end != m.words[at].start {
		return true
	}
	before := m.words[at-1]
	_, isScale := m.numbers.scales[before.folded+" "]
	return !before.isDigits() && !isScale && before.folded != "%" && !m.periods.endsWith(before)
}
