package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store/catalog"
	"github.com/otflash/flash/store/phrase"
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

// An answering is the work on one inquiry.
type answering struct {
	*Service
	inquiry
	Findings
	caller engine.Caller
	model  *keyword.Vocabulary
}

// answer reads a question, runs its queries and finds its passages. It runs in the background.
func (s *Service) answer(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, in inquiry) (*Findings, error) {
	return job.Safely("analysis", func() (*Findings, error) { return s.find(ctx, caller, ref, in) })
}

func (s *Service) find(ctx context.Context, caller engine.Caller, ref engine.OntologyRef, in inquiry) (*Findings, error) {
	view, err := s.Access.View(caller, ref, query.Scopes...)
	if err != nil {
		return nil, err
	}
	a := &answering{Service: s, inquiry: in, caller: caller, Findings: Findings{Question: in.question, Language: in.locale.Tag, PolicyHash: view.PolicyHash}}
	// Documents can still be cited while the tables cannot be read.
	if a.model, err = s.keywords.Vocabulary(ctx, caller, view, view.Tables, in.locale); err != nil && ctx.Err() == nil && len(view.KnowledgeBases) > 0 {
		a.add(Branch{Title: in.question, Status: Failed, Error: message.Public(err)})
		a.model, err = s.keywords.Vocabulary(ctx, caller, view, nil, in.locale)
	}
	if err != nil {
		return nil, err
	}
	question, err := a.split()
	if err != nil {
		return nil, err
	}
	a.Dictionary, a.UnusedWords = a.model.Locale.Dictionary, question.Unused
	for _, part := range question.Parts {
		a.plan(part, question.Compares)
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
	a.record(a.model.Locale)
	return &a.Findings, ctx.Err()
}

func (a *answering) split() (keyword.Question, error) {
	// Names alone read the same in any dictionary, but in Chinese a name may also be a keyword.
	spaced := func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Han, r) }
	if a.anyDictionary && a.locale.Dictionary == keyword.Registry[0].Tag && !strings.ContainsFunc(a.question, spaced) {
		a.model.Locale, _ = keyword.FindLocale("zh") // it is in the registry
	}
	best, err := a.model.Split(a.question, a.choices)
	if err != nil || !a.anyDictionary || best.Unknown == 0 {
		return best, err
	}
	chosen := a.model.Locale
	for _, a.model.Locale = range keyword.Registry {
		if other, err := a.model.Split(a.question, a.choices); err == nil && other.Unknown < best.Unknown {
			best, chosen = other, a.model.Locale
		}
	}
	a.model.Locale = chosen
	return best, nil
}

// plan adds a part's branches: for a report its totals, for a comparison each group column alone, and then the whole.
func (a *answering) plan(part keyword.Part, compares bool) {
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
		if b.Reading.Query.Dimensions = dimensions; len(dimensions) != len(q.Dimensions) {
			b.Reading.Query.Order = nil
		}
		if mixed && !slices.Contains(dimensions, currency) {
			b.Limitations = []engine.Warning{message.Warning("MIXED_CURRENCIES", "analysis/mixed_currencies", currency.Field)}
		}
		a.add(b)
	}
	plain := q.Top == nil && q.Having == nil && !slices.ContainsFunc(q.Measures, func(m catalog.Measure) bool { return m.Show != "" })
	if plain && a.report && len(q.Dimensions) > 0 {
		by()
	}
	if plain && (a.report || compares) && len(q.Dimensions) > 1 {
		for _, d := range q.Dimensions {
			by(d)
		}
	}
	if by(q.Dimensions...); plain && mixed && len(q.Dimensions) < 2 {
		by(append(slices.Clone(q.Dimensions), currency)...)
	} else if plain && mixed {
		by(currency)
	}
}

// mixedCurrency finds a currency column with several values that a query over that table's amounts neither groups by nor pins.
func (a *answering) mixedCurrency(q catalog.Query) (catalog.Dimension, bool) {
	for _, c := range a.model.Categories(maxOfferedValues) {
		table := a.model.View.TableNamed(c.Table)
		// Whole numbers beside fractions are quantities; without any fraction they are the amounts.
		fractional := func(c access.Column) bool {
			return strings.HasPrefix(c.Type, "DECIMAL") || c.Type == "DOUBLE" || c.Type == "FLOAT"
		}
		pins := func(f catalog.Filter) bool {
			return f.Table == c.Table && f.Field == c.Column && slices.Contains([]catalog.Op{"", catalog.OpEqual, catalog.OpIn}, f.Op) && len(f.Values) < 2
		}
		amounts := slices.ContainsFunc(q.Measures, func(m catalog.Measure) bool {
			column := table.Column(m.Field)
			return m.Table == c.Table && !slices.ContainsFunc(m.Filters, pins) && m.Aggregate != "count" && m.Aggregate != "distinct" && (m.Expression != "" || column != nil && (fractional(*column) || strings.HasSuffix(column.Type, "INT") && !slices.ContainsFunc(table.Columns, fractional)))
		})
		grouped := slices.ContainsFunc(q.Dimensions, func(d catalog.Dimension) bool { return d.Table == c.Table && d.Field == c.Column })
		if c.Currency && amounts && !grouped && !slices.ContainsFunc(q.Filters, pins) {
			return catalog.Dimension{Table: c.Table, Field: c.Column, Name: c.Column}, true
		}
	}
	return catalog.Dimension{}, false
}

