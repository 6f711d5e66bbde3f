// Package values keeps the text values that a caller can see, so that a word can be told for one of them.
package values

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// FoldRune is Fold for one character.
func FoldRune(r rune) rune {
	switch {
	case r == '_' || unicode.IsSpace(r):
		return ' '
	case r == '’':
		return '\''
	case r >= '٠' && r <= '٩':
		return r - '٠' + '0'
	case r > unicode.MaxASCII:
		r = cmp.Or(width.LookupRune(r).Folded(), r)
	}
	return unicode.ToLower(r)
}

// Fold spells text as words are compared: in lower case, with underscores as spaces, and with ordinary widths and
// digits. It keeps the number of characters.
func Fold(text string) string { return strings.Map(FoldRune, text) }

// A List is the different values of one column, in the order of their folded spellings. It is never changed.
// The nil List is that of a column whose values are not known.
type List struct {
	// text holds the values end to end, so that millions of them cost little more than their bytes.
	text string
	ends []uint32
}

// NewList sorts values that all differ. It leaves out blank ones.
func NewList(values []string) *List {
	type spelling struct{ folded, value string }
	sorted, size := make([]spelling, 0, len(values)), 0
	for _, value := range values {
		if folded := strings.TrimSpace(Fold(value)); folded != "" {
			sorted, size = append(sorted, spelling{folded, value}), size+len(value)
		}
	}
	slices.SortFunc(sorted, func(a, b spelling) int {
		return cmp.Or(strings.Compare(a.folded, b.folded), strings.Compare(a.value, b.value))
	})
	var text strings.Builder
	text.Grow(size)
	list := &List{ends: make([]uint32, len(sorted))}
	for i, s := range sorted {
		text.WriteString(s.value)
		list.ends[i] = uint32(text.Len()) //nolint:gosec // MaxColumnValues of MaxValueChars are far fewer bytes
	}
	list.text = text.String()
	return list
}

// Len counts the values.
func (l *List) Len() int {
	if l == nil {
		return 0
	}
	return len(l.ends)
}

func (l *List) bytes() int {
	if l == nil {
		return 0
	}
	return len(l.text) + 4*len(l.ends)
}

func (l *List) at(i int) string {
	if i == 0 {
		return l.text[:l.ends[0]]
	}
	return l.text[l.ends[i-1]:l.ends[i]]
}

// All lists the values.
func (l *List) All() []string { return slices.Collect(l.StartingWith("")) }

// StartingWith yields the values whose folded spelling starts with a folded text.
func (l *List) StartingWith(folded string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := l.firstFrom(folded); i < l.Len(); i++ {
			if _, starts := compare(l.at(i), folded); !starts || !yield(l.at(i)) {
				return
			}
		}
	}
}

// HasPrefix reports whether any value starts with a folded text.
func (l *List) HasPrefix(folded string) bool {
	i := l.firstFrom(folded)
	if i == l.Len() {
		return false
	}
	_, starts := compare(l.at(i), folded)
	return starts
}

// Spellings returns the values that fold to a text. They differ in letter case, or in the spaces around them.
func (l *List) Spellings(folded string) (found []string) {
	for i := l.firstFrom(folded); i < l.Len(); i++ {
		if order, _ := compare(l.at(i), folded); order != 0 {
			break
		}
		found = append(found, l.at(i))
	}
	return found
}

func (l *List) firstFrom(folded string) int {
	return sort.Search(l.Len(), func(i int) bool {
		order, _ := compare(l.at(i), folded)
		return order >= 0
	})
}

// compare orders a value's folded spelling against a folded text, and reports whether it starts with that.
func compare(value, folded string) (order int, starts bool) {
	value = strings.TrimFunc(value, func(r rune) bool { return FoldRune(r) == ' ' })
	for _, wanted := range folded {
		if value == "" {
			return -1, false
		}
		r, size := utf8.DecodeRuneInString(value)
		if r = FoldRune(r); r != wanted {
			return cmp.Compare(r, wanted), false
		}
		value = value[size:]
	}
	return min(len(value), 1), true
}
