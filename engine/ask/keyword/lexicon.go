package keyword

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/values"
)

// A kind is a sort of thing that a word can mean.
type kind uint8

const (
	kindUnknown kind = iota
	kindKeyword
	kindField
	kindTable
	kindValue
	kindNumber
	// kindMonth is a part of a year that is not named: a month, a quarter (Q1) or a half (H1).
	kindMonth
	kindPeriod
	kindQuoted
)

var kindNames = [...]string{"unknown", "keyword", "column", "table", "value", "number", "month", "period", "text"}

// A sense is one thing that a word can mean.
type sense struct {
	kind kind
	// follows marks a keyword that stands after what it applies to.
	follows bool
	// value is a keyword's id, a table's name, or a literal.
	value string
	// field is the column that is named, that holds the value, or that identifies the table's rows.
	field *field
	// outranked is the column that the word would name if it were no metric's.
	outranked *field
}

// id names the sense in an ambiguity and in the choice that settles it.
func (s sense) id() string {
	switch s.kind {
	case kindField:
		return "column:" + s.field.path()
	case kindValue:
		return "value:" + s.field.path()
	}
	return kindNames[s.kind] + ":" + s.value
}

func keywordSense(id keywordID) sense { return sense{kind: kindKeyword, value: string(id)} }

// keyword returns the keyword that the sense is, or "".
func (s sense) keyword() keywordID {
	if s.kind != kindKeyword {
		return ""
	}
	return keywordID(s.value)
}

// is reports whether the sense is one of the keywords.
func (s sense) is(ids ...keywordID) bool { return slices.Contains(ids, s.keyword()) }

// isLiteral reports a number, a date or quoted text: what needs no dictionary of values.
func (s sense) isLiteral() bool {
	return s.kind == kindNumber || s.kind == kindMonth || s.kind == kindPeriod || s.kind == kindQuoted
}

// isValueOf reports a value that the column holds.
func (s sense) isValueOf(f *field) bool { return s.kind == kindValue && s.field.path() == f.path() }

// column names the column that the sense is or belongs to, if any.
func (s sense) column() (table, name string) {
	if s.field == nil || s.kind == kindTable {
		return "", ""
	}
	return s.field.table, s.field.name
}

// An entry is one spelling of a sense.
type entry struct {
	folded, spelling string
	sense
	// plural marks the plural of a column's name, which Flash made up.
	plural bool
}

// A lexicon is spellings in order, so that prefixes are found by bisection.
type lexicon []entry

// Fold spells text as words are compared.
func Fold(text string) string { return values.Fold(text) }

// entries spells values of the field.
func (f *field) entries(found []string) lexicon {
	return engine.Map(found, func(value string) entry {
		named := sense{kind: kindValue, value: value, field: f}
		return entry{folded: strings.TrimSpace(Fold(value)), spelling: value, sense: named}
	})
}

// longestValue returns the longest values of the field that start a text and end where a word can.
func (f *field) longestValue(text []rune) (found lexicon, length int) {
	for n := 1; n <= len(text) && f.values.Len() > 0; n++ {
		if !endsWord(text, n) {
			continue
		}
		prefix := string(text[:n])
		if !f.values.HasPrefix(prefix) {
			break
		}
		if spellings := f.values.Spellings(prefix); spellings != nil {
			found, length = f.entries(spellings), n
		}
	}
	return found, length
}

// valuesFrom returns the first values of the field that start with a folded text.
func (f *field) valuesFrom(prefix string) lexicon {
	var found []string
	for value := range f.values.StartingWith(prefix) {
		if found = append(found, value); len(found) == MaxSuggestions {
			break
		}
	}
	return f.entries(found)
}

func (l *lexicon) add(spelling string, s sense) { l.addEntry(entry{spelling: spelling, sense: s}) }

func (l *lexicon) addEntry(e entry) {
	e.folded = strings.TrimSpace(Fold(e.spelling))
	if e.folded != "" {
		*l = append(*l, e)
	}
}

func (l lexicon) has(match func(entry) bool) bool { return slices.ContainsFunc(l, match) }

func (l *lexicon) addEach(spellings string, s sense) {
	for spelling := range strings.SplitSeq(spellings, "|") {
		l.add(spelling, s)
	}
}

func (l lexicon) sort() {
	slices.SortFunc(l, func(a, b entry) int {
		if a.folded != b.folded {
			return strings.Compare(a.folded, b.folded)
		}
		return cmp.Or(strings.Compare(a.id(), b.id()), strings.Compare(a.spelling, b.spelling))
	})
}

// from returns the entries from the first that is not before the folded text.
func (l lexicon) from(folded string) lexicon {
	at, _ := slices.BinarySearchFunc(l, folded, func(e entry, text string) int { return strings.Compare(e.folded, text) })
	return l[at:]
}

func (l lexicon) exactly(folded string) lexicon {
	l = l.from(folded)
	n := 0
	for n < len(l) && l[n].folded == folded {
		n++
	}
	return l[:n]
}

// longest returns the longest spellings that start text and end where a word can.
func (l lexicon) longest(text []rune) (found lexicon, length int) {
	for n := 1; n <= len(text); n++ {
		prefix := string(text[:n])
		l = l.from(prefix)
		if len(l) == 0 || !strings.HasPrefix(l[0].folded, prefix) {
			break
		}
		// A keyword may touch a number, as in "top3".
		if l[0].folded == prefix && (endsWord(text, n) || l[0].kind == kindKeyword && unicode.IsDigit(text[n])) {
			found, length = l.exactly(prefix), n
		}
	}
	return found, length
}

// unspaced reports a letter of a script that puts no spaces between words.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r == 'ー'
}

func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !unspaced(r)
}

func endsWord(text []rune, n int) bool {
	return n == len(text) || !inWord(text[n-1]) || !inWord(text[n])
}
