package keyword

import (
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
)

// A Question is a sentence in plain words, split into what it asks of tables and what of documents.
type Question struct {
	Parts []Part
	// Documents is the text to search for, if any.
	Documents string
	// Compares says that each group column is wanted alone too.
	Compares bool
	// Unused lists the words that nothing explains, and Unknown counts their characters, also where no figures are asked for.
	Unused  []string
	Unknown int
}

// A Part is one request for figures. Err says why it has no reading.
type Part struct {
	Text string
	Reading
	Err error
}

// Split reads a question. Unknown words are not refused, but listed.
func (m *Vocabulary) Split(text string, choices []Choice) (Question, error) {
	words, err := m.lex(text)
	if err != nil {
		return Question{}, err
	}
	var q Question
	typed := []rune(text)
	span := func(words []word) string { return string(typed[words[0].start:words[len(words)-1].end]) }
	var sentences [][]word
	for _, sentence := range cutAfter(words, "stop") {
		var figures []word
		for _, clause := range cutAfter(sentence, "and") {
			asked, cited := splitClause(clause)
			if figures = append(figures, m.withShortNames(asked)...); len(cited) > 0 {
				q.Documents, q.Unused = q.Documents+span(cited)+" ", append(q.Unused, qualifiers(cited)...)
			}
		}
		// A sentence without a measure of its own, such as "Only 2025.", qualifies its neighbour.
		if last := len(sentences) - 1; last >= 0 && (!slices.ContainsFunc(figures, measuring) || !slices.ContainsFunc(sentences[last], measuring)) {
			sentences[last] = append(sentences[last], figures...)
		} else {
			sentences = append(sentences, figures)
		}
	}
	for _, sentence := range sentences {
		for _, w := range sentence {
			if q.Compares = q.Compares || w.can("compare"); w.senses[0].kind == kindUnknown {
				q.Unknown += w.end - w.start
			}
		}
		if len(m.Tables) > 0 && slices.ContainsFunc(sentence, m.namesData) {
			part := Part{Text: span(sentence)}
			if part.Reading, part.Err = m.read(sentence, choices, true); part.Err != nil || part.Ambiguities != nil {
				part.Unused = engine.Map(slices.DeleteFunc(slices.Clone(sentence), func(w word) bool { return !w.has(kindUnknown) }), func(w word) string { return w.text })
			}
			q.Parts, q.Unused = append(q.Parts, part), append(q.Unused, part.Unused...)
		}
	}
	if q.Documents = strings.TrimSpace(q.Documents); len(q.Parts) == 0 {
		q.Documents, q.Unused = text, nil
	}
	return q, nil
}

// qualifiers returns the words of a clause for documents that might be meant for the figures: a negation,
// a comparison, a period, or a value before the word that makes it a clause for documents.
func qualifiers(cited []word) (found []string) {
	topic := slices.IndexFunc(cited, func(w word) bool { return w.can("policy") })
	for i, w := range cited {
		s := w.senses[0]
		relative := s.is("last", "ytd") || s.kind == kindMonth || s.kind == kindKeyword && (strings.HasPrefix(s.value, "this_") || strings.HasPrefix(s.value, "previous_"))
		if relative || w.can("not", "ne", "gt", "ge", "lt", "le", "between") || (token{sense: s}).isPeriod() || i < topic && w.has(kindValue) {
			found = append(found, w.text)
		}
	}
	return found
}

// namesData reports whether a word makes its sentence one about the tables. A column may be named in quotes.
func (m *Vocabulary) namesData(w word) bool {
	quotesField := func(f *field) bool { return Fold(f.name) == Fold(w.senses[0].value) }
	return w.can("count") || w.has(kindField) || w.has(kindTable) || w.has(kindValue) || w.has(kindQuoted) && slices.ContainsFunc(m.fields, quotesField)
}

func (w word) has(of kind) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return s.kind == of })
}

func measuring(w word) bool {
	return w.can("count") || w.names((*field).measures)
}

func cutAfter(words []word, id string) (pieces [][]word) {
	start := 0
	for i, w := range words {
		if len(w.senses) == 1 && w.can(id) || i == len(words)-1 {
			pieces, start = append(pieces, words[start:i+1]), i+1
		}
	}
	return pieces
}

// splitClause parts the words that ask for figures from those that ask for passages.
func splitClause(clause []word) (figures, cited []word) {
	only := func(id string) func(word) bool { return func(w word) bool { return len(w.senses) == 1 && w.can(id) } }
	shapes := func(w word) bool {
		return w.can("by", "each", "top", "bottom", "growth", "share") || w.senses[0].kind == kindKeyword && grains[w.senses[0].value] != ""
	}
	cue, topic := slices.IndexFunc(clause, only("cite")), slices.IndexFunc(clause, only("policy"))
	if cue < 0 && topic < 0 {
		return clause, nil
	}
	uncued := slices.DeleteFunc(slices.Clone(clause), only("cite"))
	start := cue + 1
	if cue >= 0 && clause[cue].senses[0].follows {
		start = 0
	}
	switch rest := clause[start:]; {
	case slices.ContainsFunc(rest, shapes) && slices.ContainsFunc(clause, measuring):
		// "Check sales by region" asks for figures. A word such as "policy" stays there as one that was not used.
		if topic < 0 {
			return uncued, nil
		}
		return engine.Map(uncued, func(w word) word {
			if only("policy")(w) {
				w.senses = []sense{{}}
			}
			return w
		}), clause
	case len(rest) == 0:
		return uncued, uncued
	default:
		return slices.DeleteFunc(slices.Clone(clause[:max(start-1, 0)]), only("policy")), rest
	}
}

// withShortNames reads an unknown word as the numeric columns whose names hold it.
func (m *Vocabulary) withShortNames(words []word) []word {
	return engine.Map(words, func(w word) word {
		short := Fold(w.text)
		if w.senses[0].kind != kindUnknown || len([]rune(short)) < 2 {
			return w
		}
		var senses []sense
		for _, f := range m.fields {
			name := Fold(f.name)
			if f.measures() && (slices.Contains(strings.Fields(name), short) || unspaced([]rune(short)[0]) && strings.Contains(name, short)) {
				senses = append(senses, sense{kind: kindField, field: f})
			}
		}
		if senses != nil {
			w.senses = senses
		}
		return w
	})
}
