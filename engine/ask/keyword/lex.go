package keyword

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/message"
)

// MaxWords is the most words that a search or a question may have.
const MaxWords = 300

// A word is a stretch of the text, with everything that it can mean.
type word struct {
	text       string
	start, end int
	senses     []sense
}

// can reports whether one of the word's senses is one of the keywords.
func (w word) can(ids ...keywordID) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return s.is(ids...) })
}

// names reports whether the word can name a column that fits.
func (w word) names(fits func(*field) bool) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return s.kind == kindField && fits(s.field) })
}

// closers gives the mark that ends a quotation, by the one that starts it.
var closers = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '「': '」', '«': '»', '„': '“', '‘': '’'}

// lex cuts text into the longest words that the vocabulary knows. What lies between those is unknown words.
func (v *Vocabulary) lex(text string) ([]word, error) {
	typed := []rune(text)
	folded := engine.Map(typed, values.FoldRune)
	var words []word
	for at := 0; at < len(typed); {
		if folded[at] == ' ' {
			at++
			continue
		}
		senses, length := v.match(typed[at:], folded[at:])
		if isRangeDash(folded, at, words) {
			senses, length = []sense{keywordSense(kwTo)}, 1
		}

		next := word{start: at, end: at + length, senses: senses}
		if length == 0 {
			next = word{start: at, end: at + wordLength(folded[at:]), senses: []sense{{kind: kindUnknown}}}
			if last := len(words) - 1; last >= 0 && words[last].isUnknownUpTo(at) {
				next.start = words[last].start
				words = words[:last]
			}
		}
		next.text = string(typed[next.start:next.end])
		words = append(words, next)
		if len(words) > MaxWords {
			return nil, message.Error(engine.CodeInvalidArgument, "keyword/too_many_words", MaxWords)
		}
		at = next.end
	}
	return words, nil
}

// isRangeDash reports the dash of "100-200", which touches both numbers and so is no minus sign.
func isRangeDash(folded []rune, at int, before []word) bool {
	if len(before) == 0 || at+1 == len(folded) || !strings.ContainsRune("-–~", folded[at]) {
		return false
	}
	last := before[len(before)-1]
	return last.end == at && last.has(kindNumber) && unicode.IsDigit(folded[at+1])
}

// wordLength is the distance to the first place where a word can end.
func wordLength(text []rune) int {
	length := 1
	for !endsWord(text, length) {
		length++
	}
	return length
}

// isUnknownUpTo reports an unknown word that ends at a place, and may grow. Unknown characters that touch are one word.
func (w word) isUnknownUpTo(end int) bool {
	return w.end == end && w.senses[0].kind == kindUnknown && end-w.start < values.MaxValueChars
}

// match finds every sense of the longest word that starts a text, which is given as typed and folded.
func (v *Vocabulary) match(typed, folded []rune) (senses []sense, length int) {
	if closer, opens := closers[typed[0]]; opens {
		if n := slices.Index(typed[1:], closer); n >= 0 {
			return []sense{{kind: kindQuoted, value: string(typed[1 : n+1])}}, n + 2
		}
	}
	if f, n := v.inlineFormula(typed, folded); f != nil {
		return []sense{{kind: kindField, field: f}}, n
	}
	found, length := v.longestEntries(folded)
	for _, e := range found {
		isListed := slices.ContainsFunc(senses, func(s sense) bool { return s.id() == e.id() })
		if !isListed && !e.yieldsTo(found, string(typed[:length])) {
			senses = append(senses, e.sense)
		}
	}
	return overColumns(senses, string(typed[:length])), length
}

// longestEntries looks a text's start up among the keywords, the names, the literals and the values.
func (v *Vocabulary) longestEntries(folded []rune) (found lexicon, length int) {
	offer := func(entries lexicon, n int) {
		if n > length {
			found, length = nil, n
		}
		if n == length {
			found = append(found, entries...)
		}
	}
	offer(v.Locale.dictionary().words.longest(folded))
	offer(v.names.longest(folded))
	offer(v.literal(folded))
	for _, f := range v.fields {
		offer(f.longestValue(folded))
	}
	return found, length
}

