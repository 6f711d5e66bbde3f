package analysis

import (
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
)

// cite reads the passages that cover the subject of text, which is the question or a clause of it.
func (a *answerBuild) cite(ctx context.Context, text string, asksForFigures bool) {
	a.Evidence.Status = NotRequested
	if text == "" {
		return
	}
	ref := engine.OntologyRef{ID: a.vocabulary.View.Ontology.ID}
	req := knowledge.CiteRequest{Text: text, Question: a.question, AsksForFigures: asksForFigures, Limit: maxPassages}
	found, err := a.knowledge.Cite(ctx, a.caller, ref, req)
	a.Evidence = Evidence{Status: Completed, Query: found.Query, Passages: found.Passages, Untrusted: found.Untrusted}
	a.Limitations = append(a.Limitations, found.Warnings...)
	switch {
	case err != nil:
		a.Evidence.Status, a.Evidence.Error = Failed, message.Public(err)
	case len(found.Passages) == 0:
		a.Evidence.Status = NotFound
	case slices.ContainsFunc(found.Passages, func(p knowledge.Evidence) bool { return !p.CitationEligible }):
		a.Evidence.Status = Partial
	}
}
