package layout

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/otflash/flash/index/extract/plain"
)

const (
	// wordGap parts two words. Where the file has a space, spaceGap is enough.
	wordGap  = 0.14
	spaceGap = 0.03
	// ideographGap parts two ideographs, which justified lines set further apart than letters.
	ideographGap = 0.5
	// A script's size is between these parts of its line's.
	smallest, smaller = 0.4, 0.9
)

// accents holds the combining form of each accent that TeX draws apart from its letter.
var accents = map[string]string{
	"`": "\u0300", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "¨": "\u0308", "˚": "\u030a", "ˇ": "\u030c",
}

// A word is some text in a view, or one character of it, or else stands for a ruled table.
type word struct {
	span
	text       string
	base, size float64
	// order is its place in the order of drawing.
	order int
	// after, unless it is NoSpace, says that it is no part of the word before.
	after Space
	// isPlaced marks a word with no space before it, on a page that writes the spaces of its sentences.
	isPlaced bool
	style    plain.Style
	table    *Block
}

// upright gives a word for each glyph, less those that repeat another in nearly its place to look bold.
func (v view) upright(glyphs []Glyph) (chars []word) {
	type place struct {
		text string
		x, y int
	}
	const squareSide = 8 // points
	drawn := map[place][]int{}
	for i, g := range glyphs {
		x, y := v.point(g.X, g.Y)
		across, _ := v.box(g.Box)
		c := word{span: span{x, max(x, across.to)}, text: g.Text, base: y, size: g.Size, order: i, after: g.After}
		if isRightToLeft(firstRune(g.Text)) {
			c.text = turned(g.Text) // a ligature's letters, which are turned back with their line
		}
		reach := min(0.2*c.size, max(0.4*c.length(), 0.05*c.size), squareSide/2)
		isSame := func(other int) bool {
			o := chars[other]
			return math.Abs(o.from-x) < reach && math.Abs(o.base-y) < 0.2*c.size && math.Abs(o.size-c.size) < 0.1*c.size
		}
		square := func(dx, dy float64) place {
			return place{g.Text, int((x + dx) / squareSide), int((y + dy) / squareSide)}
		}
		const half = squareSide / 2
		near := []place{square(-half, -half), square(-half, half), square(half, -half), square(half, half)}
		if !slices.ContainsFunc(near, func(p place) bool { return slices.ContainsFunc(drawn[p], isSame) }) {
			drawn[square(0, 0)] = append(drawn[square(0, 0)], len(chars))
			chars = append(chars, c)
		}
	}
	return withAccents(chars)
}

// withAccents joins each accent to its letter.
func withAccents(chars []word) (joined []word) {
	for _, c := range chars {
		last := len(joined) - 1
		switch {
		case last >= 0 && unicode.Is(unicode.Mn, firstRune(c.text)) && c.overlap(joined[last].span) > -c.size:
			joined[last].text = norm.NFC.String(joined[last].text + c.text)
		case last >= 0 && accents[joined[last].text] != "" && c.holds(joined[last].middle()):
			c.text, c.after = norm.NFC.String(c.text+accents[joined[last].text]), joined[last].after
			joined[last] = c
		default:
			joined = append(joined, c)
		}
	}
	return joined
}

func wordsOf(chars []word) (words []word) {
	for len(chars) > 0 {
		length := readStretch(chars)
		words = append(words, cutIntoWords(chars[:length])...)
		chars = chars[length:]
	}
	written := count(words, func(w word) bool { return w.after == WrittenSpace })
	if guessed := count(words, func(w word) bool { return w.after == GuessedSpace }); written > guessed/2 {
		for i, w := range words {
			words[i].isPlaced = w.after == GuessedSpace
		}
	}
	return words
}

// readStretch takes the characters that were drawn one after another along a line, and returns how many they are.
// It marks the raised and the lowered, and gives them all the line's baseline.
func readStretch(chars []word) int {
	const longestMark = 4
	// level is the last character on the line itself. It follows the slope of a scanned page.
	level, base := chars[0], chars[0].base
	end := 1
	for ; end < len(chars); end++ {
		c, before := &chars[end], chars[end-1]
		em := max(c.size, level.size)
		gap, rise := (c.from-before.to)/em, (level.base-c.base)/em
		isSmaller, isLarger, touches := c.size < smaller*level.size, level.size < smaller*c.size, gap < 0.3
		switch {
		case gap > 1 || c.from < before.from-0.3*em || c.from < before.from && isRightToLeft(firstRune(c.text)):
			return settle(chars[:end], base)
		case math.Abs(rise) > 0.7 || math.Abs(rise) > 0.08 && min(c.size, level.size) < smallest*em:
			return settle(chars[:end], base)
		case isLarger && rise < -0.18 && end <= longestMark && gap < 0.6:
			for i := range end {
				chars[i].style, chars[i].size = plain.Raised, c.size
			}
			level, base = *c, c.base
		case touches && (isSmaller && rise > 0.18 || !isLarger && rise > 0.25 && gap < wordGap):
			c.style, c.size = plain.Raised, level.size
		case touches && isSmaller && rise < -0.08:
			c.style, c.size = plain.Lowered, level.size
		case math.Abs(rise) > 0.25:
			return settle(chars[:end], base)
		default:
			level = *c
		}
	}
	return settle(chars, base)
}

func settle(stretch []word, base float64) int {
	for i := range stretch {
		stretch[i].base = base
	}
	return len(stretch)
}

// trackingOf is the room between the letters of a stretch that is set wide. It is never taken from digits,
// since 1 2 3 may as well be three numbers.
func trackingOf(stretch []word) float64 {
	const widest, fewest = 0.4, 3
	var gaps []float64
	for i := 1; i < len(stretch); i++ {
		if unicode.IsLetter(firstRune(stretch[i].text)) && unicode.IsLetter(lastRune(stretch[i-1].text)) {
			gaps = append(gaps, (stretch[i].from-stretch[i-1].to)/stretch[i].size)
		}
	}
	slices.Sort(gaps)
	if len(gaps) < fewest || gaps[len(gaps)/3] > widest {
		return 0
	}
	return max(gaps[len(gaps)/3], 0)
}

func cutIntoWords(stretch []word) (words []word) {
	tracking := trackingOf(stretch)
	var text plain.Line
	current := stretch[0]
	current.after = NoSpace // what it stands beside is not yet known
	if current.style == plain.Apart {
		current.after = GuessedSpace
	}
	for i, c := range stretch {
		if i > 0 && isApart(stretch[i-1], c, tracking) {
			current.text = text.String()
			words, text, current = append(words, current), plain.Line{}, c
			current.after = max(c.after, GuessedSpace)
		}
		text.Add(c.text, c.style)
		current.span, current.size = current.with(c.span), max(current.size, c.size)
	}
	current.text = text.String()
	return append(words, current)
}

func isApart(before, next word, tracking float64) bool {
	gap := (next.from-before.to)/max(before.size, next.size) - tracking
	switch {
	case isUnspaced(lastRune(before.text)) && isUnspaced(firstRune(next.text)):
		return gap > ideographGap || next.after == WrittenSpace && gap > wordGap
	case next.after == WrittenSpace:
		return gap > spaceGap
	case next.after == GuessedSpace:
		return gap > (spaceGap+wordGap)/2
	}
	return gap > wordGap
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// isUnspaced reports whether r is Chinese or Japanese, or their punctuation.
func isUnspaced(r rune) bool {
	return r >= 0x3000 && r <= 0x30FF || r >= 0xFF00 && r <= 0xFF60 || unicode.Is(unicode.Han, r)
}
