// Package layout finds the lines, columns and tables of a printed page from the places of its characters.
// The order in which a PDF draws them is only a hint.
//
//  1. Sort the characters by the direction they run in, and drop those that are drawn twice.
//  2. Join them into words, with their raised and lowered parts (words.go).
//  3. Take out the tables whose cells are ruled (ruled.go).
//  4. Put the other words on lines (lines.go), and cut the lines apart between columns of prose (columns.go).
//  5. In each column, find the tables that only white space marks out (spaced.go). The rest is paragraphs.
//
// Distances are in ems of the type concerned, unless they say otherwise.
package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/otflash/flash/index/extract/plain"
)

// A Box is a rectangle in points. Y grows upward, as in PDF.
type Box struct{ Left, Bottom, Right, Top float64 }

// A Glyph is a drawn character.
type Glyph struct {
	Text string
	// X and Y are where it starts on its baseline.
	X, Y float64
	Box  Box
	Size float64
	// Angle is the direction of its line, in degrees against the clock.
	Angle float64
	After Space
}

// A Space is what stands before a glyph.
type Space uint8

// The kinds of space. Some programs write their spaces, and others only move on.
const (
	NoSpace Space = iota
	GuessedSpace
	WrittenSpace
)

// A Field is a value that was filled in.
type Field struct {
	Text string
	Box  Box
}

// A Page is what a page draws. A rule is a straight line along one of its axes.
type Page struct {
	Glyphs []Glyph
	Rules  []Box
	Fields []Field
}

// A Block is a paragraph, which has Lines, or a table, which has a Grid.
type Block struct {
	Lines []Line
	Grid  plain.Grid
	// Irregular marks a table in which it is open what makes a row.
	Irregular bool
	// Size is that of a table's type, in points.
	Size float64
}

// A Line is a line of a paragraph, with the size of its type in points.
type Line struct {
	Text string
	Size float64
}

// angleStep is how far apart, in degrees, two directions of text must be to be read apart.
const angleStep = 15

// Read returns the blocks of a page in reading order, first those in the direction of most of its text.
func Read(page Page) (blocks []Block) {
	byAngle := map[int][]Glyph{}
	for _, g := range withVerticalLines(page.Glyphs) {
		angle := (int(math.Round(g.Angle/angleStep))*angleStep + 360) % 360
		byAngle[angle] = append(byAngle[angle], g)
	}
	if len(byAngle) == 0 {
		byAngle[0] = nil // fields may be all that there is
	}
	angles := slices.SortedFunc(maps.Keys(byAngle), func(a, b int) int {
		return cmp.Or(len(byAngle[b])-len(byAngle[a]), a-b)
	})
	for i, angle := range angles {
		view := viewAt(angle)
		rules := view.lattice(page.Rules)
		if angle%90 != 0 {
			rules = lattice{}
		}
		chars := withFractions(withDropCaps(view.upright(byAngle[angle])), rules)
		markStruck(chars, rules)
		words := wordsOf(chars)
		if i == 0 {
			words = withFields(words, page.Fields, view)
		}
		words = withRuledTables(words, rules)
		for _, column := range columnsOf(linesOf(words)) {
			blocks = append(blocks, blocksOf(column)...)
		}
	}
	return blocks
}

// withVerticalLines gives a downward direction to ideographs that follow each other closely from top to bottom.
func withVerticalLines(glyphs []Glyph) []Glyph {
	const fewest = 3
	glyphs = slices.Clone(glyphs)
	isBelow := func(a, b Glyph) bool {
		isNext := math.Abs(a.X-b.X) < 0.2*b.Size && span{0.5 * b.Size, 1.1 * b.Size}.holds(a.Y-b.Y)
		return isNext && b.Angle == 0 && (isUnspaced(firstRune(a.Text)) || isUnspaced(firstRune(b.Text)))
	}
	for start, end := 0, 1; start < len(glyphs); start, end = end, end+1 {
		for end < len(glyphs) && isBelow(glyphs[end-1], glyphs[end]) {
			end++
		}
		// The rest of a sentence may be a short line beside a long one.
		first, before := glyphs[start], glyphs[max(start-1, 0)]
		isRest := before.Angle == -90 && first.Angle == 0 && span{0, 2.5 * first.Size}.holds(before.X-first.X)
		for i := start; i < end && (end-start >= fewest || isRest && first.Y > before.Y); i++ {
			g := &glyphs[i]
			g.Angle, g.X, g.Y = -90, g.X+g.Size/2, g.Y+g.Size
			g.Box.Bottom, g.Box.Top = g.Y-g.Size, g.Y
		}
	}
	return glyphs
}

// A view turns the page so that some text runs to the right. In a view, y grows downward.
type view struct{ sin, cos float64 }

func viewAt(degrees int) view {
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	return view{sin, cos}
}

func (v view) point(x, y float64) (float64, float64) { return x*v.cos + y*v.sin, x*v.sin - y*v.cos }

// A span is a stretch along one axis.
type span struct{ from, to float64 }

func (s span) length() float64 { return s.to - s.from }

func (s span) middle() float64 { return (s.from + s.to) / 2 }

func (s span) holds(at float64) bool { return s.from <= at && at <= s.to }

// overlap is the length that two spans share, or less than zero by their distance.
func (s span) overlap(other span) float64 { return min(s.to, other.to) - max(s.from, other.from) }

func (s span) with(other span) span { return span{min(s.from, other.from), max(s.to, other.to)} }

func (v view) box(b Box) (across, down span) {
	x, y := v.point(b.Left, b.Bottom)
	across, down = span{x, x}, span{y, y}
	for _, corner := range [][2]float64{{b.Left, b.Top}, {b.Right, b.Top}, {b.Right, b.Bottom}} {
		x, y = v.point(corner[0], corner[1])
		across, down = across.with(span{x, x}), down.with(span{y, y})
	}
	return across, down
}

// withFields sets each value on the line that passes through its field, if there is one.
func withFields(words []word, fields []Field, v view) []word {
	const usualSize = 10
	printed := words
	for _, field := range fields {
		across, down := v.box(field.Box)
		size := min(max(down.length(), 1), usualSize)
		// A field's own width would close the gap to what follows it.
		across.to = min(across.to, across.from+size/2*float64(len(field.Text)))
		value := word{span: across, text: field.Text, size: size, base: down.from + size, after: GuessedSpace}
		nearest := math.Inf(-1)
		for _, w := range printed {
			if down.holds(w.base) && w.base < down.from+2.5*size && w.overlap(across) > nearest {
				nearest, value.base, value.size, value.order = w.overlap(across), w.base, w.size, w.order
			}
		}
		words = append(words, value)
	}
	return words
}

func count[T any](items []T, passes func(T) bool) (n int) {
	for _, item := range items {
		if passes(item) {
			n++
		}
	}
	return n
}
