package analysis

import (
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/job"
	"github.com/otflash/flash/engine/message"
	"github.com/otflash/flash/engine/trust/access"
	"github.com/otflash/flash/store"
)

// checkReadable refuses findings that show something which the reader with this view has lost.
func (f *Findings) checkReadable(view *access.View) error {
	if f != nil && !f.stamp(view).Holds(view) {
		return message.Error(engine.CodePermissionsChanged, "analysis/withheld")
	}
	return nil
}

// stamp gathers what the findings have drawn on from their receipts and passages.
func (f *Findings) stamp(view *access.View) job.Stamp {
	stamp := job.Stamp{PolicyHash: f.PolicyHash, Shown: f.shown}
	for _, b := range f.Branches {
		if b.Result == nil {
			continue
		}
		for _, table := range b.Result.Receipt.Tables {
			stamp.Tables = append(stamp.Tables, table.ID)
		}
	}
	for _, passage := range f.Evidence.Passages {
		stamp.Scopes = []engine.Scope{engine.ScopeKnowledge}
		stamp.KnowledgeBases = append(stamp.KnowledgeBases, passage.Source.KnowledgeID)
	}
	// A report of format 1 does not say which columns and rows it shows. Whoever has its tables whole has them all.
	isLimited := func(id store.ID) bool { return !job.SeesWhole(view, id) }
	if f.shown == nil && !f.hasUnanswered() && !slices.ContainsFunc(stamp.Tables, isLimited) {
		stamp.Shown = &job.Shown{}
	}
	return stamp
}

// hasUnanswered reports a branch without a result. Its suggestions, choices or error may name anything of the view.
func (f *Findings) hasUnanswered() bool {
	return slices.ContainsFunc(f.Branches, func(b Branch) bool { return b.Result == nil })
}

// noteShown records what the findings show of the view that they were made on.
func (a *answerBuild) noteShown() {
	view := a.vocabulary.View
	a.shown = &job.Shown{}
	if a.hasUnanswered() {
		a.shown.AddTables(view, slices.Concat(view.Tables, view.Aggregated)...)
		return
	}
	for _, b := range a.Branches {
		a.shown.AddResult(view, *b.Result)
		for _, offer := range b.Filters {
			a.shown.AddColumn(a.vocabulary.Model.Table(offer.table).Table, offer.Field)
		}
	}
}
