package layout

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// set draws text whose characters are all half an em wide.
func (p *Page) set(x, y, size float64, text string) {
	after := GuessedSpace
	for _, r := range text {
		if r == ' ' {
			after = WrittenSpace
		} else {
			box := Box{x, y, x + size/2, y + size}
			p.Glyphs = append(p.Glyphs, Glyph{Text: string(r), X: x, Y: y, Box: box, Size: size, After: after})
			after = NoSpace
		}
		x += size / 2
	}
}

func TestNoWordIsLostOrRepeatedOnAnyPage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var page Page
		var want []string
		for y := 700.0; y > 500; y -= float64(11 + random.IntN(12)) {
			for x := 50.0 + 40*float64(random.IntN(3)); x < 500 && random.IntN(9) > 0; {
				text := fmt.Sprint([]string{"", "word", "Name"}[random.IntN(3)], 100+len(want))
				page.set(x, y, 10, text)
				want = append(want, text)
				x += 5*float64(len(text)) + []float64{3, 3, 10, 45}[random.IntN(4)]
			}
		}
		for range random.IntN(12) {
			x, y := 40+100*float64(random.IntN(5)), 480+60*float64(random.IntN(5))
			page.Rules = append(page.Rules, Box{x, y, x + 200, y}, Box{x, y, x, y + 120})
		}
		var got []string
		for _, block := range Read(page) {
			for _, line := range block.Lines {
				got = append(got, strings.Fields(line.Text)...)
			}
			for _, cell := range slices.Concat(block.Grid...) {
				got = append(got, strings.Fields(cell.Text)...)
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestATableIsReadBackInWhateverOrderItIsDrawn(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		columns, pitch := 2+random.IntN(5), float64(12+random.IntN(15))
		want := [][]string{[]string{"Lane", "Net fee", "Days", "Tax", "All vans", "Kg"}[:columns]}
		for r := range 2 + random.IntN(8) {
			row := []string{[]string{"Sea", "North road", "Air"}[r%3]}
			for c := 1; c < columns; c++ {
				if c > 1 && r > 0 && random.IntN(5) == 0 {
					row = append(row, "")
				} else {
					row = append(row, fmt.Sprintf("%d.5", random.IntN(1<<random.IntN(20))))
				}
			}
			want = append(want, row)
		}
		var page Page
		for _, n := range random.Perm(len(want) * columns) {
			r, c := n/columns, n%columns
			x := 50 + 70*float64(c)
			if c > 0 {
				x += 50 - 5*float64(len(want[r][c]))
			}
			page.set(x, 700-pitch*float64(r), 10, want[r][c])
		}
		blocks := Read(page)
		if len(blocks) != 1 || blocks[0].Grid == nil ||
			!slices.EqualFunc(blocks[0].Grid.Read().Rows, want, slices.Equal) {
			t.Fatalf("got %v, want %q", blocks, want)
		}
	}
}
