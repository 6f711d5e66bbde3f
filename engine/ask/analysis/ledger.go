package analysis

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/store/catalog"
)

const (
	// maxLedgerRows bounds a branch's rows in the ledger; its receipt covers the rest.
	maxLedgerRows = 30
	maxBars       = 40
	maxSeries     = 8
)

func measuresOf(q catalog.Query) []string {
	shown := slices.DeleteFunc(slices.Clone(q.Measures), func(m catalog.Measure) bool { return m.Hidden })
	return engine.Map(shown, func(m catalog.Measure) string { return m.Name })
}

func dimensionsOf(q catalog.Query) []string {
	return engine.Map(q.Dimensions, func(d catalog.Dimension) string { return d.Name })
}

// partOf returns the filters that pick the rows whose share a query takes.
func partOf(q catalog.Query) []catalog.Filter {
	// The parts of a published measure have filters too, but a name that starts with a space.
	if at := slices.IndexFunc(q.Measures, func(m catalog.Measure) bool { return m.Filters != nil && !strings.HasPrefix(m.Name, " ") }); at >= 0 {
		return q.Measures[at].Filters
	}
	return nil
}

// title names a query with its own names and symbols, which need no translation.
func title(q catalog.Query, measures ...string) string {
	parts := []string{strings.Join(measures, ", "), strings.Join(dimensionsOf(q), " × ")}
	for _, f := range slices.Concat(partOf(q), q.Filters, q.Having) {
		parts = append(parts, filterTitle(f))
	}
	if q.Top != nil {
		parts = append(parts, fmt.Sprint(map[bool]string{false: "▲", true: "▼"}[q.Top.Bottom], q.Top.N))
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · ")
}

func filterTitle(f catalog.Filter) string {
	operator, _ := f.Op.Operator()
	separator := ", "
	if operator.Op == catalog.OpBetween {
		separator = " … "
	}
	values := engine.Map(f.Values, func(v catalog.Scalar) string { return string(v) })
	return strings.TrimSpace(f.Field + " " + cmp.Or(operator.Sign, string(f.Op)) + " " + strings.Join(values, separator))
}

// record writes the ledger, the summary and the visualizations.
func (f *Findings) record(locale keyword.Locale) {
	for _, b := range f.Branches {
		if b.Result != nil {
			f.recordFigures(b, locale)
			f.Visualizations = append(f.Visualizations, visualize(b)...)
		}
	}
	for _, p := range f.Evidence.Passages {
		if p.CitationEligible {
			fact := f.enter(Fact{Kind: "quotation", Label: strings.TrimSuffix(p.Source.DocumentName+": "+p.Source.Heading, ": "), Complete: true, EvidenceID: p.EvidenceID, ContentSHA256: p.ContentSHA256})
			f.Summary = append(f.Summary, Statement{Text: "§ " + fact.Label, FactIDs: []string{fact.ID}})
		}
	}
}

func (f *Findings) enter(fact Fact) Fact {
	fact.ID = fmt.Sprint("F", len(f.Facts)+1)
	f.Facts = append(f.Facts, fact)
	return fact
}

// recordFigures enters a branch's figures. A complete branch's total, or its greatest figure, goes into the summary.
func (f *Findings) recordFigures(b Branch, locale keyword.Locale) {
	q, rows := b.Reading.Query, b.Result.Rows
	groups := len(q.Dimensions)
	for i, measure := range measuresOf(q) {
		column, greatest := groups+i, -1
		var most *big.Rat
		for at, row := range rows {
			if value, isNumber := new(big.Rat).SetString(fmt.Sprint(row[column])); isNumber && (most == nil || value.Cmp(most) > 0) {
				most, greatest = value, at
			}
		}
		for at, row := range rows {
			value, present := row[column].(string)
			if !present || at >= maxLedgerRows && at != greatest {
				continue
			}
			group := strings.Join(engine.Map(row[:groups], func(cell any) string { return fmt.Sprint(cmp.Or(cell, "NULL")) }), " / ")
			fact := f.enter(Fact{
				Kind: "figure", Label: strings.TrimSuffix(measure+" · "+group, " · "), Value: value, Complete: b.Status == Completed,
				BranchID: b.ID, ReceiptID: b.Result.Receipt.ID, Cell: []int{at, column},
			})
			text := title(q, measure) + ": " + value
			if groups > 0 {
				text = fmt.Sprintf("%s — %s: %s, %s", title(q, measure), locale.Spell("max"), group, value)
			}
			// The greatest of the bottom N, or of amounts in several currencies, would mislead.
			misleads := q.Top != nil && q.Top.Bottom || b.Limitations == nil && slices.ContainsFunc(f.Branches, func(o Branch) bool { return o.Limitations != nil })
			if fact.Complete && (groups == 0 || at == greatest && groups == 1 && !misleads || at == greatest && len(f.Branches) == 1 && !misleads) {
				f.Summary = append(f.Summary, Statement{Text: text, FactIDs: []string{fact.ID}})
			}
		}
	}
}

// visualize fits a chart to each measure: a KPI for a total, a line over time, a pie for shares of a whole, and else bars.
func visualize(b Branch) (found []Visualization) {
	q, rows := b.Reading.Query, b.Result.Rows
	dimensions := dimensionsOf(q)
	timeAt := slices.IndexFunc(b.Result.Columns[:len(dimensions)], func(c engine.ColumnContract) bool { return strings.HasPrefix(c.SQLDataType, "DATE") })
	series := map[any]bool{}
	if len(dimensions) == 2 {
		other := 1
		if timeAt == 1 {
			slices.Reverse(dimensions)
			other = 0
		}
		for _, row := range rows {
			series[row[other]] = true
		}
	}
	for i, measure := range measuresOf(q) {
		chart := "bar"
		share := slices.ContainsFunc(q.Measures, func(m catalog.Measure) bool {
			return m.Name == measure && m.Show == "share" && q.Top == nil && q.Having == nil
		})
		switch typ := b.Result.Columns[len(dimensions)+i].SQLDataType; {
		case len(dimensions) == 0:
			chart = "kpi"
		case len(dimensions) > 2 || len(series) > maxSeries || len(rows) == 0 || b.Result.Truncated || typ == "VARCHAR" || strings.HasPrefix(typ, "DATE"):
			continue
		case timeAt >= 0:
			chart = "line"
		case len(rows) > maxBars*max(len(series), 1):
			continue
		case share && len(dimensions) == 1 && len(rows) <= maxSeries && !slices.ContainsFunc(rows, func(r engine.Row) bool { return strings.HasPrefix(fmt.Sprint(r[1+i]), "-") }):
			chart = "pie"
		}
		found = append(found, Visualization{BranchID: b.ID, Chart: chart, Title: title(q, measure), Dimensions: dimensions, Measures: []string{measure}})
	}
	if len(dimensions) > 0 {
		found = append(found, Visualization{BranchID: b.ID, Chart: "table", Title: b.Title, Dimensions: dimensionsOf(q), Measures: measuresOf(q)})
	}
	return found
}
