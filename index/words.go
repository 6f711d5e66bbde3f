package index

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// IsUnspaced reports whether r is of a script in which spaces do not mark off the words that people search for.
func IsUnspaced(r rune) bool {
	const startOfThai = 0x0E00 // which is the first of them
	return r >= startOfThai && (r == 'ー' || unicode.In(r, unspacedScripts...))
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// splitWords returns the runs of letters and digits, in their letter case. An unspaced script gives each
// character and each pair of neighbours. Unlike Unicode's word rules, it splits at colons, dots and
// underscores, so that status:returned and sales.order_date find their parts.
func splitWords(text string) []string {
	text = norm.NFKC.String(text)
	words := make([]string, 0, len(text)/5)
	// start is that of the word so far, and previous the place of the unspaced character just before. Each may be -1.
	start, previous := -1, -1
	for at, r := range text {
		unspaced := IsUnspaced(r)
		if !unspaced && isWordRune(r) || start >= 0 && isDecimalMark(text, at) {
			previous = -1
			if start < 0 {
				start = at
			}
			continue
		}
		if start >= 0 {
			words = appendWord(words, text, start, at)
			start = -1
		}
		if !unspaced {
			previous = -1
			continue
		}
		end := at + utf8.RuneLen(r)
		if previous >= 0 {
			words = append(words, text[previous:end])
		}
		words = append(words, text[at:end])
		previous = at
	}
	if start >= 0 {
		words = appendWord(words, text, start, len(text))
	}
	return words
}

// appendWord leaves out the s of a possessive.
func appendWord(words []string, text string, start, end int) []string {
	if text[start:end] == "s" && (strings.HasSuffix(text[:start], "'") || strings.HasSuffix(text[:start], "’")) {
		return words
	}
	return append(words, text[start:end])
}

func isDecimalMark(text string, at int) bool {
	isDigit := func(i int) bool { return i < len(text) && text[i] >= '0' && text[i] <= '9' }
	return text[at] == '.' && isDigit(at-1) && isDigit(at+1)
}
