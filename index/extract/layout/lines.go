package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/index/extract/plain"
)

const (
	// cellGap parts two cells of a row, figureGap two that are both figures, and placedGap two that have no space.
	placedGap = 0.18
	cellGap   = 0.9
	figureGap = 0.65
	// paragraphGap is the least distance between the baselines of two paragraphs.
	paragraphGap = 1.7
)

// lead matches what belongs to the words after it however far they are: an item's mark, a currency.
var lead = regexp.MustCompile(`^([•◦▪●○■□☐☑·*]|\p{Sc}|\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)])$`)

// A line is words on one baseline, from the left. A ruled table has a line to itself.
type line []word

func (l line) base() float64 { return l[0].base }

func (l line) extent() span {
	extent := l[0].span
	for _, w := range l {
		extent = extent.with(w.span)
	}
	return extent
}

// size is that of the type of the longest word.
func (l line) size() float64 {
	return slices.MaxFunc(l, func(a, b word) int { return len(a.text) - len(b.text) }).size
}

// below is the distance from the baseline of a line above.
func (l line) below(above line) float64 {
	return (l.base() - above.base()) / max(l.size(), above.size())
}

func (l line) text() string {
	texts := make([]string, len(l))
	for i, w := range l {
		texts[i] = w.text
	}
	return inReadingOrder(strings.Join(texts, " "))
}

func (l line) isFigure() bool { return plain.IsFigure(l.text()) }

func linesOf(words []word) (lines []line) {
	const tolerance = 0.4
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(a.base, b.base) })
	for _, w := range words {
		last := len(lines) - 1
		isLevel := last >= 0 && w.base-lines[last].base() < tolerance*min(w.size, lines[last][0].size)
		if isLevel && w.table == nil && lines[last][0].table == nil {
			lines[last] = append(lines[last], w)
		} else {
			lines = append(lines, line{w})
		}
	}
	for i, l := range lines {
		slices.SortStableFunc(l, func(a, b word) int { return cmp.Compare(a.from, b.from) })
		lines[i] = l.mended()
	}
	return lines
}

// mended joins the parts of a word that were not drawn one after another.
func (l line) mended() (whole line) {
	for _, w := range l {
		last := len(whole) - 1
		if last < 0 || w.after != NoSpace || isApart(whole[last], w, 0) || !isSequel(whole[last], w) {
			whole = append(whole, w)
			continue
		}
		whole[last].text += w.text
		whole[last].span = whole[last].with(w.span)
	}
	return whole
}

// isSequel is false for a word that is printed over the one before, or at another height.
func isSequel(before, w word) bool {
	return before.overlap(w.span) < 0.25*w.size && max(w.base-before.base, before.base-w.base) < 0.1*w.size
}

// cut parts a line wherever two neighbours pass a test, which is also given their distance.
func (l line) cut(parts func(sofar line, next word, gap float64) bool) (pieces []line) {
	start := 0
	for i := 1; i < len(l); i++ {
		if parts(l[start:i], l[i], (l[i].from-l[i-1].to)/max(l[i].size, l[i-1].size)) {
			pieces, start = append(pieces, l[start:i]), i
		}
	}
	return append(pieces, l[start:])
}

// cells parts a line at its wide gaps.
func (l line) cells() []line {
	if l.isJustified() {
		return []line{l}
	}
	return l.cut(func(sofar line, next word, gap float64) bool {
		before := sofar[len(sofar)-1].text
		// Word processors leave a gap without a space where Chinese meets digits or letters.
		isCell := next.isPlaced && gap > placedGap && !isUnspaced(lastRune(before)) && !isUnspaced(firstRune(next.text))
		switch {
		case gap < figureGap && !isCell:
			return false
		case len(sofar) == 1 && lead.MatchString(before):
			isFirst := sofar[0].from == l[0].from
			return !unicode.Is(unicode.Sc, firstRune(before)) && (!isFirst || plain.IsFigure(next.text))
		case isCell || plain.IsFigure(before) && plain.IsFigure(next.text):
			return true
		case strings.ContainsRune(".,;?!", lastRune(before)) && !plain.IsFigure(next.text) && l.isSentence():
			return gap > phraseGap // a justified line stretches most after these
		}
		return gap >= cellGap
	})
}

