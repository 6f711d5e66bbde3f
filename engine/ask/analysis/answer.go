package analysis

import (
	"context"
	"slices"
	"time"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
)

// The limits on an answer.
const (
	MaxQuestionChars = 2000
	MaxBranches      = 12
	maxPassages      = 3
	maxOfferedValues = 20
	maxOfferedFields = 8
)

// An inquiry is a question with all that decides its answer.
type inquiry struct {
	question string
	locale   keyword.Locale
	// anyDictionary lets a question without a language of its own be read with the dictionary that knows most of it.
	anyDictionary bool
	choices       []keyword.Choice
	// patches holds filters by branch id.
	patches map[string][]catalog.Filter
	// earlier holds the questions that this one may be a follow-up of, and inherited their patches.
	earlier   []string
	inherited map[string][]catalog.Filter
	// adjustments are the changes made to this question's chips, and carried those made to the earlier ones'.
	adjustments, carried []Adjustment
	report               bool
}

// An answerBuild is the work on one inquiry.
type answerBuild struct {
	*Service
	inquiry
	Findings
	caller     engine.Caller
	now        time.Time
	vocabulary *keyword.Vocabulary
	// reader is nil where only keywords were read.
	reader *question.Reader
	words  sentence.Writer
}

// answer reads a question, runs its queries and finds its passages. It runs in the background.
func (s *Service) answer(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, in inquiry,
) (*Findings, error) {
	return job.Safely("analysis", func() (*Findings, error) { return s.find(ctx, caller, ref, in) })
}

func (s *Service) find(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, in inquiry,
) (*Findings, error) {
	view, err := s.Access.View(caller, ref, query.Scopes...)
	if err != nil {
		return nil, err
	}
	a := &answerBuild{Service: s, inquiry: in, caller: caller, now: s.Now()}
	a.Findings = Findings{Question: in.question, Language: in.locale.Tag, PolicyHash: view.PolicyHash}
	if err := a.loadVocabulary(ctx, view); err != nil {
		return nil, err
	}
	asked, err := a.read(ctx)
	if err != nil {
		return nil, err
	}
	a.settleEarlier(asked)
	a.Dictionary, a.UnusedWords = a.vocabulary.Locale.Dictionary, asked.Unread
	a.words = sentence.NewWriter(a.vocabulary.Model, a.vocabulary.Locale, a.now)
	a.cite(ctx, asked.Documents, len(a.Branches) > 0 || len(asked.Parts) > 0 && !asked.IsEither)
	switch {
	case asked.IsEither && a.Evidence.Status == Completed:
		asked.Parts, a.UnusedWords = nil, nil
	case asked.IsEither:
		a.Evidence = Evidence{Status: NotRequested}
	}
	for number, part := range asked.Parts {
		a.addPart(ctx, number, part)
	}
	if len(a.Branches) > MaxBranches {
		return nil, message.Error(engine.CodeInvalidArgument, "analysis/too_many_branches", MaxBranches)
	}
	for i := range a.Branches {
		a.run(ctx, &a.Branches[i])
	}
	if len(a.Branches) == 0 {
		a.Limitations = append(a.Limitations, message.Warning("NO_FIGURES", "analysis/no_figures"))
	}
	a.record(a.words)
	a.noteShown()
	return &a.Findings, ctx.Err()
}

// loadVocabulary falls back on one of no tables, so that documents can be cited while the tables cannot be read.
func (a *answerBuild) loadVocabulary(ctx context.Context, view *access.View) (err error) {
	tables := slices.Concat(view.Tables, view.Aggregated)
	a.vocabulary, err = a.keywords.Vocabulary(ctx, a.caller, view, tables, a.locale)
	if err == nil || ctx.Err() != nil || len(view.KnowledgeBases) == 0 {
		return err
	}
	a.add(Branch{Title: a.question, Status: Failed, Error: message.Public(err)})
	a.vocabulary, err = a.keywords.Vocabulary(ctx, a.caller, view, nil, a.locale)
	return err
}

// offerFilters lists the small categories that a refinement can narrow the branch by.
func (a *answerBuild) offerFilters(b *Branch) {
	q := b.Reading.Query
	for _, c := range a.vocabulary.Categories(maxOfferedValues) {
		isRelated := c.Table == q.Table || groupsBy(q, c)
		isShared := slices.ContainsFunc(partOf(q), func(f catalog.Filter) bool { return isOn(f, c) })
		if !isRelated || isShared || len(b.Filters) == maxOfferedFields {
			continue
		}
		offer := FilterOffer{
			FieldRef: "f_" + a.Signer.Seal(a.caller, "field", c.Table, c.Column)[:refLength],
			Field:    c.Column, table: c.Table, Operators: []string{"EQ"},
		}
		for _, value := range c.Values {
			ref := "v_" + a.Signer.Seal(a.caller, "value", c.Table, c.Column, value)[:refLength]
			offer.Values = append(offer.Values, ValueOffer{ValueRef: ref, Value: value})
		}
		b.Filters = append(b.Filters, offer)
	}
}

// partOf returns the filters that pick the rows whose share a query takes.
func partOf(q catalog.Query) []catalog.Filter {
	for _, m := range q.ShownMeasures() {
		if m.Filters != nil {
			return m.Filters
		}
	}
	return nil
}

// refLength is the hex digits of a seal that an agent has to copy.
const refLength = 16
