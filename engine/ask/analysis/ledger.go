package analysis

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/sentence"
)

// maxLedgerRows bounds a branch's rows in the ledger; its receipt covers the rest.
const maxLedgerRows = 30

// record writes the ledger, the summary and the visualizations.
func (f *Findings) record(words sentence.Writer) {
	for _, b := range f.Branches {
		if b.Result != nil {
			f.recordFigures(b, words)
			f.Visualizations = append(f.Visualizations, visualize(b, words)...)
		}
	}
	for _, p := range f.Evidence.Passages {
		if p.CitationEligible {
			label := strings.TrimSuffix(p.Source.DocumentName+": "+p.Source.Heading, ": ")
			fact := f.enter(Fact{
				Kind: "quotation", Label: label, Complete: true,
				EvidenceID: p.EvidenceID, ContentSHA256: p.ContentSHA256,
			})
			f.state(fact, "§ "+label)
		}
	}
}

func (f *Findings) enter(fact Fact) Fact {
	fact.ID = fmt.Sprint("F", len(f.Facts)+1)
	f.Facts = append(f.Facts, fact)
	return fact
}

// recordFigures enters a branch's figures. A complete branch's total, or its greatest figure, goes into the summary.
func (f *Findings) recordFigures(b Branch, words sentence.Writer) {
	q := b.Reading.Query
	groups := len(q.ShownDimensions())
	for i, measure := range q.ShownMeasures() {
		column := groups + i
		greatest := greatestRow(b.Result.Rows, column)
		for at, row := range b.Result.Rows {
			value, present := row[column].(string)
			if !present || at >= maxLedgerRows && at != greatest {
				continue
			}
			group := groupLabel(row[:groups])
			fact := f.enter(Fact{
				Kind: "figure", Label: strings.TrimSuffix(measure.Name+" · "+group, " · "), Value: value,
				Complete: b.Status == Completed, BranchID: b.ID,
				ReceiptID: b.Result.Receipt.ID, Cell: []int{at, column},
			})
			switch {
			case !fact.Complete:
			case groups == 0:
				f.state(fact, words.Title(q, measure)+": "+value)
			case at == greatest && f.greatestIsTelling(b):
				f.state(fact, words.Greatest(words.Title(q, measure), row[:groups], value))
			}
		}
	}
}

func (f *Findings) state(fact Fact, text string) {
	f.Summary = append(f.Summary, Statement{Text: text, FactIDs: []string{fact.ID}})
}

// greatestRow finds the first row with the greatest number in a column, or returns -1.
func greatestRow(rows engine.Rows, column int) int {
	greatest := -1
	var most *big.Rat
	for at, row := range rows {
		value, isNumber := new(big.Rat).SetString(fmt.Sprint(row[column]))
		if isNumber && (most == nil || value.Cmp(most) > 0) {
			greatest, most = at, value
		}
	}
	return greatest
}

func groupLabel(cells []any) string {
	return strings.Join(engine.Map(cells, func(cell any) string { return fmt.Sprint(cmp.Or(cell, "NULL")) }), " / ")
}

// greatestIsTelling reports whether a branch's greatest figure belongs in the summary.
// That of the bottom N, or of amounts in several currencies, would mislead.
func (f *Findings) greatestIsTelling(b Branch) bool {
	q := b.Reading.Query
	isBottom := q.Top != nil && q.Top.Bottom
	// Beside a branch that mixes currencies, the one without limitations is that by currency.
	isLimited := func(other Branch) bool { return other.Limitations != nil }
	isByCurrency := !isLimited(b) && slices.ContainsFunc(f.Branches, isLimited)
	return !isBottom && !isByCurrency && (len(q.ShownDimensions()) == 1 || len(f.Branches) == 1)
}
