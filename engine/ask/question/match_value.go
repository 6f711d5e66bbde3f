package question

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
)

const (
	// fewValues is the most that a category has. Its values are also known in other forms, as names are.
	fewValues = 60
	// manyValues is the fewest among which an everyday word is likely to be found by chance.
	manyValues = 300
)

func (m *matcher) matchValues() {
	starts := make([]string, len(m.words))
	for i, w := range m.words {
		starts[i] = m.sharedStart(w)
	}
	for _, table := range m.tables {
		for _, column := range table.Columns {
			list := m.known[column]
			for from := 0; from < len(m.words) && list.Len() > 0; from++ {
				if list.HasPrefix(starts[from]) {
					m.matchValuesAt(column, list, from)
				}
			}
		}
	}
	// "Chinese" is a value by itself where there is one, and only else the people of China.
	exact := where(m.spans, func(s span) bool { return s.kind == kindValue && !s.isDerived && s.cost < costUnusual })
	m.spans = slices.DeleteFunc(m.spans, func(s span) bool {
		return s.kind == kindValue && s.isDerived && slices.ContainsFunc(exact, s.isAt)
	})
	for from := range m.words {
		m.codes.at(m.words, from, func(to int, codes []string) { m.addCodes(from, to, codes) })
	}
}

// sharedStart is what a word has in common with its other forms, in all likelihood.
func (m *matcher) sharedStart(w word) string {
	letters := m.folded[w.start:w.end]
	if !w.isLetters() {
		return string(letters)
	}
	return string(letters[:min(len(letters), max(len(w.stem)-3, 3))])
}

// matchValuesAt adds the values of a column that start at a place.
func (m *matcher) matchValuesAt(column *meaning.Column, list *values.List, from int) {
	start := m.words[from].start
	for to := from + 1; to <= len(m.words); to++ {
		last := m.words[to-1]
		head, said := string(m.folded[start:last.start]), string(m.folded[start:last.end])
		if to > from+1 && !list.HasPrefix(strings.TrimRight(head, " -")) {
			break
		}
		if found := list.Spellings(said); found != nil {
			m.addValue(from, to, column, found, 0)
			continue
		}
		for _, form := range otherForms(last) {
			if found := list.Spellings(head + form); found != nil {
				m.addValue(from, to, column, found, costInflected)
				break
			}
		}
	}
	if list.Len() <= fewValues {
		m.matchCategoryAt(column, list, from)
	}
}

// peopleEndings make the people of a place from its name. Each has what it may take the place of.
var peopleEndings = map[string][]string{"n": {""}, "an": {"", "o", "e"}, "ian": {"", "a", "y"}, "ese": {"", "a"}}

// otherForms lists the singular and the plural of a word, and the place whose people it may name.
func otherForms(w word) (forms []string) {
	if !w.isLetters() || w.isHan() || len(w.folded) < 3 {
		return nil
	}
	forms = []string{w.base, w.folded + "s", w.folded + "es"}
	if stem, found := strings.CutSuffix(w.folded, "y"); found {
		forms = append(forms, stem+"ies")
	}
	for ending, replaced := range peopleEndings {
		stem, found := strings.CutSuffix(w.base, ending)
		for i := 0; found && len(stem) > 3 && i < len(replaced); i++ {
			forms = append(forms, stem+replaced[i])
		}
	}
	return forms
}

// matchCategoryAt finds a value by the stems of its words, whatever parts them: "cancellations" says Canceled.
func (m *matcher) matchCategoryAt(column *meaning.Column, list *values.List, from int) {
	for value := range list.StartingWith(m.sharedStart(m.words[from])) {
		own := m.nameOfValue(value)
		to := from + len(own)
		isSame := func(a, b word) bool { return a.stem == b.stem }
		if len(own) > 0 && to <= len(m.words) && slices.EqualFunc(own, m.words[from:to], isSame) {
			m.addValue(from, to, column, m.spellingsOf(column, value), 2*costInflected)
		}
	}
}

func (m *matcher) nameOfValue(value string) []word { return m.read(value).words }

// spellingsOf returns a value as a column spells it, or nil if the caller can see no such text there.
func (r *Reader) spellingsOf(column *meaning.Column, value string) []string {
	if !isText(column) {
		return []string{value}
	}
	return r.known[column].Spellings(strings.TrimSpace(values.Fold(value)))
}

