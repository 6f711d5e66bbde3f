package question

import (
	"slices"
	"strings"

	"github.com/jinzhu/inflection"
	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/values"
)

// minMisspelt is the fewest letters of a word whose slip is mended.
const minMisspelt = 6

// matchMisspellings reads a word that means nothing as the one that it would be with two letters swapped,
// or with a letter single or double. Other slips make other words, so they are left unread.
func (m *matcher) matchMisspellings() {
	for at, w := range m.words {
		isCovered := slices.ContainsFunc(m.spans, func(s span) bool { return s.from <= at && at < s.to })
		if isCovered || len(w.folded) < minMisspelt || strings.ContainsFunc(w.folded, isNoLatinLetter) {
			continue
		}
		for _, known := range m.spellings() {
			if !isSlipOf(w.folded, known) {
				continue
			}
			for _, s := range m.match(m.read(known)) {
				if s.kind != kindUnknown {
					s.cost += costMisspelt
					m.add(at, at+1, s.sense)
				}
			}
		}
	}
}

func isNoLatinLetter(r rune) bool { return r < 'a' || r > 'z' }

func isSlipOf(typed, known string) bool {
	if typed == known || typed[0] != known[0] {
		return false
	}
	if string(slices.Compact([]byte(typed))) == string(slices.Compact([]byte(known))) {
		return true
	}
	for i := 1; i+1 < len(typed) && len(typed) == len(known); i++ {
		if typed[:i]+typed[i+1:i+2]+typed[i:i+1]+typed[i+2:] == known {
			return true
		}
	}
	return false
}

// listSpellings lists the single words that name something, to mend a slip by or to suggest.
func (r *Reader) listSpellings() []string {
	var all []string
	for _, e := range r.elements() {
		for _, w := range e.name.words {
			all = append(all, w.base)
			if e.kind == kindThing {
				all = append(all, inflection.Plural(w.base))
			}
		}
	}
	for _, list := range r.known {
		if list.Len() <= fewValues {
			all = append(all, engine.Map(list.All(), values.Fold)...)
		}
	}
	for key := range r.cues {
		all = append(all, strings.Fields(key)...)
	}
	all = slices.DeleteFunc(all, func(s string) bool { return s == "" || strings.ContainsFunc(s, isNoLatinLetter) })
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
