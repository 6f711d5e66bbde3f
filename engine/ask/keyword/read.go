package keyword

import (
	"cmp"
	"errors"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/meaning/typed"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
)

// maxReadings bounds the combinations of senses that are tried before Flash asks about every word that has several.
const maxReadings = 128

// maxRuns bounds the parses of one text, as the grammar can raise doubts of its own in each reading.
const maxRuns = 16 * maxReadings

// A Choice settles an ambiguity.
type Choice struct {
	Word string `json:"word" required:"true"`
	ID   string `json:"id" required:"true"`
}

// An Ambiguity is a word that gives different answers in different senses.
type Ambiguity struct {
	Word string `json:"word"`
	// Question asks for the choice in words. A search has none.
	Question   string      `json:"question,omitempty"`
	Candidates []Candidate `json:"candidates"`
}

// A Candidate is one sense of a word.
type Candidate struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Table  string `json:"table,omitempty"`
	Column string `json:"column,omitempty"`
	// Label says in words what the answer would then be.
	Label string `json:"label,omitempty"`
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
	// Relative says which of the query's dates were counted from today.
	Relative []RelativeValue `json:"relativePeriods,omitempty"`
	// Unused are unknown words, and Absent values that no visible row has.
	Unused []string `json:"unusedWords,omitempty"`
	Absent []string `json:"absentValues,omitempty"`
	// Cautions say how a right figure could mislead.
	Cautions []engine.Warning `json:"cautions,omitempty"`
}

// Read understands a search, every word of which must be known.
func (v *Vocabulary) Read(text string, choices []Choice) (Reading, error) {
	words, err := v.lex(text)
	if err != nil {
		return Reading{}, err
	}
	if len(words) == 0 {
		return Reading{}, syntax("keyword/empty")
	}
	return v.read(words, choices, false)
}

// IsTerse reports a text that has no words without effect, but for the shortest, such as "of" and 的.
func (v *Vocabulary) IsTerse(text string) bool {
	words, err := v.lex(text)
	isPadding := func(w word) bool { return w.can(kwFiller) && len(w.text) > 2 && w.end-w.start > 1 }
	return err == nil && !slices.ContainsFunc(words, isPadding)
}

// A pick is the sense that a reading gave to a word.
type pick struct {
	word string
	sense
}

// An attempt is a reading, with the sense that it gave to each word.
type attempt struct {
	Reading
	picks []pick
}

// picking returns a copy of the attempt in which a word has another sense.
func (a attempt) picking(word string, s sense) attempt {
	others := slices.DeleteFunc(slices.Clone(a.picks), func(p pick) bool { return p.word == word })
	a.picks = append(others, pick{word, s})
	return a
}

// A reader tries the readings of one text.
type reader struct {
	*Vocabulary
	choices []Choice
	lenient bool
	// attempts holds the readings that made sense, and failure says why the first of the others did not.
	attempts []attempt
	failure  error
	runs     int
}

// read parses every combination of senses. If those that make sense agree, that is the reading.
func (v *Vocabulary) read(words []word, choices []Choice, lenient bool) (Reading, error) {
	r := &reader{Vocabulary: v, choices: choices, lenient: lenient}
	words = slices.Clone(words)
	combinations := 1
	for i := range words {
		words[i].senses = r.chosen(words[i].text, r.inContext(words, i))
		combinations = min(combinations*len(words[i].senses), maxReadings+1)
	}
	if combinations > maxReadings {
		return Reading{Ambiguities: ambiguities(everyPick(words))}, nil
	}
	for n := range combinations {
		if err := v.stopped(); err != nil {
			return Reading{}, err
		}

		r.try(combination(words, n))
	}
	return r.outcome()
}

func everyPick(words []word) (picks []pick) {
	for _, w := range words {
		for _, s := range w.senses {
			picks = append(picks, pick{w.text, s})
		}
	}
	return picks
}

// combination gives each word one of its senses. n is read as a number with one digit for each word.
func combination(words []word, n int) []token {
	tokens := make([]token, len(words))
	for i, w := range words {
		tokens[i] = token{sense: w.senses[n%len(w.senses)], text: w.text}
		n /= len(w.senses)
	}
	return tokens
}

// outcome is the one query that all attempts gave, or else the words whose senses made them differ.
func (r *reader) outcome() (Reading, error) {
	if err := r.stopped(); err != nil {
		return Reading{}, err
	}
	if r.runs > maxRuns {
		return Reading{}, syntax("keyword/too_many_readings")
	}
	if len(r.attempts) == 0 {
		return Reading{}, r.failure
	}
	var picks []pick
	queries := map[string]bool{}
	for _, a := range r.attempts {
		hash, _ := engine.CanonicalSHA256(a.Query) // a query always marshals
		if !queries[hash] {
			queries[hash] = true
			picks = append(picks, a.picks...)
		}
	}
	if len(queries) == 1 {
		return r.attempts[0].Reading, nil
	}
	if open := ambiguities(picks); open != nil {
		return Reading{Ambiguities: open}, nil
	}
	return Reading{}, syntax("keyword/several_readings")
}

