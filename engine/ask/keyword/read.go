package keyword

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
)

// maxReadings bounds the combinations of senses that are tried before Flash asks about every word that has several.
const maxReadings = 128

// maxRuns bounds the parses of one text, as the grammar can raise doubts of its own in each reading.
const maxRuns = 16 * maxReadings

var lower = strings.ToLower

// A Choice settles an ambiguity.
type Choice struct {
	Word string `json:"word" required:"true"`
	ID   string `json:"id" required:"true"`
}

// An Ambiguity is a word that gives different answers in different senses.
type Ambiguity struct {
	Word       string      `json:"word"`
	Candidates []Candidate `json:"candidates"`
}

// A Candidate is one sense of a word.
type Candidate struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
}

// A Term says what a word was taken for.
type Term struct {
	Word    string `json:"word"`
	Meaning string `json:"meaning"`
}

// A Reading is how a text was understood: as one query, or not yet, because of Ambiguities.
type Reading struct {
	Query       catalog.Query `json:"query,omitzero"`
	Terms       []Term        `json:"terms"`
	Ambiguities []Ambiguity   `json:"ambiguities,omitempty"`
	// Unused are unknown words, and Absent values that no visible row has.
	Unused []string `json:"unusedWords,omitempty"`
	Absent []string `json:"absentValues,omitempty"`
	// Cautions say how a right figure could mislead.
	Cautions []engine.Warning `json:"cautions,omitempty"`
}

// Read understands a search, every word of which must be known.
func (m *Vocabulary) Read(text string, choices []Choice) (Reading, error) {
	words, err := m.lex(text)
	if err == nil && len(words) == 0 {
		err = syntax("keyword/search_empty")
	}
	if err != nil {
		return Reading{}, err
	}
	return m.read(words, choices, false)
}

// A pick is the sense that a reading gave to a word.
type pick struct {
	word string
	sense
}

type attempt struct {
	Reading
	picks []pick
}

type reader struct {
	*Vocabulary
	choices  []Choice
	lenient  bool
	attempts []attempt
	failure  error
	runs     int
}

// read parses every combination of senses. If those that make sense agree, that is the reading.
func (m *Vocabulary) read(words []word, choices []Choice, lenient bool) (Reading, error) {
	r := &reader{Vocabulary: m, choices: choices, lenient: lenient}
	words = slices.Clone(words)
	combinations := 1
	for i := range words {
		words[i].senses = r.chosen(words[i].text, r.inContext(words, i))
		combinations = min(combinations*len(words[i].senses), maxReadings+1)
	}
	if combinations > maxReadings {
		var all []pick
		for _, w := range words {
			all = append(all, engine.Map(w.senses, func(s sense) pick { return pick{w.text, s} })...)
		}
		return Reading{Ambiguities: ambiguities(all)}, nil
	}
	for n := range combinations {
		r.try(engine.Map(words, func(w word) token {
			t := token{sense: w.senses[n%len(w.senses)], text: w.text}
			n /= len(w.senses)
			return t
		}))
	}
	if r.runs > maxRuns {
		return Reading{}, syntax("keyword/search_can_read")
	}
	if len(r.attempts) == 0 {
		return Reading{}, r.failure
	}
	var picks []pick
	seen := map[string]bool{}
	for _, a := range r.attempts {
		if hash, _ := engine.CanonicalSHA256(a.Query); !seen[hash] { // a query always marshals
			seen[hash], picks = true, append(picks, a.picks...)
		}
	}
	if len(seen) == 1 {
		return r.attempts[0].Reading, nil
	}
	if open := ambiguities(picks); open != nil {
		return Reading{Ambiguities: open}, nil
	}
	return Reading{}, syntax("keyword/search_can_read_2")
}