// yieldsTo reports whether one of the entries with the same spelling is so much likelier that e is not offered.
func (e entry) yieldsTo(rivals lexicon, typed string) bool {
	switch e.kind {
	case kindValue:
		// "in" is not the state IN, unless it is typed with those capitals.
		return e.value != typed && rivals.has(func(r entry) bool { return r.is(kwFiller, kwAnd, kwOr, kwTo) })
	case kindField:
		return e.plural && rivals.has(func(r entry) bool { return r.kind == kindKeyword })
	case kindTable:
		return rivals.has(func(r entry) bool {
			return r.kind == kindField && !r.plural && !r.isMetric() && r.field.table == e.value
		})
	}
	return false
}

// inlineFormula reads a formula in parentheses. A name, or anything else in parentheses, is left to be read as words.
func (v *Vocabulary) inlineFormula(typed, folded []rune) (f *field, length int) {
	end := closingParenthesis(folded[:min(len(folded), MaxFormulaBytes)])
	if end <= 0 || len(v.names.exactly(strings.TrimSpace(string(folded[1:end])))) > 0 {
		return nil, 0
	}
	f, err := v.formulaOf(string(typed[1:end]))
	if err != nil {
		return nil, 0
	}
	return f, end + 1
}

// closingParenthesis finds the end of the parentheses that start a text, or returns -1.
func closingParenthesis(text []rune) int {
	if text[0] != '(' {
		return -1
	}
	depth := 0
	for i, r := range text {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// A number may have a separator between its thousands; the first group is then its whole part.
var (
	pointNumber = regexp.MustCompile(`^-?(?:([1-9]\d{0,2}(?:,\d{3})+)\b|\d+)(?:\.\d+)?`)
	commaNumber = regexp.MustCompile(`^-?(?:([1-9]\d{0,2}(?:\.\d{3})+)\b|\d+)(?:[.,]\d+)?`)
)

// maxLiteralChars is more than any date or number needs.
const maxLiteralChars = 64

// literal reads a date or a number.
func (v *Vocabulary) literal(folded []rune) (lexicon, int) {
	text := string(folded[:min(len(folded), maxLiteralChars)])
	if period, written := periodAt(text); written != "" && endsWord(folded, len([]rune(written))) {
		return lexicon{{sense: sense{kind: kindPeriod, value: period}}}, len([]rune(written))
	}
	number, written := v.Locale.numberAt(text)
	if written == "" {
		return nil, 0
	}
	value, length := number, len(written)
	for scale, zeros := range grammar().Scales {
		withScale := len(written) + len([]rune(scale))
		if strings.HasPrefix(text[len(written):], scale) && endsWord(folded, withScale) && withScale > length {
			value, length = scaled(number, zeros), withScale
		}
	}
	if !endsWord(folded, length) {
		return nil, 0
	}
	return lexicon{{sense: sense{kind: kindNumber, value: value}}}, length
}

// numberAt reads the number that starts a text, as SQL spells it.
func (l Locale) numberAt(text string) (number, written string) {
	pattern := pointNumber
	if l.DecimalComma {
		pattern = commaNumber
	}
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return "", ""
	}
	written, grouped := match[0], match[1]
	digits := strings.Join(strings.FieldsFunc(grouped, unicode.IsPunct), "")
	return strings.ReplaceAll(strings.Replace(written, grouped, digits, 1), ",", "."), written
}

// scaled moves a number's decimal point to the right.
func scaled(number string, zeros int) string {
	whole, fraction, _ := strings.Cut(number, ".")
	fraction += strings.Repeat("0", max(zeros-len(fraction), 0))
	return strings.TrimSuffix(whole+fraction[:zeros]+"."+fraction[zeros:], ".")
}