func (a *answering) add(b Branch) {
	b.ID = fmt.Sprint("b", len(a.Branches)+1)
	a.Branches = append(a.Branches, b)
}

func (a *answering) run(ctx context.Context, b *Branch) {
	if b.Status != "" {
		return
	}
	q := &b.Reading.Query
	for _, patch := range a.patches[b.ID] {
		q.Filters = append(slices.DeleteFunc(slices.Clone(q.Filters), func(f catalog.Filter) bool { return f.Table == patch.Table && f.Field == patch.Field }), patch)
	}
	if _, mixed := a.mixedCurrency(*q); !mixed {
		b.Limitations = nil
	}
	b.Limitations = slices.Concat(b.Limitations, b.Reading.Cautions)
	b.Title = title(*q, measuresOf(*q)...)
	result, err := a.metrics.Run(ctx, a.caller, a.model.View, a.model.Links, *q, query.MaxRows)
	if err != nil {
		b.Status, b.Error = Failed, message.Public(err)
		return
	}
	b.Status, b.Result, b.RowPolicy = Completed, &result, "ALL_ROWS"
	if slices.ContainsFunc(result.Receipt.Tables, func(t engine.ReceiptTable) bool { return t.RowFiltered }) {
		b.RowPolicy = "ROW_FILTERED"
	}
	doubt := func(holds bool, code engine.Code, id phrase.ID, args ...any) {
		if holds {
			b.Status, b.Limitations = Partial, append(b.Limitations, message.Warning(code, id, args...))
		}
	}
	doubt(len(a.UnusedWords) > 0, "UNUSED_WORDS", "analysis/unused_words", message.Commas(message.Quoted(a.UnusedWords)))
	doubt(len(b.Reading.Absent) > 0, "FILTER_VALUE_NOT_FOUND", "analysis/absent_values", message.Commas(message.Quoted(b.Reading.Absent)))
	doubt(result.Truncated, "TRUNCATED", "analysis/truncated")
	doubt(!slices.ContainsFunc(result.Rows, func(row engine.Row) bool { return slices.ContainsFunc(row, func(cell any) bool { return cell != nil }) }), "NO_ROWS", "analysis/no_rows")
	if !a.report {
		a.offerFilters(b)
	}
}

func (a *answering) offerFilters(b *Branch) {
	for _, c := range a.model.Categories(maxOfferedValues) {
		q := b.Reading.Query
		related := c.Table == q.Table || slices.ContainsFunc(q.Dimensions, func(d catalog.Dimension) bool { return d.Table == c.Table && d.Field == c.Column })
		shared := slices.ContainsFunc(partOf(q), func(f catalog.Filter) bool { return f.Table == c.Table && f.Field == c.Column })
		if !related || shared || len(b.Filters) == maxOfferedFields {
			continue
		}
		b.Filters = append(b.Filters, FilterOffer{
			FieldRef: "f_" + a.Signer.Seal(a.caller, "field", c.Table, c.Column)[:16], Field: c.Column, table: c.Table, Operators: []string{"EQ"},
			Values: engine.Map(c.Values, func(value string) ValueOffer {
				return ValueOffer{ValueRef: "v_" + a.Signer.Seal(a.caller, "value", c.Table, c.Column, value)[:16], Value: value}
			}),
		})
	}
}

// cite reads the best passages for text or, where it finds none ("check the definitions"), for the whole question.
func (a *answering) cite(ctx context.Context, text string) {
	if a.Evidence.Status = NotRequested; text == "" {
		return
	}
	ref := engine.OntologyRef{ID: a.model.View.Ontology.ID}
	found, err := a.knowledge.Search(ctx, a.caller, ref, knowledge.SearchRequest{Query: text, TopK: maxPassages})
	if err == nil && len(found.Hits) == 0 && text != a.question {
		text = a.question
		found, err = a.knowledge.Search(ctx, a.caller, ref, knowledge.SearchRequest{Query: text, TopK: maxPassages})
	}
	a.Evidence = Evidence{Status: NotFound, Query: text, Untrusted: found.Untrusted}
	for _, hit := range found.Hits {
		if hit.Score < found.Hits[0].Score/2 {
			break
		}
		detail, failure := a.knowledge.Chunk(a.caller, ref, knowledge.Place{EvidenceID: hit.EvidenceID})
		if err = cmp.Or(err, failure); failure == nil {
			a.Evidence.Passages, a.Evidence.Status = append(a.Evidence.Passages, detail.Evidence), Completed
		}
	}
	if err != nil {
		a.Evidence.Status, a.Evidence.Error = Failed, message.Public(err)
	} else if slices.ContainsFunc(a.Evidence.Passages, func(p knowledge.Evidence) bool { return !p.CitationEligible }) {
		a.Evidence.Status = Partial
	}
}
