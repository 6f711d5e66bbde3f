package layout

import (
	"math"
	"slices"
	"unicode"

	"github.com/otflash/flash/index/extract/plain"
)

// isAtMiddle reports whether a rule is at the height of a minus sign on a character's line.
func (r rule) isAtMiddle(c word) bool {
	height := (c.base - r.at) / c.size
	return height > 0.15 && height < 0.45
}

// markStruck marks the characters that a rule of just their length runs through.
func markStruck(chars []word, rules lattice) {
	for _, r := range rules.level {
		var struck []int
		for i, c := range chars {
			if r.isAtMiddle(c) && r.holds(c.middle()) && c.style != plain.Apart {
				struck = append(struck, i)
			}
		}
		if len(struck) == 0 || slices.ContainsFunc(rules.upright, r.touches) {
			continue
		}
		first, last := chars[struck[0]], chars[struck[len(struck)-1]]
		if r.length()-first.with(last.span).length() < 0.6*first.size {
			for _, i := range struck {
				chars[i].style = plain.Struck
			}
		}
	}
}

// withFractions makes one character of each fraction. What tells its bar from a table's rule is that it is
// at the middle of the text beside it, meets no other rule, and is hardly longer than what stands above or below.
func withFractions(chars []word, rules lattice) []word {
	const longest = 12
	for _, bar := range rules.level {
		beside := slices.IndexFunc(chars, func(c word) bool {
			return bar.isAtMiddle(c) && !bar.holds(c.middle()) && bar.overlap(c.span) > -0.6*c.size
		})
		if beside < 0 || bar.length() > longest*chars[beside].size || slices.ContainsFunc(rules.upright, bar.touches) {
			continue
		}
		isAbove := func(c word) bool { return bar.holds(c.middle()) && span{0, 0.7 * c.size}.holds(bar.at-c.base) }
		isBelow := func(c word) bool {
			return bar.holds(c.middle()) && span{0.5 * c.size, 1.3 * c.size}.holds(c.base-bar.at)
		}
		above, below := termOf(chars, isAbove), termOf(chars, isBelow)
		if !fitsBar(above, below, bar) {
			continue
		}
		fraction := &chars[slices.IndexFunc(chars, isAbove)]
		fraction.text = plain.Term(above.text()) + "/" + plain.Term(below.text())
		fraction.span, fraction.style = bar.span, plain.Apart
		fraction.base, fraction.size = chars[beside].base, chars[beside].size
		chars = slices.DeleteFunc(chars, func(c word) bool { return isAbove(c) || isBelow(c) })
	}
	return chars
}

func termOf(chars []word, isPart func(word) bool) line {
	return wordsOf(slices.DeleteFunc(slices.Clone(chars), func(c word) bool { return !isPart(c) }))
}

func fitsBar(above, below line, bar rule) bool {
	if len(above) == 0 || len(below) == 0 || len(above.cells())+len(below.cells()) > 2 {
		return false
	}
	return bar.length()-max(above.extent().length(), below.extent().length()) < 0.6*above.size()
}

// withDropCaps puts a large initial before the first line that stands beside it.
func withDropCaps(chars []word) []word {
	const larger = 1.8
	for i := len(chars) - 1; i >= 0; i-- {
		initial := chars[i]
		isLike := func(at int) bool {
			return at >= 0 && at < len(chars) && chars[at].size*larger > initial.size &&
				math.Abs(chars[at].base-initial.base) < initial.size/2
		}
		if isLike(i-1) || isLike(i+1) || !unicode.IsLetter(firstRune(initial.text)) {
			continue
		}
		first := slices.IndexFunc(chars, func(c word) bool {
			isBeside := span{0.8 * c.size, 0.65 * initial.size}.holds(initial.base-c.base) &&
				math.Abs(c.from-initial.to) < c.size
			return isBeside && c.size*larger < initial.size && unicode.IsLetter(firstRune(c.text))
		})
		if first >= 0 {
			chars[first].text, chars[first].from = initial.text+chars[first].text, initial.from
			chars = slices.Delete(chars, i, i+1)
		}
	}
	return chars
}
