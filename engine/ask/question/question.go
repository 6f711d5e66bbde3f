// Package question reads a question in everyday English or Chinese as a typed query over the caller's model.
//
//  1. Part the text into what it asks of tables and what of documents (route.go).
//  2. Find every sense of every stretch of words: names in any form, values, metrics, numbers, periods and the words
//     of the dictionaries (match*.go, number.go, period.go). Each sense has a cost (cost.go).
//  3. Take the likeliest ways to cover the text with senses (path.go).
//  4. For each, join the items by rules into figures, conditions and rankings (rule_*.go), lay a follow-up over the
//     question before it (follow.go), and build the query along the model's links (build*.go).
//     A way that leaves a word of weight unused is no reading.
//  5. Answer with the cheapest reading. If another is nearly as cheap, the two are rivals (decide.go).
//
// Nothing is answered while a word is unread. Questions that do work are offered in its place (suggest.go).
package question

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/values"
	"github.com/otflash/flash/engine/meaning"
	"github.com/otflash/flash/engine/message"
)

// MaxWords is the most words that a question may have. A Chinese character counts as one.
const MaxWords = 300

// A Question is a text, parted into what it asks of tables and what of documents.
type Question struct {
	Parts []Part
	// Documents is the text to search for, if any.
	Documents string
	// IsEither says that the text is for the documents if those answer it, and else for the tables.
	IsEither bool

	// Unread lists the words that could change a figure, and that nothing explains.
	Unread []string
}

// A Part is one request for figures.
type Part struct {
	Text string
	// Readings holds the one that won, or the rivals with the best first. It is empty if a word is unread,
	// or if Err says why the words make no query.
	Readings []Reading
	Unread   []string
	Err      error
	// Compares says that each of the groups is wanted alone too.
	Compares bool
	// IsFollowUp marks a part that changes the question before it.
	IsFollowUp bool

	// isRefused marks an Err that names what cannot be answered.
	isRefused bool
}

// A Reading is one query that a text can mean.
type Reading struct {
	keyword.Reading
	// Word is where a rival differs from the others, and Choice is what picks it.
	Word   string
	Choice keyword.Candidate

	cost  float64
	picks []pick
	// items are those that the rules made, for a follow-up to change.
	items []item
}

// A Reader reads questions against one caller's model. It serves one call, in one goroutine.
type Reader struct {
	*dictionary
	ctx    context.Context //nolint:containedctx // a Reader lives no longer than its call
	model  *meaning.Model
	tables []*meaning.Table
	known  values.Known
	// keywords reads the texts that are searches rather than questions.
	keywords *keyword.Vocabulary

	now     time.Time
	choices []keyword.Choice

	elements  func() []element
	spellings func() []string
	// tableStems holds the stems of the tables that are named by one word.
	tableStems func() map[string]bool

	hops      map[*meaning.Table][]meaning.Link
	distances map[*meaning.Table]map[*meaning.Table]int
	ways      map[route]wayFound
}

// NewReader returns a Reader of the tables of a vocabulary, and of the model's views. Choices settle ambiguities.
func NewReader(ctx context.Context, vocabulary *keyword.Vocabulary, choices []keyword.Choice, now time.Time) *Reader {
	r := &Reader{
		dictionary: words(), ctx: ctx, model: vocabulary.Model, known: vocabulary.Values, keywords: vocabulary,
		now: now, choices: choices, hops: map[*meaning.Table][]meaning.Link{},
		distances: map[*meaning.Table]map[*meaning.Table]int{}, ways: map[route]wayFound{},
	}
	if len(vocabulary.Tables) > 0 {
		r.tables = r.model.Tables
	}
	for _, link := range r.model.Links {
		r.hops[link.From.Table] = append(r.hops[link.From.Table], link)
		r.hops[link.To.Table] = append(r.hops[link.To.Table], link.Reversed())
	}
	r.elements, r.spellings = sync.OnceValue(r.listElements), sync.OnceValue(r.listSpellings)
	r.tableStems = sync.OnceValue(r.listTableStems)
	return r
}

// Read reads the last of some texts. Each may be a follow-up, which changes the one before it.
func (r *Reader) Read(texts ...string) (q Question, err error) {
	var earlier []item
	for _, typed := range texts {
		t := r.read(typed)
		if len(t.words) > MaxWords {
			return Question{}, message.Error(engine.CodeInvalidArgument, "keyword/too_many_words", MaxWords)
		}
		q = r.route(t, earlier)
		if at := slices.IndexFunc(q.Parts, func(p Part) bool { return len(p.Readings) > 0 }); at >= 0 {
			earlier = q.Parts[at].Readings[0].items
		}
	}
	return q, r.ctx.Err()
}
