package keyword

import (
	"slices"
	"strings"
	"unicode"
)

// MaxSuggestions is the most completions that are offered at once.
const MaxSuggestions = 20

// A Suggestion completes the end of a search. Search is the whole text with it.
type Suggestion struct {
	Text   string `json:"text"`
	Kind   string `json:"kind"`
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
	Search string `json:"search"`
}

// Suggest completes the last word of a search with columns, keywords and the values that the caller can see.
func (v *Vocabulary) Suggest(text string) ([]Suggestion, error) {
	found := []Suggestion{}
	words, err := v.lex(text)
	if err != nil || len(text) > MaxFormulaBytes {
		return found, err
	}
	typed := []rune(text)
	// A name may be several words, so the longest ending that starts one comes first.
	for at := max(len(words)-maxNameWords, 0); at < len(words); at++ {
		start := words[at].start
		found = v.addCompletions(found, words[:at], string(typed[:start]), Fold(string(typed[start:])))
	}
	if mayStartWord(typed, words, len(found) > 0) {
		found = v.addCompletions(found, words, text, "")
	}
	return found, nil
}

// maxNameWords is how many of a search's last words may be the start of one name.
const maxNameWords = 4

// mayStartWord reports whether a new word can start at the end of a text: after a space or, in a script that has
// none, after a known word that nothing completes.
func mayStartWord(typed []rune, words []word, hasCompletions bool) bool {
	if len(typed) == 0 {
		return true
	}
	last := typed[len(typed)-1]
	return unicode.IsSpace(last) || !hasCompletions && unspaced(last) && !words[len(words)-1].has(kindUnknown)
}

// addCompletions adds the words that start with a folded prefix and can follow those before it, whose text is head.
func (v *Vocabulary) addCompletions(found []Suggestion, before []word, head, prefix string) []Suggestion {
	for _, source := range v.sources(before, prefix) {
		for _, e := range source.from(prefix) {
			if !strings.HasPrefix(e.folded, prefix) || len(found) == MaxSuggestions {
				break
			}
			s := Suggestion{Text: e.spelling, Kind: kindNames[e.kind], Search: head + e.spelling}
			s.Table, s.Column = e.column()
			if e.isWorthSuggesting(prefix) && !slices.Contains(found, s) {
				found = append(found, s)
			}
		}
	}
	return found
}

// isWorthSuggesting leaves out fillers, and the other spellings of a column or a table.
func (e entry) isWorthSuggesting(prefix string) bool {
	switch e.kind {
	case kindField:
		return !e.plural && (e.spelling != e.field.path() || strings.Contains(prefix, "."))
	case kindTable:
		return e.spelling == e.value
	}
	return !e.is(kwFiller, kwStop)
}

// maxExampleValues is the most values that a column may have to serve as the group in an example.
const maxExampleValues = 50

// sources lists what can follow some words: after "status =", only that column's values.
func (v *Vocabulary) sources(before []word, prefix string) (sources []lexicon) {
	if n := len(before); n >= 2 && before[n-1].can(kwEqual, kwNotEqual) && before[n-2].has(kindField) {
		for _, s := range before[n-2].senses {
			if s.kind == kindField {
				sources = append(sources, s.field.valuesFrom(prefix))
			}
		}
		return sources
	}
	sources = []lexicon{v.names, v.Locale.dictionary().words}
	if prefix != "" {
		for _, f := range v.fields {
			sources = append(sources, f.valuesFrom(prefix))
		}
	}
	return sources
}

// Examples writes searches that run on this vocabulary.
func (v *Vocabulary) Examples() []string {
	spell := v.Locale.spell
	first := slices.IndexFunc(v.fields, (*field).measures)
	if first < 0 {
		return []string{spell(kwCount)}
	}
	measure := v.fields[first].name
	drafts := []string{measure, spell(kwMonthly) + " " + measure}
	if categories := v.Categories(maxExampleValues); len(categories) > 0 {
		group, value := categories[0].Column, categories[0].Values[0]
		drafts = append(drafts,
			group+" "+measure,
			group+" "+spell(kwAverage)+" "+measure,
			measure+" "+spell(kwTop)+" 3 "+group,
			measure+" "+value,
		)
	}
	examples := []string{}
	for _, draft := range drafts {
		if reading, err := v.Read(draft, nil); err == nil && reading.Ambiguities == nil {
			examples = append(examples, draft)
		}
	}
	return examples
}
