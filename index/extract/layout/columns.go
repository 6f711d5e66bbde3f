package layout

import (
	"maps"
	"math"
	"slices"

	"github.com/otflash/flash/index/extract/plain"
)

// Two columns of prose and a table look alike: words on both sides of a strip of white. What tells them apart is that
// prose flows, from the end of a full line into the next, and that it is mostly drawn one column after the other.
const (
	gutterWidth = 0.6
	// proseWidth is the least width of a column of prose.
	proseWidth = 9
	// phraseGap is wider than any space within prose.
	phraseGap = 1.8
	// bandGap is the distance between baselines at which something else may begin.
	bandGap = 1.9
)

// columnsOf cuts lines apart at the gutters between columns of prose, and returns the parts in reading order.
func columnsOf(lines []line) [][]line {
	if len(lines) == 0 {
		return nil
	}
	for _, x := range commonStarts(lines) {
		for start := 0; start < len(lines); {
			end := start
			for end < len(lines) && !crosses(lines[end], x) {
				end++
			}
			if from, to := proseWithin(lines[start:end], x); to > from {
				first, second := sidesOf(lines[start+from:start+to], x)
				if isMostlyRightToLeft(first[0].text()) {
					first, second = second, first
				}
				return slices.Concat(
					columnsOf(lines[:start+from]), columnsOf(first), columnsOf(second), columnsOf(lines[start+to:]))
			}
			start = end + 1
		}
	}
	return [][]line{lines}
}

// commonStarts lists, from the left, the places just before which several lines have a gap or start.
func commonStarts(lines []line) []float64 {
	starts := map[float64]int{}
	for _, l := range lines {
		for _, piece := range l.cut(func(_ line, _ word, gap float64) bool { return gap > gutterWidth }) {
			starts[math.Floor(piece[0].from)-1]++
		}
	}
	maps.DeleteFunc(starts, func(_ float64, lines int) bool { return lines < 2 })
	return slices.Sorted(maps.Keys(starts))
}

func crosses(l line, x float64) bool {
	return slices.ContainsFunc(l, func(w word) bool { return w.overlap(span{x + 1 - gutterWidth*w.size, x}) > 0 })
}

func sidesOf(lines []line, x float64) (left, right []line) {
	for _, l := range lines {
		at := count(l, func(w word) bool { return w.from < x })
		if at > 0 {
			left = append(left, l[:at])
		}
		if at < len(l) {
			right = append(right, l[at:])
		}
	}
	return left, right
}

// proseWithin finds the first lines that are columns of prose, among lines that all leave a gutter at x.
func proseWithin(lines []line, x float64) (from, to int) {
	passes := passesOf(lines, x)
	for i := 1; i < len(passes); i++ {
		first, second := passes[i-1], passes[i]
		from, to = second.top, max(first.bottom, second.bottom)+1
		isBeside := first.isLeft != second.isLeft && second.top < first.bottom && first.top <= second.bottom
		if isBeside && areColumns(lines[from:to], x) {
			return from, to
		}
	}
	// What was drawn across the gutter is cut only between blank lines, which keeps a table's long cells by row.
	for from = 0; from < len(lines); from = to {
		to = from + 1
		for to < len(lines) && lines[to].below(lines[to-1]) < bandGap {
			to++
		}
		left, right := sidesOf(lines[from:to], x)
		if flows(left, lastPhrase) && flows(right, firstPhrase) && count(lines[from:to], hasFigure)*8 < to-from {
			return from, to
		}
	}
	return 0, 0
}

// A pass is lines, by their numbers, whose parts on one side of a gutter were drawn one after another, downward.
type pass struct {
	isLeft      bool
	top, bottom int
}

// passesOf lists the passes in the order of drawing.
func passesOf(lines []line, x float64) (passes []pass) {
	byOrder := map[int]pass{}
	for i := range lines {
		left, right := sidesOf(lines[i:i+1], x)
		for _, part := range slices.Concat(left, right) {
			byOrder[part[0].order] = pass{isLeft: part[0].from < x, top: i, bottom: i}
		}
	}
	for _, order := range slices.Sorted(maps.Keys(byOrder)) {
		next, last := byOrder[order], len(passes)-1
		// The parts of a formula may step back up a little.
		const stepBack = 4
		if last >= 0 && passes[last].isLeft == next.isLeft && next.top > passes[last].bottom-stepBack {
			passes[last].top, passes[last].bottom = min(passes[last].top, next.top), max(passes[last].bottom, next.top)
		} else {
			passes = append(passes, next)
		}
	}
	return passes
}

// areColumns tells prose from a table, when one side was drawn after the other.
func areColumns(lines []line, x float64) bool {
	left, right := sidesOf(lines, x)
	isProse := flows(left, lastPhrase) && isColumn(right) || flows(right, firstPhrase) && isColumn(left)
	rows := count(lines, func(l line) bool { return isOnBothSides(l, x) && (hasFigure(l) || endsInAmount(l)) })
	// A row with a cell of several lines is drawn like this too, but each of its other cells is a short one.
	isRow := rows > 0 && min(len(left), len(right)) < 3 || rows > 0 && len(lines) < 8 || rows*2 > len(lines)
	return !isRow && (isProse || isWordy(left, lastPhrase) && isWordy(right, firstPhrase))
}

func phrasesOf(l line) []line {
	if l.isJustified() {
		return []line{l}
	}
	return l.cut(func(_ line, _ word, gap float64) bool { return gap > phraseGap })
}

func firstPhrase(l line) line { return phrasesOf(l)[0] }

func lastPhrase(l line) line { return phrasesOf(l)[len(phrasesOf(l))-1] }

func isWide(l line) bool { return l.extent().length() >= proseWidth*l.size() }

func isColumn(side []line) bool {
	return slices.ContainsFunc(side, func(l line) bool { return slices.ContainsFunc(phrasesOf(l), isWide) })
}

func hasFigure(l line) bool { return slices.ContainsFunc(phrasesOf(l), line.isFigure) }

// endsInAmount also finds an amount that the long cell before it comes close to.
func endsInAmount(l line) bool {
	cells := l.cells()
	return plain.IsAmount(cells[len(cells)-1].text())
}

func isOnBothSides(l line, x float64) bool { return l[0].from < x && l[len(l)-1].from >= x }

// isWordy reports whether nearly every line of a side is a long phrase.
func isWordy(side []line, atGutter func(line) line) bool {
	return len(side) >= 3 && count(side, func(l line) bool { return isWide(atGutter(l)) })*10 >= len(side)*7
}

// flows reports whether many of a side's lines are full, and go on in the next.
func flows(side []line, atGutter func(line) line) bool {
	if len(side) < 2 {
		return false
	}
	var widths []float64
	for _, l := range side {
		widths = append(widths, atGutter(l).extent().length())
	}
	full, flowing := 0.7*slices.Sorted(slices.Values(widths))[len(widths)*3/4], 0
	for i := 1; i < len(side); i++ {
		before := atGutter(side[i-1])
		if isWide(before) && widths[i-1] >= full && goesOn(before.text(), atGutter(side[i]).text()) {
			flowing++
		}
	}
	return flowing*4 > len(side)
}
