package analysis

import (
	"context"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/ask/keyword"
	"github.com/otflash/flash/engine/ask/sentence"
	"github.com/otflash/flash/engine/message"
)

// SavedReport returns one of ListSaved's reports, whole: its owner's as it was made, and another's run anew.
func (s *Service) SavedReport(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id string,
) (Report, error) {
	r, err := s.reader(caller, ref)
	if err != nil {
		return Report{}, err
	}
	it, saved, err := r.find(ctx, id)
	switch {
	case engine.HasCode(err, CodeSavedNotFound) || err == nil && it.report == nil:
		return Report{}, message.Error(CodeReportNotFound, "analysis/no_personal_report")
	case err != nil:
		return Report{}, err
	case !saved.IsOwn:
		return r.runReport(ctx, it, saved)
	case saved.Withheld:
		return Report{}, it.report.checkReadable(r.view)
	}
	return it.report.Report, nil
}

// readShared runs a report that another user has shared with the caller's. For any other it returns missing.
func (s *Service) readShared(
	ctx context.Context, caller engine.Caller, ref engine.OntologyRef, id string, missing error,
) (Report, error) {
	record, found, err := reports.Load(s.DB, id)
	if err != nil {
		return Report{}, err
	}
	if !found || record.UserID == caller.UserID || !isWithin(ref, record.Report.OntologyID) {
		return Report{}, missing
	}
	report, err := s.SavedReport(ctx, caller, engine.OntologyRef{ID: record.Report.OntologyID}, id)
	if engine.HasCode(err, CodeReportNotFound) || engine.HasCode(err, engine.CodeOntologyNotFound) {
		return Report{}, missing
	}
	return report, err
}

// runReport answers the queries of another's report under the reader's rules. It does not read the owner's question
// again, which could mean something else among fewer names, and takes none of the owner's words or figures.
func (r *reader) runReport(ctx context.Context, it item, saved Saved) (Report, error) {
	vocabulary, err := r.vocabulary(ctx)
	if err != nil {
		return Report{}, err
	}
	owners := it.report.Report.Findings
	a := &answerBuild{Service: r.Service, caller: r.caller, now: r.Now(), vocabulary: vocabulary, words: r.writer(it)}
	a.report, a.question = true, owners.Question
	a.Findings = Findings{
		Question: saved.Title, Language: owners.Language, Dictionary: owners.Dictionary, PolicyHash: r.view.PolicyHash,
	}
	for _, b := range owners.Branches {
		if b.Result != nil {
			a.addAgain(ctx, b.Reading)
		}
	}
	if owners.hasUnanswered() || len(owners.UnusedWords) > 0 {
		left := message.Warning("UNUSED_WORDS", "saved/partly_answered")
		a.add(Branch{Title: saved.Title, Status: Partial, Limitations: []engine.Warning{left}})
	}
	a.cite(ctx, owners.Evidence.Query, len(it.queries) > 0)
	a.Evidence.Query = ""
	a.record(a.words)
	return Report{
		ID: saved.ID, OntologyID: it.ontologyID, Title: saved.Title, Status: a.status(), CreatedAt: a.now,
		Findings: &a.Findings, SharedBy: saved.Owner,
	}, ctx.Err()
}

// addAgain adds and runs a branch with the query of another's reading.
func (a *answerBuild) addAgain(ctx context.Context, owners keyword.Reading) {
	b := Branch{Reading: keyword.Reading{Query: owners.Query, Terms: []keyword.Term{}, Cautions: owners.Cautions}}
	if currency, mixed := a.mixedCurrency(owners.Query); mixed {
		b.Limitations = mixesCurrencies(currency)
	}
	a.add(b)
	a.run(ctx, &a.Branches[len(a.Branches)-1])
}

// writer says an item's queries in the language that it was asked in.
func (r *reader) writer(it item) sentence.Writer {
	locale, _ := r.keywords.Locale(it.language) // it was stored from one
	return sentence.NewWriter(r.model, locale, r.Now())
}
