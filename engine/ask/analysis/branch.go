package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/question"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/rows/query"
	"github.com/otflash/flash/store/catalog"
)

func (a *answerBuild) add(b Branch) {
	b.ID, b.askedAt = fmt.Sprint("b", len(a.Branches)+1), a.now
	a.Branches = append(a.Branches, b)
}

// addPart adds a part's branches, or one that says why it has no figure.
func (a *answerBuild) addPart(ctx context.Context, number int, part question.Part) {
	unanswered := Branch{Title: part.Text, Reading: keyword.Reading{Terms: []keyword.Term{}, Unused: part.Unread}}
	switch {
	case len(part.Unread) > 0:
		words := message.Commas(message.Quoted(part.Unread))
		unanswered.Status = Partial
		unanswered.Limitations = []engine.Warning{message.Warning("UNUSED_WORDS", "analysis/unused_words", words)}
	case part.Err != nil:
		unanswered.Status, unanswered.Error = Failed, message.Public(part.Err)
	case part.Readings[0].Ambiguities != nil:
		unanswered.Status, unanswered.Reading = NeedsClarification, part.Readings[0].Reading
	case a.differ(ctx, part.Readings):
		unanswered.Status, unanswered.Reading.Ambiguities = NeedsClarification, a.ambiguityOf(part.Readings)
	default:
		reading := a.adjusted(number, part.Readings[0].Reading)
		if a.isForChinesePerson() {
			reading.Query = a.namedInChinese(reading.Query)
		}
		whole := a.addBranches(reading, part.Compares)
		a.readings = append(a.readings, Reading{Part: number, BranchID: whole, query: reading.Lasting()})
		return
	}
	a.add(unanswered)
	if unanswered.Status != NeedsClarification && hasReader(a.vocabulary.Locale) && a.Suggestions == nil {
		a.Suggestions = a.reader.Suggest(part, a.earlier)
	}
}

// differ reports whether rival readings give different answers. Rankings agree if they name the same things.
func (a *answerBuild) differ(ctx context.Context, rivals []question.Reading) bool {
	var first engine.Rows
	for i := 0; i < len(rivals) && len(rivals) > 1; i++ {
		q := rivals[i].Query
		result, err := a.metrics.Run(ctx, a.caller, a.vocabulary.Model, q, query.MaxRows)
		if err != nil || result.Truncated {
			return true
		}
		if i == 0 {
			first = result.Rows
		}
		width := max(len(result.Columns), len(rivals[0].Query.ShownDimensions())+len(rivals[0].Query.ShownMeasures()))
		if q.Top != nil && rivals[0].Query.Top != nil {
			width = min(len(q.ShownDimensions()), len(rivals[0].Query.ShownDimensions()))
		}
		isSame := func(a, b engine.Row) bool { return slices.Equal(a[:min(width, len(a))], b[:min(width, len(b))]) }
		if !slices.EqualFunc(first, result.Rows, isSame) {
			return true
		}
	}
	return false
}

func (a *answerBuild) ambiguityOf(rivals []question.Reading) []keyword.Ambiguity {
	labels, asked := a.words.Alternatives(engine.Map(rivals, func(r question.Reading) catalog.Query { return r.Query }))
	open := keyword.Ambiguity{Word: rivals[0].Word, Question: asked}
	for i, rival := range rivals {
		rival.Choice.Label = labels[i]
		open.Candidates = append(open.Candidates, rival.Choice)
	}
	return []keyword.Ambiguity{open}
}

// addBranches adds a reading's branches: for a report its totals, for a comparison each group alone,
// and then the whole, whose id it returns.
func (a *answerBuild) addBranches(reading keyword.Reading, compares bool) (whole string) {
	q := reading.Query
	currency, mixed := a.mixedCurrency(q)
	by := func(dimensions ...catalog.Dimension) (id string) {
		b := Branch{Reading: reading}
		b.Reading.Query = regrouped(q, dimensions)
		if mixed && !slices.Contains(dimensions, currency) {
			b.Limitations = mixesCurrencies(currency)
		}
		a.add(b)
		return a.Branches[len(a.Branches)-1].ID
	}
	if !canBeRegrouped(q) {
		return by(q.Dimensions...)
	}
	groups := groupsOf(q)
	// A patch is on a branch of the answer that was seen, so its report has the same branches.
	addsTotals := a.report && len(a.patches) == 0
	if addsTotals && len(groups) > 0 {
		by()
	}
	for i := 0; (addsTotals || compares) && len(groups) > 1 && i < len(groups); i++ {
		by(groups[i]...)
	}
	whole = by(q.Dimensions...)
	switch {
	case mixed && len(groups) < 2:
		by(append(slices.Clone(q.Dimensions), currency)...)
	case mixed:
		by(currency)
	}
	return whole
}

