package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/otflash/flash/engine"
	"github.com/otflash/flash/engine/knowledge"
	"github.com/otflash/flash/engine/message"
)

// cite reads the best passages for text or, where it finds none ("check the definitions"), for the whole question.
func (a *answerBuild) cite(ctx context.Context, text string) {
	a.Evidence.Status = NotRequested
	if text == "" {
		return
	}
	ref := engine.OntologyRef{ID: a.vocabulary.View.Ontology.ID}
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
		err = cmp.Or(err, failure)
		if failure == nil {
			a.Evidence.Passages, a.Evidence.Status = append(a.Evidence.Passages, detail.Evidence), Completed
		}
	}
	isUncitable := func(p knowledge.Evidence) bool { return !p.CitationEligible }
	if err != nil {
		a.Evidence.Status, a.Evidence.Error = Failed, message.Public(err)
	} else if slices.ContainsFunc(a.Evidence.Passages, isUncitable) {
		a.Evidence.Status = Partial
	}
}
