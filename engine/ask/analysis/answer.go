package analysis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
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
	report  bool
}

// An answerBuild is the work on one inquiry.
type answerBuild struct {
	*Service
	inquiry
	Findings
	caller     engine.Caller
	vocabulary *keyword.Vocabulary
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
	a := &answerBuild{Service: s, inquiry: in, caller: caller}
	a.Findings = Findings{Question: in.question, Language: in.locale.Tag, PolicyHash: view.PolicyHash}
	if err := a.loadVocabulary(ctx, view); err != nil {
		return nil, err
	}
	question, err := a.split()
	if err != nil {
		return nil, err
	}
	a.Dictionary, a.UnusedWords = a.vocabulary.Locale.Dictionary, question.Unused
	for _, part := range question.Parts {
		a.addBranches(part, question.Compares)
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
	a.cite(ctx, question.Documents)
	a.record(a.vocabulary.Locale)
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

// split reads the question. Where no language was named, it takes the dictionary that explains most of it.
func (a *answerBuild) split() (keyword.Question, error) {
	// Names alone read the same in any dictionary, but in Chinese a name may also be a keyword.
	spaced := func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Han, r) }
	if a.anyDictionary && a.locale.Dictionary == keyword.Registry[0].Tag && !strings.ContainsFunc(a.question, spaced) {
		a.vocabulary.Locale, _ = keyword.FindLocale("zh") // it is in the registry
	}
	best, err := a.vocabulary.Split(a.question, a.choices)
	if err != nil || !a.anyDictionary || best.Unknown == 0 {
		return best, err
	}
	chosen := a.vocabulary.Locale
	for _, locale := range keyword.Registry {
		a.vocabulary.Locale = locale
		other, err := a.vocabulary.Split(a.question, a.choices)
		if err == nil && other.Unknown < best.Unknown {
			best, chosen = other, a.vocabulary.Locale
		}
	}
	a.vocabulary.Locale = chosen
	return best, nil
}

// addBranches adds a part's branches: for a report its totals, for a comparison each group column
// alone, and then the whole.
func (a *answerBuild) addBranches(part keyword.Part, compares bool) {
	q := part.Query
	switch {
	case part.Err != nil:
		a.add(Branch{Title: part.Text, Reading: part.Reading, Status: Failed, Error: message.Public(part.Err)})
		return
	case part.Ambiguities != nil:
		a.add(Branch{Title: part.Text, Reading: part.Reading, Status: NeedsClarification})
		return
	}
	currency, mixed := a.mixedCurrency(q)
	by := func(dimensions ...catalog.Dimension) {
		b := Branch{Reading: part.Reading}
		b.Reading.Query.Dimensions = dimensions
		if len(dimensions) != len(q.Dimensions) {
			b.Reading.Query.Order = nil
		}
		if mixed && !slices.Contains(dimensions, currency) {
			b.Limitations = []engine.Warning{
				message.Warning("MIXED_CURRENCIES", "analysis/mixed_currencies", currency.Field),
			}
		}
		a.add(b)
	}
	compared := slices.ContainsFunc(q.Measures, func(m catalog.Measure) bool { return m.Show != "" })
	// A rank, a threshold or a comparison would mean something else under other groups.
	if q.Top != nil || q.Having != nil || compared {
		by(q.Dimensions...)
		return
	}
	if a.report && len(q.Dimensions) > 0 {
		by()
	}
	if (a.report || compares) && len(q.Dimensions) > 1 {
		for _, d := range q.Dimensions {
			by(d)
		}
	}
	by(q.Dimensions...)
	switch {
	case mixed && len(q.Dimensions) < 2:
		by(append(slices.Clone(q.Dimensions), currency)...)
	case mixed:
		by(currency)
	}
}

func (a *answerBuild) add(b Branch) {
	b.ID = fmt.Sprint("b", len(a.Branches)+1)
	a.Branches = append(a.Branches, b)
}

func (a *answerBuild) run(ctx context.Context, b *Branch) {
	if b.Status != "" {
		return
	}
	q := &b.Reading.Query
	for _, patch := range a.patches[b.ID] {
		isReplaced := func(f catalog.Filter) bool { return f.Table == patch.Table && f.Field == patch.Field }
		q.Filters = append(slices.DeleteFunc(slices.Clone(q.Filters), isReplaced), patch)
	}
	if _, mixed := a.mixedCurrency(*q); !mixed {
		b.Limitations = nil
	}
	b.Limitations = slices.Concat(b.Limitations, b.Reading.Cautions)
	b.Title = title(*q, measuresOf(*q)...)
	result, err := a.metrics.Run(ctx, a.caller, a.vocabulary.Model, *q, query.MaxRows)
	if err != nil {
		b.Status, b.Error = Failed, message.Public(err)
		return
	}
	b.Status, b.Result, b.RowPolicy = Completed, &result, "ALL_ROWS"
	if slices.ContainsFunc(result.Receipt.Tables, func(t engine.ReceiptTable) bool { return t.RowFiltered }) {
		b.RowPolicy = "ROW_FILTERED"
	}
	if doubts := a.doubtsAbout(b); len(doubts) > 0 {
		b.Status, b.Limitations = Partial, append(b.Limitations, doubts...)
	}
	if !a.report {
		a.offerFilters(b)
	}
}

// doubtsAbout lists the reasons why a branch with a result may not be the whole answer.
func (a *answerBuild) doubtsAbout(b *Branch) (doubts []engine.Warning) {
	if len(a.UnusedWords) > 0 {
		words := message.Commas(message.Quoted(a.UnusedWords))
		doubts = append(doubts, message.Warning("UNUSED_WORDS", "analysis/unused_words", words))
	}
	if len(b.Reading.Absent) > 0 {
		values := message.Commas(message.Quoted(b.Reading.Absent))
		doubts = append(doubts, message.Warning("FILTER_VALUE_NOT_FOUND", "analysis/absent_values", values))
	}
	if b.Result.Truncated {
		doubts = append(doubts, message.Warning("TRUNCATED", "analysis/truncated"))
	}
	if !slices.ContainsFunc(b.Result.Rows, hasValue) {
		doubts = append(doubts, message.Warning("NO_ROWS", "analysis/no_rows"))
	}
	return doubts
}

func hasValue(row engine.Row) bool {
	return slices.ContainsFunc(row, func(cell any) bool { return cell != nil })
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

// refLength is the hex digits of a seal that an agent has to copy.
const refLength = 16
