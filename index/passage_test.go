package index

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/otflash/flash/index/extract"
)

func TestPassagesMakeUpTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"\n# A\n", "\n## 乙\n", "\nC\n===\n", "\n\n", "word. ", "\r\n", strings.Repeat("税", 900),
		strings.Repeat("a b", 700),
	}
	var reader extract.Reader
	defer reader.Close()
	for range 200 {
		text := "x"
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
		}
		doc, err := reader.Read(t.Context(), "a.md", []byte(text), "")
		joined := ""
		for _, p := range Split(doc) {
			if p.Start != len(joined) || len(p.Text) > MaxPassageBytes || !utf8.ValidString(p.Text) {
				t.Fatalf("bad passage %+v of %q", p, text)
			}
			joined += p.Text
		}
		if joined != text || err != nil {
			t.Fatalf("%v: got %q, want %q", err, joined, text)
		}
	}
}

func TestAPassageEndsBetweenTheRowsOfATable(t *testing.T) {
	const row = "7. Dept. of Posts\t286.70\t513.30\n"
	for _, p := range Split(extract.Document{Text: strings.Repeat(row, 400)}) {
		if len(p.Text)%len(row) != 0 {
			t.Fatalf("a row is cut: %q", p.Text[len(p.Text)-len(row):])
		}
	}
}