// isSentence reports whether a line is several words, most of them in lower case.
func (l line) isSentence() bool {
	return len(l) >= 4 && count(l, func(w word) bool { return unicode.IsLower(firstRune(w.text)) })*2 >= len(l)
}

// isJustified reports whether a line is words that were spread out evenly to fill it.
func (l line) isJustified() bool {
	const widest = 2.5
	if !l.isSentence() {
		return false
	}
	gaps := span{l[1].from - l[0].to, l[1].from - l[0].to}
	for i := 2; i < len(l); i++ {
		gaps = gaps.with(span{l[i].from - l[i-1].to, l[i].from - l[i-1].to})
	}
	return gaps.length() < 0.25*l.size() && gaps.to < widest*l.size()
}

// isForm reports whether cells are labels, each with its value.
func isForm(cells []line) bool {
	for i := 0; i < len(cells); i += 2 {
		if end := lastRune(cells[i].text()); end != ':' && end != '：' {
			return false
		}
	}
	return len(cells)%2 == 0
}

// paragraphsOf writes lines that are in no table. A tab stands for a wide gap.
func paragraphsOf(lines []line) (blocks []Block) {
	for i, l := range lines {
		var texts []string
		cells := l.cells()
		for _, cell := range cells {
			texts = append(texts, cell.text())
		}
		separator := "\t"
		if isForm(cells) {
			separator = " "
		}
		text := strings.Join(texts, separator)
		if i == 0 || l.below(lines[i-1]) > paragraphGap && !goesOn(lines[i-1].text(), text) {
			blocks = append(blocks, Block{})
		}
		block := &blocks[len(blocks)-1]
		if last := len(block.Lines) - 1; last >= 0 && isHyphenated(block.Lines[last].Text, text) {
			block.Lines[last].Text = strings.TrimSuffix(block.Lines[last].Text, "-") + text
		} else {
			block.Lines = append(block.Lines, Line{Text: text, Size: l.size()})
		}
	}
	return blocks
}

// goesOn reports whether a line seems to continue the sentence of the one before.
func goesOn(before, text string) bool {
	first := firstRune(text)
	isCaseless := unicode.IsLetter(first) && !unicode.IsUpper(first) && !unicode.IsLower(first)
	return unicode.IsLower(first) || isCaseless && !strings.ContainsRune(".!?:。！？：؟", lastRune(before))
}

func isHyphenated(before, text string) bool {
	stem, hasHyphen := strings.CutSuffix(before, "-")
	return hasHyphen && unicode.IsLetter(lastRune(stem)) && unicode.IsLower(firstRune(text))
}

// joinLines adds a further line to the text of a cell.
func joinLines(before, text string) string {
	endsInHyphen := len(before) > 1 && strings.HasSuffix(before, "-") && !strings.HasSuffix(before, " -")
	if before == "" || text == "" || endsInHyphen || isUnspaced(lastRune(before)) && isUnspaced(firstRune(text)) {
		return before + text
	}
	return before + " " + text
}

func isRightToLeft(r rune) bool {
	return r >= 0x0590 && unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew)
}

var (
	// leftToRight matches what keeps its order within Arabic or Hebrew: numbers, and Latin words.
	leftToRight = `[\p{Latin}\p{Nd}](?:(?:[\p{Latin}\p{Nd}.,:/٫٬-]|\p{Latin} \p{Latin})*[\p{Latin}\p{Nd}])?%?`
	visualUnit  = regexp.MustCompile(leftToRight + `|\PM\pM*`)
	// rightToLeft matches a stretch of Arabic or Hebrew within other text.
	rightToLeft = regexp.MustCompile(`[\p{Arabic}\p{Hebrew}](?:[^\p{Latin}]*[\p{Arabic}\p{Hebrew}])?\pM*`)
)

// inReadingOrder turns around the Arabic and Hebrew in text that was read from the left.
func inReadingOrder(text string) string {
	if !strings.ContainsFunc(text, isRightToLeft) {
		return text
	}
	if isMostlyRightToLeft(text) {
		return turned(text)
	}
	return rightToLeft.ReplaceAllStringFunc(text, turned)
}

func turned(text string) string {
	units := visualUnit.FindAllString(text, -1)
	slices.Reverse(units)
	return strings.Join(units, "")
}

func isMostlyRightToLeft(text string) bool {
	return count([]rune(text), isRightToLeft)*2 > count([]rune(text), unicode.IsLetter)
}