// addCodes reads "female" as the F of a column that has just that and one or two others.
func (m *matcher) addCodes(from, to int, codes []string) {
	for column, list := range m.known {
		for _, code := range codes {
			if found := list.Spellings(code); found != nil && list.Len() <= 3 && !isFlag(column) {
				m.add(from, to, sense{kind: kindValue, column: column, values: found, cost: costQuality})
			}
		}
	}
}

func (m *matcher) addValue(from, to int, column *meaning.Column, spellings []string, cost float64) {
	typed, isDerived := m.between(from, to), cost > 0

	hasCapitals := strings.ContainsFunc(typed, unicode.IsUpper)
	// A capital at the start of a sentence tells nothing.
	isCapitalized := hasCapitals && (!m.startsSentence(from) || typed == strings.ToUpper(typed) && len(typed) > 1)
	isPlain := to == from+1 && m.words[from].isLetters() && !isCapitalized
	isMany := m.known[column].Len() >= manyValues
	mayBeCategory := m.known[column].Len() <= fewValues && !isDerived && !m.isFunctionWord(from, to)
	isOtherForm := isDerived && !m.words[from].isPlural
	looksLikeName := m.words[from].isHan() || !isOtherForm && (hasCapitals || m.mayPrecedeName(from))
	switch {
	case isFlag(column), isPlain && len(typed) <= 2:
		cost += costOddValue
	case m.isSmallWord(from, to) && !isCapitalized && !mayBeCategory:
		cost += costOddValue

	case m.isSpelledOtherwise(from, to) && !isCapitalized:
		cost += costUnusual
	case isPlain && isMany && !looksLikeName:
		return
	}
	switch {
	case column == column.Table.Title:
	case isMany:
		cost += costManyValues + costNoTitle
	case m.known[column].Len() > fewValues:
		cost += costNoTitle
	}
	if isMany && column == column.Table.Title {
		cost += costManyValues
	}
	value := sense{kind: kindValue, column: column, values: spellings, cost: cost, isDerived: isDerived}
	m.add(from, to, value)
	for _, ending := range m.names.valueEndings { // 广东省 is 广东
		if end := to + utf8.RuneCountInString(ending); end <= len(m.words) && m.between(to, end) == ending {
			m.add(from, end, value)
		}
	}
}

func (m *matcher) startsSentence(at int) bool {
	return at == 0 || m.glueAt(at-1).has(glueStop)
}

// isFunctionWord reports a small word that is all but never a value, unlike "done", "new" or "monthly".
func (m *matcher) isFunctionWord(from, to int) bool {
	end, found := m.glue.longest(m.words[:to], from)
	isTelling := found.within(glueTelling) && !found.has(glueAll|glueAny)
	return m.words[from].isDigits() || end == to && (!isTelling || found == 0 && len(m.words[from].folded) < 4)
}

// isSmallWord reports a stretch that is all words of the dictionary or digits.
func (m *matcher) isSmallWord(from, to int) bool {
	for at := from; at < to; {
		afterGlue, _ := m.glue.longest(m.words[:to], at)
		afterCue, senses := m.cues.longest(m.words[:to], at)
		if len(senses) > 0 && senses[0].kind != kindCue {
			afterCue = at
		}
		next := max(afterGlue, afterCue)
		if m.words[at].isDigits() && to == from+1 {
			next++
		}
		if next == at {
			return false
		}
		at = next
	}
	return true
}

// isSpelledOtherwise reports a stretch that is also the name of something.
func (m *matcher) isSpelledOtherwise(from, to int) bool {
	return slices.ContainsFunc(m.spans, func(s span) bool {
		isName := s.kind == kindThing || s.kind == kindMetric || s.kind == kindColumn &&
			s.cost <= costColumn+costQuality
		return s.from == from && s.to == to && isName && !s.isVerb
	})
}

// mayPrecedeName reports whether the word before a place is one that a name follows, as "in" is.
func (m *matcher) mayPrecedeName(at int) bool {
	if at == 0 {
		return false
	}
	isName := func(s span) bool { return s.to == at && (s.kind == kindColumn || s.kind == kindThing) }
	return m.glueAt(at-1).has(glueIn|glueOf|glueBy|glueNamed|glueAnd|glueOr|glueExcept) ||
		m.words[at-1].isHan() || slices.ContainsFunc(m.spans, isName)
}
