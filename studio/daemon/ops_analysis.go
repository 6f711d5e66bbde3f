package daemon

import (
	"context"
	"math"

	"github.com/otflash/flash/engine/ask/analysis"
	"github.com/otflash/flash/engine/message"
)

// An AskRequest is a question from the command line.
type AskRequest struct {
	Actor
	analysis.Request
}

// Ask answers a question, however long its queries take.
var Ask = defineOp("ask", func(ctx context.Context, h *Host, req AskRequest) (analysis.Result, error) {
	if !h.Settings.Features.Analysis {
		return analysis.Result{}, message.Error(analysis.CodeDisabled, "daemon/analyses_off")
	}
	caller, ontology, err := h.actAs(req.Actor)
	if err != nil {
		return analysis.Result{}, err
	}
	req.WaitMillis = new(math.MaxInt32)
	result, err := h.Analysis.Ask(ctx, caller, ontology, req.Request)
	if result.Error != nil {
		return result, result.Error
	}
	return result, err
})
