// Package plain writes as plain text what documents show by position: scripts, fractions and merged cells.
// Digits that stand apart on the page never run together in the text.
package plain

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style is a way of setting text that changes what it says.
type Style uint8

// The styles.
const (
	Normal Style = iota
	Raised
	Lowered
	Struck
	// Apart is for text that is no part of a number beside it, such as the 1/2 of 2 1/2.
	Apart
)

var (
	// needsNoCaret matches what reads the same on the line: the ending of 1st, a note's mark, a sign.
	needsNoCaret = regexp.MustCompile(`^(st|nd|rd|th|er|ère|ème|[®™©°ºª*†‡§,]+|\[.*\])$`)
	simpleScript = regexp.MustCompile(`^([-−+]?\d+|\pL+|[-−+′]|\([^()]*\))$`)
	simpleTerm   = regexp.MustCompile(`^(\d+(\.\d+)?|\pL+|\([^()]*\))$`)
	startsWord   = regexp.MustCompile(`^([-−+(]?\p{Sc}?\d|\p{Lu})`)
	lowerDigits  = strings.NewReplacer(
		"0", "₀", "1", "₁", "2", "₂", "3", "₃", "4", "₄", "5", "₅", "6", "₆", "7", "₇", "8", "₈", "9", "₉")
)

type run struct {
	text  []byte
	style Style
	// isAfterGap says that a gap stands before the run, though no space does.
	isAfterGap bool
}

// A Line gathers the runs of a paragraph or a cell.
type Line struct {
	runs   []run
	hasGap bool
}

// Gap marks the edge of a box. It parts 12 from 30, but neither a drop cap from its word nor 19 from .99.
func (l *Line) Gap() { l.hasGap = true }

// Add appends text. Editors cut runs anywhere, so neighbours of one style count as one.
func (l *Line) Add(text string, style Style) {
	last := len(l.runs) - 1
	switch {
	case text == "":
	case last >= 0 && l.runs[last].style == style && style != Apart && !l.hasGap:
		l.runs[last].text = append(l.runs[last].text, text...)
	default:
		l.runs, l.hasGap = append(l.runs, run{[]byte(text), style, l.hasGap}), false
	}
}

// String gives 10^3, x^(n+1), CO₂, x_i and ~~struck~~.
func (l *Line) String() string {
	var out []byte
	for i, r := range l.runs {
		text := string(r.text)
		core := strings.TrimSpace(text)
		if r.isAfterGap && r.style == Normal && endsWord(out) && startsWord.MatchString(text) {
			out = append(out, ' ')
		}
		if r.style == Normal || core == "" {
			out = append(out, text...)
			continue
		}
		lead, trail, _ := strings.Cut(text, core)
		out = append(out, lead...)
		before, _ := utf8.DecodeLastRune(out)
		var after rune
		if trail == "" && i+1 < len(l.runs) && l.runs[i+1].style == Normal {
			after, _ = utf8.DecodeRune(l.runs[i+1].text)
		}
		out = append(out, styled(core, r.style, before, after)+trail...)
	}
	return string(out)
}

func endsWord(text []byte) bool {
	last, _ := utf8.DecodeLastRune(text)
	return unicode.IsLetter(last) || unicode.IsDigit(last) || last == '%'
}

// styled writes text that stands between two characters.
func styled(text string, style Style, before, after rune) string {
	switch {
	case style == Struck:
		return "~~" + text + "~~"
	case style == Apart:
		return spaceAtDigit(before) + text + spaceAtDigit(after)
	case style == Raised && needsNoCaret.MatchString(text):
		return text + spaceAtDigit(after)
	case style == Lowered && unicode.IsLetter(before) && strings.Trim(text, "0123456789") == "":
		return lowerDigits.Replace(text) // which a search for CO2 finds
	case !simpleScript.MatchString(text):
		text = "(" + text + ")"
	}
	if style == Lowered {
		return "_" + text + spaceAtDigit(after)
	}
	return "^" + text + spaceAtDigit(after)
}

func spaceAtDigit(neighbour rune) string {
	if unicode.IsDigit(neighbour) {
		return " "
	}
	return ""
}

// Term puts a part of a formula in brackets, unless it is one number or one name.
func Term(text string) string {
	text = strings.TrimSpace(text)
	if simpleTerm.MatchString(text) {
		return text
	}
	return "(" + text + ")"
}

// NoteMark is how a footnote's mark is written, in the text and before the note.
func NoteMark(label string) string { return "[^" + label + "]" }

// OneLine makes each stretch of white space one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var (
	figure = regexp.MustCompile(`^[-+−–(]?\p{Sc}? ?[-−]?\.?\d[\d.,' ]*\)? ?(%|\p{Sc}|\pL{1,3})?(\^\S+|\[\^.*\]|\*+)?$`)
	year   = regexp.MustCompile(`^(19|20)\d\d\pL?$`)
)

// IsFigure reports whether text is one number, with any sign, currency, short unit or note.
func IsFigure(text string) bool { return figure.MatchString(text) }

// IsAmount reports whether text is a figure that is no year, and so is unlikely to name a column.
func IsAmount(text string) bool { return IsFigure(text) && !year.MatchString(text) }

// HasAmount reports whether a cell of the row is an amount.
func HasAmount(row []Cell) bool {
	return slices.ContainsFunc(row, func(c Cell) bool { return IsAmount(c.Text) })
}