// canBeRegrouped is false for a list, and for a rank, a threshold or a comparison, which would mean something else
// under other groups.
func canBeRegrouped(q catalog.Query) bool {
	isCompared := func(m catalog.Measure) bool { return m.Show != "" }
	isThreshold := func(f catalog.Filter) bool { return f.Op != catalog.OpNotNull }
	return len(q.ShownMeasures()) > 0 && q.Top == nil && !slices.ContainsFunc(q.Having, isThreshold) &&
		!slices.ContainsFunc(q.Measures, isCompared)
}

// groupsOf keeps the names of things together with the hidden key that follows them.
func groupsOf(q catalog.Query) (groups [][]catalog.Dimension) {
	for i, d := range q.Dimensions {
		hasKey := slices.ContainsFunc(q.Dimensions, func(key catalog.Dimension) bool {
			return key.Hidden && key.Table == d.Table
		})
		isNamedInParts := hasKey && i > 0 && q.Dimensions[i-1].Table == d.Table && !q.Dimensions[i-1].Hidden &&
			d.Table != q.Table
		if last := len(groups) - 1; last >= 0 && (d.Hidden || isNamedInParts) {
			groups[last] = append(groups[last], d)
		} else {
			groups = append(groups, []catalog.Dimension{d})
		}
	}
	return groups
}

func regrouped(q catalog.Query, dimensions []catalog.Dimension) catalog.Query {
	if len(dimensions) != len(q.Dimensions) {
		q.Order = nil
		q.Having = slices.DeleteFunc(slices.Clone(q.Having), func(f catalog.Filter) bool {
			return !slices.ContainsFunc(dimensions, func(d catalog.Dimension) bool { return d.Name == f.Field })
		})
	}
	q.Dimensions = dimensions
	return q
}

func (a *answerBuild) run(ctx context.Context, b *Branch) {
	if b.Status != "" {
		return
	}
	q := &b.Reading.Query
	for _, patch := range a.patches[b.ID] {
		isReplaced := func(f catalog.Filter) bool {
			return f.Table == patch.Table && f.Field == patch.Field && !hasAlternatives(*q)
		}
		q.Filters = append(slices.DeleteFunc(slices.Clone(q.Filters), isReplaced), patch)
	}
	if _, mixed := a.mixedCurrency(*q); !mixed {
		b.Limitations = nil
	}
	b.Limitations = slices.Concat(b.Limitations, b.Reading.Cautions)
	b.Title, b.ReadAs = a.words.Title(*q), a.words.ReadAs(*q)
	result, err := a.metrics.Run(ctx, a.caller, a.vocabulary.Model, *q, query.MaxRows)
	if err != nil {
		b.Status, b.Error = Failed, message.Public(err)
		return
	}
	b.Status, b.Result, b.RowPolicy = Completed, &result, "ALL_ROWS"
	if slices.ContainsFunc(result.Receipt.Tables, func(t engine.ReceiptTable) bool { return t.RowFiltered }) {
		b.RowPolicy = "ROW_FILTERED"
	}
	if doubts := doubtsAbout(b); len(doubts) > 0 {
		b.Status, b.Limitations = Partial, append(b.Limitations, doubts...)
	}
	if !a.report {
		a.offerFilters(b)
	}
}

// hasAlternatives reports filters that are joined by "or". Taking one out would join others.
func hasAlternatives(q catalog.Query) bool {
	return slices.ContainsFunc(q.Filters, func(f catalog.Filter) bool { return f.Or })
}

// doubtsAbout lists the reasons why a branch with a result may not be the answer.
func doubtsAbout(b *Branch) (doubts []engine.Warning) {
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
	if hasTie(b.Reading.Query, b.Result.Rows) {
		doubts = append(doubts, message.Warning("TIED", "analysis/tied", b.Reading.Query.Top.N))
	}
	return doubts
}

func hasValue(row engine.Row) bool {
	return slices.ContainsFunc(row, func(cell any) bool { return cell != nil })
}

// hasTie reports a ranking that has more rows than were asked for, in any of its groups.
func hasTie(q catalog.Query, rows engine.Rows) bool {
	if q.Top == nil || !q.Top.Ties {
		return false
	}
	counts := map[string]int{}
	for _, row := range rows {
		var group []any
		for i, d := range q.ShownDimensions() {
			if slices.Contains(q.Top.Per, d.Name) {
				group = append(group, row[i])
			}
		}
		counts[groupLabel(group)]++
		if counts[groupLabel(group)] > q.Top.N-q.Top.Skip {
			return true
		}
	}
	return false
}
