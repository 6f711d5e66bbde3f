package index

import (
	"strings"
	"unicode/utf8"
)

// previewBytes bounds a preview.
const previewBytes = 300

// A Previewer picks the part of a passage that says most about one query.
type Previewer struct{ beginnings []string }

// NewPreviewer matches words by their beginnings, which is cheaper than stemming and good enough to choose a sentence.
func NewPreviewer(query string) Previewer {
	const beginningBytes = 6
	var p Previewer
	for _, word := range languages()[0].contentWords(splitWords(query)) {
		p.beginnings = append(p.beginnings, clip(strings.ToLower(word), beginningBytes))
	}
	return p
}

// Preview returns one line of text, from the sentence with the most of the query's words.
func (p Previewer) Preview(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	from, most := 0, 0
	for start := 0; start < len(text) && len(text) > previewBytes; {
		sentence := clip(text[start:], previewBytes)
		if end := strings.IndexAny(sentence, ".。!！?？"); end >= 0 {
			_, size := utf8.DecodeRuneInString(sentence[end:])
			sentence = sentence[:end+size]
		}
		folded := strings.ToLower(sentence)
		matched := 0
		for _, beginning := range p.beginnings {
			if strings.Contains(folded, beginning) {
				matched += len(beginning)
			}
		}
		if matched > most {
			from, most = start, matched
		}
		start += len(sentence)
	}
	preview := strings.TrimSpace(clip(text[from:], previewBytes))
	if len(text)-from > previewBytes {
		preview += "…"
	}
	if from > 0 {
		preview = "…" + preview
	}
	return preview
}

// Mentions reports whether text has a name as whole words. Both are in lower case.
func Mentions(text, name string) bool {
	joins := func(a, b rune) bool {
		return (isWordRune(a) || a == '_') && !IsUnspaced(a) && isWordRune(b) && !IsUnspaced(b)
	}
	first, size := utf8.DecodeRuneInString(name)
	last, _ := utf8.DecodeLastRuneInString(name)
	for from := 0; name != ""; from += size {
		at := strings.Index(text[from:], name)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(name):])
		if !joins(before, first) && !joins(after, last) {
			return true
		}
	}
	return false
}

// Overlap is the share of a name's words, from 0 to 1, that a query holds.
func Overlap(query string) func(name string) float64 {
	english := languages()[0]
	asked := map[string]bool{}
	for _, word := range english.contentWords(splitWords(query)) {
		asked[english.stem(word)] = true
	}
	return func(name string) float64 {
		shared, all := 0, 0
		for _, word := range splitWords(name) {
			all += len(word)
			if asked[english.stem(word)] {
				shared += len(word)
			}
		}
		return float64(shared) / float64(max(all, 1))
	}
}
