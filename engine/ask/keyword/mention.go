package keyword

import "slices"

// longestMention is more characters than a value that a vocabulary holds, or a name, can have.
const longestMention = 200

// Mentions returns, folded, each name and each value of the vocabulary that stands in a text.
func (v *Vocabulary) Mentions(text string) (found []string) {
	folded := []rune(Fold(text))
	for start := range folded {
		if start > 0 && !endsWord(folded, start) {
			continue
		}
		for end := start + 1; end <= min(len(folded), start+longestMention); end++ {
			if part := string(folded[start:end]); endsWord(folded, end) && v.Knows(part) {
				found = append(found, part)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

// Knows reports whether a folded text is one of the vocabulary's names or values.
func (v *Vocabulary) Knows(folded string) bool {
	holds := func(f *field) bool { return f.values.Len() > 0 && f.values.Spellings(folded) != nil }
	return len(v.names.exactly(folded)) > 0 || slices.ContainsFunc(v.fields, holds)
}
