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
func (m *Vocabulary) Suggest(text string) ([]Suggestion, error) {
	words, err := m.lex(text)
	if err != nil || len(text) > MaxFormulaBytes {
		return []Suggestion{}, err
	}
	typed, found := []rune(text), []Suggestion{}
	// A name may be several words, so the longest ending that starts one comes first.
	for at := max(len(words)-4, 0); at <= len(words) && len(found) < MaxSuggestions; at++ {
		start := len(typed)
		if at < len(words) {
			start = words[at].start
		} else if start > 0 && !unicode.IsSpace(typed[start-1]) && (len(found) > 0 || !unspaced(typed[start-1]) || words[at-1].has(kindUnknown)) {
			break
		}
		prefix := Fold(string(typed[start:]))
		for _, source := range m.sources(words[:at], prefix != "") {
			for _, e := range source.from(prefix) {
				if !strings.HasPrefix(e.folded, prefix) || len(found) == MaxSuggestions {
					break
				}
				s := Suggestion{Text: e.spelling, Kind: kindNames[e.kind], Search: string(typed[:start]) + e.spelling}
				if e.field != nil && e.kind != kindTable {
					s.Table, s.Column = e.field.table, e.field.name
				}
				variant := e.kind == kindField && (e.follows || e.spelling == e.field.path() && !strings.Contains(prefix, "."))
				if !variant && !e.is("filler", "stop") && (e.kind != kindTable || e.spelling == e.value) && !slices.Contains(found, s) {
					found = append(found, s)
				}
			}
		}
	}
	return found, nil
}

// sources lists what can follow some words: after "status =", only that column's values.
func (m *Vocabulary) sources(before []word, withValues bool) (sources []lexicon) {
	if n := len(before); n >= 2 && before[n-1].can("eq", "ne") && before[n-2].has(kindField) {
		for _, s := range before[n-2].senses {
			if s.kind == kindField {
				sources = append(sources, m.values[s.field.path()])
			}
		}
		return sources
	}
	sources = []lexicon{m.names, m.Locale.dictionary().words}
	for _, f := range m.fields {
		if withValues {
			sources = append(sources, m.values[f.path()])
		}
	}
	return sources
}

// Examples writes searches that run on this model.
func (m *Vocabulary) Examples() []string {
	examples := []string{}
	measure := slices.IndexFunc(m.fields, (*field).measures)
	if measure < 0 {
		return append(examples, m.Locale.Spell("count"))
	}
	value, spell := m.fields[measure].name, m.Locale.Spell
	drafts := []string{value, spell("monthly") + " " + value}
	if categories := m.Categories(50); len(categories) > 0 {
		group := categories[0].Column
		drafts = append(drafts, group+" "+value, group+" "+spell("avg")+" "+value, value+" "+spell("top")+" 3 "+group, value+" "+categories[0].Values[0])
	}
	for _, draft := range drafts {
		if reading, err := m.Read(draft, nil); err == nil && reading.Ambiguities == nil {
			examples = append(examples, draft)
		}
	}
	return examples
}
