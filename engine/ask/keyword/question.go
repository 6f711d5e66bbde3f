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
	// Unused lists the words that nothing explains,
	// and Unknown counts their characters, also where no figures are asked for.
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
func (v *Vocabulary) Split(text string, choices []Choice) (Question, error) {
	words, err := v.lex(text)
	if err != nil {
		return Question{}, err
	}
	var q Question
	typed := []rune(text)
	span := func(words []word) string { return string(typed[words[0].start:words[len(words)-1].end]) }
	var sentences [][]word
	for _, sentence := range cutAfter(words, kwStop) {
		var figures []word
		for _, clause := range cutAfter(sentence, kwAnd) {
			asked, cited := splitClause(clause)
			figures = append(figures, v.withShortNames(asked)...)
			if len(cited) > 0 {
				q.Documents, q.Unused = q.Documents+span(cited)+" ", append(q.Unused, qualifiers(cited)...)
			}
		}
		// A sentence without a measure of its own, such as "Only 2025.", qualifies its neighbour.
		last := len(sentences) - 1
		if last >= 0 && (!slices.ContainsFunc(figures, measuring) || !slices.ContainsFunc(sentences[last], measuring)) {
			sentences[last] = append(sentences[last], figures...)
		} else {
			sentences = append(sentences, figures)
		}
	}
	for _, sentence := range sentences {
		for _, w := range sentence {
			q.Compares = q.Compares || w.can(kwCompare)
			if w.senses[0].kind == kindUnknown {
				q.Unknown += w.end - w.start
			}
		}
		if len(v.Tables) > 0 && slices.ContainsFunc(sentence, v.namesData) {
			part := Part{Text: span(sentence)}
			part.Reading, part.Err = v.read(sentence, choices, true)
			if part.Err != nil || part.Ambiguities != nil {
				unknown := slices.DeleteFunc(slices.Clone(sentence), func(w word) bool { return !w.has(kindUnknown) })
				part.Unused = engine.Map(unknown, func(w word) string { return w.text })
			}
			q.Parts, q.Unused = append(q.Parts, part), append(q.Unused, part.Unused...)
		}
	}
	q.Documents = strings.TrimSpace(q.Documents)
	if len(q.Parts) == 0 {
		q.Documents, q.Unused = text, nil
	}
	return q, nil
}

// qualifiers returns the words of a clause for documents that might be meant for the figures: a negation,
// a comparison, a period, or a value before the word that makes it a clause for documents.
func qualifiers(cited []word) (found []string) {
	topic := slices.IndexFunc(cited, func(w word) bool { return w.can(kwPolicy) })
	for i, w := range cited {
		s := w.senses[0]
		_, isNamed := namedPeriods[s.keyword()]
		isTime := isNamed || s.is(kwLast, kwYearToDate) || s.kind == kindMonth || (token{sense: s}).isPeriod()
		if isTime || w.can(kwNot, kwNotEqual) || w.can(bounds...) || i < topic && w.has(kindValue) {
			found = append(found, w.text)
		}
	}
	return found
}

// namesData reports whether a word makes its sentence one about the tables. A column may be named in quotes.
func (v *Vocabulary) namesData(w word) bool {
	quotesField := func(f *field) bool { return Fold(f.name) == Fold(w.senses[0].value) }
	return w.can(kwCount) || w.has(kindField) || w.has(kindTable) || w.has(kindValue) ||
		w.has(kindQuoted) && slices.ContainsFunc(v.fields, quotesField)
}

func (w word) has(of kind) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return s.kind == of })
}

func measuring(w word) bool {
	return w.can(kwCount) || w.names((*field).measures)
}

func cutAfter(words []word, id keywordID) (pieces [][]word) {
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
	only := func(id keywordID) func(word) bool {
		return func(w word) bool { return len(w.senses) == 1 && w.can(id) }
	}
	shapes := func(w word) bool {
		return w.can(kwBy, kwEach, kwTop, kwBottom, kwGrowth, kwShare) || w.senses[0].is(frequencies...)
	}
	cue, topic := slices.IndexFunc(clause, only(kwCite)), slices.IndexFunc(clause, only(kwPolicy))
	if cue < 0 && topic < 0 {
		return clause, nil
	}
	uncued := slices.DeleteFunc(slices.Clone(clause), only(kwCite))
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
			if only(kwPolicy)(w) {
				w.senses = []sense{{}}
			}
			return w
		}), clause
	case len(rest) == 0:
		return uncued, uncued
	default:
		return slices.DeleteFunc(slices.Clone(clause[:max(start-1, 0)]), only(kwPolicy)), rest
	}
}

// withShortNames reads an unknown word as the numeric columns whose names hold it.
func (v *Vocabulary) withShortNames(words []word) []word {
	return engine.Map(words, func(w word) word {
		short := Fold(w.text)
		if w.senses[0].kind != kindUnknown || len([]rune(short)) < 2 {
			return w
		}
		var senses []sense
		for _, f := range v.fields {
			name := Fold(f.name)
			holds := slices.Contains(strings.Fields(name), short) ||
				unspaced([]rune(short)[0]) && strings.Contains(name, short)
			if f.measures() && holds {
				senses = append(senses, sense{kind: kindField, field: f})
			}
		}
		if senses != nil {
			w.senses = senses
		}
		return w
	})
}
