package keyword

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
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

func (w word) can(ids ...string) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return s.is(ids...) })
}

func (w word) names(fits func(*field) bool) bool {
	return slices.ContainsFunc(w.senses, func(s sense) bool { return s.kind == kindField && fits(s.field) })
}

func (s sense) is(ids ...string) bool { return s.kind == kindKeyword && slices.Contains(ids, s.value) }

var closers = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '「': '」', '«': '»', '„': '“', '‘': '’'}

// lex cuts text into the longest words that the model knows.
func (m *Vocabulary) lex(text string) ([]word, error) {
	typed := []rune(text)
	folded := engine.Map(typed, foldRune)
	var words []word
	for at := 0; at < len(typed); {
		if folded[at] == ' ' {
			at++
			continue
		}
		senses, n := m.match(typed[at:], folded[at:])
		if last := len(words) - 1; n == 0 {
			for n = 1; !endsWord(folded[at:], n); {
				n++
			}
			// Unknown characters that touch are one word.
			if senses = []sense{{}}; last >= 0 && words[last].end == at && words[last].senses[0].kind == kindUnknown && at-words[last].start < MaxValueChars {
				at, n, words = words[last].start, n+at-words[last].start, words[:last]
			}
		}
		words, at = append(words, word{text: string(typed[at : at+n]), start: at, end: at + n, senses: senses}), at+n
		if len(words) > MaxWords {
			return nil, message.Error(engine.CodeInvalidArgument, "keyword/text_more_than", MaxWords)
		}
	}
	return words, nil
}

func (m *Vocabulary) match(typed, folded []rune) (senses []sense, length int) {
	if closer, opens := closers[typed[0]]; opens {
		if n := slices.Index(typed[1:], closer); n >= 0 {
			return []sense{{kind: kindQuoted, value: string(typed[1 : n+1])}}, n + 2
		}
	}
	if f, n := m.inlineFormula(typed, folded); f != nil {
		return []sense{{kind: kindField, field: f}}, n
	}
	var found lexicon
	offer := func(entries lexicon, n int) {
		if n > length {
			found, length = nil, n
		}
		if n == length {
			found = append(found, entries...)
		}
	}
	offer(m.Locale.dictionary().words.longest(folded))
	offer(m.names.longest(folded))
	offer(m.literal(folded))
	for _, f := range m.fields {
		offer(m.values[f.path()].longest(folded))
	}
	has := func(of kind) bool { return slices.ContainsFunc(found, func(e entry) bool { return e.kind == of }) }
	for _, e := range found {
		// The state IN is not the word "in", and a column's plural or a table's name yields to what is spelled so.
		yields := e.kind == kindValue && has(kindKeyword) && e.value != string(typed[:length]) && slices.ContainsFunc(found, func(k entry) bool { return k.is("filler", "and", "or", "to") }) ||
			e.kind == kindField && e.follows && has(kindKeyword) || e.kind == kindTable && slices.ContainsFunc(found, func(c entry) bool { return c.kind == kindField && !c.follows && c.field.table == e.value })
		if e.follows = e.follows && e.kind == kindKeyword; !yields && !slices.ContainsFunc(senses, func(s sense) bool { return s.id() == e.id() }) {
			senses = append(senses, e.sense)
		}
	}
	return senses, length
}

// inlineFormula reads a formula in parentheses.
func (m *Vocabulary) inlineFormula(typed, folded []rune) (*field, int) {
	depth := 0
	for i, r := range folded[:min(len(folded), MaxFormulaBytes)] {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth > 0 {
			continue
		}
		if i > 0 && len(m.names.exactly(strings.TrimSpace(string(folded[1:i])))) == 0 {
			f, _ := m.formulaOf(string(typed[1:i])) // anything else in parentheses is read as words
			return f, i + 1
		}
		break
	}
	return nil, 0
}

var (
	pointNumber = regexp.MustCompile(`^-?(?:([1-9]\d{0,2}(?:,\d{3})+)\b|\d+)(?:\.\d+)?`)
	commaNumber = regexp.MustCompile(`^-?(?:([1-9]\d{0,2}(?:\.\d{3})+)\b|\d+)(?:[.,]\d+)?`)
)

// literal reads a date or a number.
func (m *Vocabulary) literal(folded []rune) (lexicon, int) {
	text := string(folded[:min(len(folded), 64)])
	if period, written := periodAt(text); written != "" && endsWord(folded, len([]rune(written))) {
		return lexicon{{sense: sense{kind: kindPeriod, value: period}}}, len([]rune(written))
	}
	pattern := pointNumber
	if m.Locale.DecimalComma {
		pattern = commaNumber
	}
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return nil, 0
	}
	digits := strings.Join(strings.FieldsFunc(match[1], unicode.IsPunct), "")
	number := strings.ReplaceAll(strings.Replace(match[0], match[1], digits, 1), ",", ".")
	value, length := number, len(match[0])
	for scale, zeros := range grammar().Scales {
		if n := len(match[0]) + len([]rune(scale)); strings.HasPrefix(text[len(match[0]):], scale) && endsWord(folded, n) && n > length {
			value, length = scaled(number, zeros), n
		}
	}
	if !endsWord(folded, length) {
		return nil, 0
	}
	return lexicon{{sense: sense{kind: kindNumber, value: value}}}, length
}

// scaled moves a number's decimal point to the right.
func scaled(number string, zeros int) string {
	whole, fraction, _ := strings.Cut(number, ".")
	fraction += strings.Repeat("0", max(zeros-len(fraction), 0))
	return strings.TrimSuffix(whole+fraction[:zeros]+"."+fraction[zeros:], ".")
}
