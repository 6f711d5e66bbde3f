package daemon

import (
	"context"

	"github.com/otflash/flash/engine/knowledge"
)

// A SearchRequest is a knowledge search from the command line.
type SearchRequest struct {
	Actor
	knowledge.SearchRequest
}

// Search finds passages as a user.
var Search = defineOp("search", func(ctx context.Context, h *Host, req SearchRequest) (knowledge.SearchResult, error) {
	caller, ontology, err := h.actAs(req.Actor)
	if err == nil && req.Ontology == "" {
		ontology, err = h.Access.UsualKnowledge(caller)
	}
	if err != nil {
		return knowledge.SearchResult{}, err
	}
	return h.Knowledge.Search(ctx, caller, ontology, req.SearchRequest)
})
