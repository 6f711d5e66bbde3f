package question

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jinzhu/inflection"

	"github.com/otflash/flash/engine/ask/values"
)

// A word is a run of letters, a number, a Chinese character or a mark.
type word struct {
	// folded is its spelling in lower case, base its singular, and stem what it shares with its relatives.
	folded, base, stem string
	// start and end count characters of the text.
	start, end int
	// isParticiple marks a form such as "shipped", "hiring" or "born".
	isPlural, isParticiple bool
}

// A text is what was typed, with its words.
type text struct {
	typed, folded []rune
	words         []word
}

var wordPattern = regexp.MustCompile(
	`\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:\.\d+)?|\p{Han}|(?:[^\P{L}\p{Han}]|\p{M})+|\S`)

// cut finds the words of a text. simplified gives the characters that others are read as.
func cut(typed string, simplified map[rune]rune) text {
	t := text{typed: []rune(typed), folded: []rune(values.Fold(typed))}
	folded := string(t.folded)
	bytes, characters := 0, 0
	for _, found := range wordPattern.FindAllStringIndex(folded, -1) {
		spelling := folded[found[0]:found[1]]
		start := characters + utf8.RuneCountInString(folded[bytes:found[0]])
		bytes, characters = found[1], start+utf8.RuneCountInString(spelling)
		if plain, isTraditional := simplified[t.folded[start]]; isTraditional {
			spelling = string(plain)
		}
		if !t.isHyphen(start) {
			t.words = append(t.words,
				word{folded: spelling, base: spelling, stem: spelling, start: start, end: characters})
		}
	}
	return t
}

// isHyphen reports the dash of "sub-category" or "5-star", which parts words as a space does.
func (t text) isHyphen(at int) bool {
	if t.folded[at] != '-' || at == 0 || at+1 == len(t.folded) {
		return false
	}
	return t.folded[at-1] != ' ' && unicode.IsLetter(t.folded[at+1])
}

// between returns the words from one place up to another, as they were typed.
func (t text) between(from, to int) string {
	return string(t.typed[t.words[from].start:t.words[to-1].end])
}

func (w word) first() rune {
	r, _ := utf8.DecodeRuneInString(w.folded)
	return r
}

func (w word) isHan() bool { return unicode.Is(unicode.Han, w.first()) }

func (w word) isLetters() bool { return unicode.IsLetter(w.first()) }

func (w word) isDigits() bool { return w.first() >= '0' && w.first() <= '9' }

// singulars saves running the rules of inflection again for a word.
var singulars, _ = lru.New[string, string](1 << 14) // fails only for a size below one

func singularOf(folded string) string {
	mayBePlural := len(folded) > 2 && strings.HasSuffix(folded, "s") || strings.HasSuffix(folded, "men") ||
		folded == "people" || folded == "children"
	if !mayBePlural || strings.HasSuffix(folded, "ss") {
		return folded
	}
	singular, found := singulars.Get(folded)
	if !found {
		singular = inflection.Singular(folded)
		singulars.Add(folded, singular)
	}
	return singular
}

func stemOf(base string) string {
	stemmer := snowballstem.NewEnv(base)
	english.Stem(stemmer)
	return stemmer.Current()
}

// inflected gives a word its base and its stem.
func (d *dictionary) inflected(w word) word {
	if !w.isLetters() || w.isHan() {
		return w
	}
	w.base = singularOf(w.folded)
	w.isPlural = w.base != w.folded
	if same := d.same[w.base]; same != "" && !strings.Contains(same, " ") {
		w.base = same
	}
	w.stem = stemOf(cmp.Or(d.participles[w.base], d.nouns[w.base], w.base))
	w.isParticiple = d.participles[w.base] != "" || strings.HasSuffix(w.base, "ed") || strings.HasSuffix(w.base, "ing")
	return w
}

// read cuts a question into inflected words.
func (d *dictionary) read(typed string) text {
	t := cut(typed, d.simplified)
	for i, w := range t.words {
		t.words[i] = d.inflected(w)
	}
	return t
}