// ambiguities lists the words that were picked in more than one sense, or returns nil.
func ambiguities(picks []pick) []Ambiguity {
	var words []Ambiguity
	for _, p := range picks {
		at := slices.IndexFunc(words, func(a Ambiguity) bool { return Fold(a.Word) == Fold(p.word) })
		if at < 0 {
			at = len(words)
			words = append(words, Ambiguity{Word: p.word})
		}
		candidate := Candidate{ID: p.id(), Kind: kindNames[p.kind]}
		candidate.Table, candidate.Column = p.column()
		if !slices.Contains(words[at].Candidates, candidate) {
			words[at].Candidates = append(words[at].Candidates, candidate)
		}
	}
	var open []Ambiguity
	for _, a := range words {
		if len(a.Candidates) > 1 {
			open = append(open, a)
		}
	}
	return open
}

// chosen keeps the sense that the latest choice for a word names.
func (r *reader) chosen(text string, senses []sense) []sense {
	for _, choice := range slices.Backward(r.choices) {
		at := slices.IndexFunc(senses, func(s sense) bool { return s.id() == choice.ID })
		if at >= 0 && Fold(choice.Word) == Fold(text) {
			return senses[at : at+1]
		}
	}
	return senses
}

// try reads one combination of senses.
func (r *reader) try(all []token) {
	tokens, unknown := meaningful(all)
	if len(unknown) > 0 && !r.lenient {
		r.failure = cmp.Or(r.failure, r.unknownWord(unknown[0]))
		return
	}
	tokens = inPrefixOrder(withPeriods(tokens, r.now))
	a := attempt{Reading: Reading{Unused: unknown}}
	for _, t := range all {
		a.picks = append(a.picks, pick{t.text, t.sense})
	}
	for _, t := range tokens {
		a.Terms = append(a.Terms, termOf(t))
	}
	fresh := parser{cursor: cursor{tokens: tokens}}
	year, found := amountOrYear(tokens)
	if !found {
		r.parse(a, fresh)
		return
	}
	for _, s := range r.chosen(year.text, []sense{year.sense, {kind: kindPeriod, value: year.value}}) {
		fresh.yearsAreTime = s.kind == kindPeriod
		r.parse(a.picking(year.text, s), fresh)
	}
}

func termOf(t token) Term {
	if t.through != "" {
		return Term{Word: t.text, Meaning: t.id() + ".." + t.through}
	}
	return Term{Word: t.text, Meaning: t.id()}
}

// amountOrYear finds the number in "sales between 2024 and 2025", which can be either.
func amountOrYear(tokens []token) (number token, found bool) {
	between := slices.IndexFunc(tokens, func(t token) bool { return t.is(kwBetween) })
	if between <= 0 || between+1 == len(tokens) {
		return token{}, false
	}
	number = tokens[between+1]
	return number, number.kind == kindNumber && number.isPeriod()
}

// parse runs a copy of a fresh parser, and again for each way to settle a doubt that it raises.
func (r *reader) parse(a attempt, fresh parser) {
	r.runs++
	if r.runs > maxRuns || r.stopped() != nil {
		return
	}
	p := fresh
	p.Vocabulary = r.Vocabulary
	p.lenient = r.lenient
	p.tokens = slices.Clone(fresh.tokens)
	err := p.parse()
	if doubt, inDoubt := errors.AsType[*doubtError](err); inDoubt {
		senses := r.chosen(doubt.word, doubt.senses)
		if len(senses) > 1 && doubt.usual != nil {
			senses = []sense{*doubt.usual}
		}
		for _, s := range senses {
			again := fresh
			again.decisions = append(slices.Clone(fresh.decisions), s)
			r.parse(a.picking(doubt.word, s), again)
		}
		return
	}
	if err == nil {
		_, err = typed.Compile(r.Model, p.Query, r.now)
	}
	if err != nil {
		r.failure = cmp.Or(r.failure, err)
		return
	}
	a.Query = p.Query
	a.Relative = p.relativeValues()
	a.Absent = p.absent
	a.Cautions = p.cautions
	r.attempts = append(r.attempts, a)
}

// maxComparedValues keeps the values of large columns out of the search for a near match.
const maxComparedValues = 1000

func (v *Vocabulary) unknownWord(text string) error {
	known := engine.Map(slices.Concat(v.names, v.Locale.dictionary().words), func(e entry) string { return e.spelling })
	for _, f := range v.fields {
		if f.values.Len() <= maxComparedValues {
			known = append(known, f.values.All()...)
		}
	}
	var hint phrase.Phrase
	if near := engine.Nearest(text, known); len(near) > 0 {
		hint = phrase.Of("common/did_you_mean", message.Either(message.Quoted(near)))
	}
	return message.Error(CodeUnknownWord, "keyword/unknown_word", text, v.Locale.Tag, hint)
}