func ambiguities(picks []pick) (found []Ambiguity) {
	for _, p := range picks {
		at := slices.IndexFunc(found, func(a Ambiguity) bool { return Fold(a.Word) == Fold(p.word) })
		if at < 0 {
			at, found = len(found), append(found, Ambiguity{Word: p.word})
		}
		candidate := Candidate{ID: p.id(), Kind: kindNames[p.kind]}
		if p.field != nil && p.kind != kindTable {
			candidate.Table, candidate.Column = p.field.table, p.field.name
		}
		if !slices.Contains(found[at].Candidates, candidate) {
			found[at].Candidates = append(found[at].Candidates, candidate)
		}
	}
	if found = slices.DeleteFunc(found, func(a Ambiguity) bool { return len(a.Candidates) < 2 }); len(found) == 0 {
		return nil
	}
	return found
}

// chosen keeps the sense that the latest choice for a word names.
func (r *reader) chosen(text string, senses []sense) []sense {
	for _, choice := range slices.Backward(r.choices) {
		if at := slices.IndexFunc(senses, func(s sense) bool { return s.id() == choice.ID }); at >= 0 && Fold(choice.Word) == Fold(text) {
			return senses[at : at+1]
		}
	}
	return senses
}

func (r *reader) try(all []token) {
	tokens, unknown := meaningful(all)
	if len(unknown) > 0 && !r.lenient {
		r.failure = cmp.Or(r.failure, r.unknownWord(unknown[0]))
		return
	}
	tokens = inPrefixOrder(withPeriods(tokens, r.now))
	a := attempt{Reading: Reading{Unused: unknown}, picks: engine.Map(all, func(t token) pick { return pick{t.text, t.sense} })}
	for _, t := range tokens {
		a.Terms = append(a.Terms, Term{Word: t.text, Meaning: strings.TrimSuffix(t.id()+".."+t.through, "..")})
	}
	// Numbers such as 2024 after "between" can be amounts or years.
	if at := slices.IndexFunc(tokens, func(t token) bool { return t.is("between") }); at > 0 && at+1 < len(tokens) && tokens[at+1].kind == kindNumber && tokens[at+1].isPeriod() {
		year := tokens[at+1]
		for _, s := range r.chosen(year.text, []sense{year.sense, {kind: kindPeriod, value: year.value}}) {
			a.picks = append(slices.DeleteFunc(slices.Clone(a.picks), func(p pick) bool { return p.word == year.text }), pick{year.text, s})
			r.parse(a, parser{cursor: cursor{tokens: tokens}, yearsAreTime: s.kind == kindPeriod})
		}
		return
	}
	r.parse(a, parser{cursor: cursor{tokens: tokens}})
}

// parse runs a copy of a fresh parser, and again for each answer to a question that it raises.
func (r *reader) parse(a attempt, fresh parser) {
	if r.runs++; r.runs > maxRuns {
		return
	}
	p := fresh
	p.Vocabulary, p.lenient, p.tokens = r.Vocabulary, r.lenient, slices.Clone(fresh.tokens)
	err := p.parse()
	if open, isOpen := errors.AsType[*doubtError](err); isOpen {
		for _, s := range r.chosen(open.word, open.senses) {
			answered, again := a, fresh
			answered.picks = append(slices.DeleteFunc(slices.Clone(a.picks), func(p pick) bool { return p.word == open.word }), pick{open.word, s})
			again.answers = append(slices.Clone(fresh.answers), s)
			r.parse(answered, again)
		}
		return
	}
	if err == nil {
		_, err = typed.Compile(r.View, r.Links, p.Query)
	}
	if a.Query, a.Absent, a.Cautions = p.Query, p.absent, p.cautions; err == nil {
		r.attempts = append(r.attempts, a)
	}
	r.failure = cmp.Or(r.failure, err)
}

func (m *Vocabulary) unknownWord(text string) error {
	known := engine.Map(slices.Concat(m.names, m.Locale.dictionary().words), func(e entry) string { return e.spelling })
	for _, f := range m.fields {
		if values := m.values[f.path()]; len(values) <= 1000 {
			known = append(known, engine.Map(values, func(e entry) string { return e.value })...)
		}
	}
	hint := ""
	if near := engine.Nearest(text, known); len(near) > 0 {
		hint = fmt.Sprintf(" Did you mean %s?", engine.QuoteList(near, " or "))
	}
	return message.Error(CodeUnknownWord, "keyword/not_column_value", text, m.Locale.Tag, hint)
}
